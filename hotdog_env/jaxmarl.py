"""The game as a JaxMARL `MultiAgentEnv`. It needs the extra `[jax]`."""

from hotdog_env.jaxgame.marl import HotDogMARL

__all__ = ["HotDogMARL"]
