"""Casino Hot Dog: the game, and its reinforcement-learning interfaces.

Whatever `__all__` and the docs do not name is private, and may change.
"""

import gymnasium
import pettingzoo

from hotdog_env import hotdog_v0
from hotdog_env.batch import BatchEnv, BatchStep
from hotdog_env.engine.state import Action
from hotdog_env.errors import HotDogError
from hotdog_env.layout import observation_fields
from hotdog_env.policy import MemoryPolicy, Policy
from hotdog_env.rules import Rules
from hotdog_env.table import Event, Player, Table

__all__ = [
    "Action",
    "BatchEnv",
    "BatchStep",
    "Event",
    "HotDogError",
    "MemoryPolicy",
    "Player",
    "Policy",
    "Rules",
    "Table",
    "hotdog_v0",
    "observation_fields",
]

gymnasium.register(
    "HotDog-v0",
    entry_point="hotdog_env.gym:HotDogEnv",
    vector_entry_point="hotdog_env.gym_vector:HotDogVectorEnv",
)
pettingzoo.register("aec", "hotdog_v0", "hotdog_env.hotdog_v0:env")
pettingzoo.register("parallel", "hotdog_v0", "hotdog_env.hotdog_v0:parallel_env")
