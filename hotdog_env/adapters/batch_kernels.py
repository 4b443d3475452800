"""`BatchEnv`'s compiled loops. The arrays are shaped as `BatchStep` says."""

import numpy as np

from hotdog_env.engine import (
    TRUNCATED,
    WON,
    allows,
    is_over,
    kernel,
    legal_actions,
    restart_table,
    seats,
    step_span,
)
from hotdog_env.observation import write_observations, write_span
from hotdog_env.support import Array

BLOCK = 64  # tables that are stepped and then observed, while they are still in the fastest cache


@kernel
def step_and_observe(
    games: Array,
    layouts: Array,
    tables: Array,
    start: int,
    stop: int,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    replaced: Array,
    terminated: Array,
    truncated: Array,
    finals: Array,
) -> int:
    """Step the tables from `start` to `stop`, restart those that finish, and return how many did.

    Their last observations are packed into `finals` from `start` on, which keeps the memory that
    is touched small.
    """
    game = games[0]
    finished = 0
    for first in range(start, stop, BLOCK):
        rows = range(np.uint64(first), np.uint64(min(first + BLOCK, stop)))
        step_span(games, tables, rows, actions, rewards, replaced)
        for row in rows:
            table = tables[row]
            terminated[row] = table.phase == WON
            truncated[row] = table.phase == TRUNCATED
            if is_over(table):
                write_observations(game, layouts[0], table, finals[start + finished])
                finished += 1
                restart_table(game, table)
        write_span(games, layouts, tables, rows, observations, masks)
    return finished


@kernel
def first_illegal(games: Array, tables: Array, actions: Array) -> tuple[int, int]:
    """The table and the seat of the first masked action, or (-1, -1)."""
    for row in range(len(tables)):
        for seat in seats(games[0]):
            if not allows(legal_actions(games[0], tables[row], seat), actions[row, seat]):
                return row, seat
    return -1, -1
