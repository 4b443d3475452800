"""Measuring what one seat gains by playing a response, while the agent holds all the others.

Each deal is played with the response in every seat in turn. So a response that plays as the agent
does wins exactly its share of each deal, and the closer it is to that, the less noise is left.
"""

import dataclasses
import functools
import operator
import time
from typing import NamedTuple

import numpy as np

from hotdog_agents.arena import LineUp, mean_score
from hotdog_env.game import Rules
from hotdog_env.rollout import AnyPolicy, name_of
from hotdog_env.support import Progress

FIRST_DEALS = 64  # batches start small, as an agent may be slow
MAX_DEALS_AT_ONCE = 2048
FEWEST_DEALS = 256  # played however late it is
MAX_DEALS = 2_000_000  # they give a standard error of 0.0003 or less


class Gain(NamedTuple):
    """A response's win rate less 1/n, as measured."""

    mean: float
    standard_error: float


@dataclasses.dataclass(frozen=True)
class Deviation:
    """The table at which responses are tried.

    Attributes:
        agent: It holds all the seats but one.
        name: What an error calls it.
        rules: The game.
        num_players: The number of seats.
        seed: Of the deals.
        progress: Told how the games go.
    """

    agent: AnyPolicy
    name: str
    rules: Rules
    num_players: int
    seed: int
    progress: Progress

    def gain(self, response: AnyPolicy, episode: int, deadline: float, label: str) -> Gain:
        """Play a response.

        Args:
            response: It holds the one seat.
            episode: Which deals. Those of different episodes are independent.
            deadline: When to stop, by `time.monotonic()`.
            label: What `progress` is told that the work is.
        """
        rivals = self.num_players - 1
        seats = np.arange(self.num_players, dtype=np.int8)
        line_up = LineUp(
            self.rules,
            [response, *[self.agent] * rivals],
            [name_of(response), *[self.name] * rivals],
            orders=np.stack([np.roll(seats, turn) for turn in seats]),
        )
        began = time.monotonic()
        tallies = []
        played = 0
        count = FIRST_DEALS
        while count > 0:
            tallies.append(line_up.play(self.seed, episode, range(played, played + count))[0])
            played += count
            now = time.monotonic()
            self.progress(label, now - began, max(deadline, now) - began)
            affordable = int(played * (deadline - now) / (now - began))
            count = min(max(affordable, FEWEST_DEALS - played), played, MAX_DEALS_AT_ONCE)
            count = min(count, MAX_DEALS - played)
        win_rate, error = mean_score(functools.reduce(operator.add, tallies), 0, luck_free=False)
        # A deal's score varies by 1 at the most, and one more deal might have shown that.
        error = float(np.hypot(error, 1 / played))
        return Gain(win_rate - 1 / self.num_players, error)
