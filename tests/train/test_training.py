import csv
import errno
import json
import os
import signal
import struct
import subprocess
import time

import numpy as np
import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from hotdog_agents import bench, exploit, load_agent
from hotdog_env import HotDogError
from hotdog_train import TrainSettings, train
from hotdog_train.algorithms.learner import Learner
from hotdog_train.algorithms.ppo import TablePPO, returns
from hotdog_train.runs.folder import RunFolder
from support import HOTDOG, TINY, TINY_FILE, positions

SMALL = {
    "rules": TINY,
    "tables": 256,
    "rollout": 4,
    "batch_size": 256,
    "hidden": [32],
    "threads": 1,
}


def steps_in(folder):
    with open(folder / "metrics.csv") as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


def test_self_play_learns_to_be_hard_to_exploit(tmp_path):
    run = train(
        tmp_path, **{**SMALL, "hidden": [64, 64], "batch_size": 512}, steps=1_200_000, judge=True
    )
    assert exploit(run.agent, TINY).exploitability < 0.02
    assert run.metrics[-1]["exploitability"] < run.metrics[0]["exploitability"] / 5


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_learning_against_a_mix_of_fixed_opponents(tmp_path, algo):
    rivals = ["threshold:6", "threshold:2"]
    run = train(tmp_path, **SMALL, algo=algo, opponents=rivals, steps=250_000, learning_rate=0.01)
    assert bench([run.folder, "threshold:6"], TINY).agents[0].low > 0.62  # the ceiling is 0.70


@pytest.mark.parametrize(
    "settings",
    [
        {"num_players": 4, "pool_share": 0.5, "magnet": 0.1, "opponents": ["self", "random"]},
        {"algo": "dqn"},
    ],
)
def test_one_seed_gives_the_same_agent_twice(tmp_path, settings):
    state = torch.get_rng_state(), np.random.get_state()[1]
    agents = [
        train(tmp_path / str(index), **SMALL, **settings, steps=4000, seed=seed).agent.read_bytes()
        for index, seed in enumerate([1, 1, 2])
    ]
    assert agents[0] == agents[1] != agents[2]
    assert torch.equal(torch.get_rng_state(), state[0])
    assert np.array_equal(np.random.get_state()[1], state[1])


def test_the_agent_file_gives_the_torch_policys_probabilities(tmp_path):
    run, (observations, masks) = train(tmp_path, **SMALL, steps=20_000), positions(TINY)
    learner = Learner(run.settings)
    learner.load(RunFolder(tmp_path).read_checkpoint()[0])
    spread = learner.model.average.get_distribution(torch.tensor(observations), masks.astype(bool))
    found = load_agent(run.agent, TINY).probabilities(observations, masks)
    np.testing.assert_allclose(found, spread.distribution.probs, atol=1e-5)


def test_self_play_learns_from_every_seat():
    def decisions(opponent):
        model = TablePPO(TrainSettings(**SMALL, num_players=3, opponents=[opponent]))
        model.begin(0)
        model.iterate(0)
        return model.num_timesteps

    assert decisions("self") == pytest.approx(3 * decisions("random"), rel=0.15)


def test_returns_stop_at_the_end_of_a_game():
    values, rewards = (
        np.array([[[0.1]], [[0.2]], [[0.4]], [[0.8]]]),
        np.array([[[0.0]], [[1]], [[0]]]),
    )
    found = returns(values, rewards, np.array([[False], [True], [False]]), 0.5)
    assert found.ravel() == pytest.approx([0.6, 1, 0.8])


def test_dqn_respects_the_mask_in_exploring_acting_and_targets():
    model = Learner(TrainSettings(**SMALL, algo="dqn")).model
    observations, masks = positions(TINY)
    seen = {"observation": observations, "action_mask": masks}
    for network in (model.q_net, model.q_net_target):
        network.q_net[-1].weight.data.zero_()
        network.q_net[-1].bias.data = torch.tensor([0.0, 1, 100, 3, 4])  # refill is never legal
    model.exploration_rate = 1
    explored, acted = (model.predict(seen, deterministic=greedy)[0] for greedy in (False, True))
    assert set(explored) == {0, 1, 3, 4}
    assert masks[np.arange(len(masks)), explored].all()
    assert np.array_equal(acted, (masks * np.arange(1, 6)).argmax(axis=1))
    tensors = {name: torch.tensor(part) for name, part in seen.items()}
    assert model.targets(tensors, 0, 0).ravel().tolist() == acted.tolist()


