"""Gymnasium, its vector form and the SB3 VecEnv; and that all interfaces play the same games."""

import copy
import pickle
import warnings
import zlib

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import VecMonitor

from hotdog_agents import FunctionPolicy, load_agent
from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v1
from hotdog_env.sb3 import HotDogVecEnv
from support import tolerance

ID = "hotdog_env:HotDog-v1"
GAMES = 4


def whim(observation, mask):
    """An arbitrary move that depends on the observation alone."""
    options = np.flatnonzero(mask)
    return options[zlib.crc32(np.ascontiguousarray(observation).tobytes()) % len(options)]


def whims(seen):
    return np.array(list(map(whim, seen["observation"], seen["action_mask"])))


class Diary:
    """What one seat was asked and paid, game by game."""

    def __init__(self):
        self.games, self.asked = [], []

    def ask(self, observation, mask):
        if mask[1:].any():
            self.asked.append(observation.tolist())
        return whim(observation, mask)

    def end(self, observation, reward):
        self.games.append((self.asked, observation.tolist(), round(float(reward), 5)))
        self.asked = []


def through_batch(tables, row, threads=1):
    batch, diary = BatchEnv(tables, 3, threads=threads), Diary()
    step = batch.reset(seed=11)
    while len(diary.games) < GAMES:
        actions = np.zeros((tables, 3), int)
        actions[row] = list(map(whim, step.observations[row], step.masks[row]))
        diary.ask(step.observations[row, 1], step.masks[row, 1])
        step = batch.step(actions)
        if step.terminated[row]:
            diary.end(step.final_observations[row, 1], step.rewards[row, 1])
    return diary.games


def through_aec():
    env, diary = hotdog_v1.env(3), Diary()
    for game in range(GAMES):
        env.reset(seed=None if game else 11)
        for agent in env.agent_iter():
            seen, reward, over, *_ = env.last()
            if over and agent == "player_1":
                diary.end(seen["observation"], reward)
            env.step(None if over else (diary.ask if agent == "player_1" else whim)(*seen.values()))
    return diary.games


def through_parallel():
    env, diary = hotdog_v1.parallel_env(3), Diary()
    for game in range(GAMES):
        seen, _ = env.reset(seed=None if game else 11)
        while env.agents:
            diary.ask(*seen["player_1"].values())
            seen, rewards, *_ = env.step({agent: whim(*seen[agent].values()) for agent in seen})
        diary.end(seen["player_1"]["observation"], rewards["player_1"])
    return diary.games


SEATED = {"opponents": [FunctionPolicy(whim)] * 2, "seat": 1}


def through_gymnasium():
    env, diary = gymnasium.make(ID, **SEATED), Diary()
    for game in range(GAMES):
        (seen, _), over = env.reset(seed=None if game else 11), False
        while not over:
            seen, reward, over, _, _ = env.step(diary.ask(seen["observation"], seen["action_mask"]))
        diary.end(seen["observation"], reward)
    return diary.games


def through_vector(row, mode):
    envs, diary = gymnasium.make_vec(ID, num_envs=3, autoreset_mode=mode, **SEATED), Diary()
    seen, _ = envs.reset(seed=11)
    while len(diary.games) < GAMES:
        diary.ask(seen["observation"][row], seen["action_mask"][row])
        seen, rewards, over, _, infos = envs.step(whims(seen))
        if over[row]:
            same_step = mode == "SameStep"
            last = infos["final_obs"][row]["observation"] if same_step else seen["observation"][row]
            diary.end(last, rewards[row])
    return diary.games


def through_sb3(row):
    envs, diary = HotDogVecEnv(3, **SEATED), Diary()
    envs.seed(11)
    seen = envs.reset()
    while len(diary.games) < GAMES:
        diary.ask(seen["observation"][row], seen["action_mask"][row])
        seen, rewards, over, infos = envs.step(whims(seen))
        if over[row]:
            diary.end(infos[row]["terminal_observation"]["observation"], rewards[row])
    return diary.games


def test_one_seed_gives_the_same_games_through_every_interface():
    games = through_batch(1, 0)
    assert through_aec() == through_parallel() == through_gymnasium() == games
    for row, expected in ((0, games), (2, through_batch(3, 2))):
        assert through_batch(9, row, threads=2) == expected
        assert through_vector(row, "NextStep") == through_vector(row, "SameStep") == expected
        assert through_sb3(row) == expected
    assert through_batch(3, 2) != games


