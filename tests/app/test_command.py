import csv
import json
import os
import re
import runpy
import signal
import subprocess
import sys

import pytest
from PIL import Image

from hotdog_agents import read_records
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_app.commands import dispatch
from hotdog_app.commands.dispatch import _parser
from hotdog_train.flags import typed_setting
from support import HOTDOG, TINY_FILE, random_network

ANY_KEYS = "x\nd\ns\n2\n" * 300
MINE = """
from hotdog_agents import FunctionPolicy, load_agent

def factory(rules, num_players):
    print("loading")
    return load_agent("threshold:6", rules, num_players)

first_legal = FunctionPolicy(lambda observation, mask: mask.argmax())
"""


def test_bench_prints_one_json_object_with_a_users_own_agents(hotdog, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    agents = ["mine:factory", "threshold:6", "mine:first_legal"]
    status, out, _ = hotdog("bench", *agents, "--games", "1e2", "--json")
    result = json.loads(out)
    assert (status, result["games"], result["truncated"]) == (0, 300, 0)
    assert [agent["name"] for agent in result["agents"]] == agents
    assert all(agent["low"] < agent["win_rate"] < agent["high"] for agent in result["agents"])
    assert result["head_to_head"][0][1]["value"] == 0.5
    assert [bool(agent["sha256"]) for agent in result["agents"]] == [True, False, True]


def test_names_stay_text_in_every_report(hotdog, tmp_path):
    name = "=1+[bold]<img src=x>$\\x$\x1b"
    save_agent_file(random_network("standard"), tmp_path / name)
    reports = ["--csv", "r.csv", "--html", "r.html"]
    status, out, _ = hotdog("bench", name, "odds", "random", "--games", 20, *reports)
    assert (status, "=1+[bold]<img src=x>" in out, "\x1b" in out) == (0, True, False)
    with open("r.csv", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["name"], row["seed"], len(row["sha256"])) == (f"'{name}", "0", 64)
    assert json.loads(row["rules"])["kennel"] == 18
    page = (tmp_path / "r.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert page.count("<img") == page.count('src="data:image/png') == 2
    assert row["sha256"] in page


def test_a_list_flag_that_is_given_again_adds_to_its_list(hotdog):
    runs = ["--runs", "odds", "threshold:4", "--runs", "threshold:8"]
    result = json.loads(hotdog("bench", "random", *runs, "--games", 2, "--json")[1])
    assert result["runs"] == ["odds", "threshold:4", "threshold:8"]
    hotdog("play", "--against", "odds", "--against", "random", "--record", "game")
    assert next(read_records("game")).seats == ("You", "odds", "random")
    flags = ["train", "--out", "run", "--opponents", "odds", "--opponents", "random"]
    assert typed_setting(_parser().parse_args(flags), "opponents") == ["odds", "random"]


def test_solve_and_its_plot(hotdog, tmp_path):
    status, out, _ = hotdog("solve", "--rules", "no-refill", "--at", "10,14", "--json", "--plot")
    found = json.loads(out)
    assert (status, found["lower"], found["upper"]) == (0, found["value"], found["value"])
    assert found["value"] == pytest.approx(0.211262992, abs=1e-9)
    with Image.open(tmp_path / "solution.png") as picture:
        assert picture.width > 1000
    assert "proven to lie" in hotdog("solve")[1]


def test_exploit(hotdog):
    found = json.loads(hotdog("exploit", "threshold:6", "--rules", TINY_FILE, "--json")[1])
    assert found["best_response_win_rate"] == pytest.approx(0.700356479, abs=1e-8)
    assert (found["exact"], found["lower"]) == (True, found["exploitability"])


def test_train_then_play_then_replay(hotdog, tmp_path):
    status, out, _ = hotdog("train", "--out", "run", "--steps", 500, "--players", 3, "--tables", 64)
    assert (status, "threshold:6" in out) == (0, True)
    command = out.split("Play against it: hotdog ")[1].split()
    status, played, _ = hotdog(*command, "--record", "game.jsonl", keys=ANY_KEYS)
    assert (status, "the kennel first" in played, "'x' is not one of" in played) == (0, True, True)
    sentences = [
        line for line in hotdog("replay", "game.jsonl")[1].splitlines() if line[-1:] in ".!"
    ]
    assert len(sentences) > 20
    remaining = iter(played.splitlines())
    assert all(sentence in remaining for sentence in sentences)


def test_play_alone_meets_the_trained_agent_with_hints_and_a_review(hotdog):
    status, out, _ = hotdog("play", "--hints", "--seed", 1, keys=ANY_KEYS)
    assert (status, "trained draws" in out, "perfect play: 100% of the time" in out) == (
        0,
        True,
        True,
    )
    assert "better to" in " ".join(out.split("Your mistakes")[1].replace("│", " ").split())


def test_leaving_early_keeps_a_record_and_later_games_join_it(hotdog, tmp_path):
    for keys in ("", "d\nquit\n"):
        status, out, _ = hotdog("play", "--against", "odds", "--record", "g.jsonl", keys=keys)
        assert (status, "Goodbye" in out) == (0, True)
    assert [game.winner for game in read_records("g.jsonl")] == [None, None]
    assert "unfinished" in hotdog("replay", "g.jsonl", "--game", 2)[1]
    assert hotdog("replay", "g.jsonl", "--game", 2, "--gif", "g.gif")[0] == 0
    with Image.open(tmp_path / "g.gif") as animation:
        assert animation.n_frames >= 2


def test_single_keys_and_ctrl_c_at_a_real_terminal():
    pty = pytest.importorskip("pty")
    termios = pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    before, shown = termios.tcgetattr(theirs), b""
    command = [*HOTDOG, "play", "--against", "odds", "--seed", "1", "--pause", "0"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE) as process:
        for questions, key in enumerate([b"z", b"s", b""], 1):
            while shown.count(b"Your move") < questions:
                shown += os.read(ours, 4096)
            os.write(ours, key)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, b"You stop with" in shown) == (130, True)
    assert termios.tcgetattr(theirs) == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("dance", "invalid choice"),
        ("bench odds", "2 or more agents"),
        ("bench odds odds --games many", "--games"),
        ("bench odds odds --players 5", "2 to 4"),
        ("bench odds odds --rules notes.txt", "not valid TOML"),
        ("bench odds notes.txt", "damaged"),
        ("bench odds odds --csv a --html a", "already uses"),
        ("bench odds odds --csv notes.txt/a", "not a folder"),
        ("play --against odds odds odds odds", "2 to 4"),
        ("play --against odds odds --players 2", "does not fit"),
        ("play --record notes.txt", "will not write over"),
        ("play --seed -1", "seed"),
        ("play --rules young --players 3 --against trained@0.1", "no trained@0.1 agent"),
        ("solve --at 3", "two spaces"),
        ("solve --players 3", "two players"),
        ("solve --plot notes.txt", "will not write over"),
        ("solve --plot chart.txt", "ends in .pdf, .svg or .png"),
        ("exploit nobody", "unknown agent"),
        ("replay notes.txt", "notes.txt is not a game record"),
        ("replay notes.txt --list", "notes.txt is not a game record"),
        ("replay notes.txt --step --json", "does not go with"),
        ("replay missing", "cannot read"),
        ("train --out notes.txt", "not a folder"),
        ("train --out run --config notes.txt", "not valid TOML"),
    ],
)
def test_bad_input_gives_one_line(hotdog, tmp_path, command, cause):
    (tmp_path / "notes.txt").write_text("my notes")
    status, out, err = hotdog(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("notes.txt", "my notes")
    ]


def test_without_the_extras_the_game_plays_and_training_says_what_to_install(tmp_path):
    code = """
import sys
sys.modules.update(torch=None, pygame=None)
from hotdog_app.cli import main
assert main(["bench", "trained", "odds", "--games", "10"]) == 0
sys.exit(main(["train", "--out", "run"]))
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].endswith('pip install ".[train]"')


def test_without_jax_its_modules_say_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    for module in ("hotdog_env.jax", "hotdog_env.jaxmarl", "hotdog_agents.jax"):
        with pytest.raises(ImportError, match=r"needs the \[jax\] extra"):
            runpy.run_module(module)


@pytest.mark.parametrize("command", dispatch.COMMANDS)
def test_every_flag_has_help_that_names_only_flags_of_its_command(command):
    (commands,) = dispatch._parser()._subparsers._group_actions
    parser = commands.choices[command]
    for action in parser._actions:
        assert action.help, action.dest
        assert set(re.findall(r"--[a-z-]+", action.help)) <= set(parser._option_string_actions)
