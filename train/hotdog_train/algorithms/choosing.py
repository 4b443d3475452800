"""From an algorithm's name to its class, and to the class of its settings."""

import dataclasses
import importlib
from collections.abc import Mapping
from typing import Any

from hotdog_agents.policies.trust import find_class
from hotdog_env.support.errors import HotDogError, one_of
from hotdog_train.algorithms.dqn import DQNSettings
from hotdog_train.algorithms.maskable_ppo import MaskablePPOSettings
from hotdog_train.algorithms.mmd import MMDSettings
from hotdog_train.algorithms.nfsp import NFSPSettings
from hotdog_train.algorithms.ppo import PPOSettings

BEST_REPLIES = "ppo-best-replies"
# Each one's settings, and the module and name of its class, which is imported only when it is used.
BUILT_IN = {
    "ppo": (PPOSettings, "ppo.learner", "PPO"),
    BEST_REPLIES: (PPOSettings, "ppo.best_replies", "BestRepliesPPO"),
    "mmd": (MMDSettings, "mmd.learner", "MMD"),
    "dqn": (DQNSettings, "dqn.learner", "DQN"),
    "nfsp": (NFSPSettings, "nfsp.learner", "NFSP"),
    "maskable-ppo": (MaskablePPOSettings, "maskable_ppo.learner", "StockMaskablePPO"),
}


def learner_class(algo: str | type) -> Any:
    """The class that the setting `algo` stands for. Raises `HotDogError` if there is none."""
    if isinstance(algo, type):
        return algo
    if isinstance(algo, str) and ":" in algo:
        found = find_class(algo, "the algorithm")
        if not callable(found):
            raise HotDogError(f"the algorithm {algo} is not a class")
        return found
    one_of("algo, unless it is package.module:Class,", algo, BUILT_IN)
    _, module, name = BUILT_IN[algo]
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)


def settings_class(algo: str | type) -> type | None:
    """The dataclass of its own settings. None for a user's algorithm that declares none."""
    if isinstance(algo, str) and algo in BUILT_IN:
        return BUILT_IN[algo][0]
    settings: type | None = getattr(learner_class(algo), "Settings", None)
    if settings is not None and not dataclasses.is_dataclass(settings):
        raise HotDogError(f"the Settings of the algorithm {algo} must be a @dataclasses.dataclass")
    return settings


def algorithm_name(algo: str, settings: Mapping[str, Any]) -> str:
    """What results call an algorithm with these settings: PPO's variant has a name of its own."""
    return BEST_REPLIES if algo == "ppo" and settings.get("best_replies") else algo
