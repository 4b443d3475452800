"""A model from Stable-Baselines3 plays as it was trained, or is refused with the true reason."""

import gymnasium
import numpy as np
import pytest
import safetensors
import torch
from sb3_contrib import ARS, QRDQN, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from hotdog_agents import bench, load_agent
from hotdog_env import HotDogError
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_train import save_agent
from support import positions

pytestmark = pytest.mark.filterwarnings("ignore:.*(holds pickles|takes its VecNormalize)")
TABLES = 4
BRIEFLY = {"n_steps": 8, "batch_size": 32, "n_epochs": 1, "seed": 0}


def tables(**options):
    return HotDogVecEnv(TABLES, **{"flat": True, **options})


def scrambled(model):
    """With weights so large that every input matters."""
    torch.manual_seed(0)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    return model


def replaced(chosen, masks):
    """The documented replacement: draw for refill, or else the lowest legal action."""
    played = np.zeros(masks.shape)
    for row, mask in enumerate(masks):
        for action, chance in enumerate(chosen[row]):
            other = 1 if action == 2 and mask[1] else mask.argmax()
            played[row, action if mask[action] else other] += float(chance)
    return played


def stock_probabilities(model, shown):
    with torch.no_grad():
        tensors, _ = model.policy.obs_to_tensor(shown)
        return model.policy.get_distribution(tensors).distribution.probs.numpy()


def both_forms(model, folder, rules="standard"):
    model.save(folder / "model.zip")
    save_agent(model, folder / "agent", rules)
    return [load_agent(folder / name, rules) for name in ("model.zip", "agent")]


def stored_version(path):
    with safetensors.safe_open(path, "numpy") as file:
        return file.metadata()["format_version"]


@pytest.mark.parametrize(
    ("rules", "options"),
    [("standard", {}), ("standard", {"version": "v1", "features": "basic"}), ("poker", {})],
)
def test_statistics_and_replaced_moves_are_kept(tmp_path, rules, options):
    env = VecNormalize(tables(rules=rules, **options), clip_obs=1.5)
    model = scrambled(PPO("MlpPolicy", env, **BRIEFLY).learn(32))
    env.save(tmp_path / "vec_normalize.pkl")
    observations, masks = positions(rules, tables=8)
    shown = env.normalize_obs(observations[:, : env.observation_space.shape[0]])
    expected = replaced(stock_probabilities(model, shown), masks)
    for agent in both_forms(model, tmp_path, rules):
        np.testing.assert_allclose(agent.probabilities(observations, masks), expected, atol=1e-5)
    assert stored_version(tmp_path / "agent") == "2"


def test_missing_statistics_are_noticed_only_where_they_matter(tmp_path):
    model = PPO("MlpPolicy", VecNormalize(tables(), norm_obs=False), **BRIEFLY).learn(32)
    both_forms(model, tmp_path)
    PPO("MlpPolicy", VecNormalize(tables()), **BRIEFLY).learn(32).save(tmp_path / "model.zip")
    with pytest.raises(HotDogError, match=r"model\.vecnormalize\.pkl"):
        load_agent(tmp_path / "model.zip")
    with pytest.raises(HotDogError, match="no longer has"):
        save_agent(PPO.load(tmp_path / "model.zip"), tmp_path / "agent")
    VecNormalize(tables(features="basic")).save(tmp_path / "model.vecnormalize.pkl")
    with pytest.raises(HotDogError, match="VecNormalize that fits"):
        load_agent(tmp_path / "model.zip")


@pytest.mark.parametrize(
    ("algorithm", "policy", "options"),
    [
        (DQN, "MlpPolicy", {"buffer_size": 8}),
        (QRDQN, "MlpPolicy", {"buffer_size": 8}),
        (ARS, "MlpPolicy", {}),
        (ARS, "LinearPolicy", {}),
    ],
)
def test_a_greedy_model_takes_the_action_that_it_predicts(tmp_path, algorithm, policy, options):
    model = scrambled(algorithm(policy, gymnasium.make("HotDog-v1", flat=True), **options))
    observations, masks = positions("standard", tables=8)
    actions, _ = model.predict(observations, deterministic=True)
    assert len(set(actions)) > 1
    for agent in both_forms(model, tmp_path):
        found = agent.probabilities(observations, masks)
        np.testing.assert_array_equal(found, replaced(np.eye(5)[actions], masks))


