"""Measuring what one seat gains by playing a response, while its rivals keep to their agents.

Each deal is played with the table turned, so that the response has every seat in turn. Against one
agent, a response that plays as that does then wins exactly its share of each deal, and the closer
it is to that, the less noise is left.
"""

import dataclasses
import functools
import operator
import time
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.statistics import mean_score
from hotdog_env.game.rules import Rules
from hotdog_env.rollout.policy import AnyPolicy, name_of
from hotdog_env.support.progress import Progress

FIRST_DEALS = 64  # batches start small, as an agent may be slow
MAX_DEALS_AT_ONCE = 2048
FEWEST_DEALS = 256  # played however late it is
MAX_DEALS = 2_000_000  # they give a standard error of 0.0003 or less
MOST_UNFINISHED = 0.001  # a larger share of games at the limit on rounds bears on a figure


class Rate(NamedTuple):
    """A win rate, or the difference between two, as measured."""

    mean: float
    standard_error: float


@dataclasses.dataclass(frozen=True)
class Deviation:
    """The table at which responses are tried.

    Attributes:
        agents: Clockwise from the one whose seat a response takes.
        names: What an error calls them.
        rules: The game.
        seed: Of the deals.
        progress: Told how the games go.
    """

    agents: Sequence[AnyPolicy]
    names: Sequence[str]
    rules: Rules
    seed: int
    progress: Progress

    def win_rate(self, response: AnyPolicy, episode: int, deadline: float, label: str) -> Rate:
        """Play a response.

        Args:
            response: It holds the one seat.
            episode: Which deals. Those of different episodes are independent.
            deadline: When to stop, by `time.monotonic()`.
            label: What `progress` is told that the work is.
        """
        seats = np.arange(len(self.agents), dtype=np.int8)
        line_up = LineUp(
            self.rules,
            [response, *self.agents[1:]],
            [name_of(response), *self.names[1:]],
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
        tally = functools.reduce(operator.add, tallies)
        if tally.truncated > MOST_UNFINISHED * tally.games:
            warnings.warn(
                f"games reach max_rounds = {self.rules.max_rounds} without a winner, and nobody "
                "gains in those, so the figure may be far too low. Raise max_rounds",
                stacklevel=1,
            )
        win_rate, error = mean_score(tally, 0, luck_free=False)
        # A deal's score varies by 1 at the most, and one more deal might have shown that.
        error = float(np.hypot(error, 1 / played))
        return Rate(win_rate, error)
