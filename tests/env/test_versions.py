"""Version 1 is version 0 with a `score` that saturates at 8, in every interface."""

import gymnasium
import numpy as np
import pettingzoo
import pytest

from hotdog_agents import load_agent
from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v0, hotdog_v1, observation_fields
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_env.tianshou import tianshou_env
from support import assert_sound, legal, pettingzoo_checks

# Small coins and a refill from the sixth on: scores pass 8 times the scale of 16 now and then.
LONG_ROUNDS = Rules(coins=[1] * 15, doubler=True)


def test_the_numbers_are_the_same_but_for_high_scores():
    old, new = (BatchEnv(2000, rules=LONG_ROUNDS, version=version) for version in ("v0", "v1"))
    score = observation_fields(LONG_ROUNDS)["score"]
    step, same_step = old.reset(0), new.reset(0)
    highest = 0
    for _ in range(90):
        highest = max(highest, step.observations[..., score].max())
        expected = step.observations.copy()
        expected[..., score] = expected[..., score].clip(max=8)
        assert np.array_equal(same_step.observations, expected)
        actions = np.where(step.masks[..., 2], 2, 1)  # never stop
        step, same_step = old.step(actions), new.step(actions)
    assert highest > 8


@pytest.mark.parametrize(
    "space",
    [
        lambda: hotdog_v1.env(flat=True).observation_space("player_0"),
        lambda: hotdog_v1.parallel_env().state_space,
        lambda: gymnasium.make("hotdog_env:HotDog-v1", flat=True).observation_space,
        lambda: gymnasium.make_vec("HotDog-v1", 2, flat=True).single_observation_space,
        lambda: HotDogVecEnv(2, flat=True, version="v1").observation_space,
        lambda: tianshou_env(version="v1").observation_space["obs"],
    ],
)
def test_every_interface_declares_the_bound(space):
    score = observation_fields()["score"]
    expected = hotdog_v0.env().state_space.high.copy()
    expected[score] = 8
    assert np.array_equal(space().high, expected)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_registry_has_it():
    assert pettingzoo.make("aec", "hotdog_v1").metadata["name"] == "hotdog_v1"
    assert pettingzoo.make("parallel", "hotdog_v1", num_players=3).state_space.high.max() == 8


@pytest.mark.filterwarnings("ignore")
def test_it_follows_pettingzoos_api():
    pettingzoo_checks().api_test(hotdog_v1.env(3), 100)
    pettingzoo_checks().parallel_api_test(hotdog_v1.parallel_env(3), 100)


@pytest.mark.parametrize("name", ["random", "threshold:6", "odds", "optimal", "trained"])
def test_every_agent_plays_on_it(name):
    batch, random = BatchEnv(4, rules="no-refill", version="v1"), np.random.default_rng(0)
    step = batch.reset(0)
    for _ in range(6):
        step = batch.step(legal(step.masks, random))
    assert_sound(
        load_agent(name, "no-refill"), step.observations.reshape(8, -1), step.masks.reshape(8, 5)
    )


def test_an_unknown_version_is_refused():
    with pytest.raises(HotDogError, match="version must be one of 'v0', 'v1'"):
        BatchEnv(1, version="v2")
