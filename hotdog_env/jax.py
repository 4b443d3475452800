"""The game as pure JAX functions, for training loops that run wholly inside `jit`.

    game = HotDog(num_players=2, rules="poker")
    state = game.init(key)
    observations, masks = game.observe(state), game.action_masks(state)
    state = game.step(state, actions, next_key)    # has rewards, terminated and truncated

It needs the extra `[jax]`. `hotdog_agents.jax` has agents to play against.
"""

from hotdog_env.jaxgame.env import HotDog
from hotdog_env.jaxgame.state import State

__all__ = ["HotDog", "State"]
