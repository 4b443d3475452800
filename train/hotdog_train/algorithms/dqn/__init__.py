"""Double DQN (van Hasselt et al., 2016) that respects the mask as it explores, acts and learns.

Its agent never mixes, so it suits a fixed opponent better than it suits self-play.
"""

import dataclasses

from hotdog_train.algorithms.settings import NetworkSettings
from hotdog_train.fields import setting


@dataclasses.dataclass(frozen=True)
class DQNSettings(NetworkSettings):
    """Those of `dqn`."""

    hidden: tuple[int, ...] = (64, 64)
    tables: int = 128
    batch_size: int = 512
    learning_rate: float = 2e-3
    exploration: float = setting(
        0.05, "the chance of a random legal move, once it has fallen from 1", low=0, high=1
    )
    buffer_size: int = setting(500_000, "decisions kept for replay", low=1, high=10**8)
