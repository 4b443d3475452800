"""What earlier releases stored must open in this one. Add samples here; never remake them."""

import csv
import json
import shutil

import numpy as np
import pytest

from hotdog_agents import load_agent, read_records
from hotdog_env import BatchEnv, Rules
from hotdog_train import train
from hotdog_train.algorithms.common.first_release import load_first_release
from hotdog_train.runs.agents import make_algorithm
from hotdog_train.runs.checkpoints import read_checkpoint
from hotdog_train.runs.folder import RunFolder
from hotdog_train.runs.train_settings import stored_form
from hotdog_train.runs.training import _resumed_settings
from manual import blocks
from support import SAMPLES, TINY, TINY_HIDDEN, positions

V1 = SAMPLES / "v1"
V2 = SAMPLES / "v2"


def test_a_rules_file():
    assert Rules.load(V1 / "tiny.toml") == TINY


def test_an_agent_file_and_a_record_mean_what_they_meant():
    expected = json.loads((V1 / "expected.json").read_text())
    games = list(read_records(V1 / "games.jsonl"))
    assert [[p.position for p in game.tables()[-1].players] for game in games] == expected["ends"]
    arrays = games[0].arrays()
    observations, masks = arrays["observations"][:, 0], arrays["masks"][:, 0]
    np.testing.assert_allclose(observations, expected["observations"], atol=1e-6)
    found = load_agent(V1 / "ppo-run", games[0].rules).probabilities(observations, masks)
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-5)


@pytest.mark.parametrize("name", ["ppo-run", "dqn-run"])
def test_a_run_resumes(tmp_path, name):
    shutil.copytree(V1 / name, tmp_path / name)
    with open(tmp_path / name / "metrics.csv") as file:
        before = [int(row["steps"]) for row in csv.DictReader(file)]
    run = train(tmp_path / name, resume=True, steps=before[-1] + 100)
    assert [row["steps"] for row in run.metrics][: len(before)] == before
    assert run.steps > before[-1]


@pytest.mark.parametrize(
    ("name", "head"), [("ppo-run", "action_net"), ("dqn-run", "q_net.q_net.2")]
)
def test_a_first_release_run_goes_on_with_its_own_weights_moments_and_settings(
    tmp_path, name, head
):
    shutil.copytree(V1 / name, tmp_path / name)
    stored = json.loads((V1 / name / "settings.json").read_text())["settings"]
    old = read_checkpoint(V1 / name)
    run = train(tmp_path / name, resume=True)  # it is finished, so this only writes it out again
    assert json.loads(json.dumps(stored_form(run.settings))).items() >= stored.items()
    assert (run.settings.optimiser, run.settings.remove_luck) == ("adam", False)
    before, after = (load_agent(folder / name, run.settings.rules) for folder in (V1, tmp_path))
    seen = positions(run.settings.rules)
    np.testing.assert_allclose(after.probabilities(*seen), before.probabilities(*seen), atol=1e-5)
    algorithm = make_algorithm(run.settings)
    load_first_release(algorithm, old.state)
    moments = next(iter(algorithm.optimisers.values())).state[algorithm.policy.head.weight]
    assert np.array_equal(moments["exp_avg_sq"], old.state[f"optimiser.{head}.weight.exp_avg_sq"])
    assert len(algorithm.opponents.past) == sum(key.endswith(".0.w") for key in old.state)


@pytest.mark.parametrize("name", ["ppo-run", "nfsp-run"])
def test_a_run_of_version_2_resumes(tmp_path, name):
    shutil.copytree(V2 / name, tmp_path / name)
    before = read_checkpoint(tmp_path / name)
    run = train(tmp_path / name, resume=True, steps=before.steps + 100)
    assert (run.metrics[: len(before.rows)], run.steps) == (before.rows, before.steps + 100)


def test_a_settings_file(tmp_path):
    assert train(tmp_path, config=V1 / "train.toml").settings.hidden == (4,)


@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
def test_results_keep_their_keys_and_their_games(hotdog, folder):
    stored = json.loads((folder / "results.json").read_text())
    agents = [agent["name"] for agent in stored["agents"]]
    now = json.loads(hotdog("bench", *agents, "--games", 20, "--json", "--csv", "now.csv")[1])
    assert stored.keys() <= now.keys()
    for was, agent in zip(stored["agents"], now["agents"], strict=True):
        assert was.keys() <= agent.keys()
        assert was["wins"] == agent["wins"]
    with open(folder / "results.csv") as old, open("now.csv") as new:
        assert set(next(csv.reader(old))) <= set(next(csv.reader(new)))


