"""A native Stable-Baselines3 `VecEnv`. It needs the extra `[train]`, and imports torch."""

from hotdog_env.adapters.sb3 import HotDogVecEnv

__all__ = ["HotDogVecEnv"]
