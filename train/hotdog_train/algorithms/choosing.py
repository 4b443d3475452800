"""From the setting `algo` to a learner."""

import importlib

from hotdog_agents.policies import import_object
from hotdog_env.support import HotDogError
from hotdog_train.algorithms.best_replies import BestRepliesPPO
from hotdog_train.protocol import Algorithm
from hotdog_train.settings import TrainSettings

# Each built-in one's module and class. Only the one that is chosen is imported.
_BUILT_IN = {
    "ppo": ("ppo", "PPO"),
    "mmd": ("mmd", "MMD"),
    "nfsp": ("nfsp", "NFSP"),
    "dqn": ("dqn", "DQN"),
    "maskable-ppo": ("maskable_ppo", "StockMaskablePPO"),
}
_MEMBERS = ("steps", "begin", "iterate", "agent", "state", "load")


def make_algorithm(settings: TrainSettings) -> Algorithm:
    """Make the learner that the settings name.

    Raises:
        HotDogError: A user's cannot be imported, or lacks something that the run needs.
    """
    if isinstance(settings.algo, type):
        kind = settings.algo
    elif settings.best_replies:
        kind = BestRepliesPPO
    elif settings.algo in _BUILT_IN:
        module, name = _BUILT_IN[settings.algo]
        kind = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    else:
        kind = import_object(settings.algo, "the algorithm")
    if not callable(kind):
        raise HotDogError(f"the algorithm {settings.algo} is not a class")
    algorithm: Algorithm = kind(settings)
    needed = _MEMBERS if settings.init is None else (*_MEMBERS, "start_from")
    if missing := [member for member in needed if not hasattr(algorithm, member)]:
        raise HotDogError(
            f"the algorithm {type(algorithm).__name__} lacks {', '.join(missing)}: "
            "see help(hotdog_train.Algorithm)"
        )
    return algorithm
