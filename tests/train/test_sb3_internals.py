"""Stable-Baselines3's private methods still do what `sb3_internals` relies on."""

import inspect
import re

import gymnasium
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN

from hotdog_env.sb3 import HotDogVecEnv
from hotdog_train.algorithms.sb3_internals import DQNWithoutSchedules, MaskablePPOWithoutEnv
from support import ROOT


def test_a_ppo_is_set_up_from_its_spaces_alone():
    assert "_init_setup_model" in inspect.signature(MaskablePPO).parameters
    observations, actions = gymnasium.spaces.Box(0, 1, (7,)), gymnasium.spaces.Discrete(5)
    model = MaskablePPOWithoutEnv(observations, actions, "cpu", {"net_arch": [3]})
    assert model.policy.mlp_extractor.policy_net[0].weight.shape == (3, 7)
    assert model.policy.action_net.weight.shape == (5, 3)


class StockSchedules(DQNWithoutSchedules):
    _on_step = DQN._on_step


@pytest.mark.parametrize(("kind", "moves"), [(DQNWithoutSchedules, False), (StockSchedules, True)])
def test_a_dqn_collects_without_learn_and_its_schedules_stand_still(kind, moves):
    model = kind("MlpPolicy", HotDogVecEnv(4, flat=True), buffer_size=100, target_update_interval=4)
    model.num_timesteps = 1000
    model.exploration_rate = 0.123
    target_bias = model.q_net_target.q_net[-1].bias.data.fill_(7)
    model.start_collecting(seed=0)
    model.collect(3)
    assert (model.num_timesteps, model.replay_buffer.size()) == (1012, 3)
    assert (model.exploration_rate != 0.123) == moves
    assert (target_bias != 7).all() == moves


def test_no_other_file_uses_them():
    private = re.compile(r"\b_(setup_model|init_setup_model|setup_learn|on_step)\b")
    folders = ("hotdog_env", "agents", "train", "app", "examples")
    sources = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    users = [path.name for path in sources if private.search(path.read_text(encoding="utf-8"))]
    assert users == ["sb3_internals.py"]
