"""No output destroys what cannot be made again, and no failure of one loses another."""

import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hotdog_agents import bench, read_records
from hotdog_app.commands import bench as bench_command
from hotdog_env import HotDogError
from hotdog_env.support.files import append_lines
from support import HOTDOG, SAMPLES, TINY_FILE

BENCH = ["bench", "odds", "random", "--games", "4"]
RECORD = (SAMPLES / "v1" / "games.jsonl").read_text()
WRITERS = [
    [*BENCH, "--csv"],
    [*BENCH, "--html"],
    [*BENCH, "--record"],
    ["solve", "--rules", TINY_FILE, "--plot"],
    ["replay", SAMPLES / "v1" / "games.jsonl", "--gif"],
    ["play", "--against", "odds", "--record"],
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: f"{command[0]}{command[-1]}")
def test_what_cannot_be_made_again_is_kept_whatever_its_name(hotdog, tmp_path, command):
    shutil.copytree(SAMPLES / "v1" / "ppo-run", "run")
    shutil.copy("run/agent.safetensors", "agent.png")
    shutil.copy(next(Path("run/checkpoints").iterdir()), "checkpoint.png")
    with zipfile.ZipFile("model.png", "w") as model:
        model.writestr("policy.pth", "weights")
    os.symlink("run/metrics.csv", "link.png")
    Path("mine.py").write_text("policy = None")
    kept = ["agent.png", "checkpoint.png", "model.png", "link.png", "mine.py"]
    kept += [path for path in Path("run").rglob("*") if path.is_file()]
    if command[0] != "play":
        hotdog("play", "--against", "odds", "--record", "played")
        Path("games.png").write_text(RECORD + Path("played").read_text(), "utf-16")
        kept.append("games.png")
    before = contents(tmp_path)
    for path in kept:
        status, out, err = hotdog(*command, path)
        assert (status, out, "will not write over" in err) == (2, "", True), path
    assert contents(tmp_path) == before


def test_python_is_guarded_too_and_checks_again_after_the_games(hotdog, tmp_path):
    shutil.copy(TINY_FILE, "rules")
    os.link("rules", "alias")
    with pytest.raises(HotDogError, match="already uses"):
        bench(["odds", "odds"], "rules", record="alias")

    def meanwhile(*_):
        if not os.path.exists("games"):
            hotdog("play", "--against", "odds", "--record", "games")

    with pytest.raises(HotDogError, match="will not write over games") as caught:
        bench(["odds", "odds"], games=4, record="games", progress=meanwhile)
    assert caught.value.result.games == 4
    assert [game.seats[0] for game in read_records("games")] == ["You"]


def test_an_earlier_result_is_replaced_through_a_link_even_inside_a_run(hotdog):
    shutil.copytree(SAMPLES / "v1" / "ppo-run", "run")
    os.symlink("run/games.jsonl", "link")
    for games in (6, 2):
        assert hotdog(*BENCH, "--games", games, "--record", "link", "--csv", "run/b.csv")[0] == 0
        deals = [game.deal for game in read_records("run/games.jsonl")]
        assert deals == [0, 0, 1, 1, 2, 2][:games]
    assert os.path.islink("link")


@pytest.mark.parametrize("command", [WRITERS[2], WRITERS[-1]], ids=["bench", "play"])
def test_a_fifo_is_written_through(hotdog, command):
    os.mkfifo("fifo")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("fifo").read_text()), daemon=True)
    reader.start()
    assert hotdog(*command, "fifo")[0] == 0
    reader.join(60)
    assert (Path("fifo").is_fifo(), "first_roller" in received[0]) == (True, True)


@pytest.mark.slow
def test_standard_output_is_added_to_and_a_reader_that_leaves_costs_no_file(tmp_path):
    with open(tmp_path / "log", "w") as log:
        command = [*HOTDOG, *BENCH, "--json", "--csv", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    result, end = json.JSONDecoder().raw_decode(text := (tmp_path / "log").read_text())
    assert (result["games"], len(text[end:].strip().splitlines())) == (4, 3)

    reading, writing = os.pipe()
    os.close(reading)
    command = [*HOTDOG, *BENCH, "--csv", "table", "--record", "/dev/stdout"]
    done = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)
    assert (done.returncode, len((tmp_path / "table").read_text().splitlines())) == (0, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("failing", ["--record", "--csv"])
def test_a_full_disk_for_one_output_costs_no_other(hotdog, monkeypatch, failing):
    monkeypatch.setattr(bench_command, "to_html", lambda result: f"{result.games} games")
    status, out, err = hotdog(*BENCH, "--json", failing, "/dev/full", "--html", "page")
    assert (status, "No space left" in err, json.loads(out)["games"]) == (2, True, 4)
    assert Path("page").read_text().startswith("4 games")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_played_game_that_cannot_be_recorded_is_kept_elsewhere(hotdog, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    status, _, err = hotdog(*WRITERS[-1], "/dev/full")
    (spare,) = tmp_path.iterdir()
    assert (status, str(spare) in err, len(list(read_records(spare)))) == (2, True, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_games_that_are_added_at_once_all_arrive(tmp_path, encoding):
    path = tmp_path / "games"
    path.write_text(RECORD.rstrip(), encoding)
    each = len(list(read_records(path)))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: append_lines(path, RECORD), range(16)))
    assert len(list(read_records(path))) == 17 * each


def test_an_addition_that_fails_leaves_the_record_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "games").write_text(RECORD)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(HotDogError, match="No space"):
        append_lines(tmp_path / "games", RECORD)
    assert (tmp_path / "games").read_text() == RECORD


def test_a_record_in_another_encoding_is_not_added_to(tmp_path):
    path = tmp_path / "games"
    path.write_text(RECORD, "utf-16")
    with pytest.raises(HotDogError, match="not in UTF-8"):
        append_lines(path, RECORD)
    assert path.read_text("utf-16") == RECORD
