"""Minari data sets against the environment, the solver, and Minari's own tools."""

import dataclasses
import json
import shutil

import gymnasium
import minari
import numpy as np
import pytest

from hotdog_agents import FunctionPolicy, bench, explain, load_agent
from hotdog_agents.minari import create_dataset
from hotdog_env import HotDogError, Rules
from manual import blocks
from support import SAMPLES, TINY, TINY_HIDDEN, random_network, tolerance

REFERENCE_GAMES = 3000


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hotdog_agents.datasets.environment.REFERENCE_GAMES", REFERENCE_GAMES)
    return tmp_path / "datasets"


def assert_replays(episode, env):
    """A first deal, in a fixed seat, has the chance of an environment with the same seed."""
    seen, _ = env.reset(seed=0)
    for step, action in enumerate([*episode.actions, None]):
        for key, rows in episode.observations.items():
            assert np.array_equal(seen[key], rows[step])
            assert seen[key].dtype == rows.dtype
        if action is not None:
            seen, *outcome, _ = env.step(action)
            stored = episode.rewards, episode.terminations, episode.truncations
            assert outcome == [part[step] for part in stored]


HIGH_SCORES = Rules(coins=[1] * 15, max_rounds=190, dice=[[1], [1]], kennel=200)


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["random", "threshold:3"], TINY_HIDDEN),
        (["odds", "random", "random"], Rules()),
        (["threshold:999", "threshold:1"], HIGH_SCORES),  # `score` saturates, and it is truncated
    ],
)
def test_an_episode_is_what_the_recovered_environment_gives(agents, rules, monkeypatch):
    monkeypatch.setattr("hotdog_agents.datasets.environment.REFERENCE_GAMES", 10)
    create_dataset("hotdog/test-v0", agents, rules, games=1, expert="odds")
    dataset = minari.load_dataset("hotdog/test-v0")
    assert {episode.infos["seat"][0] for episode in dataset} == set(range(len(agents)))
    for episode in dataset:
        env = dataset.recover_environment(seat=episode.infos["seat"][0])
        assert env.observation_space == dataset.observation_space
        assert_replays(episode, env)
    if rules is HIGH_SCORES:
        assert max(episode.observations["observation"].max() for episode in dataset) == 8


def test_self_play_gives_every_seat_and_no_game_twice():
    dataset = create_dataset("self-v0", ["random"] * 2, TINY, games=30, flat=True)
    kept = [(episode.infos["deal"][0], episode.infos["seat"][0]) for episode in dataset]
    assert len(set(kept)) == len(kept) > 50
    assert dataset[0].infos["action_mask"].shape == (len(dataset[0].observations), 5)
    assert dataset.recover_environment().observation_space == dataset.observation_space


def test_the_reference_scores_are_mean_returns_in_the_environment():
    dataset = create_dataset("odds-v0", ["odds", "threshold:3", "random"], TINY, games=300)
    returns = np.array([episode.rewards.sum() for episode in dataset])
    stored = dataset.storage.metadata
    weakest = bench(
        ["random", "threshold:3", "random"], TINY, 3, games=REFERENCE_GAMES, fixed_seats=True
    ).agents[0]
    assert stored["ref_min_score"] == pytest.approx(1.5 * weakest.win_rate - 0.5)
    assert stored["ref_max_agent"] == "odds"
    margin = (
        1.5 * tolerance(0.5, len(returns)) / (stored["ref_max_score"] - stored["ref_min_score"])
    )
    assert margin < 1
    assert minari.get_normalized_score(dataset, returns).mean() == pytest.approx(1, abs=margin)


@pytest.mark.parametrize("rules", [TINY, TINY_HIDDEN])
def test_the_labels_are_the_solvers_values_and_the_agents_probabilities(rules):
    agent = random_network(rules)
    dataset = create_dataset(
        "ope-v0", [agent, "optimal"], rules, games=20, action_values=True, probabilities=True
    )
    for episode in dataset:
        vectors, masks = (episode.observations[key][:-1] for key in ("observation", "action_mask"))
        values, probabilities = episode.infos["action_values"], episode.infos["probabilities"]
        assert np.isnan([values[-1], probabilities[-1]]).all()
        assert np.array_equal(np.isnan(values[:-1]), masks == 0)
        np.testing.assert_allclose(
            probabilities[:-1], agent.probabilities(vectors, masks), atol=1e-6
        )
        for vector, row in zip(vectors, values, strict=False):
            for action, chance in explain(vector, rules).chances.items():
                assert row[action] == pytest.approx(2 * chance - 1, abs=1e-6)


def test_off_policy_evaluation_finds_the_value_of_perfect_play():
    """Each step's error in the true values has mean zero, which is what makes them true."""
    dataset = create_dataset("ope-v0", ["random", "optimal"], TINY, games=600, action_values=True)
    optimal, errors = load_agent("optimal", TINY), []
    for episode in dataset:
        seen, values = episode.observations, episode.infos["action_values"][:-1]
        policy = optimal.probabilities(seen["observation"][:-1], seen["action_mask"][:-1])
        onward = np.append(np.nansum(policy * values, axis=1)[1:], 0)
        errors.extend(episode.rewards + onward - values[np.arange(len(values)), episode.actions])
    assert abs(np.mean(errors)) < 4 * np.std(errors) / np.sqrt(len(errors)) < 0.04


def test_a_record_gives_the_same_as_playing(tmp_path):
    record = tmp_path / "games.jsonl"
    bench(["odds", "random"], TINY, games=10, seed=3, record=record)
    played = create_dataset("played-v0", ["odds", "random"], TINY, games=10, seed=3)
    read = create_dataset("read-v0", record=record, probabilities=True)
    assert read.env_spec == played.env_spec
    for one, other in zip(played, read, strict=True):
        assert np.array_equal(one.observations["observation"], other.observations["observation"])
        assert np.array_equal(one.infos["deal"], other.infos["deal"])
    assert len(minari.combine_datasets([played, read], "both-v0")) == 2 * len(played)


