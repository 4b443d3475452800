"""Casino Hot Dog: the game, and its reinforcement-learning interfaces.

`help(hotdog_v1)` describes the observations, actions and rewards, which all the interfaces share:

    hotdog_v1.env(), hotdog_v1.parallel_env()      PettingZoo
    BatchEnv(num_tables=4096)                      many tables at once, as arrays
    gymnasium.make("hotdog_env:HotDog-v1")         one seat against opponents; also `make_vec`
    TextEnv()                                      PettingZoo in words, for language models
    hotdog_env.jax, .jaxmarl                       pure JAX functions, and JaxMARL
    hotdog_env.sb3, .tianshou, .openspiel          other libraries

Whatever `__all__` and the docs do not name is private, and may change.
"""

import gymnasium
import pettingzoo

from hotdog_env import hotdog_v0, hotdog_v1
from hotdog_env.adapters.batch import BatchEnv, BatchStep
from hotdog_env.adapters.text import TextEnv
from hotdog_env.game.actions import Action
from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Event, Player, Table
from hotdog_env.observation.layout import observation_fields
from hotdog_env.render.describing import describe
from hotdog_env.rollout.policy import MemoryPolicy, Policy
from hotdog_env.support.errors import HotDogError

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
    "TextEnv",
    "describe",
    "hotdog_v0",
    "hotdog_v1",
    "observation_fields",
]

_GYMNASIUM_IDS: dict[str, dict[str, object]] = {
    "HotDog-v0": {"version": "v0"},
    "HotDog-v1": {"version": "v1"},
    "HotDogFlat-v1": {"version": "v1", "flat": True},  # for programs that take nothing but an id
}
for _id, _arguments in _GYMNASIUM_IDS.items():
    gymnasium.register(
        _id,
        entry_point="hotdog_env.adapters.gym:HotDogEnv",
        vector_entry_point="hotdog_env.adapters.gym_vector:HotDogVectorEnv",
        kwargs=_arguments,
    )
for _name in ("hotdog_v0", "hotdog_v1"):
    if hasattr(pettingzoo, "register"):  # older releases have no registry
        pettingzoo.register("aec", _name, f"hotdog_env.{_name}:env")
        pettingzoo.register("parallel", _name, f"hotdog_env.{_name}:parallel_env")
