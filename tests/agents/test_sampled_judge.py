"""The sampled best response: its bounds hold, it finds what lies deep, and it stops on time."""

import functools
import math

import numpy as np
import pytest

from hotdog_agents import bench, exploit, load_agent
from hotdog_agents.judge import exploitability
from hotdog_agents.judge.findings import Findings
from hotdog_agents.judge.sampled import bounds as sampled
from hotdog_agents.judge.sampled.sampled_graph import survivors
from hotdog_env import HotDogError, Rules, observation_fields
from hotdog_env.game.actions import STOP
from hotdog_env.observation.fields import score_scale
from support import TINY, TINY_REFILL, random_network, standard_error, tolerance

SHORT_RACE = {"kennel": 4, "bones": [2], "dice": [[1, "bone"], [2, 3]]}  # with the whole bag


@pytest.fixture
def only_sampling(monkeypatch):
    """Proven passes would hide how wide the sampled bounds are."""
    monkeypatch.setattr(sampled, "proven_passes", lambda *_: iter(()))


def test_sampling_keeps_every_sum_on_average():
    weights = np.array([0, 0.03, 0.2, 0.5, 0.5, 0.9, 1, 7])
    random, draws = np.random.default_rng(0), 20_000
    counts = np.array([survivors(weights, 1.0, random) for _ in range(draws)])
    assert not counts[:, 0].any()
    errors = np.sqrt(np.maximum(1 / weights[1:] - 1, 0) / draws)
    assert (np.abs(counts[:, 1:].mean(axis=0) - 1) <= 4 * errors).all()


def test_strata_are_sampled_independently():
    random, draws = np.random.default_rng(0), 2000
    halves, strata = np.array([0.5, 0.5]), np.array([0, 1])
    together = [survivors(halves, 1.0, random).all() for _ in range(draws)]
    apart = [survivors(halves, 1.0, random, strata).all() for _ in range(draws)]
    assert not any(together)
    assert np.mean(apart) == pytest.approx(0.25, abs=tolerance(0.25, draws))


@pytest.mark.parametrize(
    ("rules", "agent", "seeds"),
    [
        (TINY, "odds", 2),
        (TINY, random_network, 2),
        pytest.param(
            Rules(refill=False, **SHORT_RACE), "trained:no-refill", 20, marks=pytest.mark.slow
        ),
        pytest.param(Rules(refill=False, **SHORT_RACE), "odds", 20, marks=pytest.mark.slow),
    ],
)
def test_without_refill_the_bounds_hold_the_exact_figure_for_every_seed(rules, agent, seeds):
    agent = agent(rules) if callable(agent) else agent
    exact = exploit(agent, rules).exploitability
    found = [exploit(agent, rules, method="sampled", gap=1, seed=seed) for seed in range(seeds)]
    assert all(each.lower <= exact <= each.upper for each in found)
    assert len({each.upper for each in found}) == seeds
    assert np.median([each.upper - each.lower for each in found]) < 0.02 + exact / 3
    assert {(each.method, each.confidence, each.exact) for each in found} == {
        ("sampled", 0.999, False)
    }


@pytest.mark.parametrize(
    "agent", ["threshold:4", pytest.param("threshold:12", marks=pytest.mark.slow)]
)
def test_with_refill_the_bounds_hold_the_proven_figure_for_every_seed(agent, only_sampling):
    proven = exploit(agent, TINY_REFILL, method="proven", gap=1e-4)
    for seed in range(3):
        found = exploit(agent, TINY_REFILL, gap=0.1, seed=seed)
        assert found.method == "sampled"
        assert found.lower <= proven.lower <= proven.upper <= found.upper <= found.lower + 0.1


def test_one_seed_gives_one_result(only_sampling):
    judge = functools.partial(exploit, "odds", TINY_REFILL, gap=0.02)
    assert judge(seed=3) == judge(seed=3) != judge(seed=4)


def test_the_sampled_response_wins_what_is_reported(only_sampling):
    agent = random_network(TINY_REFILL)
    found = exploit(agent, TINY_REFILL, gap=0.05)
    played = bench([found.best_response, agent], TINY_REFILL, games=8000, remove_luck=True).agents[
        0
    ]
    error = math.hypot(standard_error(played), found.standard_error)
    assert played.win_rate == pytest.approx(found.best_response_win_rate, abs=4 * error)


