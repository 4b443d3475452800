"""Training several seeds: going on, refusing other settings, failures, and signals."""

import json
import os
import signal

import pytest

from hotdog_env import HotDogError
from hotdog_train import compare, train, train_seeds
from hotdog_train.runs.folder import read_checkpoint
from support import SMALL_RUN, TINY_FILE

BRIEF = SMALL_RUN | {"steps": 600, "eval_every": 600, "judge": False}
FLAGS = ["--rules", TINY_FILE, "--tables", 64, "--hidden", 8, "--no-judge", "--eval-every", 600]


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_the_same_call_goes_on_and_other_settings_are_refused(tmp_path):
    out = tmp_path / "method"
    alone = train(out / "seed-0", seed=0, **BRIEF)
    train(out / "seed-1", seed=1, callback=lambda *_: False, **BRIEF)
    finished = files_of(out / "seed-0")
    runs = train_seeds(out, range(3), **BRIEF)
    assert runs[0] == alone
    assert [(run.settings.seed, run.steps) for run in runs] == [(0, 600), (1, 600), (2, 600)]
    assert len({run.agent.read_bytes() for run in runs}) == 3
    assert files_of(out / "seed-0") == finished
    assert len(compare([out]).methods[0].runs) == 3

    everything = files_of(out)
    for changes in ({"algo": "dqn"}, {"steps": 700}, {"hidden": None}, {"judge": None}):
        with pytest.raises(HotDogError, match=f"seed-0 has {next(iter(changes))}"):
            train_seeds(out, [7], **BRIEF | changes)
    with pytest.raises(HotDogError, match="is a single run"):
        train_seeds(out / "seed-0", [7], **BRIEF)
    assert files_of(out) == everything

    longer = train_seeds(out, [0, 7], resume=True, steps=700)
    assert [(run.steps, run.settings.hidden) for run in longer] == [(700, (32,))] * 2


def test_a_seed_that_fails_does_not_lose_the_others(tmp_path):
    train(tmp_path / "seed-0", callback=lambda *_: False, **BRIEF)
    for checkpoint in (tmp_path / "seed-0").glob("checkpoints/*"):
        checkpoint.write_text("damaged")
    with pytest.raises(HotDogError, match=r"seed 0 failed: every checkpoint.*other 1 finished"):
        train_seeds(tmp_path, [0, 1], **BRIEF)
    assert read_checkpoint(tmp_path / "seed-1").steps == 600


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--seeds 1 1", "must all differ"),
        ("--seeds 1 --seed 2", "not both"),
        ("--seeds -1", "each of seeds"),
        ("--seeds 1 --workers 0", "workers must be"),
        ("--seeds 1 --resume", "no seeds to resume"),
        ("--seeds 1 2 --opponents nobody", "seed 1, 2 failed"),
        ("--workers 2", "need --seeds"),
        ("--ray", "need --seeds"),
    ],
)
def test_bad_flags_leave_nothing_behind(hotdog, flags, cause):
    status, _, error = hotdog("train", "--out", "runs", *FLAGS, *flags.split())
    assert status == 2
    assert cause in error
    assert not os.path.exists("runs")


def test_the_command_lists_its_runs(hotdog):
    status, out, _ = hotdog("train", "--out", "a", "--seeds", 4, "--steps", 100, "--json", *FLAGS)
    assert status == 0
    assert [(run["seed"], run["steps"]) for run in json.loads(out)["runs"]] == [(4, 100)]


@pytest.mark.parametrize("workers", [None, pytest.param(2, marks=pytest.mark.slow)])
def test_a_callback_runs_here_and_stops_one_seed_or_all(tmp_path, workers):
    seen = []

    def callback(steps, metrics, agent):
        seen.append((metrics["seed"], steps, len(agent.layers)))
        return metrics["seed"] != 1

    runs = train_seeds(tmp_path, [1, 0], workers=workers, callback=callback, **BRIEF)
    assert sorted(seen) == [(0, 0, 3), (0, 600, 3), (1, 0, 3)]
    assert [(run.steps, run.interrupted) for run in runs] == [(0, True), (600, False)]
    if workers is None:
        with pytest.raises(ZeroDivisionError):
            train_seeds(tmp_path, [2, 3], callback=lambda *_: 1 / 0, **BRIEF)
        assert not (tmp_path / "seed-3").exists()


@pytest.mark.slow
def test_ctrl_c_saves_a_workers_run(tmp_path):
    def interrupt(*_):
        if (tmp_path / "seed-0" / "agents").exists():
            signal.raise_signal(signal.SIGINT)

    endless = BRIEF | {"steps": 10**12, "eval_every": 10**12, "keep_every": 1000}
    with pytest.raises(KeyboardInterrupt):
        train_seeds(tmp_path, [0], workers=2, progress=interrupt, **endless)
    assert read_checkpoint(tmp_path / "seed-0").steps >= 1000
