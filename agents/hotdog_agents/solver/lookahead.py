"""Kernels that value any position inside a round, for the roller.

A round's `row` holds the solved values of the positions before any refill, which without refill is
all of them. Beyond it, a pair of hands is valued by one more opening of fists and then the middle
of the two bounds, and a chase as if the chaser had to choose between giving up now and never.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver import rounds
from hotdog_agents.solver.matrix import maximin
from hotdog_agents.solver.rounds import ALONE, BEATEN, NOBODY
from hotdog_agents.solver.sides import BUST, MOVES, Moves
from hotdog_env.engine import MAX_KINDS, allocating, inlined, kernel
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array

MAX_BRANCHES = 2 * MAX_KINDS + 1
MEMO = np.dtype([("key", "i8"), ("value", "f8")])


class Book(NamedTuple):
    """How a side is found in a round's row."""

    node: Array  # by side: its node in the solved layers, or -1
    depth: Array  # by node
    place: Array  # by node: its place in its layer
    pair_row: Array  # by node: where the values of its pairs start
    chases: int  # where the roller's chases start; the other's follow
    levels: int
    passing: Array  # (sides, levels): the chance of passing a level, for one who never gives up


@inlined
def _chase(
    moves: Moves, book: Book, row: Array, outcomes: Array, hand: int, level: int, other: int
) -> float:
    node = book.node[hand]
    if node >= 0 and level < book.levels:
        return float(row[book.chases + (other * len(book.depth) + node) * book.levels + level])
    consolation = rounds.consolations(outcomes)[other]
    may_stop = moves.start[hand, DRAW] > moves.start[hand, STOP]
    worth = max(book.passing[hand, level - other], consolation * may_stop)
    return (
        rounds.other_chasing(outcomes, worth) if other else rounds.roller_chasing(outcomes, worth)
    )


@kernel
def _rough(moves: Moves, book: Book, row: Array, outcomes: Array, own: int, other: int) -> float:
    """A position's value, with no look ahead."""
    first, level = moves.first_hand, moves.level
    if own == BUST or other == BUST:
        left, safe = max(own, other), 1.0
        if left >= first:
            safe = rounds.survives(moves.start[left], moves.to, moves.chance, BUST)
        ending = NOBODY if left == BUST else ALONE if other == BUST else BEATEN
        return float(safe * outcomes[ending] + (1 - safe) * outcomes[NOBODY])
    if own < first and other < first:
        return rounds.both_stopped(outcomes, level[own], level[other])
    if other < first:
        return _chase(moves, book, row, outcomes, own, level[other], 0)
    if own < first:
        return _chase(moves, book, row, outcomes, other, level[own], 1)
    if _is_solved(book, own, other):
        return float(row[book.pair_row[book.node[own]] + book.place[book.node[other]]])
    high = _chase(moves, book, row, outcomes, own, max(level[other], 1), 0)
    return (high + _chase(moves, book, row, outcomes, other, max(level[own], 1), 1)) / 2


@inlined
def _is_solved(book: Book, own: int, other: int) -> bool:
    mine, theirs = book.node[own], book.node[other]
    return bool(mine >= 0 and theirs >= 0 and book.depth[mine] == book.depth[theirs])


@kernel
def _average(moves: Moves, own: int, other: int, grid: Array, matrix: Array) -> None:
    """From the values after each pair of branches to each pair of moves', NaN if illegal."""
    mine, theirs = moves.start[own], moves.start[other]
    for move in range(MOVES):
        for reply in range(MOVES):
            total = 0.0
            for i in range(mine[move], mine[move + 1]):
                for j in range(theirs[reply], theirs[reply + 1]):
                    total += moves.chance[i] * moves.chance[j] * grid[i - mine[0], j - theirs[0]]
            legal = mine[move + 1] > mine[move] and theirs[reply + 1] > theirs[reply]
            matrix[move, reply] = total if legal else np.nan


