"""The portable observation, the suites, and environments with a list of rules."""

import dataclasses
import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v1, observation_fields, rule_suite
from hotdog_env.observation.layout import Layout
from support import any_rules, legal, positions


def played(rules, players=2, steps=30):
    batch, random = BatchEnv(32, players, rules, features="portable"), np.random.default_rng(0)
    seen = [batch.reset(seed=0)]
    for _ in range(steps):
        seen.append(batch.step(legal(seen[-1].masks, random)))
    return np.concatenate([step.observations for step in seen])


@pytest.mark.parametrize("name", ["standard", "poker-short"])
def test_multiplying_the_coins_changes_nothing(name):
    rules = Rules.load(name)
    tripled = dataclasses.replace(rules, coins=[3 * coin for coin in rules.coins])
    np.testing.assert_allclose(played(tripled, 3), played(rules, 3), atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        {"coins": [1, 1, 2, 2, 3, 4, 6]},
        {"doubler": False},
        {"poops": 2},
        {"refill": False},
        {"kennel": 19},
        {"bones": [2, 7, 10]},
        {"dice": [[1, 1, 2, 2, 2, "bone"], [3, 3, 4, 4, 5, "bone"]]},
    ],
)
def test_it_describes_every_rule(change):
    fields = observation_fields(features="portable")
    described = slice(fields["coin"].start, None)
    assert not np.array_equal(
        *(played(each, steps=0)[0, 0, described] for each in (Rules(), Rules(**change)))
    )


@settings(max_examples=30)
@given(any_rules(), st.integers(2, 4))
def test_any_rules_have_one_width_and_an_affine_map_within_the_bounds(rules, players):
    rules = dataclasses.replace(rules, coins=rules.coins[:12], dice=[die[:6] for die in rules.dice])
    layout = Layout(rules, players, "portable")
    assert (
        layout.vector_space()
        == Layout(Rules(hidden=rules.hidden), players, "portable").vector_space()
    )
    full, _ = positions(rules, players, tables=8, steps=20)
    weights = layout.portable_map[1]
    np.testing.assert_allclose(
        layout.shown(full), full @ weights[:, :-1].T + weights[:, -1], atol=1e-4
    )


def test_the_interfaces_agree():
    env = hotdog_v1.parallel_env(3, "poker", features="portable", flat=True)
    batch = BatchEnv(1, 3, "poker", features="portable")
    assert np.array_equal([*env.reset(seed=4)[0].values()], batch.reset(seed=4).observations[0])
    assert np.array_equal(env.state(), batch.state()[0])


@pytest.mark.parametrize(
    ("rules", "limit"),
    [
        (Rules(coins=[1] * 13), "12 number coins"),
        (Rules(kennel=41), "40 spaces"),
        (Rules(dice=[[1] * 7, [2]]), "6 faces"),
    ],
)
def test_rules_past_a_limit_are_refused_by_its_name(rules, limit):
    with pytest.raises(HotDogError, match=limit):
        BatchEnv(1, 2, rules, features="portable")


@pytest.mark.parametrize("name", ["bags", "races", "boxes"])
def test_no_two_rules_of_a_suite_are_the_same_game_up_to_scale(name):
    train, test = rule_suite(name, "train"), rule_suite(name, "test")
    scaled = {
        dataclasses.replace(each, coins=[coin // math.gcd(*each.coins) for coin in each.coins])
        for each in (*train, *test)
    }
    assert (len(train), len(test), len(scaled)) == (100, 20, 120)


def test_a_batch_deals_a_list_of_rules_among_its_tables_and_says_which():
    bags = rule_suite("bags")[:5]
    batch, random = BatchEnv(12, 2, bags, features="portable"), np.random.default_rng(0)
    values = observation_fields(bags[0], features="portable")["coin_value"]
    step, finished = batch.reset(seed=1), 0
    for _ in range(8):
        step = batch.step(legal(step.masks, random))
        highest = [max(bags[index].coins) / sum(bags[index].coins) for index in step.info["rules"]]
        np.testing.assert_allclose(step.observations[:, 0, values.start], highest, rtol=1e-6)
        assert np.array_equal(step.final_observations.any(axis=(1, 2)), step.terminated)
        finished += step.terminated.sum()
    assert finished > 12
    assert sorted(np.bincount(step.info["rules"])) == [2, 2, 2, 3, 3]


def test_one_seat_draws_its_rules_for_each_game():
    bags = rule_suite("bags")[:3]
    env = gymnasium.make(
        "hotdog_env:HotDog-v1", rules=bags, features="portable", num_players=4
    ).unwrapped
    check_env(env, skip_render_check=True)
    drawn = {(env.reset(seed=seed)[1]["rules"], env.rules) for seed in range(20)}
    assert (drawn, env.num_players) == (set(enumerate(bags)), 4)


def test_a_list_needs_portable_features_and_one_kind_of_coins():
    with pytest.raises(HotDogError, match='features="portable"'):
        BatchEnv(2, 2, ["standard", "young"])
    with pytest.raises(HotDogError, match="all with open coins or all with hidden"):
        BatchEnv(2, 2, ["standard", "poker"], features="portable")
