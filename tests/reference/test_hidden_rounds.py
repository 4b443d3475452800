"""With hidden coins, the solver's bounds on a round hold its value by linear programming."""

import numpy as np
import pytest

from hotdog_agents.solver.exact.profile import information_sets_of
from hotdog_agents.solver.hidden.solver import RegretMethod
from hotdog_agents.solver.model.endings import BOTH_BUST, Bound
from hotdog_agents.solver.model.race import Race
from hotdog_env import Rules
from reference.plain_hidden import round_value
from support import TINY_HIDDEN

LP_ERROR = 1e-9
TWO_POOPS = Rules(coins=[2, 2, 3, 7], poops=2, doubler=False, refill=False, hidden=True)


def bounds_on_a_round(rules, payoffs, tolerance):
    race = Race(rules)
    method = RegretMethod(race, information_sets_of(rules, 2), tolerance)
    each_roll = np.tile(payoffs, (len(race.rolls), 1))
    prepared = [method.prepare((0, 0), each_roll, bound) for bound in (Bound.LOWER, Bound.UPPER)]
    return [bound_given(payoffs[BOTH_BUST]) for bound_given in prepared]


@pytest.mark.slow
def test_the_quoted_round_of_poker():
    poker, payoffs = Rules.load("poker"), [0.7, 0.3, 1, 0, 0.5]
    value = round_value(poker, *payoffs)
    assert value == pytest.approx(0.494832084, abs=LP_ERROR)
    lower, upper = bounds_on_a_round(poker, payoffs, 1e-6)
    assert lower - LP_ERROR <= value <= upper + LP_ERROR
    assert upper - lower <= 1e-6


@pytest.mark.parametrize("rules", [TINY_HIDDEN, TWO_POOPS])
def test_rough_and_fine_bounds_hold_the_value_of_random_rounds(rules):
    random = np.random.default_rng(0)
    for _ in range(6):
        beaten, second, first, alone = np.sort(random.random(4))
        payoffs = [first, second, alone, beaten, random.uniform(beaten, alone)]
        value = round_value(rules, *payoffs)
        for tolerance in (0.1, 1e-6):
            lower, upper = bounds_on_a_round(rules, payoffs, tolerance)
            assert lower - LP_ERROR <= value <= upper + LP_ERROR
            assert upper - lower <= tolerance
