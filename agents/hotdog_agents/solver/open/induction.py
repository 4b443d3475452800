"""Backward induction over the pairs of hands in a round: the solver's innermost loops.

While both players are drawing, each opening of fists is a matrix game. With the roller's moves as
rows, and REFILL left out, its entries are:

                 the other stops             the other draws
    stop         both have stopped           the other plays on, after one more coin
    draw         the roller plays on, ditto  the mean value of the pairs in the next layer

So the values of one layer follow from the endgames and the values of the next layer. A layer's
*values* are a square float64 array, by [roller's place, other's place], with a last row and column
for bust. All values are the roller's, and the endgames are those of `solve_endgames`.
"""

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST
from hotdog_agents.solver.model.transitions import NUM_MOVES, OTHER, ROLLER, is_legal
from hotdog_agents.solver.open.endgame import chance_to_stop, value_if_both_stop, value_of_last_hand
from hotdog_agents.solver.open.layers import Layers
from hotdog_agents.solver.open.matrix_games import maximin, value_2x2
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.game.actions import DRAW, REFILL, STOP
from hotdog_env.support.common import Array

_MOVES_WITHOUT_REFILL = 2


@allocating
def horizon_values(layers: Layers, endgames: Array, depth: int, upper_weight: float) -> Array:
    """The values of the last layer, where one player is made to stop and the other plays on alone.

    Making the roller stop gives a lower bound, and making the other stop gives an upper bound.
    The result lies `upper_weight` of the way from the one to the other.
    """
    first = layers.first[depth]
    size = layers.first[depth + 1] - first
    rank = layers.rank[first : first + size].astype(np.uint32)
    rival_by_rank = np.ascontiguousarray(endgames[OTHER, first : first + size].T)
    values = np.empty((size, size))
    for roller in range(size):
        if_roller_stops = rival_by_rank[rank[roller]]  # by the other's place
        if_other_stops = endgames[ROLLER, first + roller]  # by the other's rank
        row = values[roller]
        for other in range(size):
            lower = if_roller_stops[other]
            upper = if_other_stops[rank[other]]
            row[other] = (1 - upper_weight) * lower + upper_weight * upper
    return values


@kernel
def fill_bust_values(layers: Layers, payoffs: Array, depth: int, values: Array) -> None:
    """Write the last row and column of a layer's values, where one player or both are bust."""
    first = layers.first[depth]
    bust = len(values) - 1
    # The deepest layer has no next one. Nor does it need one: all its hands may stop.
    next_end = layers.first[min(depth + 2, len(layers.first) - 1)]
    next_bust = next_end - layers.first[depth + 1] - 1
    for place in range(bust):
        start = layers.start[first + place]
        safe = chance_to_stop(start, layers.successor, layers.chance, next_bust)
        values[place, bust] = value_of_last_hand(payoffs, ALONE, safe)
        values[bust, place] = value_of_last_hand(payoffs, BEATEN, safe)
    values[bust, bust] = payoffs[BOTH_BUST]


@allocating
def step_back(
    layers: Layers, endgames: Array, payoffs: Array, depth: int, next_values: Array
) -> Array:
    """The values of layer `depth`, from those of the next. Its bust values are left unwritten.

    The mean over both players' coins is taken in two steps: over the roller's coin once for each of
    the roller's hands, here, and then over the other's coin, in `_solve_row`.
    """
    first, next_first, next_end = layers.first[depth : depth + 3]
    size = next_first - first
    fill_bust_values(layers, payoffs, depth + 1, next_values)
    start = layers.start[first:next_first]
    rank = layers.rank[first:next_first].astype(np.uint32)
    next_roller_endgames = endgames[ROLLER, next_first:next_end]
    other_goes_on = _endgames_after_a_coin(
        layers, first, size, endgames[OTHER, next_first:next_end]
    )

    values = np.empty((size, size))
    matrix = np.empty((NUM_MOVES, NUM_MOVES))
    both_go_on = np.empty((NUM_MOVES, len(next_values)))
    roller_goes_on = np.empty((NUM_MOVES, endgames.shape[2]))
    for roller in range(size - 1):
        _means_by_move(layers, first + roller, next_values, both_go_on)
        _means_by_move(layers, first + roller, next_roller_endgames, roller_goes_on)
        _solve_row(
            layers.successor,
            layers.chance,
            start,
            rank,
            payoffs,
            roller,
            both_go_on,
            roller_goes_on,
            other_goes_on[rank[roller]],
            matrix,
            values[roller],
        )
    return values


@allocating
def _endgames_after_a_coin(layers: Layers, first: int, size: int, next_endgames: Array) -> Array:
    """(ranks, size, 3): the value when the roller stops at a rank, and a hand makes a move."""
    num_ranks = next_endgames.shape[1]
    values = np.empty((num_ranks, size, NUM_MOVES))
    means = np.empty((NUM_MOVES, num_ranks))
    for other in range(size - 1):
        num_moves = _means_by_move(layers, first + other, next_endgames, means)
        for move in range(DRAW, num_moves):
            for rank in range(num_ranks):
                values[rank, other, move] = means[move, rank]
    return values


