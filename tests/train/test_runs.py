"""A run's folder, and its stopping and resuming."""

import csv
import errno
import itertools
import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from hotdog_agents import bench, load_agent
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env import HotDogError
from hotdog_train import TrainSettings, train
from hotdog_train.runs.agents import make_algorithm
from hotdog_train.runs.borrowing import borrowed_torch, seed_generators
from hotdog_train.runs.folder import read_checkpoint
from support import HOTDOG, TINY, TINY_FILE, random_network
from support import SMALL_RUN as SMALL

ALGORITHMS = ["ppo", "mmd", "nfsp", "dqn", "maskable-ppo"]


def steps_in(folder):
    with open(folder / "metrics.csv") as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


def events_in(path):
    data, events = path.read_bytes(), []
    while data:
        (size,) = struct.unpack_from("<Q", data)
        events.append(Event.FromString(data[12 : 12 + size]))
        data = data[16 + size :]
    return events


@pytest.mark.parametrize(
    "settings",
    [
        {"num_players": 4, "pool_share": 0.5, "magnet": 0.1, "opponents": ["self", "random"]},
        *({"algo": algo} for algo in ALGORITHMS[1:]),
    ],
)
@pytest.mark.slow
def test_one_seed_gives_the_same_agent_twice_on_one_thread_or_two(tmp_path, settings):
    state = torch.get_rng_state(), np.random.get_state()[1]
    agents = [
        train(
            tmp_path / str(index),
            **SMALL,
            **settings,
            steps=4000,
            eval_every=4000,
            judge=False,
            seed=seed,
            threads=threads,
        ).agent.read_bytes()
        for index, (seed, threads) in enumerate([(1, 1), (1, 2), (2, 1)])
    ]
    assert agents[0] == agents[1] != agents[2]
    assert torch.equal(torch.get_rng_state(), state[0])
    assert np.array_equal(np.random.get_state()[1], state[1])


def test_the_run_folder(tmp_path, drawn_curve):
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
    logged = [event.step for event in events_in(next((run.folder / "tensorboard").iterdir()))]
    assert logged[2:] == steps_in(run.folder) == [row["steps"] for row in run.metrics]


def test_tensorboards_file_only_grows_and_has_the_time_of_day(tmp_path):
    seen = []

    def look(*_):
        path = max((tmp_path / "tensorboard").iterdir())
        seen.append((path.stat().st_ino, path.read_bytes()))

    train(tmp_path, **SMALL, steps=3000, eval_every=1000, judge=False, callback=look)
    for (file, contents), (same_file, later) in itertools.pairwise(seen):
        assert (file, contents) == (same_file, later[: len(contents)])
        assert len(later) > len(contents)
    train(tmp_path, resume=True, steps=4000)
    first, second = map(events_in, sorted((tmp_path / "tensorboard").iterdir()))
    assert all(event.wall_time > 0 for event in first + second)
    # The mark has TensorBoard drop what it holds from that step on, so that row comes again.
    assert (second[1].HasField("session_log"), [e.step for e in second[1:]]) == (
        True,
        [3000, 3000, 4000],
    )


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.slow
def test_a_checkpoint_restores_the_optimiser_the_average_and_the_pool(tmp_path, algo):
    run = train(
        tmp_path, **SMALL, algo=algo, pool_share=0.5, steps=8000, eval_every=4000, judge=False
    )
    saved, algorithm = read_checkpoint(tmp_path).state, make_algorithm(run.settings)
    algorithm.load(saved)
    again = algorithm.state()
    assert {"state/past/3/0/0", "state/networks/average/head.bias"} < saved.keys() == again.keys()
    assert any(name.endswith("exp_avg_sq") for name in saved)
    assert all(np.array_equal(saved[name], again[name]) for name in saved.keys() - {"outline"})
    longer = train(tmp_path, resume=True, steps=16_000)
    assert longer.metrics[: len(run.metrics)] == run.metrics
    assert longer.metrics[len(run.metrics)]["learning_rate"] < 0.6 * run.settings.learning_rate


@pytest.mark.parametrize(("stop", "algo"), [(signal.SIGTERM, "ppo"), (signal.SIGKILL, "nfsp")])
@pytest.mark.slow
def test_a_stopped_or_killed_run_resumes_and_shuts_out_a_second(tmp_path, stop, algo):
    interval = 5000
    flags = ["--rules", TINY_FILE, "--algo", algo, "--tables", "64", "--hidden", "8", "--no-judge"]
    command = [
        *HOTDOG,
        "train",
        "--out",
        tmp_path,
        "--steps",
        "10000000000",
        "--eval-every",
        str(interval),
        *flags,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "metrics.csv").exists() or len(steps_in(tmp_path)) < 2:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        with pytest.raises(HotDogError, match="another run is training"):
            train(tmp_path, resume=True)
        process.send_signal(stop)
        said = process.stderr.read()
    assert "Traceback" not in said
    is_killed = stop == signal.SIGKILL
    assert process.returncode == (-signal.SIGKILL if is_killed else 130)
    assert ("Stopped and saved" in said) is not is_killed
    before = steps_in(tmp_path)
    # The checkpoint may be a whole interval past the last row, by when the signal came.
    train(tmp_path, resume=True, steps=before[-1] + 2 * interval)
    after = steps_in(tmp_path)
    assert after[: len(before)] == before
    assert after == sorted(set(after)) != before


