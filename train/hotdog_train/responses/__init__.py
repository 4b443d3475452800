"""What the judge and the arena need trained: responses to an agent, and values of positions.

    learned     the judge's method `learned`: training responses, and choosing one
    deviation   measuring what a response gains
    training    PPO without a run folder: a response, an imitation, a value network

`hotdog_agents.trainer` imports this when it is first needed. Importing it imports torch.
So it also passes on the one function of `runs` that that package needs.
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
