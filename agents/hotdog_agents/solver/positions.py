"""From an observation of a two-player table to the solver's own coordinates."""

from typing import NamedTuple

import numpy as np

from hotdog_agents.reading import Reader
from hotdog_agents.solver.race import Race
from hotdog_agents.solver.sides import BUST, Sides
from hotdog_env.engine.state import Array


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
    reader: Reader, race: Race, sides: Sides, observations: Array, most: int
) -> Positions:
    """`most` is the highest score that is taken as it is."""
    scores, doubled = reader.scores(observations), reader.flags(observations, "doubled")
    excess = np.maximum(scores.max(axis=1, keepdims=True) - most, 0)
    scores = np.maximum(scores - (excess + excess % 2), np.minimum(scores, 2))
    doubler = reader.flags(observations, "doubler_on_table")[..., None]
    coins = np.concatenate([doubler, reader.coins(observations)], axis=2)
    hands = sides.hand(coins, doubled, scores >> doubled)
    resting = np.where(reader.flags(observations, "stopped"), sides.stopped(scores), BUST)
    faces = np.minimum(reader.faces(observations), len(race.roll_of) - 1)
    return Positions(
        rolling=reader.flags(observations, "roller")[:, 0],
        spaces=np.minimum(reader.positions(observations), race.kennel - 1),
        roll=race.roll_of[faces[:, 0], faces[:, 1]],
        sides=np.where(reader.flags(observations, "drawing"), hands, resting),
        exact=excess[:, 0] == 0,
        picking=reader.flags(observations, "picking")[:, 0],
        first=reader.flags(observations, "first"),
        second=reader.flags(observations, "second"),
    )


def part_of(at: Positions, rows: Array) -> Positions:
    return Positions(*(field[rows] for field in at))
