"""A user's algorithm may give any policy, and have settings of its own."""

import dataclasses
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from own_learners import Normed, Remembering, Wrapped

from hotdog_agents import bench, exploit, load_agent
from hotdog_agents.policies.trust import no_class_named
from hotdog_env import HotDogError
from hotdog_train import TrainSettings, compare, run_script, train, train_seeds
from support import SAMPLES, SMALL_RUN, TINY, TINY_FILE, positions
from work_clock import keep_time_by_work

BRIEF = {"rules": TINY, "steps": 200, "eval_every": 100, "judge": False}
FLAGS = ["--rules", TINY_FILE, "--steps", 100, "--eval-every", 100, "--no-judge"]


@pytest.fixture(autouse=True)
def as_a_new_program(monkeypatch):
    monkeypatch.setattr("hotdog_app.commands.train.GAMES", 2)
    with no_class_named():
        yield


def answers(policy):
    observations, masks = positions(TINY, steps=5)
    if not hasattr(policy, "probabilities_at"):
        return policy.probabilities(observations, masks)
    rows = np.arange(len(masks))
    return policy.probabilities_at(
        observations, masks, tables=rows, seats=0 * rows, starts=rows < 0
    )


@pytest.mark.parametrize("algo", [Normed, Wrapped, Remembering])
def test_any_agent_is_measured_kept_resumed_and_loaded(tmp_path, algo):
    given = {}
    run = train(
        tmp_path,
        algo=algo,
        **BRIEF,
        keep_every=100,
        callback=lambda at, _, agent: given.update({at: agent}),
    )
    kept = load_agent(tmp_path / "agents" / f"{100:013d}.safetensors", TINY)
    assert np.array_equal(answers(kept), answers(given[100]))
    assert np.array_equal(answers(load_agent(run.folder, TINY)), answers(given[200]))
    assert not np.allclose(answers(given[100]), answers(given[200]))
    whole = train(tmp_path / "whole", algo=algo, **BRIEF | {"steps": 300}, keep_every=100)
    assert train(tmp_path, resume=True, steps=300).agent.read_bytes() == whole.agent.read_bytes()
    with pytest.raises(HotDogError, match="trained for 2 players"):
        load_agent(tmp_path, TINY, 3)


