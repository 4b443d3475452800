"""Kernels that find the seats with a decision, and turn probabilities into their actions."""

import numpy as np

from hotdog_env.engine.game import is_asked, legal_actions
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.engine.steps import is_over, sampled

SOUND, NOT_FINITE, NEGATIVE, ON_MASKED, BAD_SUM = range(5)
FAULTS = {
    NOT_FINITE: "NaN or infinity",
    NEGATIVE: "a negative probability",
    ON_MASKED: "weight on a masked action",
    BAD_SUM: "probabilities that do not add up to 1",
}
# Room for a float32 or float16 softmax with a large negative logit on the masked actions.
MASKED_TOLERANCE = 1e-6
SUM_TOLERANCE = 2e-3


@inlined
def fault(weights: Array, legal: int) -> int:
    total = masked = lowest = 0.0
    for action in range(NUM_ACTIONS):
        total += weights[action]
        masked += weights[action] * (1 - (legal >> action & 1))
        lowest = min(lowest, weights[action])
    if not np.isfinite(total):
        return NOT_FINITE
    if lowest < 0:
        return NEGATIVE
    if masked > MASKED_TOLERANCE:
        return ON_MASKED
    return BAD_SUM if abs(total - 1) > SUM_TOLERANCE else SOUND


@kernel
def first_fault(
    games: Array, tables: Array, rows: Array, seats: Array, probabilities: Array
) -> tuple[int, int]:
    """The first row that is no distribution over the legal actions, and what is wrong."""
    for index in range(len(rows)):
        legal = legal_actions(games[0], tables[rows[index]], seats[index])
        found = fault(probabilities[index], legal)
        if found != SOUND:
            return index, found
    return 0, SOUND


@kernel
def choose(
    games: Array, tables: Array, rows: Array, seats: Array, probabilities: Array, actions: Array
) -> None:
    for index in range(len(rows)):
        table, number = tables[rows[index]], seats[index]
        legal = legal_actions(games[0], table, number)
        actions[rows[index], number] = sampled(table, number, probabilities[index], legal)


@allocating
def asked_of(tables: Array, rows: Array, cast: Array, who: int) -> tuple[Array, Array]:
    """The (table, seat) pairs among `rows` where `who` of the cast sits and is asked."""
    players = cast.shape[1]
    at_rows = np.empty(len(rows) * players, np.int64)
    at_seats = np.empty(len(rows) * players, np.int64)
    count = 0
    for row in rows:
        for number in range(players):
            at_rows[count], at_seats[count] = row, number
            count += (cast[row, number] == who) & is_asked(tables[row], number)
    return at_rows[:count], at_seats[:count]


@allocating
def running(tables: Array, rows: Array) -> Array:
    kept, count = np.empty_like(rows), 0
    for row in rows:
        kept[count] = row
        count += not is_over(tables[row])
    return kept[:count]
