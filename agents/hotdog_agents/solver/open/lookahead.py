"""Kernels that value any position inside a solved round, for the roller.

What is kept of a solved round is one float32 *row*: the values of the pairs of hands in its head,
then the roller's endgames, then the other's, and last its coarse model (`coarse.py`). Without
refill the head is the whole round, and every value here is exact.

With refill, play can leave the head, and the values there are close guesses. That of an endgame
supposes that the mover must either give up now or never. That of two hands is a matrix game in
which each stops or goes on: endgames give three of its entries, and the coarse model the fourth.

A *query* is a row of three whole numbers: the round, the roller's side and the other's side.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    MAX_BRANCHES,
    NUM_MOVES,
    Transitions,
    is_hand,
    is_legal,
    rank_to_pass,
)
from hotdog_agents.solver.open.coarse import CoarseModel, value_of_going_on
from hotdog_agents.solver.open.endgame import (
    chance_to_stop,
    consolation_of,
    value_if_both_stop,
    value_of_endgame,
    value_of_endgame_after_a_coin,
    value_of_last_hand,
)
from hotdog_agents.solver.open.matrix_games import maximin, value_2x2
from hotdog_env.engine.jit import allocating, inlined, int64, kernel
from hotdog_env.game.actions import STOP
from hotdog_env.support.common import Array

NOT_IN_HEAD = -1


class RowIndex(NamedTuple):
    """Where a position's value lies in a row. It is the same for every round of a game.

    Attributes:
        transitions: The sides.
        entry: (sides,) each side's entry in the head's layers, or `NOT_IN_HEAD`.
        depth: (head entries,) the layer of each entry.
        place: (head entries,) its place in that layer.
        pairs_start: (head entries,) where its pairs start, with the entry as the roller's.
        endgames_start: Where the endgames start. They go by [mover, entry, rank].
        num_ranks: The ranks that those endgames cover.
        passing_chance: (sides, ranks) float32, for endgames that the row does not hold: the chance
            that a hand exceeds a rank, if it never gives up.
        coarse_start: Where the solved coarse model starts.
        coarse: What that model is of.
    """

    transitions: Transitions
    entry: Array
    depth: Array
    place: Array
    pairs_start: Array
    endgames_start: int
    num_ranks: int
    passing_chance: Array
    coarse_start: int
    coarse: CoarseModel


@allocating
def position_values(
    index: RowIndex, rows: Array, row_of_round: Array, payoffs: Array, queries: Array
) -> Array:
    """(n,): the value of each position.

    Args:
        index: The layout of a row.
        rows: (slots, row length) float32, solved rounds.
        row_of_round: (rounds,) each round's slot in `rows`. Those that are asked for must be there.
        payoffs: (rounds, 5) what the rounds were solved for.
        queries: (n, 3) int64.
    """
    values = np.empty(len(queries))
    for query in range(len(queries)):
        number, roller, other = queries[query]
        row = rows[row_of_round[number]]
        values[query] = _value(index, row, payoffs[number], roller, other)
    return values


@allocating
def position_matrices(
    index: RowIndex, rows: Array, row_of_round: Array, payoffs: Array, queries: Array
) -> Array:
    """The matrix game at each position. The arguments are those of `position_values`.

    Returns:
        (n, 3, 3) by the roller's move and the other's, with NaN where either is illegal. An entry
        is exactly the mean of `position_values` over the coins, which the luck correction needs.
    """
    transitions, start = index.transitions, index.transitions.start
    matrices = np.empty((len(queries), NUM_MOVES, NUM_MOVES))
    by_branches = np.empty((MAX_BRANCHES, MAX_BRANCHES))
    for query in range(len(queries)):
        number, roller, other = queries[query]
        row = rows[row_of_round[number]]
        rollers = transitions.successor[start[roller, STOP] : start[roller, NUM_MOVES]]
        others = transitions.successor[start[other, STOP] : start[other, NUM_MOVES]]
        for i in range(len(rollers)):
            for j in range(len(others)):
                by_branches[i, j] = _value(
                    index, row, payoffs[number], int64(rollers[i]), int64(others[j])
                )
        _average_over_coins(transitions, roller, other, by_branches, matrices[query])
    return matrices


@allocating
def equilibrium_strategies(matrices: Array, rolling: Array) -> Array:
    """(n, 3): in each of (n, 3, 3) matrix games, the roller's strategy or else the other's."""
    strategies = np.zeros((len(matrices), NUM_MOVES))
    legal_part = np.empty((NUM_MOVES, NUM_MOVES))  # with that player's moves as its rows
    for game in range(len(matrices)):
        rollers_moves, others_moves = _legal_moves(matrices[game])
        first, end = rollers_moves if rolling[game] else others_moves
        first_reply, end_reply = others_moves if rolling[game] else rollers_moves
        for move in range(first, end):
            for reply in range(first_reply, end_reply):
                rollers, others = matrices[game, move, reply], -matrices[game, reply, move]
                legal_part[move - first, reply - first_reply] = rollers if rolling[game] else others
        _, shares = maximin(legal_part, end - first, end_reply - first_reply)
        for move in range(first, end):
            strategies[game, move] = shares[move - first]
    return strategies


@allocating
def layer_values(index: RowIndex, row: Array, payoffs: Array, sides: Array) -> Array:
    """(n, n): the values of the pairs of these sides, which lie past the head.

    Of the row, only the coarse model is read, and so the head can then be solved from these.
    """
    values = np.empty((len(sides), len(sides)))
    for roller in range(len(sides)):
        for other in range(len(sides)):
            values[roller, other] = _guess(index, row, payoffs, sides[roller], sides[other])
    return values


@inlined
def _value(index: RowIndex, row: Array, payoffs: Array, roller: int, other: int) -> float:
    """A position's value: from the row if it is there, or else a guess."""
    transitions = index.transitions
    if roller == BUST_SIDE or other == BUST_SIDE:
        return _value_after_bust(transitions, payoffs, roller, other)
    roller_rank = transitions.rank[roller]
    other_rank = transitions.rank[other]
    if not is_hand(transitions, roller) and not is_hand(transitions, other):
        return value_if_both_stop(payoffs, roller_rank, other_rank)
    if not is_hand(transitions, other):
        return _endgame_value(index, row, payoffs, roller, other_rank, True)
    if not is_hand(transitions, roller):
        return _endgame_value(index, row, payoffs, other, roller_rank, False)
    if _pair_is_in_head(index, roller, other):
        return float(row[index.pairs_start[index.entry[roller]] + index.place[index.entry[other]]])
    return _guess(index, row, payoffs, roller, other)


