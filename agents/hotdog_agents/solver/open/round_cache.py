"""The rounds of a solved game, each solved when play first reaches it, and then kept.

A stored solution holds only the values between rounds. They give each round its payoffs, and
solving one round again takes a millisecond or two. So nothing is solved ahead of time: a batch of
queries is sorted by round, the missing rounds are solved into free rows, and the kernels of
`lookahead.py` read the answers from those. When the rows run out, all are dropped.
"""

import itertools
import threading
from collections.abc import Callable

import numpy as np

from hotdog_agents.solver.model.endings import BOTH_BUST, TINY, Bound
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import NUM_MOVES
from hotdog_agents.solver.open.chase import solve_chase
from hotdog_agents.solver.open.coarse import NUM_LEADS, coarse_model, solve_coarse
from hotdog_agents.solver.open.layers import layer_sizes
from hotdog_agents.solver.open.lookahead import (
    NOT_IN_HEAD,
    RowIndex,
    equilibrium_strategies,
    layer_values,
    position_matrices,
    position_values,
)
from hotdog_agents.solver.open.rounds import RoundSolver
from hotdog_env.support.arrays import Array

MAX_ROWS_BYTES = 320 * 2**20  # all the rounds of any preset fit
# With refill, the sides go up to as many points as keep the table of chases this small. Under the
# presets, one round in millions goes beyond them.
MAX_PASSING_ENTRIES = 5e6

_NOT_SOLVED = -1


class RoundCache:
    """Answers queries about positions inside rounds, for the roller. It is safe between threads.

    `queries` is always (n, 3) int64: the round's number, the roller's side and the other's.

    Attributes:
        sides: The sides that the queries are in terms of.
    """

    def __init__(self, size: GameSize, payoffs: Array) -> None:
        """`payoffs` is (rounds, 5): the roller's, by the round's number."""
        self._finite = size.finite
        self._solver = RoundSolver(size, size.head_depth + 1, _max_points_for_play(size))
        self.sides = self._solver.sides

        # Each round is scaled to 0..1, so that float32 keeps its precision in lopsided games.
        self._offset = payoffs.min(axis=1)
        self._scale = np.ptp(payoffs, axis=1)
        self._payoffs = (payoffs - self._offset[:, None]) / np.maximum(self._scale, TINY)[:, None]

        self._index = _row_index(size, self._solver)
        row_length = self._index.coarse_start + len(self._index.coarse.class_safe) ** 2 * NUM_LEADS
        row_bytes = row_length * np.dtype(np.float32).itemsize
        capacity = int(np.clip(MAX_ROWS_BYTES // row_bytes, 1, len(payoffs)))
        self._rows = np.empty((capacity, row_length), np.float32)
        self._row_of_round = np.full(len(payoffs), _NOT_SOLVED)
        self._rows_used = 0
        self._lock = threading.Lock()

    def values(self, queries: Array) -> Array:
        """(n,): the roller's chance to win at each position."""
        scaled = self._answer(position_values, queries, ())
        rounds = queries[:, 0]
        values: Array = self._offset[rounds] + self._scale[rounds] * scaled
        return values

    def matrices(self, queries: Array) -> Array:
        """(n, 3, 3): the same after the roller's move and the other's; NaN if either is illegal."""
        scaled = self._answer(position_matrices, queries, (NUM_MOVES, NUM_MOVES))
        rounds = queries[:, 0, None, None]
        matrices: Array = self._offset[rounds] + self._scale[rounds] * scaled
        return matrices

    def strategies(self, queries: Array, rolling: Array) -> Array:
        """(n, 3): the equilibrium strategy of the roller, or of the other where not `rolling`."""
        scaled = self._answer(position_matrices, queries, (NUM_MOVES, NUM_MOVES))
        return equilibrium_strategies(scaled, np.ascontiguousarray(rolling))

    def _answer(
        self, kernel: Callable[..., Array], queries: Array, shape: tuple[int, ...]
    ) -> Array:
        """Run a kernel of `lookahead.py`, on as many rounds at a time as there are rows."""
        answers = np.empty((len(queries), *shape))
        by_round = np.argsort(queries[:, 0], kind="stable")
        rounds, starts = np.unique(queries[by_round, 0], return_index=True)
        capacity = len(self._rows)
        group_edges = [*starts[::capacity], len(queries)]
        with self._lock:
            for group, (begin, end) in enumerate(itertools.pairwise(group_edges)):
                self._ensure_solved(rounds[group * capacity : (group + 1) * capacity])
                part = by_round[begin:end]
                answers[part] = kernel(
                    self.sides.transitions,
                    self._index,
                    self._rows,
                    self._row_of_round,
                    self._payoffs,
                    queries[part],
                )
        return answers

    def _ensure_solved(self, rounds: Array) -> None:
        missing = rounds[self._row_of_round[rounds] == _NOT_SOLVED]
        if self._rows_used + len(missing) > len(self._rows):
            self._row_of_round[:] = _NOT_SOLVED
            self._rows_used = 0
            missing = rounds
        for number in missing:
            self._solve_into(self._rows[self._rows_used], self._payoffs[number])
            self._row_of_round[number] = self._rows_used
            self._rows_used += 1

    def _solve_into(self, row: Array, payoffs: Array) -> None:
        solver = self._solver
        index = self._index
        horizon = solver.max_horizon
        if self._finite:
            tail = solver.solve_tail(payoffs, horizon, Bound.MIDDLE)
            row[index.coarse_start :] = payoffs[BOTH_BUST]  # no game comes there
        else:
            solve_coarse(index.coarse, payoffs, row[index.coarse_start :])
            sides = solver.layers.side[solver.layers.first[horizon] :]
            values = layer_values(self.sides.transitions, index, row, payoffs, sides)
            tail = solver.tail_from(payoffs, horizon, values)
        solver.solve_head(tail, payoffs, keep=row)
        chases = np.concatenate([tail.roller_chases, tail.other_chases], axis=None)
        row[index.chases_start : index.coarse_start] = chases


def _max_points_for_play(size: GameSize) -> int:
    horizons = range(size.head_depth + 1, size.max_horizon + 1)
    fitting = [each for each in horizons if size.chase_entries(each) <= MAX_PASSING_ENTRIES]
    return size.max_points(max(fitting, default=horizons[0]))


def _row_index(size: GameSize, solver: RoundSolver) -> RowIndex:
    """Describe the rows that `RoundCache._solve_into` writes."""
    layers = solver.layers
    num_sides = len(solver.sides.players)
    sizes = layer_sizes(layers)[: solver.head_depth + 1]
    entries = np.arange(solver.head_entries)
    depth = np.repeat(np.arange(len(sizes)), sizes)
    place = entries - layers.first[depth]
    entry_of_side = np.full(num_sides, NOT_IN_HEAD)
    entry_of_side[layers.side[entries]] = entries

    pairs = sizes**2
    layer_start = pairs.sum() - np.cumsum(pairs)  # the deepest layer comes first
    passing_chance = np.zeros((num_sides, len(solver.sides.scores)), np.float32)
    solve_chase(solver.sides.transitions, 0.0, passing_chance)
    return RowIndex(
        entry=entry_of_side,
        depth=depth,
        place=place,
        pairs_start=layer_start[depth] + place * sizes[depth],
        chases_start=int(pairs.sum()),
        num_levels=solver.head_levels,
        passing_chance=passing_chance,
        coarse_start=int(pairs.sum()) + 2 * solver.head_entries * solver.head_levels,
        coarse=coarse_model(size, solver.sides, passing_chance),
    )
