"""The runner's compiled loops: finding the seats with a decision, and sampling their actions.

`seating` is (tables, seats) int32, and says which policy sits where. `rows` is (n,) int64. A loop
that picks out some entries writes each one and then counts it or not, which needs no branch.
"""

import numpy as np

from hotdog_env.engine.chance import FOR_LEARNER_SEAT, policy_uniform, random_seat
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import allows, is_asked, is_over, legal_actions
from hotdog_env.engine.state import Record
from hotdog_env.game.actions import NUM_ACTIONS, STOP
from hotdog_env.support.common import Array

EXTERNAL = -1  # in a seating: a seat that is played from outside, by a learner or a person


def seats_of(
    tables: Array, rows: Array, seating: Array, policy: int, asked: bool
) -> tuple[Array, Array]:
    """This policy's (table, seat) pairs among `rows`: those that are asked, or the others."""
    # A kernel takes longer to hand an array back than Python does to make one.
    most = len(rows) * seating.shape[1]
    found_rows = np.empty(most, np.int64)
    seats = np.empty(most, np.int64)
    count = _find_seats(tables, rows, seating, policy, asked, found_rows, seats)
    return found_rows[:count], seats[:count]


@kernel
def _find_seats(
    tables: Array,
    rows: Array,
    seating: Array,
    policy: int,
    asked: bool,
    found_rows: Array,
    seats: Array,
) -> int:
    count = 0
    for row in rows:
        for seat in range(seating.shape[1]):
            found_rows[count] = row
            seats[count] = seat
            count += (seating[row, seat] == policy) & (is_asked(tables[row], seat) == asked)
    return count


def rows_left_to_policies(tables: Array, rows: Array, seating: Array) -> Array:
    """Those of `rows` whose game goes on, and has no decision for an external seat."""
    kept = np.empty(len(rows), np.int64)
    return kept[: _find_rows(tables, rows, seating, kept)]


@kernel
def _find_rows(tables: Array, rows: Array, seating: Array, kept: Array) -> int:
    count = 0
    for row in rows:
        waits = is_over(tables[row])
        for seat in range(seating.shape[1]):
            waits |= (seating[row, seat] == EXTERNAL) & is_asked(tables[row], seat)
        kept[count] = row
        count += not waits
    return count


@kernel
def draw_seats(games: Array, tables: Array, rows: Array, seats: Array) -> None:
    """Fill (n,) `seats` with one at each of these tables, by its own chance for this episode."""
    for index in range(len(rows)):
        seats[index] = random_seat(games[0], tables[rows[index]], FOR_LEARNER_SEAT)


@inlined
def _sample(table: Record, seat: int, probabilities: Array, legal: int) -> int:
    """A legal action in proportion to its probability, by the table's own chance."""
    total = 0.0
    for action in range(NUM_ACTIONS):
        total += probabilities[action] * allows(legal, action)
    left = policy_uniform(table, seat) * total
    chosen = 0
    for action in range(NUM_ACTIONS):
        share = probabilities[action] * allows(legal, action)
        chosen = action if (share > 0) & (left >= 0) else chosen
        left -= share
    return chosen


@kernel
def sample_actions(
    games: Array, tables: Array, rows: Array, seats: Array, probabilities: Array, actions: Array
) -> None:
    """Sample from (n, 5) `probabilities` into (tables, seats) `actions`, at these n pairs."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        seat = seats[index]
        legal = legal_actions(games[0], table, seat)
        actions[rows[index], seat] = _sample(table, seat, probabilities[index], legal)


@kernel
def store_normalised(rows: Array, seats: Array, probabilities: Array, out: Array) -> None:
    """Put (n, 5) `probabilities` into (tables, seats, 5) `out`, each scaled to add up to 1."""
    for index in range(len(rows)):
        total = 0.0
        for action in range(NUM_ACTIONS):
            total += probabilities[index, action]
        for action in range(NUM_ACTIONS):
            out[rows[index], seats[index], action] = probabilities[index, action] / total


@kernel
def store_passes(tables: Array, rows: Array, out: Array) -> None:
    """In (tables, seats, 5) `out`, put all of an idle seat's probability on STOP."""
    for row in rows:
        for seat in range(out.shape[1]):
            if not is_asked(tables[row], seat):
                for action in range(NUM_ACTIONS):
                    out[row, seat, action] = action == STOP