@inlined
def _guess(index: RowIndex, row: Array, payoffs: Array, roller: int, other: int) -> float:
    """The value of two hands beyond the head. One with no score stops at the lowest there is."""
    roller_rank = max(index.transitions.rank[roller], 1)
    other_rank = max(index.transitions.rank[other], 1)
    return value_2x2(
        value_if_both_stop(payoffs, roller_rank, other_rank),
        _value_after_a_coin(index, payoffs, other, roller_rank, False),
        _value_after_a_coin(index, payoffs, roller, other_rank, True),
        value_of_going_on(index.coarse, row[index.coarse_start :], roller, other),
    )


@inlined
def _value_after_a_coin(
    index: RowIndex, payoffs: Array, hand: int, rival_rank: int, rolling: bool
) -> float:
    """The roller's value when `hand` draws as its rival stops. Even a leader must survive it."""
    safe = index.coarse.safe[hand]
    passing = min(index.passing_chance[hand, rank_to_pass(rival_rank, rolling)], safe)
    return value_of_endgame_after_a_coin(payoffs, passing, safe, rolling)


@inlined
def _value_after_bust(transitions: Transitions, payoffs: Array, roller: int, other: int) -> float:
    if roller == BUST_SIDE and other == BUST_SIDE:
        return float(payoffs[BOTH_BUST])
    survivor = roller if other == BUST_SIDE else other
    ending = ALONE if other == BUST_SIDE else BEATEN
    start = transitions.start[survivor]
    safe = chance_to_stop(start, transitions.successor, transitions.chance, BUST_SIDE)
    return value_of_last_hand(payoffs, ending, safe)


@inlined
def _endgame_value(
    index: RowIndex, row: Array, payoffs: Array, hand: int, rival_rank: int, rolling: bool
) -> float:
    """The roller's value when `hand`, the roller's if `rolling`, plays on against a rank."""
    entry = index.entry[hand]
    if entry != NOT_IN_HEAD and rival_rank < index.num_ranks:
        mover = entry if rolling else len(index.depth) + entry
        return float(row[index.endgames_start + mover * index.num_ranks + rival_rank])
    never_give_up = index.passing_chance[hand, rank_to_pass(rival_rank, rolling)]
    give_up = (
        consolation_of(payoffs, rolling) if is_legal(index.transitions.start[hand], STOP) else 0.0
    )
    return value_of_endgame(payoffs, max(never_give_up, give_up), rolling)


@inlined
def _pair_is_in_head(index: RowIndex, roller: int, other: int) -> bool:
    rollers_entry = index.entry[roller]
    others_entry = index.entry[other]
    if rollers_entry == NOT_IN_HEAD or others_entry == NOT_IN_HEAD:
        return False
    return bool(index.depth[rollers_entry] == index.depth[others_entry])


@kernel
def _average_over_coins(
    transitions: Transitions, roller: int, other: int, by_branches: Array, matrix: Array
) -> None:
    """From the value after each pair of branches to that of each pair of moves; NaN if illegal."""
    rollers = transitions.start[roller]
    others = transitions.start[other]
    for move in range(NUM_MOVES):
        for reply in range(NUM_MOVES):
            total = 0.0
            for i in range(rollers[move], rollers[move + 1]):
                for j in range(others[reply], others[reply + 1]):
                    chance = transitions.chance[i] * transitions.chance[j]
                    total += chance * by_branches[i - rollers[STOP], j - others[STOP]]
            legal = is_legal(rollers, move) and is_legal(others, reply)
            matrix[move, reply] = total if legal else np.nan


@inlined
def _legal_moves(matrix: Array) -> tuple[tuple[int, int], tuple[int, int]]:
    """The (begin, end) of the rows and of the columns that are not NaN, which are adjacent."""
    top = left = NUM_MOVES
    bottom = right = 0
    for move in range(NUM_MOVES):
        for reply in range(NUM_MOVES):
            if not np.isnan(matrix[move, reply]):
                top = min(top, move)
                bottom = max(bottom, move + 1)
                left = min(left, reply)
                right = max(right, reply + 1)
    return (top, bottom), (left, right)
