"""The `RoundMethod` of the game with open coins: each round is solved from its own horizon."""

import dataclasses
from collections.abc import Callable, Mapping
from concurrent.futures import Executor

import numpy as np

from hotdog_agents.solver.anchors import Anchors
from hotdog_agents.solver.endings import BOTH_BUST, Bound
from hotdog_agents.solver.race import Race, Spaces
from hotdog_agents.solver.rounds import RoundSolver, Tail
from hotdog_env.support import Array

MAX_UNTHREADED_TAIL = 2  # layers; a tail this short is solved sooner than it is handed to a thread


@dataclasses.dataclass(frozen=True)
class HorizonMethod:
    """Solves rounds for a sweep, by backward induction over their pairs of hands.

    Attributes:
        race: The track and the dice.
        solver: The game's round solver.
        horizons: (kennel, kennel, rolls) int64, by [roller's space, other's space, roll].
        exact: Whether every round is over by its horizon.
        anchors: Solved anchors for either bound, if there are any.
        pool: Threads for deep tails. They must not be the sweep's own, which wait for them.
    """

    race: Race
    solver: RoundSolver
    horizons: Array
    exact: bool
    anchors: Mapping[Bound, Anchors]
    pool: Executor

    def prepare(self, spaces: Spaces, payoffs: Array, bound: Bound) -> Callable[[float], float]:
        """Solve the tails now, and leave the heads to the function that is returned."""
        # Rolls with the same payoffs are one round, which gets the deepest of their horizons.
        distinct, round_of_roll = np.unique(payoffs, axis=0, return_inverse=True)
        chance = np.bincount(round_of_roll, self.race.chance)
        horizons = np.zeros(len(distinct), np.int64)
        np.maximum.at(horizons, round_of_roll, self.horizons[spaces])
        tails = self._solve_tails(distinct, horizons.tolist(), bound)

        def mean_value(both_bust: float) -> float:
            distinct[:, BOTH_BUST] = both_bust
            return float(chance @ list(map(self.solver.solve_head, tails, distinct)))

        return mean_value

    def warm_up(self, spaces: Spaces) -> "HorizonMethod | None":
        """The shallowest horizon. A deep tail is solved only once, so it needs a good BOTH_BUST."""
        head_depth = self.solver.head_depth
        deepest = max(self.horizons[spaces].max(), self.horizons[spaces[::-1]].max())
        if self.exact or deepest == head_depth:
            return None
        return dataclasses.replace(self, horizons=np.broadcast_to(head_depth, self.horizons.shape))

    def _solve_tails(self, payoffs: Array, horizons: list[int], bound: Bound) -> list[Tail]:
        anchors = self.anchors.get(bound)

        def solve_tail(round_payoffs: Array, horizon: int) -> Tail:
            second_bound = anchors.bound_at(round_payoffs, horizon) if anchors else None
            return self.solver.solve_tail(round_payoffs, horizon, bound, second_bound)

        if max(horizons) > self.solver.head_depth + MAX_UNTHREADED_TAIL:
            return list(self.pool.map(solve_tail, payoffs, horizons))
        return list(map(solve_tail, payoffs, horizons))
