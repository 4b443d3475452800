"""sb3-contrib's MaskablePPO, unmodified, as a baseline that every reader knows.

It learns from one seat at each table, through its own `learn`. In self-play the other seats are
given its latest weights after each rollout.
"""

import dataclasses
from typing import Any

from hotdog_train.algorithms.settings import ClippingSettings, Values
from hotdog_train.settings import RunSettings


@dataclasses.dataclass(frozen=True)
class MaskablePPOSettings(ClippingSettings):
    """Those of `maskable-ppo`."""

    hidden: tuple[int, ...] = (64, 64)
    tables: int = 128
    batch_size: int = 512
    epochs: int = 2
    learning_rate: float = 2e-3
    entropy: float = 0.1
    final_entropy: float = 0.02
    gae_lambda: float = 0.3

    @classmethod
    def tuned(cls, run: RunSettings, given: Values) -> dict[str, Any]:
        """The library's optimiser is always Adam."""
        return {"optimiser": "adam"} | super().tuned(run, given)
