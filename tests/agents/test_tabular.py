"""`TabularGame`, by identities that hold only if its arrays are right."""

import dataclasses

import numpy as np
import pytest

from hotdog_agents import TabularGame, exploit, load_agent, solve, win_chances
from hotdog_env import BatchEnv, HotDogError, Rules
from hotdog_train import save_agent
from support import SAMPLES, TINY, TINY_HIDDEN

SHORT = dataclasses.replace(TINY_HIDDEN, kennel=3, bones=[2], dice=[[1], [1, "bone"]])
GAMES = pytest.mark.parametrize(
    ("rules", "players"), [(TINY, 2), (TINY_HIDDEN, 2), (SHORT, 3)], ids=["open", "hidden", "three"]
)


def random_policy(game, seed):
    weights = np.random.default_rng(seed).uniform(0.05, 1, game.masks.shape) * game.masks
    return weights / weights.sum(axis=1, keepdims=True)


@GAMES
def test_the_performance_difference_is_that_of_the_win_chances(rules, players):
    game = TabularGame(rules, players)
    old, new, *rivals = (random_policy(game, seed) for seed in range(players + 1))
    before, after = game.evaluate(old, rivals), game.evaluate(new, rivals)
    chances = [win_chances([game.agent(each) for each in (own, *rivals)])[0] for own in (old, new)]
    assert [before.win_chance, after.win_chance] == pytest.approx(chances, abs=1e-12)
    difference = after.visits @ ((new - old) * before.action_values).sum(axis=1)
    assert difference == pytest.approx(chances[1] - chances[0], abs=1e-12)
    assert abs(difference) > 1e-5


@GAMES
def test_self_play_gives_the_gradient_in_one_seats_policy(rules, players):
    game = TabularGame(rules, players)
    policy, step = random_policy(game, 0), 1e-4 * (random_policy(game, 1) - random_policy(game, 2))
    found = game.evaluate(policy)
    up, down = (game.evaluate(policy + sign * step, policy).win_chance for sign in (1, -1))
    assert (found.visits[:, None] * found.action_values * step).sum() == pytest.approx(
        (up - down) / 2, rel=1e-5
    )
    np.testing.assert_allclose(found.own_reach * found.rival_reach, found.visits)
    assert 0 <= found.own_reach.min() <= found.own_reach.max() <= 1 + 1e-12
    assert not (found.action_values * (1 - game.masks)).any()


@GAMES
@pytest.mark.slow
def test_visits_are_those_of_sampled_games(rules, players):
    game, tables, random = TabularGame(rules, players), 20_000, np.random.default_rng(0)
    policy = random_policy(game, 0)
    batch, agent = BatchEnv(tables, players, rules), game.agent(policy)
    step, running, counts = batch.reset(0), np.ones(tables, bool), np.zeros(len(game))
    while running.any():
        asked = running & step.masks[:, 0, 1:].any(axis=1)
        np.add.at(counts, game.rows(step.observations[asked, 0]), 1)
        chances = agent.probabilities(
            step.observations.reshape(tables * players, -1), step.masks.reshape(-1, 5)
        )
        actions = (chances.cumsum(axis=1) > random.random((len(chances), 1))).argmax(axis=1)
        step = batch.step(actions.reshape(tables, players))
        running &= ~step.terminated
    expected = game.evaluate(policy).visits * tables
    assert not counts[expected == 0].any()
    common = expected > 20
    assert common.sum() > 50
    assert np.abs((counts - expected)[common] / np.sqrt(expected[common])).max() < 5


def test_a_seats_own_reach_ignores_its_rivals_and_their_lines_never_taken_are_worth_0():
    game = TabularGame("poker-hand")
    policy = random_policy(game, 0)
    mixed, timid = game.evaluate(policy), game.evaluate(policy, game.tabulate("threshold:1"))
    np.testing.assert_allclose(mixed.own_reach, timid.own_reach)
    assert (timid.rival_reach == 0).sum() > 100
    assert not timid.action_values[timid.rival_reach == 0].any()


@GAMES
def test_rows_observations_and_agents_agree(rules, players):
    game = TabularGame(rules, players)
    observations = game.observations()
    assert np.array_equal(game.rows(observations), np.arange(len(game)))
    assert np.array_equal(game.observations([5, -1]), observations[[5, -1]])
    odds = load_agent("odds", rules, players).probabilities(observations, game.masks)
    np.testing.assert_allclose(game.tabulate("odds"), odds, atol=1e-12)
    np.testing.assert_allclose(game.agent(odds).probabilities(observations, game.masks), odds)


def test_an_agent_is_judged_and_saved_like_any_other(tmp_path):
    game = TabularGame(TINY_HIDDEN)
    save_agent(game.agent(game.tabulate("random")), tmp_path / "table")
    for file in (tmp_path / "table", SAMPLES / "tables" / "mixed-v2.safetensors"):
        assert exploit(file).best_response_win_rate == pytest.approx(0.774751309, abs=1e-9)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([np.nan, 1, 0, 0, 0], "NaN"),
        ([0.5, 0, 0.5, 0, 0], "masked action"),
        ([0.5, 0.4, 0, 0, 0], "do not add up"),
        ([-1, 2, 0, 0, 0], "negative"),
    ],
)
def test_a_bad_policy_is_refused_by_its_row(row, cause):
    game = TabularGame("poker-hand")
    good, bad = random_policy(game, 0), random_policy(game, 0)
    bad[7] = row
    for call in (game.evaluate, game.agent, lambda rivals: game.evaluate(good, rivals)):
        with pytest.raises(HotDogError, match=f"{cause}.* row 7"):
            call(bad)
        with pytest.raises(HotDogError, match="shape"):
            call(good[1:])


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (("standard", 2), "without refill"),
        (("no-refill", 3), "two players"),
        (("poker", 3), "limits"),
    ],
)
def test_a_game_that_is_not_covered_is_refused(game, cause):
    with pytest.raises(HotDogError, match=cause):
        TabularGame(*game)


def test_values_that_the_limit_on_rounds_would_change_are_refused():
    game = TabularGame(dataclasses.replace(TINY_HIDDEN, max_rounds=3))
    with pytest.raises(HotDogError, match="max_rounds = 3"):
        game.evaluate(game.tabulate("random"))


def test_a_race_of_three_is_solved_and_goes_on_after_an_interruption():
    def interrupt(_, done, total):
        if done == total - 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(SHORT, 3, progress=interrupt)
    totals = set()
    found = solve(SHORT, 3, progress=lambda _, done, total: totals.add(total))
    assert max(totals) <= 3
    assert exploit("optimal", SHORT, 3).exploitability == pytest.approx(
        found.exploitability, abs=1e-12
    )
    assert 0 < found.exploitability < 5e-4


@pytest.mark.slow
def test_the_shipped_equilibrium_of_poker_short_is_as_near_as_it_says():
    stated = solve("poker-short", 3).exploitability
    assert exploit("optimal", "poker-short", 3).exploitability == pytest.approx(stated, abs=1e-9)
    assert stated < 5e-4


@pytest.mark.parametrize("hidden", [False, True])
def test_a_huge_bag_is_refused_from_its_size_alone(hidden):
    rules = Rules(coins=range(1, 21), refill=False, hidden=hidden, kennel=1, bones=[])
    for call in (
        solve,
        TabularGame,
        lambda each: exploit("random", each, method="exact"),
        lambda each: load_agent("optimal", each),
    ):
        with pytest.raises(HotDogError, match="limits are"):
            call(rules)