def test_the_documented_record_and_rules_file_are_valid(tmp_path):
    header = (V1 / "games.jsonl").read_text().splitlines()[0]
    (tmp_path / "game").write_text(
        f"{header}\n{json.dumps(json.loads(blocks('formats.md', 'json')[-1]))}"
    )
    assert next(read_records(tmp_path / "game")).tables()[-1].winner == 0
    (tmp_path / "rules").write_text(blocks("rules.md", "toml")[0])
    assert Rules.load(tmp_path / "rules").kennel == 9


def test_an_agent_file_with_statistics_and_replaced_moves():
    expected = json.loads((V2 / "expected.json").read_text())
    agent = load_agent(V2 / "agent.safetensors", TINY)
    found = agent.probabilities(expected["observations"], expected["masks"])
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-5)


def test_a_record_without_deals():
    assert {game.deal for game in read_records(V1 / "games.jsonl")} == {None}


@pytest.mark.parametrize(("version", "release"), [("v1", "0.1"), ("v2", "0.2")])
def test_a_run_against_trained_goes_on_against_its_releases_network(version, release, tmp_path):
    shutil.copytree(SAMPLES / version / "ppo-run", tmp_path / "run")
    written = json.loads((tmp_path / "run" / "settings.json").read_text())
    command = {"opponents": ["trained", "trained:young", "self"]}
    written["settings"] |= command
    (tmp_path / "run" / "settings.json").write_text(json.dumps(written))
    stored = RunFolder(tmp_path / "run").read_settings()
    for given in ({}, command):
        resumed = _resumed_settings(stored, given, "run")
        assert resumed.opponents == (f"trained@{release}", f"trained:young@{release}", "self")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_run_without_best_replies_does_not_get_them_by_a_longer_budget(version):
    stored = RunFolder(SAMPLES / version / "ppo-run").read_settings()
    stored |= {"opponents": ["self"], "pool_share": 0.0, "remove_luck": True}
    assert not _resumed_settings(stored, {"minutes": 10}, "run").best_replies


@pytest.mark.parametrize(("name", "softness"), [("ppo-run", (0, 0)), ("replies-run", (0.15, 0.2))])
def test_a_run_of_release_0_2_keeps_its_recipe(name, softness):
    resumed = _resumed_settings(RunFolder(V2 / name).read_settings(), {}, "run")
    assert (resumed.trembles, resumed.regret_push, resumed.move_marks) == (*softness, False)


@pytest.mark.parametrize("name", ["replies-run", "mmd-run", "dqn-run"])
def test_a_run_of_release_0_2_plays_as_it_did_and_resumes(tmp_path, name):
    expected = json.loads((V2 / "expected-0.2.json").read_text())
    rules = TINY if name == "replies-run" else TINY_HIDDEN  # best replies need open coins
    first = BatchEnv(4, 2, rules).reset(0)
    found = load_agent(V2 / name, rules).probabilities(first.observations[:, 0], first.masks[:, 0])
    np.testing.assert_allclose(found, expected[name], atol=1e-5)
    shutil.copytree(V2 / name, tmp_path / name)
    before = read_checkpoint(tmp_path / name)
    run = train(tmp_path / name, resume=True, steps=before.steps + 100)
    assert [row["steps"] for row in run.metrics][: len(before.rows)] == [
        row["steps"] for row in before.rows
    ]
    assert run.steps > before.steps


def test_a_record_with_hidden_coins_and_deals_means_what_it_meant():
    expected = json.loads((V2 / "expected-0.2.json").read_text())
    games = list(read_records(V2 / "games.jsonl"))
    assert {game.rules for game in games} == {Rules.load(V2 / "hidden.toml")} == {TINY_HIDDEN}
    assert [(game.deal, game.tables()[-1].winner) for game in games] == [
        *map(tuple, expected["ends"])
    ]
    assert games[0].arrays()["observations"][:, 0].tolist() == expected["observations"]


def test_a_judgement_keeps_its_keys_and_its_figure(hotdog):
    stored = json.loads((V2 / "exploitation.json").read_text())
    now = json.loads(hotdog("exploit", "threshold:3", "--rules", V2 / "hidden.toml", "--json")[1])
    assert stored.keys() <= now.keys()
    assert now["exploitability"] == pytest.approx(stored["exploitability"], abs=1e-9)
