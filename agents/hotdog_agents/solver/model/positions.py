"""From observations to the solver's terms: spaces, a roll, and a side for each seat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, FIRST, SECOND
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.sides import Sides
from hotdog_agents.solver.model.transitions import BUST_SIDE, NUM_MOVES, OWN
from hotdog_env.engine.state import DOUBLER, DRAWING, NO_SEAT, PICKING, STOPPED
from hotdog_env.game.actions import NUM_ACTIONS, STOP, TAKE_DIE_0
from hotdog_env.observation.reader import ObservationReader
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
    """Decode (n, features) float32 observations, which the reader has checked.

    Past `max_score` both players' scores are lowered alike, which keeps the lead: with 200, scores
    of 209 and 205 become 199 and 195.
    """
    tables = reader.read(observations)
    players = tables["players"][:, : reader.layout.num_players]
    status, doubled = players["status"].astype(np.int64), players["doubled"]
    scores = players["points"].astype(np.int64) << doubled
    excess = np.maximum(scores.max(axis=1, keepdims=True) - max_score, 0)
    even_excess = excess + excess % 2  # so that a doubled score stays even
    scores = np.maximum(scores - even_excess, np.minimum(scores, _LEAST_LOWERED_SCORE))
    coins = players["hand"][..., DOUBLER : reader.layout.games["kinds"][0]]
    if_drawing = sides.find_hands(coins, doubled, scores >> doubled)
    if_resting = np.where(status == STOPPED, sides.find_stopped(scores), BUST_SIDE)
    return Positions(
        roller=tables["roller"].astype(np.int64),
        spaces=np.minimum(players["position"].astype(np.int64), race.kennel - 1),
        roll=race.roll_of[*tables["dice"].T],
        sides=np.where(status == DRAWING, if_drawing, if_resting),
        status=status,
        draws=players["draws"].astype(np.int64),
        lowered=excess[:, 0] > 0,
        picking=tables["phase"] == PICKING,
        first=tables["first"].astype(np.int64),
        second=tables["second"].astype(np.int64),
    )


def values_of_picks(race: Race, continuations: Array, positions: Positions) -> Array:
    """(n, 2): at n die picks, the observer's chance to win after the picker takes each die.

    `continuations` are the observer's, (2, kennel + 1, kennel + 1), by whether they are the roller.
    """
    endings = positions.endings()
    values = np.empty((len(endings), 2))
    for rolling, continuation in enumerate(continuations):
        rows = np.flatnonzero(positions.rolling == rolling)
        own, rival = positions.spaces[rows].T
        by_ending = race.pick_values(continuation, own, rival, positions.roll[rows])
        values[rows] = by_ending[np.arange(len(rows)), endings[rows]]
    return values


def policy_at(
    race: Race, continuations: Array, positions: Positions, moves: Callable[[Positions], Array]
) -> Array:
    """(n, 5) probabilities, of an agent that takes the die which its continuations favour.

    `moves` gives its (m, 3) probabilities where it is drawing. A seat that is not asked passes.
    """
    probabilities = np.zeros((len(positions.roll), NUM_ACTIONS))
    drawing = positions.status[:, OWN] == DRAWING
    picks = positions.first == OWN
    probabilities[~drawing & ~picks, STOP] = 1
    if drawing.any():
        probabilities[drawing, :NUM_MOVES] = moves(positions.select(drawing))
    if picks.any():
        best_die = values_of_picks(race, continuations, positions.select(picks)).argmax(axis=1)
        probabilities[picks, TAKE_DIE_0 + best_die] = 1
    return probabilities
