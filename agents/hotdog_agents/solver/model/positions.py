"""From observations to the solver's terms: spaces, a roll, and a side for each seat."""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, FIRST, SECOND
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.sides import Sides
from hotdog_agents.solver.model.transitions import BUST_SIDE, OWN
from hotdog_env.engine.state import DOUBLER, DRAWING, NO_SEAT, STOPPED
from hotdog_env.observation.reader import Decoded, ObservationReader
from hotdog_env.support.common import Array

_LEAST_LOWERED_SCORE = 2  # a lowered hand keeps the right to stop, even if it is doubled


class Positions(NamedTuple):
    """A batch of n positions, each seen from one seat: the *observer's*.

    Attributes:
        roller: (n,) the seat that rolled. Seats are counted clockwise from the observer's.
        spaces: (n, seats) where the dogs stand.
        roll: (n,) the number of the roll.
        sides: (n, seats) each one's side. During a die pick all are bust. With hidden coins, the
            rivals' mean nothing.
        status: (n, seats) `DRAWING`, `STOPPED` or `BUST`.
        draws: (n, seats) with hidden coins, how many each has drawn. Otherwise 0.
        lowered: (n,) bool, whether the scores were too high for the sides, and were lowered.
        picking: (n,) bool, whether the round is over, and a die is to be picked.
        first: (n,) who picks it. It is `NO_SEAT` while the round goes on.
        second: (n,) who gets the other die, or `NO_SEAT`.
    """

    roller: Array
    spaces: Array
    roll: Array
    sides: Array
    status: Array
    draws: Array
    lowered: Array
    picking: Array
    first: Array
    second: Array

    @property
    def rolling(self) -> Array:
        """(n,) bool: whether the observer is the roller."""
        rolling: Array = self.roller == OWN
        return rolling

    def select(self, rows: Array) -> "Positions":
        """The positions that a mask or an array of indices picks out."""
        return Positions(*(field[rows] for field in self))

    def endings(self) -> Array:
        """(n,): where `picking`, how a round of two players ended for the observer."""
        both_stopped = self.second != NO_SEAT
        if_picker = np.where(both_stopped, FIRST, ALONE)
        if_not = np.where(both_stopped, SECOND, BEATEN)
        return np.where(self.first == OWN, if_picker, if_not)


def read_positions(
    reader: ObservationReader, race: Race, sides: Sides, observations: Array, max_score: int
) -> Positions:
    """Decode observations.

    Args:
        reader: For this game.
        race: The game's.
        sides: The game's.
        observations: (n, features) float32, which the reader has checked.
        max_score: The highest score that is taken as it is. Past it both players' scores are
            lowered alike, which keeps the lead: with 200, scores of 209 and 205 become 199 and 195.
    """
    seen = reader.read(observations)
    excess = np.maximum(seen.scores.max(axis=1, keepdims=True) - max_score, 0)
    even_excess = excess + excess % 2  # so that a doubled score stays even
    scores = np.maximum(seen.scores - even_excess, np.minimum(seen.scores, _LEAST_LOWERED_SCORE))
    return Positions(
        roller=seen.roller,
        spaces=np.minimum(seen.positions, race.kennel - 1),
        roll=race.roll_of[seen.dice[:, 0], seen.dice[:, 1]],
        sides=_find_sides(sides, seen, scores),
        status=seen.status,
        draws=seen.draws,
        lowered=excess[:, 0] > 0,
        picking=seen.picking,
        first=seen.first,
        second=seen.second,
    )


def _find_sides(sides: Sides, seen: Decoded, scores: Array) -> Array:
    points = np.where(seen.doubled, scores // 2, scores)
    if_drawing = sides.find_hands(seen.hands[..., DOUBLER:], seen.doubled, points)
    if_resting = np.where(seen.status == STOPPED, sides.find_stopped(scores), BUST_SIDE)
    return np.where(seen.status == DRAWING, if_drawing, if_resting)


def values_of_picks(race: Race, continuations: Array, positions: Positions) -> Array:
    """The observer's chance to win after the picker takes each die.

    Args:
        race: The game's.
        continuations: (2, kennel + 1, kennel + 1) the observer's, by whether they are the roller.
        positions: n positions at a die pick.

    Returns:
        (n, 2), by the die.
    """
    endings = positions.endings()
    values = np.empty((len(endings), 2))
    for rolling, continuation in enumerate(continuations):
        rows = np.flatnonzero(positions.rolling == rolling)
        own, rival = positions.spaces[rows].T
        by_ending = race.pick_values(continuation, own, rival, positions.roll[rows])
        values[rows] = by_ending[np.arange(len(rows)), endings[rows]]
    return values
