"""Backward induction over the race: the roller's chance to win from each pair of spaces.

Dogs only move forward, so a *sweep* solves the pairs of spaces from the kennel back. At each pair
the payoffs of four endings are known already. The fifth, BOTH_BUST, leaves the dogs where they are
and hands over the dice, so a pair and its *mirror* depend on each other:

    value[3, 5] = the mean value of its rounds, given that BOTH_BUST pays 1 - value[5, 3]
    value[5, 3] = the mean value of its rounds, given that BOTH_BUST pays 1 - value[3, 5]

Plain iteration finds that fixed point: the map is monotone, and contracts by the chance that both
go bust.

The same sweep works on bounds, for rounds that cannot be solved exactly. A round's value rises with
each payoff, so the rival's upper bounds give one's own lower bounds, and the reverse. Every iterate
is then a valid bound, and a later sweep can only tighten an earlier one.

How a round is solved is not known here: a `RoundMethod` is passed in.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from hotdog_agents.solver.model.endings import Bound, enforce_order
from hotdog_agents.solver.model.race import Race, Spaces
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_env.support.common import Array, Progress

ROUNDING_MARGIN = 1e-12  # by which each bound is widened, to cover floating-point error
# The iteration at a pair stops when a step gains less than this.
EXACT_TOLERANCE = 1e-14  # near the precision of float64
BOUND_TOLERANCE = 1e-6  # far less than the horizon gives away
RELATIVE_BELOW = 0.01  # for smaller values the tolerance shrinks in step, to keep their digits


class ValueBounds(NamedTuple):
    """Bounds on the roller's chance to win. Both are (kennel, kennel) float64 tables of values."""

    lower: Array
    upper: Array

    @classmethod
    def trivial(cls, kennel: int) -> "ValueBounds":
        """0 and 1 everywhere."""
        return cls(np.zeros((kennel, kennel)), np.ones((kennel, kennel)))

    def gap(self, spaces: Spaces) -> float:
        """How far apart the bounds are at a pair of spaces."""
        return float(self.upper[spaces] - self.lower[spaces])

    def middle(self) -> Array:
        """The table of values midway between the bounds."""
        middle: Array = (self.lower + self.upper) / 2
        return middle


class RoundMethod(Protocol):
    """A way of solving rounds: all that a sweep needs to know of them."""

    @property
    def exact(self) -> bool:
        """Whether it gives values, and not only bounds."""

    def prepare(self, spaces: Spaces, payoffs: Array, bound: Bound) -> Callable[[float], float]:
        """Do the work on the rounds at a pair of spaces that need not be repeated.

        Args:
            spaces: The roller's and the other's.
            payoffs: (rolls, 5) the roller's. That of BOTH_BUST may yet improve.
            bound: Which way the result may err.

        Returns:
            A function from the payoff of BOTH_BUST to the roller's mean value over the rolls.
        """

    def warm_up(self, spaces: Spaces) -> "RoundMethod | None":
        """A cheaper method to solve this pair and its mirror with first, if that would help."""


def sweep(
    race: Race,
    method: RoundMethod,
    bounds: ValueBounds,
    label: str,
    progress: Progress,
    resume: bool = False,
) -> None:
    """Tighten valid bounds at every pair of spaces, in place.

    They change by a whole diagonal at a time, and so are worth keeping if this is interrupted. An
    exact method leaves the values in both tables. With `resume`, the diagonals that some sweep has
    been over are skipped.
    """
    working = ValueBounds(bounds.lower.copy(), bounds.upper.copy())
    solve_pair = functools.partial(_solve_pair, race, method, working)
    # An exact method settles a pair's mirror along with it.
    diagonals = [
        [pair for pair in diagonal if pair[0] <= pair[1] or not method.exact]
        for diagonal in race.diagonals()
        if not resume or any(bounds.gap(pair) == 1 for pair in diagonal)
    ]

    def keep(_: object) -> None:
        bounds.lower[:] = working.lower
        bounds.upper[:] = working.upper

    pass_through(diagonals, solve_pair, label, progress, keep)


def _solve_pair(race: Race, method: RoundMethod, bounds: ValueBounds, spaces: Spaces) -> None:
    """Tighten the lower bound at a pair and the upper at its mirror, which feed each other."""
    cheaper = method.warm_up(spaces)
    if cheaper is not None:
        _solve_pair(race, cheaper, bounds, spaces)

    def prepare(at: Spaces, rivals_values: Array, bound: Bound) -> Callable[[float], float]:
        if method.exact:
            bound = Bound.MIDDLE
        payoffs = race.payoffs(race.rollers_continuation(rivals_values), *at)
        return method.prepare(at, enforce_order(payoffs, bound), bound)

    mirror = (spaces[1], spaces[0])
    lower, upper = _fixed_point(
        lower_given=prepare(spaces, bounds.upper, Bound.LOWER),
        upper_given=prepare(mirror, bounds.lower, Bound.UPPER),
        lower=bounds.lower[spaces],
        upper=bounds.upper[mirror],
        exact=method.exact,
    )
    bounds.lower[spaces] = lower
    bounds.upper[mirror] = upper
    if method.exact:
        bounds.lower[mirror] = upper
        # A pair may be its own mirror, with two values that differ by rounding. One is kept.
        bounds.upper[spaces] = bounds.lower[spaces]


def _fixed_point(
    lower_given: Callable[[float], float],
    upper_given: Callable[[float], float],
    lower: float,
    upper: float,
    exact: bool,
) -> tuple[float, float]:
    """Improve a pair's lower bound and its mirror's upper bound in turn, until they settle."""
    margin = 0.0 if exact else ROUNDING_MARGIN
    tolerance = EXACT_TOLERANCE if exact else BOUND_TOLERANCE
    while True:
        previous = lower
        lower = max(lower, lower_given(1 - upper) - margin)
        upper = min(upper, upper_given(1 - lower) + margin)
        if lower - previous <= tolerance * min(1.0, lower / RELATIVE_BELOW):
            return lower, upper