def test_the_run_folder(tmp_path):
    (tmp_path / "run.toml").write_bytes(
        "Steps = 3000\r\nplayers = 3\r\nrules = 'house.toml'\r\nhidden = [8]\r\n".encode("utf-16")
    )
    (tmp_path / "house.toml").write_bytes(TINY_FILE.read_bytes())
    run = train(tmp_path / "run", config=tmp_path / "run.toml", tables=64, hidden=[16])
    stored = json.loads((run.folder / "settings.json").read_text())
    assert (stored["settings"]["hidden"], stored["settings"]["rules"]["kennel"]) == ([16], 5)
    assert stored["versions"]["torch"]
    assert load_agent(run.folder / "best.safetensors", TINY, 3).layers[0][1].shape == (16,)
    assert (run.folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    data, logged = next((run.folder / "tensorboard").iterdir()).read_bytes(), []
    while data:
        (size,) = struct.unpack_from("<Q", data)
        logged.append(Event.FromString(data[12 : 12 + size]).step)
        data = data[16 + size :]
    assert logged[1:] == steps_in(run.folder) == [row["steps"] for row in run.metrics]


@pytest.mark.parametrize("settings", [{"pool_share": 0.5}, {"algo": "dqn", "pool_share": 0.5}])
def test_a_checkpoint_restores_the_optimiser_the_average_and_the_pool(tmp_path, settings):
    run = train(tmp_path, **SMALL, **settings, steps=8000)
    saved, learner = RunFolder(tmp_path).read_checkpoint()[0], Learner(run.settings)
    learner.load(saved)
    again = learner.state()
    assert {"pool.3.0.w", "steps"} < saved.keys() == again.keys()
    assert any(name.endswith("exp_avg_sq") for name in saved)
    assert all(np.array_equal(saved[name], again[name]) for name in saved)
    longer = train(tmp_path, resume=True, steps=16_000)
    assert longer.metrics[: len(run.metrics)] == run.metrics
    assert longer.metrics[len(run.metrics)]["learning_rate"] < 0.6 * run.settings.learning_rate


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_or_killed_run_resumes_and_shuts_out_a_second(tmp_path, stop):
    flags = [
        "--rules",
        TINY_FILE,
        "--tables",
        "64",
        "--hidden",
        "8",
        "--threads",
        "1",
        "--no-judge",
    ]
    command = [*HOTDOG, "train", "--out", tmp_path, "--minutes", "0.5", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "metrics.csv").exists() or len(steps_in(tmp_path)) < 2:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        with pytest.raises(HotDogError, match="another run is training"):
            train(tmp_path, resume=True)
        process.send_signal(stop)
        said = process.stderr.read()
    assert "Traceback" not in said
    assert (process.returncode, "Stopped and saved" in said) == (
        130,
        True,
    ) or stop == signal.SIGKILL
    before = steps_in(tmp_path)
    train(tmp_path, resume=True, steps=before[-1] + 3000)
    after = steps_in(tmp_path)
    assert after[: len(before)] == before
    assert after == sorted(set(after)) != before


@pytest.mark.parametrize("writes", range(1, 11))
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, writes):
    left = iter(range(writes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(HotDogError, match=r"cannot write .*No space left"):
            train(tmp_path, **SMALL, steps=2500)
    assert not list(tmp_path.rglob("*.tmp"))
    run = train(tmp_path, resume=True)
    assert run.steps >= 2500
    assert steps_in(tmp_path) == sorted(set(steps_in(tmp_path)))
    assert (tmp_path / "best.safetensors").exists()


def test_a_loss_that_turns_nan_leaves_the_last_good_checkpoint(tmp_path):
    good = train(tmp_path, **SMALL, steps=2000).agent.read_bytes()
    with pytest.raises(HotDogError, match=r"NaN.*last good checkpoint"):
        train(tmp_path, resume=True, steps=10**6, learning_rate=1e30)
    assert (tmp_path / "agent.safetensors").read_bytes() == good
    assert train(tmp_path, resume=True, steps=4000, learning_rate=1e-3).steps >= 4000


def test_a_damaged_checkpoint_falls_back_on_the_one_before(tmp_path):
    train(tmp_path, **SMALL, steps=4000)
    older, newer = sorted((tmp_path / "checkpoints").iterdir())
    newer.write_bytes(newer.read_bytes()[:-2000] + bytes(2000))
    assert RunFolder(tmp_path).read_checkpoint()[1][-1]["steps"] == int(older.stem)
    older.write_bytes(b"")
    with pytest.raises(HotDogError, match="every checkpoint"):
        train(tmp_path, resume=True)


def test_a_run_is_never_overwritten_or_resumed_as_another(tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    train(tmp_path, **SMALL, steps=500)
    before = contents()
    with pytest.raises(HotDogError, match="never overwrites"):
        train(tmp_path, **SMALL, steps=500)
    with pytest.raises(HotDogError, match="cannot be resumed with rules young"):
        train(tmp_path, resume=True, rules="young")
    assert contents() == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"stepz": 5}, "did you mean 'steps'"),
        ({"steps": 5, "minutes": 1}, "not both"),
        ({"algo": "a2c"}, "algo"),
        ({"opponents": ["nobody"]}, "unknown agent"),
        ({"device": "cuda:99"}, "device 'cuda:99'"),
        ({"num_players": 3, "judge": True}, "two players"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_wrong_settings_leave_no_folder(tmp_path, settings, cause):
    with pytest.raises(HotDogError, match=cause):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()
