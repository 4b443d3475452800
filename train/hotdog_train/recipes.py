"""The settings that were tuned for each algorithm. docs/training.md says how."""

from typing import Any

from hotdog_env.game import Rules

_PPO: dict[str, Any] = {
    "hidden": (96, 96, 96),
    "tables": 1024,
    "rollout": 16,
    "batch_size": 2048,
    "epochs": 1,
    "optimiser": "soap",
    "learning_rate": 5e-3,
    "entropy": 0.03,
    "final_entropy": 0.002,
    "magnet": 0.0,
    "gae_lambda": 0.5,
    "critic_lambda": 0.8,
}
_DQN = _PPO | {"hidden": (128, 128), "optimiser": "adam", "learning_rate": 2e-3}
RECIPES = {
    "ppo": _PPO,
    "mmd": _PPO,
    "nfsp": _DQN,
    "dqn": _DQN,
    "maskable-ppo": _DQN,
}


def recipe_for(algo: str | type, rules: Rules, has_init: bool) -> dict[str, Any]:
    """A value for each tuned setting. An algorithm of the user's own gets PPO's."""
    return RECIPES.get(algo, _PPO) if isinstance(algo, str) else _PPO
