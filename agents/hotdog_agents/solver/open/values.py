"""The value function of a game with open coins, whose rounds a `RoundCache` solves.

A stored solution holds only the values between rounds. They give each round its payoffs, and
solving one round again takes a millisecond or two. So nothing is solved ahead of time: a batch of
queries is sorted by round, the missing rounds are solved into free rows, and the kernels of
`lookahead.py` read the answers from those. When the rows run out, all are dropped.
"""

import itertools
import threading
from collections.abc import Callable

import numpy as np

from hotdog_agents.solver.model.endings import BOTH_BUST, RIVALS_ENDING, TINY, Bound
from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import NUM_MOVES
from hotdog_agents.solver.model.value_function import ValueFunction, for_player, rollers_first
from hotdog_agents.solver.open.coarse import NUM_LEADS, coarse_model, solve_coarse
from hotdog_agents.solver.open.endgame import solve_endgame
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
from hotdog_env import Rules
from hotdog_env.game.actions import DRAW
from hotdog_env.support.common import Array

MAX_ROWS_BYTES = 320 * 2**20  # all the rounds of any preset fit
# With refill, the sides go up to as many points as keep the table of endgames this small. Under the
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
                solved = self._index, self._rows, self._row_of_round, self._payoffs
                answers[part] = kernel(*solved, queries[part])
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
            values = layer_values(index, row, payoffs, sides)
            tail = solver.tail_from(solver.endgames(payoffs, horizon), payoffs, horizon, values)
        solver.solve_head(tail, payoffs, keep=row)
        row[index.endgames_start : index.coarse_start] = tail.endgames.ravel()


def _max_points_for_play(size: GameSize) -> int:
    horizons = range(size.head_depth + 1, size.max_horizon + 1)
    fitting = [each for each in horizons if size.endgame_entries(each) <= MAX_PASSING_ENTRIES]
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
    solve_endgame(solver.sides.transitions, 0.0, passing_chance)
    return RowIndex(
        transitions=solver.sides.transitions,
        entry=entry_of_side,
        depth=depth,
        place=place,
        pairs_start=layer_start[depth] + place * sizes[depth],
        endgames_start=int(pairs.sum()),
        num_ranks=solver.head_ranks,
        passing_chance=passing_chance,
        coarse_start=int(pairs.sum()) + 2 * solver.head_entries * solver.head_ranks,
        coarse=coarse_model(size, solver.sides, passing_chance),
    )


# A matrix game is one draw deep. The luck correction then reads the position that follows as it is,
# and a hand there must still have its moves, which makes two.
LOOKAHEAD_DRAWS = 2


class OpenValueFunction(ValueFunction):
    """A `ValueFunction` for open coins: exact without refill, and nearly so with it.

    Attributes:
        rounds: The values inside rounds, by queries.
    """

    def __init__(self, rules: Rules, values: Array) -> None:
        super().__init__(rules, values)
        size = GameSize.of(rules)
        self.exact = size.finite
        self.rounds = RoundCache(size, self.payoffs)
        self.sides = self.rounds.sides
        if not size.finite:
            self._max_score = max(self.sides.max_points - LOOKAHEAD_DRAWS * max(rules.coins), 2)

    def state_values(self, positions: Positions) -> Array:
        """(n,): the observer's chance to win, in a round or at its die pick."""
        queries = self.queries(positions)
        endings = positions.endings()
        rollers_endings = np.where(positions.rolling, endings, RIVALS_ENDING[endings])
        values = self.payoffs[queries[:, 0], rollers_endings]
        in_round = ~positions.picking
        values[in_round] = self.rounds.values(queries[in_round])
        return for_player(values, positions.rolling)

    def move_values(self, positions: Positions) -> Array:
        """(n, 3, 3): the observer's chance after their move and the rival's; NaN if illegal."""
        rollers = self.rounds.matrices(self.queries(positions))
        others = 1 - rollers.transpose(0, 2, 1)
        return np.where(positions.rolling[:, None, None], rollers, others)

    def opening_values(self, rounds: Array) -> Array:
        empty_hand = np.full_like(rounds, self.sides.first_hand)
        queries = np.column_stack([rounds, empty_hand, empty_hand])
        return self.rounds.matrices(queries)[:, DRAW, DRAW]

    def _chances_in_round(self, positions: Positions) -> Array:
        rivals = self.rounds.strategies(self.queries(positions), ~positions.rolling)[:, None, :]
        # That leaves out the NaN of the rival's illegal moves.
        chances: Array = np.where(rivals > 0, rivals * self.move_values(positions), 0).sum(axis=2)
        return chances

    def queries(self, positions: Positions) -> Array:
        """(n, 3): the positions as `rounds` takes them: round, roller's side, other's side."""
        sides = rollers_first(positions.sides, positions.rolling)
        return np.column_stack([self.round_numbers(positions), sides])

    def _move_chances(self, positions: Positions) -> Array:
        return self.rounds.strategies(self.queries(positions), positions.rolling)