def test_one_line_up_of_a_round_robin_is_chosen_by_its_agents():
    bench(["odds", "random", "threshold:3"], TINY, games=6, record="games.jsonl")
    with pytest.raises(HotDogError, match=r"several kinds.*'odds', 'threshold:3'"):
        create_dataset("all-v0", record="games.jsonl")
    dataset = create_dataset("one-v0", ["threshold:3", "odds"], record="games.jsonl")
    assert len(dataset) == 6
    assert dataset.env_spec.kwargs["opponents"] == ["odds"]


def test_a_persons_games_are_theirs_and_one_that_was_left_is_truncated(tmp_path):
    bench(["odds", "random"], games=1, fixed_seats=True, record="games.jsonl")
    header, line = (tmp_path / "games.jsonl").read_text().splitlines()
    game = json.loads(line)
    del game["deal"]
    game |= {"seats": ["odds", "You"], "rounds": game["rounds"][:3]}
    game |= {"ending": "unfinished", "winner": None}
    (tmp_path / "mine.jsonl").write_text(f"{header}\n{json.dumps(game)}\n")
    (episode,) = create_dataset("mine-v0", record="mine.jsonl", expert="odds")
    assert (episode.infos["seat"][0], episode.infos["deal"][0]) == (1, -1)
    assert episode.truncations[-1]
    assert not episode.rewards.any()
    with pytest.raises(HotDogError, match="needs the agent that played"):
        create_dataset("mine-v1", record="mine.jsonl", probabilities=True)


def test_bad_input_is_named_and_leaves_nothing(datasets):
    create_dataset("taken-v0", ["odds", "random"], TINY, games=2)
    bench(["random", "odds"], TINY, games=10, record="games.jsonl")
    changed = load_agent("threshold:1", TINY)
    changed.name = "random"
    namesakes = [FunctionPolicy(lambda observation, mask: mask.argmax()) for _ in range(2)]
    pair = {"agents": ["odds", "random"], "rules": TINY}
    hidden_refill = dataclasses.replace(TINY_HIDDEN, refill=True)
    for name, arguments, words in [
        ("taken-v0", pair, "exists already"),
        ("no-version", pair, "a name and a version"),
        ("../outside-v0", pair, "a name and a version"),
        ("new-v0", {}, "give agents"),
        ("new-v0", {"agents": "odds"}, "list of 2 to 4"),
        ("new-v0", {"agents": ["odds", "nobody"]}, "unknown agent"),
        ("new-v0", {"agents": namesakes}, "two different agents"),
        ("new-v0", pair | {"games": 10**7}, "games"),
        ("new-v0", pair | {"rules": hidden_refill, "action_values": True}, "refill"),
        ("new-v0", {"agents": ["odds"] * 3, "action_values": True}, "for two players"),
        ("new-v0", {"record": "missing.jsonl"}, "cannot read"),
        ("new-v0", {"record": "games.jsonl", "games": 5}, "not both"),
        ("new-v0", {"record": "games.jsonl", "rules": "poker"}, "no such games"),
        (
            "hotdog/new-v0",
            {"agents": [changed, "odds"], "record": "games.jsonl", "probabilities": True},
            "has it changed",
        ),
    ]:
        with pytest.raises(HotDogError, match=words):
            create_dataset(name, **arguments)
    assert [path.name for path in datasets.iterdir()] == ["taken-v0"]


def test_a_stored_data_set_still_makes_its_environment(datasets):
    shutil.copytree(SAMPLES / "v2" / "minari", datasets)
    dataset = minari.load_dataset("tiny-v0")
    assert_replays(dataset[0], dataset.recover_environment(seat=0))


def test_the_recovered_environment_takes_every_render_mode(datasets):
    shutil.copytree(SAMPLES / "v2" / "minari", datasets)
    env = minari.load_dataset("tiny-v0").recover_environment(render_mode="rgb_array_list")
    env.reset(seed=0)
    env.step(1)
    assert [frame.ndim for frame in env.render()] == [3, 3]


@pytest.mark.filterwarnings("ignore:Creating .*WeightUpdater")  # as TorchRL is imported
@pytest.mark.parametrize("flat", [False, True])
def test_torchrl_reads_a_data_set(flat, tmp_path):
    from torchrl.data.datasets import MinariExperienceReplay

    dataset = create_dataset("odds-v0", ["odds", "random"], TINY, games=4, flat=flat)
    replay = MinariExperienceReplay(
        "odds-v0", batch_size=8, root=tmp_path / "torchrl", load_from_local_minari=True
    )
    assert len(replay) == dataset.total_steps
    assert replay.sample()["info" if flat else "observation", "action_mask"].shape == (8, 5)


def test_the_environment_can_be_wrapped_as_d3rlpy_does():
    """Its `get_minari` sets the render mode afterwards, and limits episodes as the spec says."""
    env = create_dataset(
        "odds-v0", ["odds", "random"], TINY, games=2, flat=True
    ).recover_environment()
    env.unwrapped.render_mode = "ansi"
    limited = gymnasium.wrappers.TimeLimit(env.unwrapped, env.spec.max_episode_steps)
    limited.reset(seed=0)
    assert "Round 1" in limited.render()


def test_the_manuals_code_runs(capsys):
    (block,) = blocks("offline.md", "python")
    exec(block, {})
    assert 0.3 < float(capsys.readouterr().out.split()[-1]) < 1.2  # odds is between the references
