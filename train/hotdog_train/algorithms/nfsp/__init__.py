"""Neural fictitious self-play (Heinrich and Silver, 2016).

DQN learns a best response to how the others play. A second network, which is the agent, learns to
imitate the best responses of the whole run, from a reservoir that samples them evenly. In each
game a seat plays the best response with the chance `anticipation`, and otherwise the agent.
"""

import dataclasses

from hotdog_train.algorithms.dqn import DQNSettings
from hotdog_train.fields import setting


@dataclasses.dataclass(frozen=True)
class NFSPSettings(DQNSettings):
    """Those of `nfsp`."""

    learning_rate: float = 5e-3
    exploration: float = 0.15
    buffer_size: int = 100_000
    anticipation: float = setting(
        0.3, "the share of games that a seat plays by its best response", low=1e-3, high=1
    )
