"""Policies, and the one runner that plays them at a batch of tables.

May import `records`, `render`, `observation`, `engine`, `game` and `support`.
"""

from hotdog_env.rollout.asking import BadAgentError, ask, distribution_fault
from hotdog_env.rollout.kernels import EXTERNAL, sample_actions
from hotdog_env.rollout.policy import (
    AgentLike,
    AnyPolicy,
    MemoryPolicy,
    Policy,
    find_policy,
    has_memory,
    is_policy,
    name_of,
    one_hot,
)
from hotdog_env.rollout.recorder import Recorder
from hotdog_env.rollout.runner import Runner, StepListener
from hotdog_env.rollout.tables import TableBatch

__all__ = [
    "EXTERNAL",
    "AgentLike",
    "AnyPolicy",
    "BadAgentError",
    "MemoryPolicy",
    "Policy",
    "Recorder",
    "Runner",
    "StepListener",
    "TableBatch",
    "ask",
    "distribution_fault",
    "find_policy",
    "has_memory",
    "is_policy",
    "name_of",
    "one_hot",
    "sample_actions",
]
