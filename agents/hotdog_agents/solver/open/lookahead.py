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
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.game.actions import STOP
from hotdog_env.support.common import Array

NOT_IN_HEAD = -1


class RowIndex(NamedTuple):
    """Where a position's value lies in a row. It is the same for every round of a game.

    Attributes:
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
    transitions: Transitions,
    index: RowIndex,
    rows: Array,
    row_of_round: Array,
    payoffs: Array,
    queries: Array,
) -> Array:
    """The value of each position.

    Args:
        transitions: The sides.
        index: The layout of a row.
        rows: (slots, row length) float32, solved rounds.
        row_of_round: (rounds,) each round's slot in `rows`. Those that are asked for must be there.
        payoffs: (rounds, 5) what the rounds were solved for.
        queries: (n, 3) int64.

    Returns:
        (n,) float64.
    """
    values = np.empty(len(queries))
    for query in range(len(queries)):
        number, roller, other = queries[query]
        row = rows[row_of_round[number]]
        values[query] = _value(transitions, index, row, payoffs[number], roller, other)
    return values


@allocating
def position_matrices(
    transitions: Transitions,
    index: RowIndex,
    rows: Array,
    row_of_round: Array,
    payoffs: Array,
    queries: Array,
) -> Array:
    """The matrix game at each position. The arguments are those of `position_values`.

    Returns:
        (n, 3, 3) by the roller's move and the other's, with NaN where either is illegal. An entry
        is exactly the mean of `position_values` over the coins, which the luck correction needs.
    """
    matrices = np.empty((len(queries), NUM_MOVES, NUM_MOVES))
    by_branches = np.empty((MAX_BRANCHES, MAX_BRANCHES))
    for query in range(len(queries)):
        number, roller, other = queries[query]
        row = rows[row_of_round[number]]
        own_payoffs = payoffs[number]
        for i in range(_num_branches(transitions, roller)):
            next_roller = _successor(transitions, roller, i)
            for j in range(_num_branches(transitions, other)):
                next_other = _successor(transitions, other, j)
                by_branches[i, j] = _value(
                    transitions, index, row, own_payoffs, next_roller, next_other
                )
        _average_over_coins(transitions, roller, other, by_branches, matrices[query])
    return matrices


@allocating
def equilibrium_strategies(matrices: Array, rolling: Array) -> Array:
    """(n, 3): in each of (n, 3, 3) matrix games, the roller's strategy or else the other's."""
    strategies = np.empty((len(matrices), NUM_MOVES))
    legal_part = np.empty((NUM_MOVES, NUM_MOVES))
    for game in range(len(matrices)):
        _solve_matrix(matrices[game], rolling[game], legal_part, strategies[game])
    return strategies


@allocating
def layer_values(
    transitions: Transitions, index: RowIndex, row: Array, payoffs: Array, sides: Array
) -> Array:
    """(n, n): the values of the pairs of these sides, which lie past the head.

    Of the row, only the coarse model is read, and so the head can then be solved from these.
    """
    values = np.empty((len(sides), len(sides)))
    for roller in range(len(sides)):
        for other in range(len(sides)):
            values[roller, other] = _guess(
                transitions, index, row, payoffs, sides[roller], sides[other]
            )
    return values


@inlined
def _value(
    transitions: Transitions, index: RowIndex, row: Array, payoffs: Array, roller: int, other: int
) -> float:
    """A position's value: from the row if it is there, or else a guess."""
    if roller == BUST_SIDE or other == BUST_SIDE:
        return _value_after_bust(transitions, payoffs, roller, other)
    roller_rank = transitions.rank[roller]
    other_rank = transitions.rank[other]
    if not is_hand(transitions, roller) and not is_hand(transitions, other):
        return value_if_both_stop(payoffs, roller_rank, other_rank)
    if not is_hand(transitions, other):
        return _endgame_value(transitions, index, row, payoffs, roller, other_rank, True)
    if not is_hand(transitions, roller):
        return _endgame_value(transitions, index, row, payoffs, other, roller_rank, False)
    if _pair_is_in_head(index, roller, other):
        return float(row[index.pairs_start[index.entry[roller]] + index.place[index.entry[other]]])
    return _guess(transitions, index, row, payoffs, roller, other)


@inlined
def _guess(
    transitions: Transitions, index: RowIndex, row: Array, payoffs: Array, roller: int, other: int
) -> float:
    """The value of two hands beyond the head. One with no score stops at the lowest there is."""
    roller_rank = max(transitions.rank[roller], 1)
    other_rank = max(transitions.rank[other], 1)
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
    transitions: Transitions,
    index: RowIndex,
    row: Array,
    payoffs: Array,
    hand: int,
    rival_rank: int,
    rolling: bool,
) -> float:
    """The roller's value when `hand`, the roller's if `rolling`, plays on against a rank."""
    entry = index.entry[hand]
    if entry != NOT_IN_HEAD and rival_rank < index.num_ranks:
        mover = entry if rolling else len(index.depth) + entry
        return float(row[index.endgames_start + mover * index.num_ranks + rival_rank])
    never_give_up = index.passing_chance[hand, rank_to_pass(rival_rank, rolling)]
    give_up = consolation_of(payoffs, rolling) if is_legal(transitions.start[hand], STOP) else 0.0
    return value_of_endgame(payoffs, max(never_give_up, give_up), rolling)


@inlined
def _pair_is_in_head(index: RowIndex, roller: int, other: int) -> bool:
    rollers_entry = index.entry[roller]
    others_entry = index.entry[other]
    if rollers_entry == NOT_IN_HEAD or others_entry == NOT_IN_HEAD:
        return False
    return bool(index.depth[rollers_entry] == index.depth[others_entry])


@inlined
def _num_branches(transitions: Transitions, side: int) -> int:
    """Of all the side's moves together."""
    return int(transitions.start[side, NUM_MOVES] - transitions.start[side, STOP])


@inlined
def _successor(transitions: Transitions, side: int, branch: int) -> int:
    """Where a branch leads, counting from the side's first."""
    return int(transitions.successor[transitions.start[side, STOP] + branch])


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


@kernel
def _solve_matrix(matrix: Array, rolling: bool, legal_part: Array, strategy: Array) -> float:
    """Write the roller's equilibrium strategy, or else the other's, and return the roller's value.

    `legal_part` is (3, 3) scratch. It gets the legal moves alone, with that player's as its rows.
    """
    rollers_moves, others_moves = _legal_moves(matrix)
    own = rollers_moves if rolling else others_moves
    rivals = others_moves if rolling else rollers_moves
    for move in range(own[0], own[1]):
        for reply in range(rivals[0], rivals[1]):
            payoff = matrix[move, reply] if rolling else -matrix[reply, move]
            legal_part[move - own[0], reply - rivals[0]] = payoff
    value, shares = maximin(legal_part, own[1] - own[0], rivals[1] - rivals[0])
    for move in range(NUM_MOVES):
        strategy[move] = shares[move - own[0]] if own[0] <= move < own[1] else 0.0
    return value if rolling else -value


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