class DeepBlunderer:
    """`optimal`, but it gives up when it trails with more points than one bag can give."""

    def __init__(self, rules):
        self.good, self.fields = load_agent("optimal", rules), observation_fields(rules)
        self.deep = 2 * sum(rules.coins) / score_scale(rules)

    def probabilities(self, observations, masks):
        chances = self.good.probabilities(observations, masks)
        own, rivals = observations[:, self.fields["score"]].T
        chances[(own > self.deep) & (own < rivals) & (masks[:, STOP] == 1)] = np.eye(5)[STOP]
        return chances


@pytest.mark.slow
def test_a_blunder_that_is_made_only_deep_in_a_round_is_caught(monkeypatch):
    monkeypatch.setattr(sampled, "FIRST_WEIGHT", 150)
    rules = Rules(**SHORT_RACE)
    sound = exploit("optimal", rules, minutes=0)
    flawed = exploit(DeepBlunderer(rules), rules, minutes=0)
    assert sound.upper < flawed.lower


class Clock:
    """Time that passes only with each report of progress."""

    now = 0.0

    def __init__(self, monkeypatch, seconds_a_report, interrupt_at=math.inf):
        self.step, self.interrupt_at = seconds_a_report, interrupt_at
        for module in ("budget", "arena.lineup", "judge.sampled.bounds", "judge.sampled.proven"):
            monkeypatch.setattr(f"hotdog_agents.{module}.time", self)

    def monotonic(self):
        return self.now

    def __call__(self, *_):
        self.now += self.step
        if self.now > self.interrupt_at:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def truth():
    return exploit("odds", TINY_REFILL, method="proven", gap=1e-4)


@pytest.mark.parametrize("method", ["sampled", "proven"])
@pytest.mark.parametrize("minutes", [0.2, 0.5])
@pytest.mark.slow
def test_the_minutes_are_kept_to(monkeypatch, truth, method, minutes):
    clock = Clock(monkeypatch, 0.15)
    found = exploit("odds", TINY_REFILL, method=method, gap=0, minutes=minutes, progress=clock)
    assert clock.now <= 60 * minutes + clock.step
    assert found.lower <= truth.upper
    assert truth.lower <= found.upper < 0.5
    assert not found.interrupted


@pytest.mark.parametrize("method", ["sampled", "proven"])
def test_the_first_bounds_are_finished_however_little_time_there_is(monkeypatch, truth, method):
    found = exploit("odds", TINY_REFILL, method=method, minutes=0.1, progress=Clock(monkeypatch, 1))
    assert found.exploitability < found.upper < 0.25


@pytest.mark.parametrize("method", ["sampled", "proven"])
def test_ctrl_c_gives_the_bounds_so_far_if_there_are_any(monkeypatch, truth, method):
    judge = functools.partial(exploit, "odds", TINY_REFILL, method=method, gap=0)
    found = judge(progress=Clock(monkeypatch, 0.1, interrupt_at=10))
    assert found.interrupted
    assert found.lower <= truth.upper
    assert truth.lower <= found.upper < 0.5
    with pytest.raises(KeyboardInterrupt):
        judge(progress=Clock(monkeypatch, 0.1, interrupt_at=0))


@pytest.mark.parametrize("method", ["sampled", "proven"])
def test_wide_bounds_are_not_averaged(method):
    found = exploit("optimal", TINY_REFILL, method=method, minutes=0)
    assert found.exploitability < found.upper / 10


@pytest.mark.parametrize(("lower", "upper"), [(0.2, 0.1), (-0.3, -0.1)])
def test_bounds_that_cross_are_no_result(monkeypatch, lower, upper):
    found = Findings(lower, upper, load_agent("random"), gain=lower)
    monkeypatch.setattr(exploitability, "sampled_findings", lambda *_: iter([found]))
    with pytest.raises(HotDogError, match="bounds cross"):
        exploit("odds", TINY_REFILL)


def test_an_agent_that_never_stops_overflows_nothing(only_sampling):
    with np.errstate(over="raise"):
        found = exploit("threshold:1000", TINY_REFILL, minutes=0)
    assert found.lower <= 0.5 == found.upper
    assert found.exploitability == pytest.approx(0.5, abs=4 * found.standard_error)
