"""From an observation of a two-player table to the solver's own coordinates."""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.race import Race
from hotdog_agents.solver.sides import BUST, Sides
from hotdog_env.engine import DOUBLER, DRAWING, STOPPED
from hotdog_env.observation import ObservationReader
from hotdog_env.support import Array


class Positions(NamedTuple):
    """Column 0 is the observer and column 1 their rival."""

    rolling: Array  # is the observer the roller?
    spaces: Array  # (n, 2)
    roll: Array
    sides: Array  # (n, 2); BUST for both during a die pick
    exact: Array  # False where the scores were beyond the table, and were both lowered to fit
    picking: Array
    first: Array  # (n, 2), during a die pick
    second: Array


def read_positions(
    reader: ObservationReader, race: Race, sides: Sides, observations: Array, most: int
) -> Positions:
    """`most` is the highest score that is taken as it is."""
    seen = reader.read(observations)
    excess = np.maximum(seen.scores.max(axis=1, keepdims=True) - most, 0)
    scores = np.maximum(seen.scores - (excess + excess % 2), np.minimum(seen.scores, 2))
    hands = sides.hand(seen.hands[..., DOUBLER:], seen.doubled, scores >> seen.doubled)
    resting = np.where(seen.status == STOPPED, sides.stopped(scores), BUST)
    return Positions(
        rolling=seen.roller == 0,
        spaces=np.minimum(seen.positions, race.kennel - 1),
        roll=race.roll_of[seen.dice[:, 0], seen.dice[:, 1]],
        sides=np.where(seen.status == DRAWING, hands, resting),
        exact=excess[:, 0] == 0,
        picking=seen.picking,
        first=seen.first[:, None] == [0, 1],
        second=seen.second[:, None] == [0, 1],
    )


def part_of(at: Positions, rows: Array) -> Positions:
    return Positions(*(field[rows] for field in at))
