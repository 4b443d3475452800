"""Earlier releases' run folders must resume in this one. Add samples here; never remake them."""

import csv
import json
import shutil

import numpy as np
import pytest

from hotdog_agents import load_agent
from hotdog_env import BatchEnv
from hotdog_train import train
from hotdog_train.runs.agents import make_algorithm
from hotdog_train.runs.folder import RunFolder, read_checkpoint
from hotdog_train.runs.old_formats import load_state
from hotdog_train.runs.train_settings import stored_form
from hotdog_train.runs.training import _resumed_settings
from support import SAMPLES, TINY, TINY_HIDDEN, positions

V1 = SAMPLES / "v1"
V2 = SAMPLES / "v2"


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
    now = json.loads(json.dumps(stored_form(run.settings)))
    assert {"hidden", "learning_rate", "seed"} < now.keys() & stored.keys()
    assert all(now[name] == stored[name] for name in now.keys() & stored.keys())
    assert (run.settings.optimiser, now.get("remove_luck", False)) == ("adam", False)
    before, after = (load_agent(folder / name, run.settings.rules) for folder in (V1, tmp_path))
    seen = positions(run.settings.rules)
    np.testing.assert_allclose(after.probabilities(*seen), before.probabilities(*seen), atol=1e-5)
    algorithm = make_algorithm(run.settings)
    load_state(algorithm, old.state)
    moments = next(iter(algorithm.optimisers.values())).state[algorithm.policy.head.weight]
    assert np.array_equal(moments["exp_avg_sq"], old.state[f"optimiser.{head}.weight.exp_avg_sq"])
    assert len(algorithm.opponents.past) == sum(key.endswith(".0.w") for key in old.state)


@pytest.mark.parametrize(
    "name", ["v2/ppo-run", "v2/nfsp-run", "v3/ppo-run", "v3/mmd-run", "v4/portable-run"]
)
def test_a_run_of_a_later_version_resumes(tmp_path, name):
    shutil.copytree(SAMPLES / name, tmp_path / name)
    before = read_checkpoint(tmp_path / name)
    run = train(tmp_path / name, resume=True, steps=before.steps + 100)
    assert (run.metrics[: len(before.rows)], run.steps) == (before.rows, before.steps + 100)


def test_a_settings_file(tmp_path):
    assert train(tmp_path, config=V1 / "train.toml").settings.hidden == (4,)


@pytest.mark.parametrize(("version", "release"), [("v1", "0.1"), ("v2", "0.2")])
def test_a_run_against_trained_goes_on_against_its_releases_network(version, release, tmp_path):
    shutil.copytree(SAMPLES / version / "ppo-run", tmp_path / "run")
    written = json.loads((tmp_path / "run" / "settings.json").read_text())
    command = {"opponents": ["trained", "trained:young", "self"]}
    written["settings"] |= command
    (tmp_path / "run" / "settings.json").write_text(json.dumps(written))
    for given in ({}, command):
        resumed = _resumed_settings(RunFolder(tmp_path / "run"), given)
        assert resumed.opponents == (f"trained@{release}", f"trained:young@{release}", "self")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_run_without_best_replies_does_not_get_them_by_a_longer_budget(version, tmp_path):
    written = json.loads((SAMPLES / version / "ppo-run" / "settings.json").read_text())
    written["settings"] |= {"opponents": ["self"], "pool_share": 0.0, "remove_luck": True}
    (tmp_path / "settings.json").write_text(json.dumps(written))
    assert not _resumed_settings(RunFolder(tmp_path), {"minutes": 10}).best_replies


@pytest.mark.parametrize(("name", "softness"), [("ppo-run", (0, 0)), ("replies-run", (0.15, 0.2))])
def test_a_run_of_release_0_2_keeps_its_recipe(name, softness):
    resumed = _resumed_settings(RunFolder(V2 / name), {})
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
