"""An observation in words, for a language model's prompt or a list of mistakes."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hotdog_env.engine.rules import clockwise, landing, score
from hotdog_env.engine.state import (
    BUST,
    DECIDING,
    DOUBLER,
    DRAWING,
    NO_SEAT,
    PICKING,
    POOP,
    Record,
    coin_of,
    face_of,
)
from hotdog_env.engine.viewing import STATUS_WORDS
from hotdog_env.game.rules import Rules, RulesLike, label
from hotdog_env.observation.fields import LEAD_CAP, highest_score, score_scale
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import table_behind
from hotdog_env.render.text import coin_word
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError

_layout_of = functools.lru_cache(maxsize=16, typed=True)(Layout)


def describe(
    observation: ArrayLike | Mapping[str, Any], rules: RulesLike = "standard", num_players: int = 2
) -> str:
    """Put all that a seat knows, and nothing else, into a few lines of English.

    The first line has the race, the second the dice, and each of the rest one seat's coins. Rivals
    are numbered clockwise from the observer. Different observations have different texts.

    Args:
        observation: One seat's vector, with full or basic features, or the dict that holds it.
        rules: Those of the environment: a preset, the path of a rules file, or a `Rules`.
        num_players: 2 to 4.

    Returns:
        The text, which speaks to the observer as "you".

    Raises:
        HotDogError: If it is no observation of this game.
    """
    layout = _layout_of(Rules.load(rules), num_players, "basic")
    full = _layout_of(layout.rules, num_players, "full")
    vector = _vector_of(observation)
    fits = vector.shape in ((layout.width,), (full.width,))
    table = table_behind(layout, vector[: layout.width]) if fits else None
    if table is None:
        raise HotDogError(
            f"this is no observation of {num_players} players under {label(layout.rules)}, which "
            f"is one seat's {full.width} numbers; check the rules and the number of players"
        )
    game = layout.games[0]
    rivals = [f"rival {seat}" for seat in range(1, num_players)]
    names = ["you", "the rival"] if num_players == 2 else ["you", *rivals]
    lines = [_race(game, table, names)]
    if table["phase"] == DECIDING:
        lines.append(_dice(game, table, names))
        lines += [_coins(layout, table, seat, name) for seat, name in enumerate(names)]
        lines += _capped_scores(full, table, vector, names)
    elif table["phase"] == PICKING:
        lines += [_dice(game, table, names), _places(table, names)]
    else:
        lines.append("The game is over.")
    return "\n".join(lines)


def _vector_of(observation: Any) -> Array:
    given = observation.get("observation") if isinstance(observation, Mapping) else observation
    try:
        return np.array(given, np.float32)
    except (TypeError, ValueError):
        raise HotDogError("describe takes one seat's observation: a vector, or its dict") from None


def _race(game: Record, table: Record, names: list[str]) -> str:
    spaces = table["players"]["position"]
    dogs = ", ".join(f"{name} on {spaces[seat]}" for seat, name in enumerate(names))
    roller = int(table["roller"])
    after_roller = [names[clockwise(len(names), roller, step)] for step in range(1, len(names))]
    ties = f"{names[roller].capitalize()} rolled, so ties go to {', then '.join(after_roller)}"
    return f"Race to space {game['kennel']}: {dogs}. {ties}."


def _dice(game: Record, table: Record, names: list[str]) -> str:
    dice = []
    for die, code in enumerate(table["dice"]):
        spaces = [landing(game, position, code) for position in table["players"]["position"]]
        moves = ", ".join(f"{name} to {spaces[seat]}" for seat, name in enumerate(names))
        dice.append(f"Die {die} shows {face_of(code)} (takes {moves}).")
    return " ".join(dice)


def _places(table: Record, names: list[str]) -> str:
    first = f"First place, to pick a die: {names[table['first']]}."
    second = "nobody" if table["second"] == NO_SEAT else names[table["second"]]
    return f"{first} Second place, to get the other: {second}."


def _coins(layout: Layout, table: Record, seat: int, name: str) -> str:
    """One seat's part in the round."""
    game = layout.games[0]
    player = table["players"][seat]
    hidden = layout.rules.hidden
    drawing = player["status"] == DRAWING
    bust = player["status"] == BUST
    facts: list[str] = [STATUS_WORDS[player["status"]]]
    if seat >= layout.hands:
        face_down = player["on_table"] - bust
        facts.append(f"{face_down} {'coin' if face_down == 1 else 'coins'} face down")
    else:
        if not bust:
            facts.append(f"score {score(player)}")
        if player["doubled"] and not player["hand"][DOUBLER]:
            facts.append("doubled before a refill")
        if drawing or hidden:
            on_table = player["hand"].copy()
            on_table[POOP] = bust
            facts.append(f"coins {_listed(game, on_table)}")
        if drawing:
            facts.append(f"still in the bag {_listed(game, game['bag'] - player['hand'])}")
    if hidden and player["draws"] != player["on_table"]:
        or_more = " or more" if player["draws"] == layout.packed["most_draws"][0] else ""
        facts.append(f"has refilled, {player['draws']}{or_more} draws in all")
    return f"{name.capitalize()}: {', '.join(facts)}."


def _listed(game: Record, counts: Array) -> str:
    """Coins that are counted by kind: the numbers, then the doubler and the poop."""
    kinds = [*range(DOUBLER + 1, game["kinds"]), DOUBLER, POOP]
    return " ".join(coin_word(coin_of(game, kind)) for kind in kinds for _ in range(counts[kind]))


def _capped_scores(full: Layout, table: Record, vector: Array, names: list[str]) -> list[str]:
    """Where the vector has cut a score short, the leads tell more than the scores do."""
    cap = highest_score(full.rules)
    if not full.rules.refill or all(score(player) != cap for player in table["players"]):
        return []
    scale = score_scale(full.rules)
    leads = vector[full.slices.get("score_lead", slice(0))] / LEAD_CAP * scale
    return [
        f"A score of {cap} stands for that or more.",
        *(
            f"Your lead over {name}, counted up to {scale}, is {lead:.0f}."
            for name, lead in zip(names[1:], leads, strict=False)
        ),
    ]