@kernel
def _solve_row(
    successor: Array,
    chance: Array,
    start: Array,
    rank: Array,
    payoffs: Array,
    roller: int,
    both_go_on: Array,
    roller_goes_on: Array,
    other_goes_on: Array,
    matrix: Array,
    out: Array,
) -> None:
    """Solve the matrix games of one hand of the roller's against each hand of the other's.

    Args:
        successor: As in `Layers`.
        chance: As in `Layers`.
        start: (size, 4) this layer's part of `Layers.start`.
        rank: (size,) this layer's part of `Layers.rank`.
        payoffs: (5,).
        roller: The place of the roller's hand.
        both_go_on: The value by [roller's move, the other's place in the next layer].
        roller_goes_on: The value by [roller's move, the rank at which the other stops].
        other_goes_on: The value if the roller stops, by [other's place, other's move].
        matrix: (3, 3) scratch.
        out: (size,) gets the values, but for the last.
    """
    rows = _num_moves(start[roller])
    roller_may_stop = is_legal(start[roller], STOP)
    roller_rank = rank[roller]
    after_draw = both_go_on[DRAW]
    for other in range(np.uint64(len(out) - 1)):  # unsigned, so with no check for wrapping round
        branches = start[other]
        columns = _num_moves(branches)
        other_may_stop = is_legal(branches, STOP)
        both_stop = value_if_both_stop(payoffs, roller_rank, rank[other])
        no_refill = rows == _MOVES_WITHOUT_REFILL and columns == _MOVES_WITHOUT_REFILL
        if no_refill and roller_may_stop and other_may_stop:  # the usual case has a closed form
            out[other] = value_2x2(
                both_stop,
                other_goes_on[other, DRAW],
                roller_goes_on[DRAW, rank[other]],
                _mean(successor, chance, branches, DRAW, after_draw),
            )
            continue
        matrix[STOP, STOP] = both_stop
        for reply in range(DRAW, columns):
            matrix[STOP, reply] = other_goes_on[other, reply]
        for move in range(DRAW, rows):
            matrix[move, STOP] = roller_goes_on[move, rank[other]]
            for reply in range(DRAW, columns):
                matrix[move, reply] = _mean(successor, chance, branches, reply, both_go_on[move])
        _replace_illegal_stops(matrix, roller_may_stop, other_may_stop)
        out[other] = maximin(matrix, rows, columns)[0]


@inlined
def _num_moves(start: Array) -> int:
    """The rows or columns that a hand has in a matrix game. STOP always counts."""
    return NUM_MOVES if is_legal(start, REFILL) else _MOVES_WITHOUT_REFILL


@inlined
def _replace_illegal_stops(matrix: Array, roller_may_stop: bool, other_may_stop: bool) -> None:
    """Make a STOP that is not allowed a second copy of DRAW, which leaves the value as it is."""
    if not roller_may_stop:
        for reply in range(NUM_MOVES):
            matrix[STOP, reply] = matrix[DRAW, reply]
    if not other_may_stop:
        for move in range(NUM_MOVES):
            matrix[move, STOP] = matrix[move, DRAW]


@inlined
def _means_by_move(layers: Layers, entry: int, rows: Array, out: Array) -> int:
    """Write into `out[move]` the mean of `rows[place]` over the places that the move leads to.

    That is done for the entry's DRAW, and its REFILL if it has one. Returns its `_num_moves`.
    """
    start = layers.start[entry]
    num_moves = _num_moves(start)
    for move in range(DRAW, num_moves):
        mean = out[move]
        mean[:] = 0
        for branch in range(start[move], start[move + 1]):
            chance = layers.chance[branch]
            row = rows[layers.successor[branch]]
            for column in range(len(mean)):
                mean[column] += chance * row[column]
    return num_moves


@inlined
def _mean(successor: Array, chance: Array, start: Array, move: int, values: Array) -> float:
    """The mean of `values[place]` over the places that a hand's move leads to."""
    total = 0.0
    branch = start[move]
    end = start[move + 1]
    while branch < end:  # too short a loop to gain from the unrolling that `range` invites
        total += chance[branch] * values[successor[branch]]
        branch += np.uint32(1)
    return total


@allocating
def solve_to_start(
    layers: Layers, endgames: Array, payoffs: Array, from_depth: int, values: Array, keep: Array
) -> float:
    """Step back from the `values` of layer `from_depth` to the empty hands, and return their value.

    Unless `keep` is empty, the values of each of those layers are written into it, deepest first.
    """
    written = 0
    for depth in range(from_depth, -1, -1):
        if depth < from_depth:
            values = step_back(layers, endgames, payoffs, depth, values)
        if len(keep):
            fill_bust_values(layers, payoffs, depth, values)
            for value in values.flat:
                keep[written] = value
                written += 1
    return float(values[0, 0])
