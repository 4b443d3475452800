"""The solver, `optimal`, `explain`, the luck correction and `odds`, with hidden coins."""

import dataclasses
import pickle

import numpy as np
import pytest
from PIL import Image

from hotdog_agents import bench, estimate_exploitability, explain, exploit, load_agent, solve
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver import solution
from hotdog_agents.solver.charts import most_bluffed_round
from hotdog_agents.solver.solution import load_value_function
from hotdog_env import Action, BatchEnv, HotDogError, Rules
from reference.plain_line_up import line_up_chances
from scenarios import fists, start
from support import TINY, TINY_HIDDEN, assert_sound, positions, standard_error

POKER = Rules.load("poker")
WITH_REFILL = Rules(hidden=True)
QUOTED = 5e-10  # the rounding of a figure with nine decimals


def test_the_bounds_hold_the_quoted_values():
    tiny = solve(TINY_HIDDEN)
    for at, value in {(0, 0): 0.497161673, (4, 4): 0.486274828, (1, 3): 0.170715842}.items():
        assert tiny.lowers[at] - QUOTED <= value <= tiny.uppers[at] + QUOTED
    assert (tiny.uppers - tiny.lowers).max() <= 1e-4
    assert not tiny.exact
    finer = solve(TINY_HIDDEN, gap=1e-6)
    assert finer.lower - QUOTED <= 0.497161673 <= finer.upper + QUOTED
    assert finer.upper - finer.lower <= 1e-6 < tiny.upper - tiny.lower


def test_poker_is_shipped_solved(monkeypatch):
    # The end of its track is that of a track with one space, but for the dice's faces.
    last_space = solve(dataclasses.replace(POKER, kennel=1, bones=[]))
    monkeypatch.setattr(solution, "HiddenSolver", None)
    shipped = solve("poker", at=(17, 17))
    assert (shipped.uppers - shipped.lowers).max() <= 1e-4
    for found in (shipped, last_space):
        assert found.lower <= 0.495258326 <= found.upper


@pytest.mark.parametrize(
    "rules",
    [
        TINY_HIDDEN,
        dataclasses.replace(POKER, kennel=4, bones=[2]),
        Rules(coins=[1], doubler=False, refill=False, hidden=True, kennel=1, bones=[]),
        Rules(coins=[1], poops=5, hidden=True, kennel=2, bones=[]),  # too many poops to refill
    ],
)
def test_optimal_can_hardly_be_exploited(rules):
    assert exploit("optimal", rules).exploitability <= 1e-4
    assert estimate_exploitability("optimal", rules) <= 1e-4
    assert_sound(load_agent("optimal", rules), *positions(rules, tables=16))


def test_the_quick_estimate_is_near_the_quoted_figure():
    assert estimate_exploitability("threshold:6", "poker") == pytest.approx(0.257276, rel=0.1)


def test_optimal_plays_alike_at_any_batch_size_and_in_any_order():
    observations, masks = positions(POKER, tables=4, steps=20)
    pickled = pickle.dumps(load_value_function(POKER))
    together = Optimal(pickle.loads(pickled)).probabilities(observations, masks)
    fresh = Optimal(pickle.loads(pickled))
    for row in reversed(range(len(masks))):
        assert np.array_equal(
            fresh.probabilities(observations[[row]], masks[[row]])[0], together[row]
        )
    assert ((together > 0.01) & (together < 0.99)).any()


def test_explanations_fit_the_mask_and_advise_the_best_even_off_the_path():
    for observation, mask in zip(*positions(POKER, tables=40, steps=12), strict=True):
        found = explain(observation, "poker")
        assert list(found.chances) == np.flatnonzero(mask).tolist()
        assert found.value == pytest.approx(max(found.chances.values()), abs=1e-3)
        assert sum(found.mix.values()) == pytest.approx(1)
        assert not found.exact


