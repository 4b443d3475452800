"""Casino Hot Dog: the game, and its reinforcement-learning interfaces.

`help(hotdog_v1)` describes the observations, actions and rewards, which all the interfaces share:

    hotdog_v1.env(), hotdog_v1.parallel_env()      PettingZoo
    BatchEnv(num_tables=4096)                      many tables at once, as arrays
    gymnasium.make("hotdog_env:HotDog-v1")         one seat against opponents; also `make_vec`
    TextEnv(), "hotdog_env:HotDogText-v1"          those two in words, for language models
    hotdog_env.jax, .jaxmarl                       pure JAX functions, and JaxMARL
    hotdog_env.sb3, .tianshou, .openspiel          other libraries

Whatever `__all__` and the docs do not name is private, and may change.
"""

import gymnasium
import pettingzoo

from hotdog_env.adapters.batch import BatchEnv, BatchStep
from hotdog_env.adapters.text import TextEnv
from hotdog_env.game.actions import Action
from hotdog_env.game.rules import Rules, rule_suite
from hotdog_env.game.views import Event, Player, Table
from hotdog_env.observation.layout import check_version, observation_fields
from hotdog_env.render.describing import describe
from hotdog_env.render.prompts import read_move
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
    "hotdog_v1",
    "observation_fields",
    "read_move",
    "rule_suite",
]

# The flat form is for programs that take nothing but an id.
for _id, _arguments in (("HotDog-v1", {}), ("HotDogFlat-v1", {"flat": True})):
    gymnasium.register(
        _id,
        entry_point="hotdog_env.adapters.gym:HotDogEnv",
        vector_entry_point="hotdog_env.adapters.gym_vector:HotDogVectorEnv",
        kwargs=_arguments,
    )
gymnasium.register("HotDogText-v1", entry_point="hotdog_env.adapters.text:OneSeatTextEnv")

if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("aec", "hotdog_v1", "hotdog_env.hotdog_v1:env")
    pettingzoo.register("parallel", "hotdog_v1", "hotdog_env.hotdog_v1:parallel_env")


def __getattr__(name: str) -> object:
    if name == "hotdog_v0":
        check_version("v0")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
