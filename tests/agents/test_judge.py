import pickle

import numpy as np
import pytest

from hotdog_agents import bench, estimate_exploitability, exploit, load_agent
from hotdog_env import HotDogError, Rules, observation_fields
from support import TINY, TINY_HIDDEN, TINY_REFILL, positions, random_network, standard_error


@pytest.mark.parametrize(
    ("rules", "agent", "wins"),
    [
        pytest.param("no-refill", "random", 0.938234149, marks=pytest.mark.slow),
        pytest.param("no-refill", "threshold:3", 0.872032490, marks=pytest.mark.slow),
        pytest.param("no-refill", "threshold:6", 0.825381136, marks=pytest.mark.slow),
        pytest.param("no-refill", "threshold:10", 0.798089010, marks=pytest.mark.slow),
        pytest.param(
            Rules(refill=False, doubler=False), "threshold:6", 0.802047577, marks=pytest.mark.slow
        ),
        (TINY, "threshold:6", 0.700356479),
        pytest.param("poker", "random", 0.914607040, marks=pytest.mark.slow),
        ("poker", "threshold:3", 0.803347718),
        ("poker", "threshold:6", 0.757276338),
        pytest.param("poker", "threshold:10", 0.751409211, marks=pytest.mark.slow),
        (TINY_HIDDEN, "random", 0.774751309),
        (TINY_HIDDEN, "threshold:6", 0.685981226),
    ],
)
def test_exact_best_responses(rules, agent, wins):
    found = exploit(agent, rules)
    assert found.best_response_win_rate == pytest.approx(wins, abs=1e-8)
    assert found.exact
    assert found.lower == found.upper == found.exploitability == pytest.approx(wins - 0.5, abs=1e-8)


@pytest.mark.parametrize("rules", [TINY, Rules(refill=False, kennel=3, bones=[2])])
def test_optimal_cannot_be_exploited(rules):
    assert exploit("optimal", rules).exploitability < 1e-7


class SoreLoser:
    """Plays well while rank or ahead, and gives up when behind on the second space."""

    def __init__(self, rules):
        self.good, self.at = load_agent("optimal", rules), observation_fields(rules)["position"]

    def probabilities(self, observations, masks):
        chances = self.good.probabilities(observations, masks)
        sulking = (observations[:, self.at.stop - 1] == 0) & (masks[:, 1] == 1)
        sulking &= observations[:, self.at.start] > 0
        chances[sulking] = [0, 1, 0, 0, 0]
        return chances


@pytest.mark.parametrize("rules", [TINY, TINY_REFILL, TINY_HIDDEN])
@pytest.mark.parametrize("agent", [random_network, SoreLoser])
@pytest.mark.slow
def test_the_best_response_wins_as_often_as_was_computed(rules, agent):
    agent = agent(rules) if callable(agent) else agent
    found = exploit(agent, rules, gap=0.002)
    played = bench([found.best_response, agent], rules, games=40_000).agents[0]
    slack = 4 * standard_error(played)
    assert found.lower - slack <= played.win_rate - 0.5 <= found.upper + slack
    assert found.upper - found.lower <= 0.002
    assert found.exact == (rules is not TINY_REFILL)


@pytest.mark.parametrize("rules", [TINY, TINY_REFILL, TINY_HIDDEN])
@pytest.mark.parametrize("agent", ["odds", "optimal"])
def test_a_result_and_its_best_response_can_be_pickled(rules, agent):
    found = exploit(agent, rules, gap=1)
    seen = positions(rules, tables=16)
    moves = found.best_response.probabilities(*seen)
    again = pickle.loads(pickle.dumps(found))
    assert again == found
    assert np.array_equal(again.best_response.probabilities(*seen), moves)


