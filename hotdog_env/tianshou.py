"""The one-seat environment with its observation under the keys that Tianshou reads."""

from hotdog_env.adapters.tianshou import tianshou_env

__all__ = ["tianshou_env"]
