"""The value of one round, for the roller, given the values of its five outcomes.

Two players who are both drawing have drawn equally often, so their hands lie in the same *layer*,
and a round is solved backwards a layer at a time, with a matrix game for each pair of hands. Once
one has stopped, the other faces a plain stopping problem, the *chase*, which is solved to the end.

With refill there is no last layer. At a horizon, making the roller stop gives a lower bound, and
making the other stop gives an upper bound: taking choices from a player cannot help them.

Being farther along the track never hurts, since a player can act as if they were not. Hence
BEATEN <= SECOND <= FIRST <= ALONE and BEATEN <= NOBODY <= ALONE: nobody gains by going bust on
purpose, and a chaser stops as soon as they are ahead.
"""

import itertools
import threading
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.matrix import maximin, value_2x2
from hotdog_agents.solver.sides import BUST, MOVES, Moves, Sides, sides_of
from hotdog_agents.solver.size import GameSize
from hotdog_env.engine import allocating, inlined, kernel
from hotdog_env.game import DRAW, REFILL, STOP
from hotdog_env.support import Array

# How a round can end for a player: first, second, the sole survivor, bust while the other is the
# sole survivor, or both bust.
FIRST, SECOND, ALONE, BEATEN, NOBODY = range(5)
# Which of the two is made to stop at the horizon, as a weight on the upper bound.
LOWER, MIDDLE, UPPER = 0.0, 0.5, 1.0
MAX_LAYER = 6000  # hands; the values of two such layers take 0.6 GB


class Layers(NamedTuple):
    """The hands after 0, 1, 2, ... draws. Each layer's last node is BUST."""

    first: Array  # (layers + 1,): layer d is the nodes first[d]..first[d + 1]
    side: Array  # (nodes,)
    level: Array
    start: Array  # as in `Moves`, by node
    to: Array  # the place in the next layer
    chance: Array


def unroll(sides: Sides, horizon: int) -> Layers:
    """The layers up to the horizon, or as far as they stay under `MAX_LAYER` hands."""
    moves = sides.moves
    layers, starts, tos, chances = [np.array([moves.first_hand, BUST])], [], list[Array](), []
    for depth in itertools.count():
        start = moves.start[layers[-1]]
        sizes = start[:, MOVES] - start[:, STOP]
        offsets = np.cumsum(sizes) - sizes
        branches = np.repeat(start[:, STOP] - offsets, sizes) + np.arange(sizes.sum())
        to = moves.to[branches]
        hands = np.unique(to[to >= moves.first_hand])
        starts.append(start + (offsets - start[:, STOP] + sum(map(len, tos)))[:, None])
        tos.append(np.where(to >= moves.first_hand, np.searchsorted(hands, to), len(hands)))
        chances.append(moves.chance[branches])
        if depth == horizon or len(hands) > MAX_LAYER:
            break
        layers.append(np.append(hands, BUST))
    side = np.concatenate(layers)
    return Layers(
        np.cumsum([0, *map(len, layers)]),
        side,
        moves.level[side],
        np.concatenate(starts).astype(np.uint32),
        np.concatenate(tos).astype(np.uint32),
        np.concatenate(chances),
    )


@kernel
def chase(moves: Moves, consolation: float, sides: int, out: Array) -> None:
    """out[hand, level]: the worth of chasing a score of that level, to pass it.

    Passing is worth 1, going bust 0, and giving up `consolation`. Only the first `sides` are filled
    in: the rest must have passed every level.
    """
    levels = out.shape[1]
    out[BUST] = 0
    sums = out[1]  # a stopped side's row, which is otherwise unused
    for side in range(sides - 1, moves.first_hand - 1, -1):
        start, passed = moves.start[side], min(moves.level[side], levels)
        row = out[side]
        row[:passed] = 1
        row[passed:] = consolation if start[DRAW] > start[STOP] else 0
        for move in range(DRAW, MOVES if passed < levels else DRAW):
            if start[move + 1] == start[move]:
                continue
            certain = 0.0
            sums[passed:] = 0
            for branch in range(start[move], start[move + 1]):
                to, chance = moves.to[branch], moves.chance[branch]
                if to >= sides:
                    certain += chance
                elif to != BUST:
                    after = out[to]
                    for level in range(np.uint64(passed), np.uint64(levels)):
                        sums[level] += chance * after[level]
            for level in range(np.uint64(passed), np.uint64(levels)):
                row[level] = max(row[level], sums[level] + certain)


@inlined
def consolations(outcomes: Array) -> tuple[float, float]:
    """What second place is worth between bust (0) and first (1): to the roller, to the other."""
    own, other = outcomes[FIRST] - outcomes[BEATEN], outcomes[ALONE] - outcomes[SECOND]
    return (
        (outcomes[SECOND] - outcomes[BEATEN]) / own if own > 0 else 0.0,
        (outcomes[ALONE] - outcomes[FIRST]) / other if other > 0 else 0.0,
    )


@inlined
def roller_chasing(outcomes: Array, worth: float) -> float:
    return float(outcomes[BEATEN] + (outcomes[FIRST] - outcomes[BEATEN]) * worth)


