"""The one-seat environment with its observation under the keys that Tianshou reads."""

from typing import Any

import gymnasium
from gymnasium.wrappers import TransformObservation

from hotdog_env.gym import HotDogEnv

__all__ = ["tianshou_env"]


def _renamed(observation: dict[str, Any]) -> dict[str, Any]:
    return {"obs": observation["observation"], "mask": observation["action_mask"]}


def tianshou_env(**arguments: Any) -> gymnasium.Env[Any, Any]:
    """`HotDog-v0` with these arguments, showing `{"obs": ..., "mask": ...}`."""
    env = HotDogEnv(**arguments, flat=False)
    assert isinstance(env.observation_space, gymnasium.spaces.Dict)
    space = gymnasium.spaces.Dict(_renamed(env.observation_space.spaces))
    return TransformObservation(env, _renamed, space)
