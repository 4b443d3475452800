"""What is kept of a line-up's games: a few sums, so that memory does not grow with their number.

The sums are whole numbers. Adding them up in any order gives the same result, which is why the
batch size and the number of workers cannot change it.
"""

import dataclasses
from typing import Any

import numpy as np

from hotdog_env.support.arrays import Array

UNIT = 2**32  # luck-free wins are fractions, and are counted in these parts of a win
# The columns of `Tally.style`. STOP_SCORES sums the scores at which the agent stopped.
DECISIONS, STOPS, STOP_SCORES, REFILLS = range(4)
STYLE_COLUMNS = 4


@dataclasses.dataclass(frozen=True)
class Tally:
    """Sums over some deals of one line-up. Tallies of the same line-up add with `+`.

    The arrays hold Python integers (see `exact`), and index the agents by their place in the
    line-up, whatever their seats.

    Attributes:
        deals: How many. A deal is one seed, played once in each order of the seats.
        games: The deals times the orders.
        truncated: The games that reached the limit on rounds, and so had no winner.
        rounds: Of all the games.
        wins: (agents,).
        products: (agents, agents): two agents' wins in a deal, multiplied, and summed over deals.
        luck_free: (2, agents): the sum of each deal's luck-free wins, and of their squares, in
            `UNIT`s. Zeros if the luck was not taken out.
        style: (agents, 4), with the columns above.
        nanoseconds: (agents,): the time that each took to answer.
    """

    deals: int
    games: int
    truncated: int
    rounds: int
    wins: Array
    products: Array
    luck_free: Array
    style: Array
    nanoseconds: Array

    @property
    def games_per_deal(self) -> int:
        """The number of seat orders."""
        return self.games // self.deals

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def to_json(self) -> dict[str, Any]:
        """The fields as integers and lists."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        """The tally that `to_json` stored."""
        fields: dict[str, Any] = {
            name: exact(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**fields)


Tallies = dict[tuple[int, ...], Tally]  # by the line-up's members


def exact(values: Any) -> Array:
    """The values as an array of Python's own integers, which cannot overflow."""
    return np.array(np.asarray(values).tolist(), object)
