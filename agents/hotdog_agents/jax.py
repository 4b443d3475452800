"""Agents in JAX: a network as a function to call inside `jit`, and your own as an agent file.

    opponent = load_agent("trained", rules="poker")
    actions = opponent.act(key, observations, masks)

It needs the extra `[jax]`.
"""

from hotdog_agents.jaxagents.playing import JaxAgent, load_agent
from hotdog_agents.jaxagents.saving import save_agent

__all__ = ["JaxAgent", "load_agent", "save_agent"]
