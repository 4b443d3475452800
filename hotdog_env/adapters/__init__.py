"""The interfaces that users hold: PettingZoo's, Gymnasium's, `BatchEnv`, and other libraries'.

Each checks its arguments, and passes them on to `rollout` or the engine. None states a rule. Those
for an optional library (`sb3`, `tianshou`, `openspiel`) are reached through the module of the same
name beside this folder, so that importing this package loads none of them.

May import every other sub-package.
"""

from hotdog_env.adapters.aec import HotDogAEC, HotDogAECV1
from hotdog_env.adapters.batch import BatchEnv, BatchStep
from hotdog_env.adapters.gym import HotDogEnv
from hotdog_env.adapters.gym_vector import HotDogVectorEnv
from hotdog_env.adapters.parallel import HotDogParallel, HotDogParallelV1
from hotdog_env.adapters.text import TextEnv

__all__ = [
    "BatchEnv",
    "BatchStep",
    "HotDogAEC",
    "HotDogAECV1",
    "HotDogEnv",
    "HotDogParallel",
    "HotDogParallelV1",
    "HotDogVectorEnv",
    "TextEnv",
]
