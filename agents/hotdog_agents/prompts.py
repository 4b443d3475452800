"""`prompt_dataset`: every decision of a game as a prompt, with perfect play's answer."""

from typing import Any

import numpy as np

from hotdog_agents.judge.tabular import TabularGame
from hotdog_agents.policies.text.policy import rows_with_a_choice
from hotdog_env import HotDogError
from hotdog_env.game.rules import RulesLike
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.render.prompts import legal_words, prompt, question_text, rules_text
from hotdog_env.support.common import Progress, silent

MAX_PROMPTS = 1_000_000  # they take about 1 GB
SLIP_CHANCE = 1e-6  # of each move, in the rivals by whom a line that perfect play avoids is valued


def prompt_dataset(
    rules: RulesLike = "poker-hand", num_players: int = 2, *, progress: Progress = silent
) -> list[dict[str, Any]]:
    """Label each question that a `TextPolicy` can be asked, for training a language model.

    Example:
        rows = datasets.Dataset.from_list(prompt_dataset("poker-hand"))

    Args:
        rules: A game that `TabularGame` and the agent `optimal` cover, with up to a million rows.
        num_players: 2 to 4.
        progress: Called as `progress(what, done, total)` while the work goes on.

    Returns:
        A dict for each decision that has a choice:

        - `prompt`: the messages that `TextPolicy` sends.
        - `moves`: the legal moves, in words.
        - `probabilities`: how often `optimal` makes each.
        - `values`: the exact chance to win after each, if all then play as `optimal` does. Where
          perfect rivals never lead, they are believed to have slipped.
        - `visits`: how often a game of perfect players it arises. Most never do.

    Raises:
        HotDogError: If the game is not covered, or is too large.
    """
    game = TabularGame(rules, num_players)
    if len(game) > MAX_PROMPTS:
        raise HotDogError(
            f"this game has {len(game):,} decisions, and the limit is {MAX_PROMPTS:,} prompts"
        )
    policy = game.tabulate("optimal", progress=progress)
    found = game.evaluate(policy)
    uniform = game.masks / game.masks.sum(axis=1, keepdims=True)
    after_slips = game.evaluate(policy, rivals=policy + SLIP_CHANCE * (uniform - policy))
    is_led_to = found.action_values.any(axis=1, keepdims=True)
    values = np.where(is_led_to, found.action_values, after_slips.action_values)

    observations = game.observations()
    instructions = rules_text(game.rules, num_players)
    reader = ObservationReader(Layout(game.rules, num_players), "prompt_dataset")
    rows = []
    for row in rows_with_a_choice(reader, observations, game.masks):
        progress("Writing the prompts", row, len(game))
        legal = game.masks[row] != 0
        question = question_text(observations[row], legal, game.rules, num_players)
        rows.append(
            {
                "prompt": prompt(instructions, question),
                "moves": legal_words(legal),
                "probabilities": policy[row, legal].tolist(),
                "values": values[row, legal].tolist(),
                "visits": float(found.visits[row]),
            }
        )
    return rows