@kernel
def _equilibrium(matrix: Array, other: bool, square: Array, mix: Array) -> float:
    """Write one player's mix, and return the roller's value. Legal moves are always adjacent."""
    top, left, bottom, right = MOVES, MOVES, 0, 0
    for move in range(MOVES):
        for reply in range(MOVES):
            if not np.isnan(matrix[move, reply]):
                top, left = min(top, move), min(left, reply)
                bottom, right = max(bottom, move + 1), max(right, reply + 1)
    for move in range(top, bottom):
        for reply in range(left, right):
            if other:
                square[reply - left, move - top] = -matrix[move, reply]
            else:
                square[move - top, reply - left] = matrix[move, reply]
    if other:
        top, bottom, left, right = left, right, top, bottom
    value, shares = maximin(square, bottom - top, right - left)
    for move in range(MOVES):
        mix[move] = shares[move - top] if top <= move < bottom else 0.0
    return -value if other else value


@kernel
def _worth(
    moves: Moves,
    book: Book,
    row: Array,
    outcomes: Array,
    number: int,
    own: int,
    other: int,
    memo: Array,
    scratch: Array,
) -> float:
    if min(own, other) < moves.first_hand or _is_solved(book, own, other):
        return _rough(moves, book, row, outcomes, own, other)
    key = (number * len(moves.level) + own) * len(moves.level) + other + 1
    entry = memo[(key * 0x2545F4914F6CDD1D >> 32) & (len(memo) - 1)]
    if entry.key != key:
        mine, theirs, grid = moves.start[own], moves.start[other], scratch[0]
        for i in range(mine[0], mine[MOVES]):
            for j in range(theirs[0], theirs[MOVES]):
                value = _rough(moves, book, row, outcomes, moves.to[i], moves.to[j])
                grid[i - mine[0], j - theirs[0]] = value
        _average(moves, own, other, grid, scratch[1])
        entry.key, entry.value = key, _equilibrium(scratch[1], False, scratch[2], scratch[3, 0])
    return float(entry.value)


@allocating
def worths(
    moves: Moves, book: Book, rows: Array, outcomes: Array, asked: Array, memo: Array
) -> Array:
    """The value of each position in `asked`: (slot of its row, round, roller's side, other's)."""
    values, scratch = np.empty(len(asked)), np.empty((4, MAX_BRANCHES, MAX_BRANCHES))
    for index in range(len(asked)):
        slot, number, own, other = asked[index]
        row, ends = rows[slot], outcomes[number]
        values[index] = _worth(moves, book, row, ends, number, own, other, memo, scratch)
    return values


@allocating
def matrices(
    moves: Moves, book: Book, rows: Array, outcomes: Array, asked: Array, memo: Array
) -> Array:
    """(n, 3, 3): for each pair of moves, exactly the mean of `worths` over the coins."""
    out, scratch = np.empty((len(asked), MOVES, MOVES)), np.empty((5, MAX_BRANCHES, MAX_BRANCHES))
    grid = scratch[4]
    for index in range(len(asked)):
        slot, number, own, other = asked[index]
        mine, theirs, row, ends = moves.start[own], moves.start[other], rows[slot], outcomes[number]
        for i in range(mine[0], mine[MOVES]):
            for j in range(theirs[0], theirs[MOVES]):
                grid[i - mine[0], j - theirs[0]] = _worth(
                    moves, book, row, ends, number, moves.to[i], moves.to[j], memo, scratch
                )
        _average(moves, own, other, grid, out[index])
    return out


@allocating
def equilibria(games: Array, others: Array) -> Array:
    """(n, 3): the roller's mix in each matrix game, or the other's where `others` is set."""
    mixes, square = np.empty((len(games), MOVES)), np.empty((MOVES, MOVES))
    for index in range(len(games)):
        _equilibrium(games[index], others[index], square, mixes[index])
    return mixes
