"""The value of one round for the roller, given its five payoffs.

A round is solved by backward induction, one layer of hands at a time. With refill there is no last
layer, so the induction starts at a *horizon*, where one player is made to stop. Taking choices from
a player cannot help them: making the roller stop gives a lower bound, and making the other stop
gives an upper bound. The two close in as the horizon deepens.

The work is split at the first layer in which a refill is allowed. The *tail*, beyond it, is costly
and barely depends on the payoff of BOTH_BUST. The *head* is cheap. So a caller who is searching for
that payoff solves the tail once, and the head many times:

    tail = solver.solve_tail(payoffs, horizon=12, bound=Bound.LOWER)
    payoffs[BOTH_BUST] = a_better_lower_bound
    lower = solver.solve_head(tail, payoffs)
"""

import threading
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import Bound
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.open.endgame import solve_endgames
from hotdog_agents.solver.open.induction import horizon_values, solve_to_start, step_back
from hotdog_agents.solver.open.layers import unroll
from hotdog_env.engine.jit import kernel
from hotdog_env.support.common import Array

_KEEP_NOTHING = np.empty(0, np.float32)


class Tail(NamedTuple):
    """A round solved from its horizon back to the last layer of its head."""

    endgames: Array  # (2, head entries, head ranks), as `solve_endgames` gives them
    values: Array  # (size, size), of that layer


class AffineBound(NamedTuple):
    """A second bound on the values at a horizon: `shift + scale * values`, for (size, size)."""

    values: Array
    shift: float
    scale: float


class RoundSolver:
    """Solves the rounds of one game. Several threads may use it at once.

    Attributes:
        sides: The game's sides.
        layers: Its layers.
        max_horizon: The deepest of them. It is less than was asked for if they grew too large.
        head_depth: The last layer of the head, which is also the shallowest horizon.
        head_entries: The number of entries in the head's layers.
        head_ranks: The number of ranks that those entries span.
    """

    def __init__(self, size: GameSize, max_horizon: int, max_points: int | None = None) -> None:
        """`max_points` is that of the sides. By default it is just enough for the horizon."""
        self.sides = sides_of(size.rules, max_points or size.max_points(max_horizon))
        self.layers = unroll(self.sides.transitions, max_horizon)
        self.max_horizon = len(self.layers.first) - 2
        self.head_depth = min(size.head_depth, self.max_horizon)
        self.head_entries = int(self.layers.first[self.head_depth + 1])
        self.head_ranks = int(self.layers.rank[: self.head_entries].max()) + 1
        self._per_thread = threading.local()

    def value(self, payoffs: Array, horizon: int, bound: Bound) -> float:
        """A bound on the round's value, for the roller's (5,) payoffs."""
        return self.solve_head(self.solve_tail(payoffs, horizon, bound), payoffs)

    def solve_tail(
        self, payoffs: Array, horizon: int, bound: Bound, second_bound: AffineBound | None = None
    ) -> Tail:
        """Solve a round from the horizon back to its head.

        Args:
            payoffs: (5,) the roller's, in the order that `enforce_order` gives them.
            horizon: From `head_depth` to `max_horizon`.
            bound: Which way to err at the horizon.
            second_bound: If given, each pair at the horizon gets the tighter of the two.
        """
        endgames = self.endgames(payoffs, horizon)
        values = horizon_values(self.layers, endgames, horizon, bound.value)
        if second_bound is not None:
            _tighten(values, second_bound, bound is Bound.UPPER)
        return self.tail_from(endgames, payoffs, horizon, values)

    def tail_from(self, endgames: Array, payoffs: Array, horizon: int, values: Array) -> Tail:
        """`solve_tail`, from the round's `endgames` and the (size, size) values at the horizon."""
        for depth in reversed(range(self.head_depth, horizon)):
            values = step_back(self.layers, endgames, payoffs, depth, values)
        return Tail(endgames[:, : self.head_entries, : self.head_ranks].copy(), values)

    def solve_head(self, tail: Tail, payoffs: Array, keep: Array = _KEEP_NOTHING) -> float:
        """The round's value, for (5,) payoffs that are the tail's but for BOTH_BUST.

        A float32 vector `keep` gets the head's values, the deepest layer first.
        """
        return solve_to_start(
            self.layers, tail.endgames, payoffs, self.head_depth, tail.values, keep
        )

    def endgames(self, payoffs: Array, horizon: int) -> Array:
        """`solve_endgames`, in this thread's own scratch space."""
        transitions = self.sides.transitions
        if not hasattr(self._per_thread, "scratch"):
            self._per_thread.scratch = np.empty(len(transitions.rank) * len(self.sides.scores))
        return solve_endgames(transitions, self.layers, payoffs, horizon, self._per_thread.scratch)


@kernel
def _tighten(values: Array, second: AffineBound, is_upper: bool) -> None:
    for roller in range(len(second.values)):
        row = values[roller]
        second_row = second.values[roller]
        for other in range(len(second_row)):
            bound = second.shift + second.scale * second_row[other]
            row[other] = min(row[other], bound) if is_upper else max(row[other], bound)
