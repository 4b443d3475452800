"""The built-in agents, `load_agent`, and agent files."""

import json

import gymnasium
import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from hotdog_agents import FunctionPolicy, bench, load_agent
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_agents.policies.networks.shipped import shipped_network
from hotdog_env import Action, HotDogError, Rules
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_train import save_agent
from scenarios import alone, fists, start
from support import PRESETS, any_rules, assert_sound, positions, random_network


def choice(name, story):
    agent = load_agent(name, story.layout.rules, story.layout.num_players)
    return Action(agent.probabilities(*story.show())[0].argmax())


@settings(max_examples=25)
@given(any_rules(), st.integers(2, 4))
def test_scripted_agents_play_any_rules(rules, players):
    for name in ("random", "threshold:7", "odds"):
        assert_sound(load_agent(name, rules, players), *positions(rules, players, tables=8))


def test_random_is_uniform():
    found = load_agent("random").probabilities(None, [[1, 1, 1, 0, 0]])
    assert found[0] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0, 0])


def test_threshold_counts_the_doubler_and_refills_when_it_may():
    assert choice("threshold:6", alone(5)) == Action.DRAW
    assert choice("threshold:6", alone(3, "doubler")) == Action.STOP
    assert choice("threshold:0", alone("doubler")) == Action.DRAW
    assert choice("threshold:10", alone(1, 1, 2, 2, 3)) == Action.REFILL


@pytest.mark.parametrize(
    ("dice", "spaces", "die"),
    [
        (("bone", 4), [2, 0], 0),
        (("bone", 4), [6, 0], 1),
        (("bone", 3), [7, 2], 0),  # a tie, and the bone would take second place farther
        (("bone", 3), [7, 6], 1),
        ((2, 5), [17, 3], 1),  # both reach the kennel
        ((2, 5), [17, 16], 0),
    ],
)
def test_thresholds_die(dice, spaces, die):
    story = start([5, 1], dice, at=spaces)
    fists(story, None, None)
    assert choice("threshold:1", story) == Action.TAKE_DIE_0 + die


@pytest.mark.parametrize("rules", PRESETS)
def test_odds_beats_every_threshold(rules):
    for target in range(1, 31):
        assert bench(["odds", f"threshold:{target}"], rules, games=600).agents[0].low > 0.5


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("optimum", "unknown agent 'optimum'.*did you mean 'optimal'"),
        ("threshold", "needs a whole score"),
        ("threshold:-1", "needs a whole score"),
        ("missing.safetensors", "no such file"),
        ("no_such_module:agent", "No module named"),
        ("json:nothing", "has no attribute"),
        ("json:dumps", "called as a factory"),
        ("math:pi", "has no probabilities"),
        (".", "holds no agent.safetensors"),
        (len, "not an agent"),
    ],
)
def test_an_agent_that_cannot_be_loaded(name, cause):
    with pytest.raises(HotDogError, match=cause):
        load_agent(name)


def test_observations_of_another_game_are_refused():
    with pytest.raises(HotDogError, match=r"shape \(n, 48\)"):
        load_agent("odds").probabilities(*positions("standard", 3))


def test_a_function_may_return_an_action_or_probabilities():
    observations, masks = positions("standard", tables=2)
    first_legal = FunctionPolicy(lambda _, mask: mask.argmax()).probabilities(observations, masks)
    assert np.array_equal(first_legal, np.eye(5)[masks.argmax(axis=1)])
    uniform = FunctionPolicy(lambda _, mask: mask / mask.sum()).probabilities(observations, masks)
    np.testing.assert_allclose(uniform, masks / masks.sum(axis=1, keepdims=True))


@pytest.fixture
def agent_file(tmp_path):
    save_agent_file(random_network("standard"), tmp_path / "agent.safetensors")
    return tmp_path / "agent.safetensors"


def test_a_file_and_its_folder_load_and_the_batch_does_not_change_a_row(agent_file):
    observations, masks = positions("standard")
    whole = random_network("standard").probabilities(observations, masks)
    for part in (slice(None), slice(5, 6), slice(100, 1207)):
        found = load_agent(agent_file.parent).probabilities(observations[part], masks[part])
        assert np.array_equal(found, whole[part])