@inlined
def other_chasing(outcomes: Array, worth: float) -> float:
    return float(outcomes[ALONE] + (outcomes[SECOND] - outcomes[ALONE]) * worth)


@inlined
def both_stopped(outcomes: Array, roller_level: int, other_level: int) -> float:
    """The roller ranks last among equal scores."""
    return float(outcomes[FIRST if roller_level > other_level else SECOND])


@inlined
def survives(start: Array, to: Array, chance: Array, bust: int) -> float:
    """The chance that a hand left alone gets to stop: 1, unless it holds only the doubler."""
    if start[DRAW] > start[STOP]:
        return 1.0
    safe = 0.0
    for branch in range(start[DRAW], start[REFILL]):
        safe += chance[branch] * (to[branch] != bust)
    return safe


@allocating
def chases(
    moves: Moves, layers: Layers, outcomes: Array, horizon: int, scratch: Array
) -> tuple[Array, Array]:
    """(nodes, levels): the round's value if the roller chases a level, and if the other does."""
    nodes = layers.first[horizon + 1]
    levels = layers.level[:nodes].max() + 1
    sides = max(moves.below[levels], layers.side[:nodes].max() + 1)
    worth = scratch[: sides * levels].reshape(sides, levels)
    rollers, others = np.empty((nodes, levels)), np.empty((nodes, levels))
    own, other = consolations(outcomes)
    chase(moves, own, sides, worth)
    for node in range(nodes):
        for level in range(levels):
            rollers[node, level] = roller_chasing(outcomes, worth[layers.side[node], level])
    if other != own:
        chase(moves, other, sides, worth)
    for node in range(nodes):
        others[node, 0] = outcomes[BEATEN]
        for level in range(1, levels):  # the other wins ties, so has one level less to pass
            others[node, level] = other_chasing(outcomes, worth[layers.side[node], level - 1])
    return rollers, others


@kernel
def fill_bust(layers: Layers, outcomes: Array, depth: int, values: Array) -> None:
    """The last row and column of a layer's values, where one of the two or both are bust."""
    first, bust = layers.first[depth], len(values) - 1
    next_bust = layers.first[min(depth + 2, len(layers.first) - 1)] - layers.first[depth + 1] - 1
    for place in range(bust):
        safe = survives(layers.start[first + place], layers.to, layers.chance, next_bust)
        values[place, bust] = safe * outcomes[ALONE] + (1 - safe) * outcomes[NOBODY]
        values[bust, place] = safe * outcomes[BEATEN] + (1 - safe) * outcomes[NOBODY]
    values[bust, bust] = outcomes[NOBODY]


@allocating
def at_horizon(layers: Layers, rollers: Array, others: Array, depth: int, lean: float) -> Array:
    """Each pair of hands' value if the roller stops now, or the other does, or between the two."""
    first, size = layers.first[depth], layers.first[depth + 1] - layers.first[depth]
    values = np.empty((size, size))
    levels = layers.level[first : first + size].astype(np.uint32)
    roller_stops = np.ascontiguousarray(others[first : first + size].T)
    for own in range(size):
        low, high, row = roller_stops[levels[own]], rollers[first + own], values[own]
        for other in range(size):
            row[other] = (1 - lean) * low[other] + lean * high[levels[other]]
    return values


@inlined
def _mean_row(layers: Layers, node: int, move: int, rows: Array, out: Array) -> None:
    out[:] = 0
    for branch in range(layers.start[node, move], layers.start[node, move + 1]):
        chance, row = layers.chance[branch], rows[layers.to[branch]]
        for column in range(len(out)):
            out[column] += chance * row[column]


@inlined
def _mean(to: Array, chance: Array, begin: int, end: int, values: Array) -> float:
    total = 0.0
    while begin < end:  # too short a loop to gain from the unrolling that `range` invites
        total += chance[begin] * values[to[begin]]
        begin += np.uint32(1)  # type: ignore[assignment]
    return total


@allocating
def step_back(
    layers: Layers, rollers: Array, others: Array, outcomes: Array, depth: int, after: Array
) -> Array:
    """The values of the pairs of hands in a layer, from those of the next."""
    first, following, beyond = layers.first[depth : depth + 3]
    size, levels = following - first, rollers.shape[1]
    fill_bust(layers, outcomes, depth + 1, after)
    to, chance, start = layers.to, layers.chance, layers.start[first:following]
    level = layers.level[first:following].astype(np.uint32)
    # against_stop[level, hand, move]: the other draws or refills while the roller stops there.
    against_stop, row = np.empty((levels, size, MOVES)), np.empty(levels)
    for other in range(size - 1):
        for move in range(DRAW, MOVES):
            _mean_row(layers, first + other, move, others[following:beyond], row)
            for index in range(levels):
                against_stop[index, other, move] = row[index]
    values, matrix = np.empty((size, size)), np.empty((MOVES, MOVES))
    drawn, chasing = np.empty((MOVES, len(after))), np.empty((MOVES, levels))
    for own in range(size - 1):
        rows = MOVES if start[own, MOVES] > start[own, REFILL] else REFILL
        for move in range(DRAW, rows):
            _mean_row(layers, first + own, move, after, drawn[move])
            _mean_row(layers, first + own, move, rollers[following:beyond], chasing[move])
        _pair_values(
            to, chance, start, level, outcomes, own, rows, drawn, chasing,
            against_stop[level[own]], matrix, values[own],
        )  # fmt: skip
    return values