def test_an_explanation_is_how_often_perfect_play_wins_from_that_observation():
    """For a seat that draws, one that has stopped or gone bust, and at the die pick."""
    rules = dataclasses.replace(TINY_HIDDEN, kennel=3, bones=[], dice=[[1], [2]])
    agent, games = load_agent("optimal", rules), 20_000
    batch, random = BatchEnv(games, rules=rules), np.random.default_rng(0)
    step, playing, won, seen = batch.reset(seed=0), np.ones(games, bool), np.zeros(games), []
    while playing.any():
        rows = np.flatnonzero(playing)
        seen.append((rows, step.observations[rows, 0]))
        actions = np.zeros((games, 2), int)
        for seat in range(2):
            chances = agent.probabilities(step.observations[rows, seat], step.masks[rows, seat])
            actions[rows, seat] = (chances.cumsum(1) > random.random((len(rows), 1))).argmax(1)
        step = batch.step(actions)
        won[playing] = step.rewards[playing, 0] > 0
        playing &= ~step.terminated
    rows, observations = map(np.concatenate, zip(*seen, strict=True))
    keys = observations @ random.random(observations.shape[1])
    _, first, group, counts = np.unique(keys.round(9), True, True, True)
    common = np.flatnonzero(counts >= 200)
    found = [explain(observations[first[each]], rules) for each in common]
    values = np.array([each.value for each in found])
    errors = np.bincount(group, won[rows])[common] / counts[common] - values
    assert (np.abs(errors) <= 4.5 * np.sqrt(values * (1 - values) / counts[common]) + 1e-4).all()
    assert sum(list(each.chances) == [Action.STOP] for each in found) >= 10


def test_an_explanation_does_not_know_the_rivals_coins():
    explained = []
    for rivals in ((1, 1), (5, "doubler")):
        story = start([3, rivals[0]], refill=False, hidden=True)
        fists(story, 4, rivals[1])
        explained.append([explain(observation, "poker") for observation in story.show()[0]])
    assert explained[0][0] == explained[1][0]
    assert explained[0][1].value < explained[1][1].value


@pytest.mark.slow
def test_taking_the_luck_out_is_unbiased_and_cuts_the_variance():
    exact = line_up_chances(TINY, [3, 8])[0]  # a threshold never looks at its rival's coins
    plain, corrected = (
        bench(["threshold:3", "threshold:8"], TINY_HIDDEN, games=40_000, remove_luck=on).agents[0]
        for on in (False, True)
    )
    assert corrected.win_rate == pytest.approx(exact, abs=4 * standard_error(corrected))
    assert standard_error(corrected) < standard_error(plain) / 1.5
    found = exploit("optimal", TINY_HIDDEN)
    mixing = bench([found.best_response, "optimal"], TINY_HIDDEN, games=40_000, remove_luck=True)
    slack = 4 * standard_error(mixing.agents[0])
    assert mixing.agents[0].win_rate == pytest.approx(found.best_response_win_rate, abs=slack)


def test_perfect_play_bluffs_and_the_plot_is_drawn(hotdog, tmp_path):
    chart = most_bluffed_round(load_value_function(POKER), (0, 0))
    assert chart.bluff_chance > 0.1
    status, out, _ = hotdog("solve", "--rules", "poker", "--plot")
    assert (status, "proven to lie from 0.4992" in out) == (0, True)
    with Image.open(tmp_path / "solution.png") as picture:
        assert picture.width > 1000


@pytest.mark.parametrize(
    "call",
    [
        lambda: solve(WITH_REFILL),
        lambda: exploit("random", WITH_REFILL, method="proven"),
        lambda: estimate_exploitability("random", WITH_REFILL),
        lambda: load_agent("optimal", WITH_REFILL),
        lambda: explain(positions(WITH_REFILL, tables=1, steps=1)[0][0], WITH_REFILL),
    ],
)
def test_with_refill_the_solver_says_that_it_does_not_apply(call):
    with pytest.raises(HotDogError, match=r"hidden coins with refill.*do not apply"):
        call()


@pytest.mark.parametrize("rules", [POKER, WITH_REFILL])
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.slow
def test_odds_beats_every_threshold_with_hidden_coins(rules, players):
    odds = load_agent("odds", rules, players)
    for target in range(1, 37):
        rivals = [f"threshold:{target}"] * (players - 1)
        result = bench([odds, *rivals], rules, players, games=800, fixed_seats=True)
        assert result.agents[0].low > 1 / players, target


@pytest.mark.parametrize("refill", [False, True])
@pytest.mark.parametrize(
    "pieces",
    [
        {"coins": [1], "doubler": False},
        {"coins": [1], "poops": 5},
        {"coins": [99] * 20, "poops": 5},
        {"coins": [1] * 19 + [99], "doubler": False},
    ],
)
def test_odds_plays_any_bag(pieces, refill):
    rules = Rules(hidden=True, refill=refill, **pieces)
    assert_sound(load_agent("odds", rules, 3), *positions(rules, 3, tables=16))