def test_a_list_of_seeds_matches_single_environments_with_mixed_opponents():
    native = gymnasium.make_vec(ID, num_envs=3, opponents=["random"], flat=True)
    stock = gymnasium.make_vec(ID, 3, "sync", opponents=["random"], flat=True)
    assert np.array_equal(native.reset(seed=[4, 5, 6])[0], stock.reset(seed=4)[0])
    for actions in np.random.default_rng(0).integers(5, size=(100, 3)):
        for ours, theirs in zip(native.step(actions)[:4], stock.step(actions)[:4], strict=True):
            assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("opponents", [None, ["random", "odds", "threshold:9"]])
def test_the_libraries_own_checkers(opponents, flat, monkeypatch):
    monkeypatch.setattr("hotdog_env.render.renderer.RENDER_FPS", 10**6)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, opponents=opponents, flat=flat).unwrapped)
        env_checker.check_env(gymnasium.make(ID, opponents=opponents, flat=flat).unwrapped)


def test_the_learner_is_paid_its_own_reward_once_and_is_always_asked_something():
    envs, games, wins = HotDogVecEnv(2000, ["threshold:14"], shaping=0.05, flat=True), 0, 0
    envs.seed(0)
    seen, totals, first = envs.reset(), np.zeros(2000), np.ones(2000, bool)
    assert {info["seat"] for info in envs.reset_infos} == {0, 1}
    learner = load_agent("threshold:6")
    while first.any():
        masks = envs.action_masks()
        assert masks[:, 1:].any(axis=1).all()
        seen, rewards, over, _ = envs.step(learner.probabilities(seen, masks).argmax(axis=1))
        totals += rewards
        assert np.abs(totals[over]) == pytest.approx(1, abs=1e-5)
        games, wins = games + (over & first).sum(), wins + (totals[over & first] > 0).sum()
        totals[over], first = 0, first & ~over
    assert wins / games == pytest.approx(0.520985251, abs=tolerance(0.5, games))


def test_a_game_won_before_the_learners_first_decision_is_skipped():
    rules = Rules(coins=[1], doubler=False, poops=5, kennel=1, bones=[])
    env = gymnasium.make(ID, rules=rules, opponents=["threshold:1"] * 3).unwrapped
    for seed in range(30):
        _, info = env.reset(seed=seed)
        assert env.table().players[info["seat"]].status == "drawing"
        assert env.action_masks().tolist() == [True, True, False, False, False]


def test_truncation_is_told_apart_from_a_loss():
    envs = HotDogVecEnv(50, rules=Rules(max_rounds=1))
    envs.reset()
    infos = [info for _ in range(3) for info in envs.step(np.zeros(50, int))[3]]
    ended = [info for info in infos if "terminal_observation" in info]
    assert len(ended) >= 50
    assert all(info["TimeLimit.truncated"] for info in ended)


def test_events_cover_all_that_happened_since_the_learners_last_step():
    env = gymnasium.make(ID, opponents=["odds", "odds"]).unwrapped
    env.reset(seed=3)
    spaces, over = [0, 0, 0], False
    while not over:
        for event in env.table().events:
            spaces[event.seat or 0] += event.position - event.origin if event.kind == "move" else 0
        assert spaces == [player.position for player in env.table().players]
        over = env.step(0)[2]


def test_pickle_and_deepcopy_mid_game():
    env = gymnasium.make(ID, opponents=["random", "odds"], flat=True)
    env.reset(seed=1)
    env.step(1)
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert len({pickle.dumps([twin.step(0)[:4] for _ in range(3)]) for twin in twins}) == 1


@pytest.mark.parametrize("flat", [False, True])
def test_maskable_ppo_trains_and_evaluates_on_the_native_vec_env(flat):
    envs = VecMonitor(HotDogVecEnv(16, flat=flat, on_illegal="raise"))
    model = MaskablePPO("MlpPolicy" if flat else "MultiInputPolicy", envs, n_steps=8, seed=1)
    returns, _ = evaluate_policy(model.learn(256), envs, 16, return_episode_rewards=True)
    assert set(returns) <= {-1, 1}
    assert len(returns) == 16


def test_wrong_use():
    for arguments, cause in [
        ({"opponents": "odds"}, "must be a list"),
        ({"opponents": ["odds"] * 4}, "1 to 3 opponents"),
        ({"opponents": ["ods"]}, "did you mean 'odds'"),
        ({"seat": 2}, "seat"),
    ]:
        with pytest.raises(HotDogError, match=cause):
            HotDogVecEnv(1, **arguments)
    env = gymnasium.make(ID, on_illegal="raise").unwrapped
    with pytest.raises(HotDogError, match="call reset"):
        env.step(1)
    env.reset(seed=1)
    with pytest.raises(HotDogError, match="illegal action REFILL"):
        env.step(2)
    while not env.step(env.action_masks().argmax())[2]:
        pass
    with pytest.raises(HotDogError, match="over"):
        env.step(1)