@pytest.mark.parametrize("writes", range(1, 11))
@pytest.mark.filterwarnings("ignore:cannot write")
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
    assert read_checkpoint(tmp_path).steps == int(older.stem)
    older.write_bytes(b"")
    with pytest.raises(HotDogError, match="every checkpoint"):
        train(tmp_path, resume=True)


def test_a_run_that_has_lost_its_checkpoints_keeps_its_agent(tmp_path):
    run = train(tmp_path, **SMALL, steps=4000, eval_every=2000, judge=False)
    agent = run.agent.read_bytes()
    max((tmp_path / "checkpoints").iterdir()).unlink()
    assert train(tmp_path, resume=True, steps=2000).agent.read_bytes() != agent
    assert (tmp_path / "agents" / f"{4000:013d}.safetensors").read_bytes() == agent
    agent = run.agent.read_bytes()
    shutil.rmtree(tmp_path / "checkpoints")
    with pytest.raises(HotDogError, match=r"lost its checkpoints.*--init"):
        train(tmp_path, resume=True)
    assert run.agent.read_bytes() == agent


@pytest.mark.parametrize(
    "name", ["metrics.csv", "curve.png", "best.safetensors", "agent.safetensors"]
)
def test_a_file_that_another_program_holds_does_not_end_the_run(tmp_path, monkeypatch, name):
    replace, reached = os.replace, [0]

    def replace_unless_held(source, target):
        if os.path.basename(target) == name and (reached[-1] < 3000 or name != "agent.safetensors"):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    settings = {"steps": 3000, "eval_every": 1000, "judge": False}
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_held)
        with pytest.warns(UserWarning, match=name) as warned:
            run = train(tmp_path, **SMALL, **settings, callback=lambda at, *_: reached.append(at))
    assert (run.steps, len(warned), run.agent.exists()) == (3000, 1, True)
    train(tmp_path, resume=True)
    assert steps_in(tmp_path) == [0, 1000, 2000, 3000]


def test_a_run_finds_its_opponents_again_from_another_folder(tmp_path, monkeypatch):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    save_agent_file(random_network(TINY), home / "rival.safetensors")
    save_agent_file(random_network("standard"), elsewhere / "rival.safetensors")  # not the one
    (home / "home_made.py").write_text(
        "from hotdog_agents import load_agent\nrival = load_agent('random')"
    )
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(home)
    train(tmp_path / "run", **SMALL, steps=500, opponents=["rival.safetensors", "home_made:rival"])
    sys.path[:] = [folder for folder in sys.path if folder != str(home)]
    del sys.modules["home_made"]
    monkeypatch.chdir(elsewhere)
    assert train(tmp_path / "run", resume=True, steps=1000, trust_code=True).steps == 1000
    monkeypatch.chdir(home)
    same = ["rival.safetensors", "home_made:rival"]
    assert train(tmp_path / "run", resume=True, steps=1500, opponents=same).steps == 1500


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
        ({"positions": [1, 2, 3]}, "positions must list 2"),
        ({"init": "nobody"}, "unknown agent"),
        ({"algo": "nowhere:Learner"}, "cannot load the algorithm"),
        ({"callback": 3}, "must be a function"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_wrong_settings_leave_no_folder(tmp_path, settings, cause):
    with pytest.raises(HotDogError, match=cause):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_ctrl_c_saves_the_run_and_says_how_to_go_on(hotdog, monkeypatch):
    monkeypatch.setattr(
        "hotdog_agents.console.ProgressBar.__call__",
        lambda *_: signal.raise_signal(signal.SIGINT),
    )
    status, _, said = hotdog(
        "train", "--out", "trained", "--rules", TINY_FILE, "--tables", 8, "--no-judge"
    )
    assert (status, "--out ./trained --resume" in said) == (130, True)
    assert read_checkpoint(Path("trained")).steps > 0


def test_a_run_called_trained_is_told_from_the_shipped_agent(hotdog, monkeypatch):
    monkeypatch.setattr("hotdog_app.commands.train.GAMES", 2)
    _, out, _ = hotdog("train", "--out", "trained", "--steps", 10, "--tables", 8, "--hidden", 4)
    assert "--against ./trained" in out
    with pytest.raises(HotDogError, match=r"write \./trained for the folder"):
        load_agent("trained")
    assert len(load_agent("built-in:trained").layers[-1][0]) > 4
    for name in (
        "./trained",
        Path("trained"),
        TrainSettings(opponents=Path("trained")).opponents[0],
    ):
        assert len(load_agent(name).layers[-1][0]) == 4
    assert bench([Path("trained"), "odds"], games=2).agents[0].name == "./trained"


def test_only_the_runs_own_device_is_seeded_and_it_is_restored(monkeypatch):
    """There is no GPU here, so a stand-in keeps the states of two."""
    states = {"cuda:0": "first", "cuda:1": "second"}
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: states[str(device)])
    monkeypatch.setattr(
        torch.cuda, "set_rng_state", lambda state, device: states.update({str(device): state})
    )
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda _: states.clear())
    monkeypatch.setattr(torch, "zeros", lambda *_, **__: np.zeros(1))
    monkeypatch.setattr(torch, "Generator", lambda _, make=torch.Generator: make())
    for device, changed in (("cpu", []), ("cuda:1", ["cuda:1"])):
        settings = TrainSettings(device=device)
        with borrowed_torch(settings):
            seed_generators(settings)
            assert [name for name, state in states.items() if torch.is_tensor(state)] == changed
        assert states == {"cuda:0": "first", "cuda:1": "second"}
