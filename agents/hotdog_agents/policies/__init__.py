"""Policies: the built-in agents, trained networks, and finding one by its name.

An *agent* is whatever a user may name: a word such as `odds`, a path, or an object. A *policy* is
the loaded object, which maps observations and masks to probabilities.

It may import `solver` and `hotdog_env`.
"""

from hotdog_agents.policies.agent_file import checksum, save_network
from hotdog_agents.policies.baselines import FunctionPolicy
from hotdog_agents.policies.loading import (
    BUILT_IN,
    RUN_AGENT,
    file_hash,
    load_agent,
    load_policy,
    module_of,
    shipped_network,
    value_function_for,
)
from hotdog_agents.policies.network import Network
from hotdog_agents.policies.optimal import Optimal

__all__ = [
    "BUILT_IN",
    "RUN_AGENT",
    "FunctionPolicy",
    "Network",
    "Optimal",
    "checksum",
    "file_hash",
    "load_agent",
    "load_policy",
    "module_of",
    "save_network",
    "shipped_network",
    "value_function_for",
]
