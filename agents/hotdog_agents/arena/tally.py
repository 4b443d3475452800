"""What is kept of a line-up's games: a few sums, so that memory does not grow with their number.

The sums are whole numbers. Adding them up in any order gives the same result, which is why the
batch size and the number of workers cannot change it.
"""

import dataclasses
import operator
from typing import Any

import numpy as np

from hotdog_env.engine.state import Array

UNIT = 2**32  # luck-free scores are counted in these parts of a win
DECISIONS, STOPS, STOP_SCORES, REFILLS = range(4)


@dataclasses.dataclass(frozen=True)
class Tally:
    """A *deal* is one seed, played once in each order of the seats. Arrays go by agent."""

    deals: int
    games: int
    truncated: int
    rounds: int
    wins: Array
    products: Array  # of two agents' wins in a deal, summed over deals
    luck_free: Array  # the sum of each deal's luck-free wins, and of their squares, in UNITs
    style: Array  # (agents, 4)
    nanoseconds: Array

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, vars(self).values(), vars(other).values()))

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Tally":
        parts: Any = {k: exact(v) if isinstance(v, list) else v for k, v in fields.items()}
        return cls(**parts)


def exact(values: Any) -> Array:
    """Python's own integers, which cannot overflow."""
    return np.array(np.asarray(values).tolist(), object)
