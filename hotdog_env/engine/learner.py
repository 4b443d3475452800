"""Kernels for tables at which one seat, the learner's, is played from outside."""

from hotdog_env.engine import chance
from hotdog_env.engine.game import clockwise, is_asked, seats
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.state import NOBODY, Array
from hotdog_env.engine.steps import is_over


@kernel
def take_seats(
    games: Array, tables: Array, rows: Array, fixed: int, order: Array, learner: Array, cast: Array
) -> None:
    """Seat `order`, which starts with the learner, clockwise from the learner's seat."""
    game = games[0]
    for row in rows:
        by_chance = chance.any_seat(game, tables[row], chance.LEARNER_SEAT)
        learner[row] = by_chance if fixed == NOBODY else fixed
        for place in seats(game):
            cast[row, clockwise(game, learner[row], place)] = order[place]


@kernel
def collect(tables: Array, rows: Array, learner: Array, rewards: Array, owed: Array) -> int:
    """Add the learner's rewards to `owed`, and pack `rows` with the tables that play on."""
    count = 0
    for row in rows:
        owed[row] += rewards[row, learner[row]]
        rewards[row, learner[row]] = 0
        rows[count] = row
        count += not (is_over(tables[row]) | is_asked(tables[row], learner[row]))
    return count
