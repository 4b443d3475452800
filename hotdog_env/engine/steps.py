"""The kernels that the interfaces call: whole steps of one table or of many."""

import numpy as np

from hotdog_env.engine import chance
from hotdog_env.engine.game import answer, is_asked, legal_actions, seats
from hotdog_env.engine.jit import inlined, kernel, unaliased
from hotdog_env.engine.observe import (
    is_usual,
    observe,
    observe_all,
    payoff,
    show_span,
    show_table,
    write_mask,
)
from hotdog_env.engine.state import (
    DRAW,
    NUM_ACTIONS,
    REFILL,
    STOP,
    TAKE_DIE_0,
    TRUNCATED,
    WON,
    Array,
    Record,
)

BLOCK = 64  # tables that are stepped and then shown: short loops beat one long one


@inlined
def is_over(table: Record) -> bool:
    return bool(table.phase >= WON)


@inlined
def made_legal(legal: int, action: int) -> int:
    """The action itself if it is legal; else DRAW for REFILL, or the lowest legal action."""
    if legal >> action & 1:
        return int(action)
    if action == REFILL and legal >> DRAW & 1:
        return DRAW
    return STOP if legal >> STOP & 1 else DRAW if legal >> DRAW & 1 else TAKE_DIE_0


@inlined
def _step(game: Record, table: Record, actions: Array, rewards: Array, replaced: Array) -> None:
    """One engine step. `actions` is left holding what was played."""
    for number in seats(game):
        played = made_legal(legal_actions(game, table, number), actions[number])
        replaced[number] = played != actions[number]
        actions[number] = played
        rewards[number] = -payoff(game, table, number)
    answer(game, table, actions)
    chance.settle(game, table)
    for number in seats(game):
        rewards[number] += payoff(game, table, number)


@unaliased
def _step_span(
    games: Array, tables: Array, rows: range, actions: Array, rewards: Array, replaced: Array
) -> None:
    game = games[0]
    if is_usual(game) and game.shaping == 0:  # the same loop, compiled for this case alone
        for row in rows:
            _step(game, tables[row], actions[row], rewards[row], replaced[row])
        return
    for row in rows:
        _step(game, tables[row], actions[row], rewards[row], replaced[row])


@inlined
def _restart(game: Record, table: Record) -> None:
    chance.begin_episode(game, table, table.episode + 1)
    chance.settle(game, table)


@kernel
def seed_tables(tables: Array, seeds: Array, numbers: Array) -> None:
    """Give each table its stream, so that its next restart begins episode 0."""
    for row in range(len(tables)):
        tables[row].stream = chance.mix(chance.mix(seeds[row], 0), numbers[row])
        tables[row].episode = -1


@kernel
def restart_rows(games: Array, tables: Array, rows: Array) -> None:
    for row in rows:
        _restart(games[0], tables[row])


@kernel
def step_rows(
    games: Array, tables: Array, rows: Array, actions: Array, rewards: Array, replaced: Array
) -> None:
    """Step these tables. One that finishes stays finished."""
    for row in rows:
        _step(games[0], tables[row], actions[row], rewards[row], replaced[row])


@kernel
def show_all(games: Array, tables: Array, observations: Array, masks: Array) -> None:
    show_span(games, tables, range(np.uint64(0), np.uint64(len(tables))), observations, masks)


@kernel
def show_seats(
    games: Array, tables: Array, rows: Array, numbers: Array, observations: Array, masks: Array
) -> None:
    for index in range(len(rows)):
        observe(games[0], tables[rows[index]], numbers[index], observations, index)
        write_mask(games[0], tables[rows[index]], numbers[index], masks[index])


@kernel
def step_all(
    games: Array,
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
    """Step a span of tables, restart those that finish, and return how many did.

    Their last observations are packed into `finals` from `start` on, which keeps the memory that
    is touched small.
    """
    game, finished = games[0], 0
    for first in range(start, stop, BLOCK):
        rows = range(np.uint64(first), np.uint64(min(first + BLOCK, stop)))
        _step_span(games, tables, rows, actions, rewards, replaced)
        for row in rows:
            table = tables[row]
            terminated[row], truncated[row] = table.phase == WON, table.phase == TRUNCATED
            if is_over(table):
                observe_all(game, table, finals[start + finished])
                finished += 1
                _restart(game, table)
        show_span(games, tables, rows, observations, masks)
    return finished


@kernel
def first_illegal(games: Array, tables: Array, actions: Array) -> int:
    """The flat index of the first masked action, or -1."""
    game = games[0]
    for row in range(len(tables)):
        for number in seats(game):
            if not legal_actions(game, tables[row], number) >> actions[row, number] & 1:
                return int(row * game.players + number)
    return -1


@inlined
def _summary(game: Record, table: Record) -> int:
    """One bit for each seat that is asked, or the negated phase once the game is over."""
    if is_over(table):
        return -int(np.int64(table.phase))
    asked = 0
    for number in seats(game):
        asked |= is_asked(table, number) << number
    return asked


NOW, BEFORE = range(2)  # the rows of a single game's `tables`


@kernel
def begin_one(games: Array, source: Array, tables: Array) -> None:
    """Start the next episode of `source[0]` as a single game."""
    chance.begin_episode(games[0], source[0], source[0].episode + 1)
    tables[BEFORE] = tables[NOW] = source[0]
    chance.settle(games[0], tables[NOW])


@kernel
def show_one(games: Array, tables: Array, observations: Array, masks: Array) -> int:
    show_table(games[0], tables[NOW], observations, masks)
    return _summary(games[0], tables[NOW])


@kernel
def step_one(
    games: Array,
    tables: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    replaced: Array,
) -> int:
    """Step a single game, and keep the table as it was, from which the step can be retold."""
    tables[BEFORE] = tables[NOW]
    _step(games[0], tables[NOW], actions, rewards, replaced)
    return show_one(games, tables, observations, masks)


@inlined
def sampled(table: Record, number: int, weights: Array, legal: int) -> int:
    """A legal action in proportion to its weight, by the table's own stream for policies."""
    total = 0.0
    for action in range(NUM_ACTIONS):
        total += weights[action] * (legal >> action & 1)
    left, chosen = chance.policy_luck(table, number) * total, 0
    for action in range(NUM_ACTIONS):
        weight = weights[action] * (legal >> action & 1)
        chosen = action if (weight > 0) & (left >= 0) else chosen
        left -= weight
    return chosen
