"""The exact best response as an agent."""

import functools

import numpy as np

from hotdog_agents.judge.exact.race import RaceValues
from hotdog_agents.policies.table import TablePolicy
from hotdog_agents.solver.model.positions import Positions
from hotdog_env.support.arrays import Array

NAME = "best response"
MAX_REMEMBERED = 8192  # positions; `poker` has 5,832 at three players, of 48 kB each


def best_response(values: RaceValues, seat: int) -> TablePolicy:
    """That of one seat, from a race that is solved."""
    kept = values.tables.decisions
    if not len(kept):
        return _AskingResponse(values, seat)
    profile = values.profile
    return TablePolicy(profile.rules, profile.num_players, kept[seat % len(kept)], NAME)


class _AskingResponse(TablePolicy):
    """A response too large to keep. It asks the agents again, when play first gets somewhere."""

    def __init__(self, values: RaceValues, seat: int) -> None:
        super().__init__(values.profile.rules, values.profile.num_players, np.empty(0), NAME)
        self._values = values
        self._seat = seat
        self._decisions_at = functools.lru_cache(MAX_REMEMBERED)(self._work_out)

    def __reduce__(self) -> tuple[type, tuple[RaceValues, int]]:
        return type(self), (self._values, self._seat)

    def _bytes(self, positions: Positions, byte: Array) -> Array:
        found = np.empty(len(byte), np.uint8)
        distinct, group = np.unique(positions.spaces, axis=0, return_inverse=True)
        for index, own_spaces in enumerate(distinct.tolist()):
            rows = group == index
            decisions = self._decisions_at(tuple(own_spaces))
            found[rows] = decisions[positions.roller[rows], positions.roll[rows], byte[rows]]
        return found

    def _work_out(self, own_spaces: tuple[int, ...]) -> Array:
        spaces = np.roll(own_spaces, self._seat)
        responder = self._values.responder(self._values.profile.play(spaces), self._seat)
        return self._values.decisions(spaces, self._seat, *responder)