def test_a_stored_class_runs_only_if_it_is_named_or_trusted(hotdog, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    shutil.copy(sys.modules["own_learners"].__file__, "passed_around.py")
    _, out, _ = hotdog("train", "--out", "run", "--algo", "passed_around:Normed", *FLAGS)
    assert out.rstrip().endswith("--against run --trust-code")
    game = ["--rules", TINY_FILE]
    commands = [
        ["bench", "run", "odds", "--games", 2, *game],
        ["exploit", "run/best.safetensors", *game],
        ["play", "--against", "run", *game],
        ["compare", "run", "--metric", "exact"],
        ["train", "--out", "run", "--resume"],
        ["train", "--out", "next", "--opponents", "run", "--tables", 8, *FLAGS],
    ]
    for command in commands:
        del sys.modules["passed_around"]
        status, _, error = hotdog(*command)
        assert (status, "--trust-code" in error, "passed_around" in sys.modules) == (2, True, False)
        assert hotdog(*command, "--trust-code")[0] == 0, command
    assert hotdog("bench", "passed_around:Normed:run", "odds", "--games", 2, *game)[0] == 0
    assert hotdog(*commands[4], "--algo", "passed_around:Normed")[0] == 0
    with pytest.raises(HotDogError, match="trust_code=True"):
        load_agent("run", TINY)
    assert bench(["run", "odds"], TINY, games=2, trust_code=True).games == 2
    del sys.modules["passed_around"]


def test_an_agent_with_memory_is_compared_by_a_bound_that_is_marked(hotdog):
    train_seeds("memory", [0, 1], algo=Remembering, **BRIEF)
    (plain,) = train_seeds("plain", [0], algo=Normed, **BRIEF)
    comparison = compare(["memory", "plain"], metric="exact", games=40, response_minutes=0)
    bounded, exact = comparison.methods
    assert (bounded.label(), exact.label()) == ("memory (lower bound)", "plain")
    assert bounded.runs[0].scores == [exploit("memory/seed-0", TINY, minutes=0).lower]
    assert exact.final.value == exploit(plain.agent, TINY).exploitability
    assert comparison.head_to_head[0][1] is not None
    assert comparison.chance_of_beating[0][1] is None
    assert "memory are lower bounds" in " ".join(comparison.caveats)
    flags = ["--metric", "exact", "--games", 0, "--response-minutes", 0, "--trust-code"]
    assert "at least" in hotdog("compare", "memory", "plain", *flags)[1]


@pytest.mark.slow
def test_the_search_for_a_bound_shows_progress_that_only_grows(tmp_path, monkeypatch):
    train_seeds(tmp_path, [0], algo=Remembering, **BRIEF)
    keep_time_by_work(monkeypatch)
    shown = []

    def watch(_what, done, _total):
        shown.append(done)

    compare([tmp_path], metric="exact", games=0, response_minutes=0.03, progress=watch)
    assert len(set(shown)) > 2
    assert shown == sorted(shown)


@pytest.mark.slow
def test_a_notebooks_algorithm_trains_and_plays_in_workers(tmp_path):
    notebook = {"__name__": "__main__"}
    exec(Path(sys.modules["own_learners"].__file__).read_text(), notebook)
    (run,) = train_seeds(tmp_path, [0], workers=2, algo=notebook["Remembering"], pace=2, **BRIEF)
    request = {"agents": [run.folder, "odds"], "rules": TINY, "games": 20}
    assert bench(**request, workers=2) == bench(**request)


def test_own_settings_are_keywords_flags_and_keys_and_are_recorded(hotdog):
    Path("mine.toml").write_text('algo = "own_learners:Normed"\npace = 3\nhidden = 6\n')
    assert (
        hotdog("train", "--out", "run", "--config", "mine.toml", "--hidden", 7, "--bold", *FLAGS)[0]
        == 0
    )
    stored = json.loads(Path("run/settings.json").read_text())["settings"]
    assert (stored["pace"], stored["hidden"], stored["bold"]) == (3, 7, True)
    resumed = train("run", resume=True, algo=Normed, pace=3)
    assert (resumed.settings.pace, resumed.settings.hidden) == (3, 7)
    with pytest.raises(HotDogError, match=r"cannot be resumed with pace 4"):
        train("run", resume=True, pace=4)
    for wrong, cause in (
        ({"pace": -1}, "pace must be a number from 0"),
        ({"pac": 1}, "mean 'pace'"),
    ):
        with pytest.raises(HotDogError, match=cause):
            train("other", algo=Normed, **wrong)


@pytest.mark.parametrize(
    ("flags", "shown", "left_out"),
    [
        (
            ["--algo=own_learners:Normed"],
            "--pace X how fast it changes, in % (default: 1.0)",
            "--tables",
        ),
        (["--algo", "nfsp"], "kept for replay (default: 100000)", "--clip-range"),
        ([], "--clip-range X ppo, maskable-ppo:", "--pace"),
    ],
)
def test_the_help_is_that_of_the_algorithm(hotdog, capsys, flags, shown, left_out):
    with pytest.raises(SystemExit):
        hotdog("train", "--help", *flags)
    text = " ".join(capsys.readouterr().out.split())
    assert (shown in text, left_out in text) == (True, False)


def test_a_script_has_its_algorithms_flags(monkeypatch):
    given = {}
    monkeypatch.setattr(sys, "argv", ["script", "--out", "run", "--pace", "2"])
    with pytest.raises(SystemExit, match="0"):
        run_script(lambda **arguments: given.update(arguments), algo=Normed, hidden=9)
    assert (given["pace"], given["hidden"]) == (2, 9)


@pytest.mark.parametrize(
    ("algo", "name", "value"),
    [("dqn", "clip_range", 0.3), ("ppo", "kl_penalty", 0.5), (Normed, "epochs", 3)],
)
def test_another_algorithms_setting_is_left_out_with_a_warning(tmp_path, algo, name, value):
    sizes = {} if algo is Normed else SMALL_RUN
    with pytest.warns(UserWarning, match=f"^{name} does not apply to the algorithm"):
        run = train(tmp_path, algo=algo, **BRIEF | sizes, **{name: value})
    assert name not in run.settings.own


@pytest.mark.parametrize(
    ("field", "cause"),
    [(("seed", int, 1), "cannot be called seed"), (("table", dict, None), "the type int, float")],
)
def test_a_setting_that_cannot_be_a_flag_is_refused(field, cause):
    algo = type("Odd", (Normed,), {"Settings": dataclasses.make_dataclass("Settings", [field])})
    with pytest.raises(HotDogError, match=cause):
        TrainSettings(algo=algo)


def test_the_sample_of_format_3_plays_as_it_did_and_resumes(tmp_path):
    run = shutil.copytree(SAMPLES / "v3" / "own-run", tmp_path / "run")
    expected = json.loads((SAMPLES / "v3" / "expected.json").read_text())
    agent = load_agent(run, TINY, trust_code=True)
    found = agent.probabilities(np.float32(expected["observations"]), np.int8(expected["masks"]))
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-5)
    resumed = train(run, resume=True, steps=300, trust_code=True)
    assert (resumed.steps, resumed.settings.pace) == (300, 0.5)
