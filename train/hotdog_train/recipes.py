"""The settings that were tuned for each algorithm. docs/training.md says how."""

from typing import Any

from hotdog_env.game import Rules

Recipe = dict[str, Any]

_PPO: Recipe = {
    "hidden": (96, 96, 96),
    "tables": 512,
    "rollout": 16,
    "batch_size": 1024,
    "epochs": 1,
    "optimiser": "soap",
    "learning_rate": 5e-3,
    "entropy": 0.03,
    "final_entropy": 0.0005,
    "magnet": 0.0,
    "gae_lambda": 0.5,
    "critic_lambda": 0.8,
    "input_marks": False,
    "best_replies": False,
    "exploration": 0.05,
    "buffer_size": 500_000,
}
_DQN = _PPO | {"hidden": (64, 64), "tables": 128, "batch_size": 512, "learning_rate": 2e-3}
_NFSP = _DQN | {"learning_rate": 5e-3, "exploration": 0.15, "buffer_size": 100_000}
_MASKABLE_PPO = _DQN | {
    "optimiser": "adam",
    "epochs": 2,
    "gae_lambda": 0.3,
    "entropy": 0.1,
    "final_entropy": 0.02,
}
RECIPES = {"ppo": _PPO, "mmd": _PPO, "nfsp": _NFSP, "dqn": _DQN, "maskable-ppo": _MASKABLE_PPO}
TAKE_MARKS = ("ppo", "mmd", "nfsp", "dqn")

# A long run has updates to spare, and gains more from quieter ones. They are cheaper too.
LONG_STEPS = 15_000_000
LONG_MINUTES = 3
_LONG: Recipe = {"tables": 1024, "batch_size": 2048, "learning_rate": 4e-3, "entropy": 0.02}
# Best replies keep the mixes by themselves, so less entropy is needed. Batches this large learn as
# much in a minute as smaller ones, and gain more from a second core.
_BEST_REPLIES: Recipe = {
    "best_replies": True,
    "entropy": 0.01,
    "final_entropy": 0.0002,
    "tables": 2048,
    "batch_size": 4096,
    "learning_rate": 6e-3,
}
# Bluffs must stay mixed to the end.
_HIDDEN: Recipe = {"entropy": 0.05, "final_entropy": 0.005}
# A start from another agent must not first unlearn it.
_FROM_AN_AGENT: Recipe = {"learning_rate": 2e-3, "entropy": 0.005}


def recipe_for(
    algo: str | type, rules: Rules, players: int, is_long: bool, has_init: bool, may_reply: bool
) -> Recipe:
    """A value for each tuned setting. An algorithm of the user's own gets PPO's.

    Args:
        algo: The algorithm.
        rules: The game.
        players: The number of seats.
        is_long: Whether the budget reaches `LONG_STEPS` or `LONG_MINUTES`.
        has_init: Whether the run starts from an agent.
        may_reply: Whether the other settings allow `best_replies`.
    """
    recipe = dict(RECIPES.get(algo, _PPO) if isinstance(algo, str) else _PPO)
    if algo in TAKE_MARKS:
        recipe["input_marks"] = players == 2 and not rules.hidden
    if is_long and algo in ("ppo", "mmd"):
        recipe |= _LONG
    if is_long and may_reply:
        recipe |= _BEST_REPLIES
    if rules.hidden and algo != "maskable-ppo":
        recipe |= _HIDDEN
    if has_init:
        recipe |= _FROM_AN_AGENT
    return recipe
