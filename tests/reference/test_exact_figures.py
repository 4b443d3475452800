"""The plain calculations produce the figures that other tests quote, and agree with the product."""

import numpy as np
import pytest

from hotdog_agents import exploit, solve
from hotdog_env import Rules, observation_fields
from reference.plain_game import PlainRandom, plain_agent
from reference.plain_line_up import line_up_chances
from reference.plain_solver import PlainSolver, best_response_win_rate, rollers_value
from support import LINE_UPS, TINY, TINY_REFILL

SMALL = {
    "tiny": TINY,
    "two poops and equal coins": Rules(
        coins=[2, 2, 7],
        poops=2,
        doubler=False,
        refill=False,
        kennel=3,
        bones=[],
        dice=[[1], [1, 2]],
    ),
    "loaded dice": Rules(
        coins=[1, 1, 2], refill=False, kennel=4, bones=[1, 3], dice=[[1, 1, 3], ["bone"]]
    ),
    "one coin": Rules(coins=[4], refill=False, kennel=2, bones=[], dice=[[1], [2]]),
}
# Under TINY_REFILL a player lives through three draws one time in four. So both are still drawing
# after this many with a chance of 1e-6, and making them stop there changes a value as little.
MAX_DRAWS = 15
HORIZON_ERROR = 1e-6


@pytest.mark.slow
def test_the_quoted_values():
    assert rollers_value(TINY) == pytest.approx(0.497802686, abs=1e-9)
    assert rollers_value(Rules.load("no-refill"), (17, 17)) == pytest.approx(0.496980716, abs=1e-9)


@pytest.mark.slow
def test_the_quoted_best_response():
    wins = best_response_win_rate(TINY, plain_agent("threshold:6"))
    assert wins == pytest.approx(0.700356479, abs=1e-9)


@pytest.mark.parametrize(
    ("rules", "thresholds", "chances"), [x for x in LINE_UPS if len(x[1]) == 2]
)
def test_the_quoted_line_ups(rules, thresholds, chances):
    assert line_up_chances(Rules.load(rules), thresholds) == pytest.approx(chances, abs=1e-9)


def plain_values(rules, max_draws=None):
    solver = PlainSolver(rules, max_draws=max_draws)
    spaces = range(rules.kennel)
    return np.array([[solver.values((roller, other))[0] for other in spaces] for roller in spaces])


@pytest.mark.parametrize("rules", SMALL.values(), ids=SMALL)
@pytest.mark.slow
def test_the_solver_agrees_at_every_pair_of_spaces(rules):
    np.testing.assert_allclose(solve(rules).values, plain_values(rules), rtol=0, atol=1e-11)


@pytest.mark.parametrize("rules", SMALL.values(), ids=SMALL)
@pytest.mark.parametrize("agent", ["random", "threshold:4"])
@pytest.mark.slow
def test_the_judge_agrees(rules, agent):
    wins = best_response_win_rate(rules, plain_agent(agent))
    assert exploit(agent, rules).best_response_win_rate == pytest.approx(wins, abs=1e-10)


@pytest.mark.slow
def test_the_judge_shows_an_agent_its_risk():
    """This one plays at random, but stops when only the poop is left, where `random` may draw."""

    class ShortOfPoop(PlainRandom):
        def move_chances(self, game, hand):
            return {"stop": 1} if hand.bag == ("poop",) else super().move_chances(game, hand)

        def probabilities(self, observations, masks):
            legal = masks.astype(float)
            legal[observations[:, observation_fields(TINY)["poop_chance"].start] == 1, 1] = 0
            return legal / legal.sum(axis=1, keepdims=True)

    wins = best_response_win_rate(TINY, ShortOfPoop())
    assert exploit(ShortOfPoop(), TINY).best_response_win_rate == pytest.approx(wins, abs=1e-10)
    assert wins < best_response_win_rate(TINY, PlainRandom()) - 1e-4


@pytest.mark.slow
def test_with_refill_the_solvers_bounds_hold_the_value():
    values = plain_values(TINY_REFILL, MAX_DRAWS)
    for gap in (1, 1e-5):
        found = solve(TINY_REFILL, gap=gap, cache=False)
        assert found.upper - found.lower <= gap
        assert (found.lowers - HORIZON_ERROR <= values).all()
        assert (values <= found.uppers + HORIZON_ERROR).all()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["random", "threshold:8"])
def test_with_refill_the_judges_bounds_hold_the_best_response(agent):
    exploitability = best_response_win_rate(TINY_REFILL, plain_agent(agent), MAX_DRAWS) - 0.5
    for method, gap in (("sampled", 1), ("proven", 1), ("proven", 1e-5)):
        found = exploit(agent, TINY_REFILL, method=method, gap=gap)
        assert found.upper - found.lower <= gap
        assert found.lower - HORIZON_ERROR <= exploitability <= found.upper + HORIZON_ERROR
