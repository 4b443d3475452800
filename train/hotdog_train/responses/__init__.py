"""What the judge and the arena need trained: responses to an agent, and values of positions.

`hotdog_agents.trainer` imports this, and so torch, when it is first needed.
"""

from hotdog_train.responses.learned import learned_findings
from hotdog_train.responses.training import imitate, learn_values
from hotdog_train.runs.agents import rebuild_agent

__all__ = [
    "imitate",
    "learn_values",
    "learned_findings",
    "rebuild_agent",
]