@pytest.mark.parametrize("agent", [pytest.param("optimal", marks=pytest.mark.slow), "odds"])
def test_bounds_nest_and_the_lower_is_never_under_what_optimal_wins(agent):
    rough = exploit(agent, TINY_REFILL, method="proven", gap=1)
    fine = exploit(agent, TINY_REFILL, method="proven", gap=1e-5)
    assert rough.lower <= fine.lower <= fine.upper <= rough.upper
    assert fine.upper - fine.lower <= 1e-5 < rough.upper - rough.lower
    optimal = bench(["optimal", agent], TINY_REFILL, games=4000, remove_luck=True, seed=5).agents[0]
    assert rough.lower + 0.5 >= optimal.win_rate - 8 * standard_error(optimal)


def test_an_agent_that_never_stops_loses_every_game():
    assert exploit("threshold:1000", TINY).best_response_win_rate == pytest.approx(1)


@pytest.mark.parametrize(
    ("rules", "agent", "exact"),
    [
        ("no-refill", "threshold:6", 0.325381136),
        ("no-refill", "trained@0.1", 0.0082),
        ("poker", "odds", 0.1005),
        pytest.param("standard", "threshold:6", 0.3258, marks=pytest.mark.slow),
    ],
)
def test_the_quick_estimate_is_within_its_error_bar(rules, agent, exact):
    estimate = estimate_exploitability(agent, rules)
    assert estimate == pytest.approx(exact, abs=2 * estimate.standard_error)
    assert estimate.standard_error < 0.12 * exact
    assert estimate.lower_only == (exact > 0.2) == ("lower figure" in repr(estimate))
    assert pickle.loads(pickle.dumps(estimate)).standard_error == estimate.standard_error


def test_the_quick_estimate_finds_nothing_against_perfect_play():
    assert estimate_exploitability("optimal", "no-refill", rounds=3) < 1e-6


def test_the_quick_estimate_is_exact_where_that_is_as_quick():
    estimate = estimate_exploitability(
        "threshold:1000", Rules(coins=[1, 99], poops=5, kennel=3, bones=[], max_rounds=5000)
    )
    assert (estimate, estimate.standard_error, estimate.exact) == (pytest.approx(0.5), 0, True)


@pytest.mark.filterwarnings("ignore:.*max_rounds")
@pytest.mark.parametrize("seed", range(6))
def test_on_house_rules_the_quick_estimate_is_a_lower_figure(seed, monkeypatch):
    monkeypatch.setattr("hotdog_agents.judge.sampled.estimate.EXACT_WITHIN_SECONDS", 0)
    random = np.random.default_rng(seed)
    coins, *dice = (
        random.integers(1, top, size).tolist() for top, size in [(9, 3), (4, 2), (4, 2)]
    )
    poops, kennel = random.integers(1, 6, 2).tolist()
    rules = Rules(
        coins=coins,
        poops=poops,
        refill=False,
        kennel=kennel,
        bones=[],
        dice=dice,
        hidden=seed % 2 == 1,
    )
    for agent in ("random", "threshold:1", "threshold:1000"):
        estimate = estimate_exploitability(agent, rules, rounds=10)
        assert estimate.lower_only
        assert exploit(agent, rules).exploitability >= estimate - 3 * estimate.standard_error


def test_what_is_refused():
    class Remembers:
        def probabilities_at(self, observations, masks, **where):
            return masks / masks.sum(axis=1, keepdims=True)

    class Broken:
        def probabilities(self, observations, masks):
            return np.full(masks.shape, np.nan)

    with pytest.raises(HotDogError, match=r"Remembers has memory.*observation alone"):
        exploit(Remembers(), TINY, method="exact")
    with pytest.raises(HotDogError, match=r"Broken returned NaN.*on space"):
        exploit(Broken(), TINY)
    with pytest.raises(HotDogError, match="two players"):
        exploit("odds", num_players=4, method="sampled")
    with pytest.raises(HotDogError, match="too large"):
        exploit("odds", Rules(coins=range(1, 12), refill=False), method="proven")
    with pytest.raises(HotDogError, match="exact needs rules without refill"):
        exploit("odds", method="exact")
    with pytest.raises(HotDogError, match="sampled needs open coins"):
        exploit("odds", "poker", method="sampled")
    with pytest.raises(HotDogError, match="method must be"):
        exploit("odds", method="guessed")
