"""`score` saturates at 8 in every interface, and there is no other version."""

import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest

from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v1, observation_fields
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_env.tianshou import tianshou_env

# Small coins and a refill from the sixth on: scores pass 8 times the scale of 16 now and then.
LONG_ROUNDS = Rules(coins=[1] * 15, doubler=True)


def test_a_score_stops_at_its_bound():
    batch = BatchEnv(2000, rules=LONG_ROUNDS, version="v1")
    step, highest = batch.reset(0), 0
    for _ in range(90):
        highest = max(
            highest, step.observations[..., observation_fields(LONG_ROUNDS)["score"]].max()
        )
        step = batch.step(np.where(step.masks[..., 2], 2, 1))  # never stop
    assert highest == 8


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
    assert space().high[observation_fields()["score"]].tolist() == [8, 8]


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_registry_has_it():
    assert pettingzoo.make("aec", "hotdog_v1").metadata["name"] == "hotdog_v1"
    assert pettingzoo.make("parallel", "hotdog_v1", num_players=3).state_space.high.max() == 8


def test_version_0_is_refused_with_the_upgrade_step():
    for make in (BatchEnv, HotDogVecEnv):
        with pytest.raises(HotDogError, match="use v1"):
            make(1, version="v0")
    with pytest.raises(HotDogError, match="use v1"):
        from hotdog_env import hotdog_v0  # noqa: F401
    with (
        pytest.raises(gymnasium.error.DeprecatedEnv, match="HotDog-v1"),
        warnings.catch_warnings(action="ignore"),
    ):
        gymnasium.make("HotDog-v0")
