"""Solving a whole game: one exact sweep without refill, and ever deeper sweeps with it.

With refill, the first sweep gives every round the shallowest horizon. Each later one is a *pass*
with more work:

1. Set the work from the gap that is left, the time that is left, and the last pass's speed.
2. Spend a share of it on anchors (`anchors.py`).
3. Share out the rest as horizons for the rounds (`planning.py`), and sweep (`sweeps.py`).

For example, to bring a gap of 0.02 down to 0.01, a pass is given 2 * (0.02 / 0.01)**2 = 8 times the
work of the one before, or as much of that as there is time for.
"""

import dataclasses
import functools
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from hotdog_agents.budget import Budget
from hotdog_agents.solver.model.endings import (
    BOTH_BUST,
    NUM_ENDINGS,
    TINY,
    Bound,
    enforce_order,
    stakes_of,
)
from hotdog_agents.solver.model.race import VISITS_FLOOR, Race, Spaces
from hotdog_agents.solver.model.race_pass import solver_threads
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.sweeps import ValueBounds, sweep
from hotdog_agents.solver.open.anchors import Anchors
from hotdog_agents.solver.open.planning import NUM_BOUNDS, Planner
from hotdog_agents.solver.open.rounds import RoundSolver, Tail
from hotdog_env.support.common import Array, Progress

# The gap falls about as one over the square root of the work. Asking for twice what that implies
# usually saves a further pass.
WORK_HEADROOM = 2
MAX_GROWTH = 40  # from pass to pass; the last pass's speed says little about a larger one
MIN_SHARE_DONE = 0.25  # a pass that cannot do this share of its work has reached the deepest layers
SMALLEST_GAP = 1e-9  # plans for a gap of 0 as for this one
SHORTEST_PASS_SECONDS = 1e-3
MAX_UNTHREADED_TAIL = 2  # layers; a tail this short is solved sooner than it is handed to a thread


class _Effort(NamedTuple):
    """Work that was done, in matrix games, and the seconds that it took."""

    work: float
    seconds: float


class _Survey(NamedTuple):
    """What plans are made from. Rounds are in the order [roller's space, other's space, roll]."""

    payoffs: Array  # (rounds, 5), by the bounds so far
    shallow_gaps: Array  # (rounds,) each round's own gap at the shallowest horizon
    weights: Array  # (rounds,) about how often each is played


class GameSolver:
    """Computes the values of a two-player game, or bounds on them."""

    def __init__(self, size: GameSize, budget: Budget) -> None:
        self._size = size
        self._budget = budget
        self._race = Race(size.rules)
        self._solver = RoundSolver(size, size.max_horizon)
        self._planner = Planner(size, self._solver)
        self._anchors: dict[Bound, Anchors] = {}

    def first_sweep(self, bounds: ValueBounds, progress: Progress) -> None:
        """Find the first bounds, in place, where they are 0 and 1. Without refill they meet."""
        finite = self._size.finite
        horizon = self._solver.max_horizon if finite else self._solver.head_depth
        label = "Solving" if finite else "First bounds"
        self._sweep(bounds, np.full(self._size.rounds, horizon), label, progress, resume=True)

    def narrow(self, bounds: ValueBounds, start: Spaces, gap: float) -> None:
        """Tighten the bounds in place, until they are `gap` apart at `start` or time is short."""
        budget = self._budget
        if bounds.gap(start) <= gap or not budget.growth(SHORTEST_PASS_SECONDS):
            return
        head_depth = self._solver.head_depth
        any_payoffs = np.linspace(1, 0, NUM_ENDINGS)
        self._solver.value(any_payoffs, head_depth, Bound.LOWER)  # compiles, before work is timed

        began = time.monotonic()
        survey = self._survey(bounds, start)
        work = NUM_BOUNDS * self._planner.costs[head_depth] * self._size.rounds
        last = _Effort(work, time.monotonic() - began)
        while bounds.gap(start) > gap:
            narrowing = bounds.gap(start) / max(gap, SMALLEST_GAP)
            wanted = min(WORK_HEADROOM * narrowing**2, MAX_GROWTH)
            allowed = last.work * budget.growth(last.seconds, wanted)
            if not allowed:
                return
            label = f"Narrowing bounds {bounds.gap(start):.4f} apart"
            last = self._run_pass(bounds, survey, allowed, label)
            if last.work < MIN_SHARE_DONE * allowed:
                return

    def _survey(self, bounds: ValueBounds, start: Spaces) -> _Survey:
        race = self._race
        payoffs = race.all_payoffs(race.rollers_continuation(bounds.middle()))
        payoffs = enforce_order(payoffs, Bound.MIDDLE).reshape(-1, NUM_ENDINGS)
        gaps: list[list[float]] = []
        with solver_threads() as pool:
            for pairs_gaps in pool.map(self._shallow_gaps, np.split(payoffs, race.kennel**2)):
                gaps.append(pairs_gaps)
                self._budget.progress("Surveying the rounds", len(gaps), race.kennel**2)
        visits = race.visits(start)
        visits = visits + VISITS_FLOOR * visits.mean()
        weights = (visits[..., None] * race.chance).ravel()
        return _Survey(payoffs, np.maximum(np.concatenate(gaps), 0), weights)

    def _shallow_gaps(self, payoffs: Array) -> list[float]:
        value = functools.partial(self._solver.value, horizon=self._solver.head_depth)
        return [value(each, bound=Bound.UPPER) - value(each, bound=Bound.LOWER) for each in payoffs]

    def _run_pass(
        self, bounds: ValueBounds, survey: _Survey, allowed: float, label: str
    ) -> _Effort:
        began = time.monotonic()
        count, anchor_horizon = self._planner.plan_anchors(allowed)
        anchor_gaps = self._solve_anchors(survey, count, anchor_horizon, label)
        anchor_work = NUM_BOUNDS * count * self._planner.costs[anchor_horizon]

        # The anchors have shown how fast deep work goes on this machine.
        affordable = anchor_work * self._budget.time_for(time.monotonic() - began)
        work_left = min(allowed - anchor_work, affordable)
        gaps = self._planner.expected_gaps(survey.shallow_gaps, anchor_gaps, anchor_horizon)
        horizons, work = self._planner.plan_horizons(survey.weights[:, None] * gaps, work_left)
        self._sweep(bounds, horizons, label, self._budget.progress, resume=False)
        return _Effort(anchor_work + work, time.monotonic() - began)

    def _solve_anchors(self, survey: _Survey, count: int, horizon: int, label: str) -> Array:
        """Replace the anchors, and return the (rounds,) gap that they leave in a pair of hands."""
        weights = survey.weights * survey.shallow_gaps + TINY
        slack = np.zeros(len(weights))
        with solver_threads() as pool:
            for bound in (Bound.LOWER, Bound.UPPER):
                stage = f"{label}: typical rounds, {bound.name.lower()} bound"
                report = functools.partial(self._budget.progress, stage)
                self._anchors[bound] = Anchors(survey.payoffs, weights, count, bound)
                self._anchors[bound].solve(self._solver, horizon, pool, report)
                slack += self._anchors[bound].slack(survey.payoffs)
        gaps: Array = slack * stakes_of(survey.payoffs)
        return gaps

    def _sweep(
        self, bounds: ValueBounds, horizons: Array, label: str, progress: Progress, resume: bool
    ) -> None:
        race = self._race
        horizons = horizons.reshape(race.kennel, race.kennel, len(race.rolls))
        exact = self._size.finite
        with solver_threads() as pool:
            method = HorizonMethod(race, self._solver, horizons, exact, self._anchors, pool)
            sweep(race, method, bounds, label, progress, resume)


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
