"""An interrupted benchmark goes on from what it had, and from nothing else."""

import shutil
import sys
import warnings

import pytest

from hotdog_agents import bench, read_records
from hotdog_agents.arena.lineup import LineUp

MODULE = """
from pathlib import Path
from hotdog_agents import load_agent

def agent(rules, num_players):
    return load_agent(Path("weights").read_text(), rules, num_players)
"""
AGENTS = ["weighted:agent", "random", "odds"]


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weighted", raising=False)
    (tmp_path / "weighted.py").write_text(MODULE)
    (tmp_path / "weights").write_text("threshold:2")
    return tmp_path / "weights"


def interrupted(**options):
    def in_the_last_line_up(what, done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench(AGENTS, games=100, progress=in_the_last_line_up, **options)


def test_an_agent_that_plays_as_before_is_not_played_again(weights, monkeypatch):
    whole = bench(AGENTS, games=100, record="whole")
    interrupted(record="resumed")
    played, play = [], LineUp.play
    monkeypatch.setattr(LineUp, "play", lambda *given: played.append(1) or play(*given))
    assert bench(AGENTS, games=100, record="resumed") == whole
    assert len(played) == 1
    assert list(read_records("resumed")) == list(read_records("whole"))


def test_an_agent_whose_weights_changed_behind_its_module_plays_again(weights):
    interrupted()
    weights.write_text("threshold:9")
    with warnings.catch_warnings(action="error"):
        assert bench(AGENTS, games=100) == bench(AGENTS, games=100, resume=False)


def test_an_entry_that_is_cut_short_is_played_again(weights, cache):
    interrupted(record="games")
    entry = next((cache / "bench").glob("*.jsonl"))
    entry.write_bytes(entry.read_bytes()[:-10])
    bench(AGENTS, games=100, record="games")
    assert len(list(read_records("games"))) == 300


@pytest.mark.filterwarnings("ignore:going on from")
def test_neither_another_run_nor_a_lost_cache_takes_a_runs_games(weights, cache):
    def meanwhile(what, done, total):
        if done == 2:
            bench(AGENTS, games=100, record="inner")
        if done == total:
            shutil.rmtree(cache / "bench")
            (cache / "bench").touch()

    bench(AGENTS, games=100, record="outer", progress=meanwhile)
    assert list(read_records("outer")) == list(read_records("inner"))
