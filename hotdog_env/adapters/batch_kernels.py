"""`BatchEnv`'s compiled loops. The arrays are shaped as `BatchStep` says."""

import numpy as np

from hotdog_env.engine.jit import inlined, kernel, unaliased
from hotdog_env.engine.rules import allows, is_over, legal_actions, seats
from hotdog_env.engine.state import TRUNCATED, WON, Record
from hotdog_env.engine.steps import restart_table, step_table
from hotdog_env.observation.batch_writer import write_tables
from hotdog_env.observation.transposing import prefetch
from hotdog_env.support.arrays import Array

BLOCK = 128  # tables that are stepped and then observed, while they are still in cache


@inlined
def _step_each(
    game: Record,
    tables: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    observations: Array,
) -> None:
    for row in range(len(tables)):
        step_table(game, tables[row], actions[row], rewards[row], replaced[row])
        prefetch(observations[row])  # memory is fetched for the writer while the rules are played


@unaliased
def _step_block(
    game: Record,
    tables: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    observations: Array,
) -> None:
    """Step these tables. In each branch the compiler knows the seats, and unrolls over them."""
    if game.num_players == 2 and game.shaping == 0:  # noqa: SIM114
        _step_each(game, tables, actions, rewards, replaced, observations)
    elif game.num_players == 3 and game.shaping == 0:  # noqa: SIM114
        _step_each(game, tables, actions, rewards, replaced, observations)
    elif game.num_players == 4 and game.shaping == 0:
        _step_each(game, tables, actions, rewards, replaced, observations)
    else:
        _step_each(game, tables, actions, rewards, replaced, observations)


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

    Those are copied as they ended into `finals`, one after the other from `start` on, which keeps
    the memory that is touched small.
    """
    game = games[0]
    finished = 0
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        block = slice(first, last)
        _step_block(
            game,
            tables[block],
            actions[block],
            rewards[block],
            replaced[block],
            observations[block],
        )
        for row in range(np.uint64(first), np.uint64(last)):
            table = tables[row]
            terminated[row] = table.phase == WON
            truncated[row] = table.phase == TRUNCATED
            if is_over(table):
                finals[start + finished] = table
                finished += 1
                restart_table(game, table)
        write_tables(games, layouts, tables[block], observations[block], masks[block])
    return finished


@kernel
def first_illegal(games: Array, tables: Array, actions: Array) -> tuple[int, int]:
    """The table and the seat of the first masked action, or (-1, -1)."""
    for row in range(len(tables)):
        for seat in seats(games[0]):
            if not allows(legal_actions(games[0], tables[row], seat), actions[row, seat]):
                return row, seat
    return -1, -1