@pytest.mark.parametrize(
    ("recurrent", "flat", "wrap"),
    [
        (True, True, lambda env: env),
        (False, True, lambda env: VecFrameStack(env, 3)),
        (False, True, lambda env: VecFrameStack(VecNormalize(env), 2)),
        (True, False, lambda env: VecNormalize(VecFrameStack(env, 2))),
    ],
)
def test_a_model_with_memory_plays_as_in_its_own_environment(tmp_path, recurrent, flat, wrap):
    env = wrap(tables(flat=flat))
    policy = ("Mlp" if flat else "MultiInput") + ("LstmPolicy" if recurrent else "Policy")
    small = {"lstm_hidden_size": 6, "n_lstm_layers": 2} if recurrent else {}
    algorithm = RecurrentPPO if recurrent else PPO
    model = scrambled(algorithm(policy, env, policy_kwargs=small, **BRIEFLY).learn(32))
    model.save(tmp_path / "model.zip")
    if statistics := model.get_vec_normalize_env():
        statistics.training = False
        statistics.save(tmp_path / "model.vecnormalize.pkl")
    agent = load_agent(tmp_path / "model.zip")

    plain = tables(flat=False)
    env.seed(1)
    plain.seed(1)
    shown, seen = env.reset(), plain.reset()
    starts, games = np.ones(TABLES, bool), 0
    states = (torch.zeros(2, TABLES, 6),) * 2
    while games < 3:
        if recurrent:
            with torch.no_grad():
                tensors, _ = model.policy.obs_to_tensor(shown)
                mix, states = model.policy.get_distribution(
                    tensors, states, torch.Tensor(1 * starts)
                )
            expected = mix.distribution.probs.numpy()
        else:
            expected = stock_probabilities(model, shown)
        who = {"tables": np.arange(TABLES), "seats": np.zeros(TABLES, int), "starts": starts}
        found = agent.probabilities_at(seen["observation"], seen["action_mask"], **who)
        np.testing.assert_allclose(found, replaced(expected, seen["action_mask"]), atol=1e-4)
        shown, _, starts, _ = env.step(found.argmax(axis=1))
        seen = plain.step(found.argmax(axis=1))[0]
        games += starts.sum()
    assert bench([tmp_path / "model.zip", "random"], games=4).games == 4
    with pytest.raises(HotDogError, match="an agent file has no memory"):
        save_agent(model, tmp_path / "agent")


@pytest.mark.parametrize(
    ("wrap", "reason"),
    [
        (lambda env: gymnasium.wrappers.FrameStackObservation(env, 3), "stack of 3 frames"),
        (gymnasium.wrappers.NormalizeObservation, "a wrapper such as NormalizeObservation"),
    ],
)
def test_a_wrapper_that_cannot_be_followed_is_named(tmp_path, wrap, reason):
    model = PPO("MlpPolicy", wrap(gymnasium.make("HotDog-v1", flat=True)))
    model.save(tmp_path / "model.zip")
    with pytest.raises(HotDogError, match=reason):
        load_agent(tmp_path / "model.zip", allow_other_rules=True)
    with pytest.raises(HotDogError, match=reason):
        save_agent(model, tmp_path / "agent")


def test_an_agent_may_replace_an_agent_but_not_a_zip(tmp_path):
    model = PPO("MlpPolicy", tables())
    both_forms(model, tmp_path)
    save_agent(model, tmp_path / "agent")
    with pytest.raises(HotDogError, match="will not write over"):
        save_agent(model, tmp_path / "model.zip")