def test_a_mismatch_is_refused_by_name(agent_file):
    with pytest.raises(HotDogError, match="for 2 players, not 3"):
        load_agent(agent_file, num_players=3)
    with pytest.raises(HotDogError, match="rules standard, not young"):
        load_agent(agent_file, "young")
    with pytest.raises(HotDogError, match="layout does not fit"):
        load_agent(agent_file, Rules(coins=[1, 2]), allow_other_rules=True)
    assert_sound(load_agent(agent_file, "young", allow_other_rules=True), *positions("young"))
    assert_sound(load_agent(agent_file, Rules(max_rounds=5)), *positions("standard"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda tensors, about: about.update(format_version="4"), "version '4'.*upgrade"),
        (lambda tensors, about: about.pop("format"), "not a Casino Hot Dog agent"),
        (lambda tensors, about: about.pop("rules"), "lacks 'rules'"),
        (lambda tensors, about: about.update(observation_layout="{"), "damaged"),
        (lambda tensors, about: tensors.pop("layers.1.bias"), "lacks"),
        (lambda tensors, about: tensors["layers.0.bias"].fill(np.nan), "not all finite"),
        (lambda tensors, about: tensors["layers.0.bias"].fill(0.5), "checksum"),
        (lambda tensors, about: tensors.update({"layers.0.bias": np.zeros(3)}), "wrong shape"),
    ],
)
def test_a_damaged_file(agent_file, damage, cause):
    data = agent_file.read_bytes()
    about = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    tensors = {name: tensor.copy() for name, tensor in safetensors.numpy.load(data).items()}
    damage(tensors, about)
    agent_file.write_bytes(safetensors.numpy.save(tensors, about))
    with pytest.raises(HotDogError, match=cause):
        load_agent(agent_file)


@pytest.mark.parametrize("kept", [0, 5, 200, -10])
def test_a_file_cut_short(agent_file, kept):
    agent_file.write_bytes(agent_file.read_bytes()[:kept])
    with pytest.raises(HotDogError, match="damaged"):
        load_agent(agent_file)


@pytest.mark.filterwarnings("ignore:.*holds pickles")
@pytest.mark.parametrize("features", ["full", "basic"])
def test_an_exported_model_and_its_zip_give_torchs_probabilities(tmp_path, features):
    model = MaskablePPO("MlpPolicy", HotDogVecEnv(4, flat=True, features=features), seed=0)
    torch.nn.init.normal_(model.policy.action_net.weight)
    model.save(tmp_path / "model.zip")
    save_agent(model, tmp_path / "agent.safetensors")
    observations, masks = positions("standard")
    shown = torch.tensor(observations[:, : model.observation_space.shape[0]])
    expected = model.policy.get_distribution(shown, masks.astype(bool)).distribution.probs.detach()
    for name in ("model.zip", "agent.safetensors"):
        found = load_agent(tmp_path / name).probabilities(observations, masks)
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_zip_that_ignores_masks_still_plays_legally(tmp_path, algorithm):
    algorithm("MultiInputPolicy", gymnasium.make("HotDog-v1"), seed=0).save(tmp_path / "model.zip")
    assert_sound(load_agent(tmp_path / "model.zip"), *positions("standard"))
    with pytest.raises(HotDogError, match="3 players"):
        load_agent(tmp_path / "model.zip", num_players=3)


@pytest.mark.filterwarnings("ignore:.*holds pickles")
def test_a_zips_masked_moves_are_replaced_as_in_its_training(tmp_path):
    model = PPO("MlpPolicy", gymnasium.make("HotDog-v1", flat=True), seed=0)
    model.policy.action_net.weight.data.zero_()
    model.policy.action_net.bias.data = torch.tensor([0.05, 0.1, 0.15, 0.3, 0.4]).log()
    model.save(tmp_path / "model.zip")
    masks = [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 1, 1]]
    found = load_agent(tmp_path / "model.zip").probabilities(positions("standard")[0][:3], masks)
    expected = [[0.75, 0.25, 0, 0, 0], [0.75, 0.1, 0.15, 0, 0], [0, 0, 0, 0.6, 0.4]]
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", [*PRESETS, "poker", "poker-short", "poker-hand"])
def test_a_shipped_agent_is_small_and_beats_odds(rules, players):
    assert shipped_network(Rules.load(rules), players).stat().st_size < 10**6
    result = bench(["trained", *["odds"] * (players - 1)], rules, players, games=12_000)
    assert result.agents[0].low > 1 / players