@kernel
def _pair_values(
    to: Array,
    chance: Array,
    start: Array,
    level: Array,
    outcomes: Array,
    own: int,
    rows: int,
    drawn: Array,
    chasing: Array,
    against_stop: Array,
    matrix: Array,
    out: Array,
) -> None:
    """One hand of the roller's against each hand of the other's."""
    may_stop = start[own, DRAW] > start[own, STOP]
    for other in range(len(out) - 1):
        stop, draw, refill, end = start[other]
        stopped = both_stopped(outcomes, level[own], level[other])
        if rows == REFILL and end == refill and may_stop and draw > stop:
            both = _mean(to, chance, draw, refill, drawn[DRAW])
            chased = chasing[DRAW, level[other]]
            out[other] = value_2x2(stopped, against_stop[other, DRAW], chased, both)
            continue
        columns = MOVES if end > refill else REFILL
        matrix[STOP, STOP] = stopped
        for reply in range(DRAW, columns):
            matrix[STOP, reply] = against_stop[other, reply]
        for move in range(DRAW, rows):
            matrix[move, STOP] = chasing[move, level[other]]
            for reply in range(DRAW, columns):
                begin, end = start[other, reply], start[other, reply + 1]
                matrix[move, reply] = _mean(to, chance, begin, end, drawn[move])
        # A stop that is not allowed becomes a second copy of the draw.
        for index in range(MOVES):
            matrix[STOP, index] = matrix[STOP if may_stop else DRAW, index]
        for index in range(MOVES):
            matrix[index, STOP] = matrix[index, STOP if draw > stop else DRAW]
        out[other] = maximin(matrix, rows, columns)[0]


class Tail(NamedTuple):
    """A round solved back to the layer `top`: the costly part, which barely depends on NOBODY."""

    top: int
    rollers: Array
    others: Array
    values: Array


class Hint(NamedTuple):
    """Another bound on the pairs at the horizon: shift + scale * values."""

    values: Array
    shift: float
    scale: float


NO_HINT = Hint(np.empty((0, 0), np.float32), 0.0, 0.0)
_KEEP_NOTHING = np.empty(0, np.float32)


@kernel
def _tighten(values: Array, hint: Hint, lean: float) -> None:
    for own in range(len(hint.values)):
        row, hinted = values[own], hint.values[own]
        for other in range(len(hinted)):
            bound = hint.shift + hint.scale * hinted[other]
            row[other] = min(row[other], bound) if lean == UPPER else max(row[other], bound)


@allocating
def solve_head(layers: Layers, tail: Tail, outcomes: Array, kept: Array) -> float:
    """The round's value. If `kept` has room, it gets the values of layers top, top - 1, ..., 0."""
    values, used = tail.values, 0
    for depth in range(tail.top, -1, -1):
        if depth < tail.top:
            values = step_back(layers, tail.rollers, tail.others, outcomes, depth, values)
        if len(kept):
            fill_bust(layers, outcomes, depth, values)
            for value in values.flat:
                kept[used] = value
                used += 1
    return float(values[0, 0])


class RoundSolver:
    """The tables that rounds are solved on, and scratch space for each thread."""

    def __init__(self, size: GameSize, horizon: int) -> None:
        self.sides = sides_of(size.rules, size.cap(horizon))
        self.layers = unroll(self.sides, horizon)
        self.deepest = len(self.layers.first) - 2
        self.top = min(size.top, self.deepest)
        self._nodes = self.layers.first[self.top + 1]
        self._levels = self.layers.level[: self._nodes].max() + 1
        self._local = threading.local()

    def chases(self, outcomes: Array, horizon: int) -> tuple[Array, Array]:
        moves = self.sides.moves
        if not hasattr(self._local, "scratch"):
            self._local.scratch = np.empty(len(moves.level) * moves.first_hand)
        return chases(moves, self.layers, outcomes, horizon, self._local.scratch)

    def tail(self, outcomes: Array, horizon: int, lean: float, hint: Hint = NO_HINT) -> Tail:
        rollers, others = self.chases(outcomes, horizon)
        values = at_horizon(self.layers, rollers, others, horizon, lean)
        _tighten(values, hint, lean)
        for depth in range(horizon - 1, self.top - 1, -1):
            values = step_back(self.layers, rollers, others, outcomes, depth, values)
        near = slice(self._nodes), slice(self._levels)
        return Tail(self.top, rollers[near].copy(), others[near].copy(), values)

    def head(self, tail: Tail, outcomes: Array, kept: Array = _KEEP_NOTHING) -> float:
        return solve_head(self.layers, tail, outcomes, kept)

    def value(self, outcomes: Array, horizon: int, lean: float) -> float:
        return self.head(self.tail(outcomes, horizon, lean), outcomes)
