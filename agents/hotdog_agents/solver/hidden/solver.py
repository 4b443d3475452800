"""Solving a whole game with hidden coins: sweeps in which each round is solved nearly exactly.

The bounds do not rest on how near that is. What the roller's strategy wins against the best
response to it is a lower bound on a round's value, and what the best response to the other's
strategy wins is an upper one. The sweep carries those through the race.
"""

import dataclasses
import time
from collections.abc import Callable

import numpy as np

from hotdog_agents.budget import Budget
from hotdog_agents.solver.hidden.cfr import equilibrium, scaled_payoffs
from hotdog_agents.solver.hidden.information_sets import InformationSets, hidden_information_sets
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.endings import Bound, by_places
from hotdog_agents.solver.model.race import Race, Spaces
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.sweeps import ValueBounds, sweep
from hotdog_agents.solver.model.transitions import OTHER, ROLLER
from hotdog_env.support.common import Array, Progress

# Duality gaps, as shares of what is at stake in a round. A game's stakes add up to about 2.
TOLERANCES = (1e-5, 1e-6, 1e-7)  # of one sweep after another
WARM_UP_TOLERANCES = (1e-3, 2e-2)  # of the rough solutions that find the payoff of BOTH_BUST
SWEEP_GROWTH = 2  # each sweep takes about this many times as long as the last


@dataclasses.dataclass(frozen=True)
class RegretMethod:
    """The `RoundMethod` for hidden coins. It solves each round to the duality gap `tolerance`."""

    race: Race
    sets: InformationSets
    tolerance: float
    exact = False

    def prepare(self, spaces: Spaces, payoffs: Array, bound: Bound) -> Callable[[float], float]:
        """Fix the strategies now, and leave the best response to them to the function."""
        distinct, round_of_roll = np.unique(payoffs, axis=0, return_inverse=True)
        chance = np.bincount(round_of_roll, self.race.chance)
        scaled = scaled_payoffs(distinct)
        strategies = np.array([equilibrium(self.sets, each, self.tolerance) for each in scaled])
        rounds = HiddenRounds(self.sets, strategies, np.full(len(distinct), ROLLER))
        if bound is Bound.UPPER:
            respond = rounds.responder(ROLLER, by_places(distinct))
        else:
            respond = rounds.responder(OTHER, 1 - by_places(distinct))

        def mean_value(both_bust: float) -> float:
            payoff = np.full(len(distinct), both_bust)
            if bound is Bound.UPPER:
                return float(chance @ respond(payoff).values)
            return float(chance @ (1 - respond(1 - payoff).values))

        return mean_value

    def warm_up(self, spaces: Spaces) -> "RegretMethod | None":
        """The next rougher tolerance. Strategies are fixed once, so they need a good BOTH_BUST."""
        rougher = [each for each in WARM_UP_TOLERANCES if each > self.tolerance]
        return dataclasses.replace(self, tolerance=min(rougher)) if rougher else None


class HiddenSolver:
    """Computes bounds on the values of a game, with the methods of `GameSolver`."""

    def __init__(self, size: GameSize, budget: Budget) -> None:
        self._race = Race(size.rules)
        self._sets = hidden_information_sets(size.rules, 2)
        self._budget = budget
        self._next_seconds = 1e-3  # about what the next sweep takes, once one has been timed

    def first_sweep(self, bounds: ValueBounds, progress: Progress) -> None:
        self._sweep(bounds, TOLERANCES[0], "Solving", progress)

    def narrow(self, bounds: ValueBounds, start: Spaces, gap: float) -> None:
        for tolerance in TOLERANCES[1:]:
            if bounds.gap(start) <= gap or not self._budget.growth(self._next_seconds):
                return
            label = f"Narrowing bounds {bounds.gap(start):.1e} apart"
            self._sweep(bounds, tolerance, label, self._budget.progress)

    def _sweep(self, bounds: ValueBounds, tolerance: float, label: str, progress: Progress) -> None:
        began = time.monotonic()
        method = RegretMethod(self._race, self._sets, tolerance)
        sweep(self._race, method, bounds, label, progress, resume=tolerance == TOLERANCES[0])
        self._next_seconds = SWEEP_GROWTH * (time.monotonic() - began)
