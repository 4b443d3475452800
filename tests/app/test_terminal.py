"""What the terminal shares with the page: keys that are meant, true words, and records."""

import hashlib
import json
import os
import re
import sys
import threading
import time

import pytest

from hotdog_agents import bench, load_agent, read_records
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_app.play.match import Match
from hotdog_app.play.names import short_names
from hotdog_app.terminal import game, keys
from hotdog_app.terminal.game import play_match
from hotdog_app.terminal.wording import how_to_play
from hotdog_app.web.lobby import Lobby
from hotdog_env import Rules
from recorded import THREE_WAY_TIE, WHY_IT_FELL, damaged, record_of, record_with_long_names
from support import TINY_FILE, random_network

LONG_ROUND = Rules(coins=[1] * 20, doubler=False)


@pytest.mark.parametrize(
    "typed", [[b"dd"], [b"d", b"d"], [b"d", b"dddd", b"dddd"]], ids=["ahead", "double", "held"]
)
def test_a_key_that_comes_too_soon_answers_no_further_question(typed, monkeypatch, capsys):
    """Each part is typed once the game waits for a key, and then the person leaves."""
    ours, theirs = pytest.importorskip("pty").openpty()
    parts, next_key = iter([*typed, b"q"]), keys.Keyboard.next_key

    def typing(keyboard):
        threading.Thread(target=os.write, args=[ours, next(parts)]).start()
        return next_key(keyboard)

    clock = iter(range(1000))  # ticks of 10 ms, however busy the machine is
    fake_time = {"monotonic": lambda: next(clock) / 100, "sleep": lambda _: time.sleep(0.02)}
    monkeypatch.setattr(keys, "time", type("Time", (), fake_time))
    monkeypatch.setattr(keys.Keyboard, "next_key", typing)
    with open(theirs) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        match = Match(LONG_ROUND, ["odds"], [load_agent("odds", LONG_ROUND)], seed=1)
        play_match(match, None, pause=0)
    os.close(ours)
    assert match.table().players[0].coins == (1, 1)
    assert ("counted once" in capsys.readouterr().out) == (len(typed) > 1)


def test_the_dice_have_letters_and_a_script_may_still_give_their_places(hotdog):
    assert not any(key.isdigit() for key in game.ACTION_KEYS)
    screens = [
        hotdog("play", "--against", "random", "--seed", 1, keys=f"s\nd\n{key}\n" * 200)[1]
        for key in "b2"
    ]
    moves = [re.findall(r"You take .*", screen) for screen in screens]
    assert moves[0] == moves[1] != []
    assert "[b] take" in screens[0]


def test_following_the_marks_costs_nothing_and_the_review_adds_up(hotdog, monkeypatch, capsys):
    shown = []

    def marked_key(keyboard):
        shown.append(capsys.readouterr().out)
        choices = re.findall(r"\[(\w)\] \w+ .*\n.*wins (.*)", shown[-1])
        return next(key for key, hint in choices if "<- best" in hint or len(choices) == 1)

    monkeypatch.setattr(keys.Keyboard, "next_key", marked_key)
    out = hotdog("play", "--hints", "--against", "random", "--rules", "no-refill", "--seed", 1)[1]
    lines = re.findall(r"^│ {1,4}([-+]?[\d.]+)  (\w+ \w+|Luck)", out, re.MULTILINE)
    assert [words for _, words in lines] == [
        *("At the", "Your mistakes", "Mistakes by", "Luck", "At the")
    ]
    *parts, end = (float(figure) for figure, _ in lines)
    assert (sum(parts), parts[1]) == (pytest.approx(end), 0)
    words = " ".join(out.replace("│", " ").split())
    assert re.search(
        r"Round \d+, dice .*: you on space \d+, .*; random on .* random chose to", words
    )


def test_the_rival_that_takes_the_place_of_trained_is_announced(hotdog):
    assert "you play against odds" in hotdog("play", "--rules", TINY_FILE)[2]
    assert "odds" not in hotdog("play", "--rules", TINY_FILE, "--against", "odds")[2]


def test_how_to_play_tells_only_of_what_these_rules_have():
    words = ["x2", "refill", "bone", "nobody wins"]
    bare = Rules(coins=[1], poops=3, doubler=False, dice=[[1], [2]], max_rounds=9)
    assert [word in how_to_play(Rules()) for word in words] == [True, True, True, False]
    assert [word in how_to_play(bare) for word in words] == [False, False, False, True]


def test_a_tie_is_explained(hotdog, tmp_path):
    (tmp_path / "tie").write_text(record_of(Rules(), **THREE_WAY_TIE))
    assert re.findall("A tie.*", hotdog("replay", "tie")[1]) == WHY_IT_FELL


@pytest.mark.parametrize(
    ("names", "telling"),
    [
        (["You", "runs/ppo/seed-1/agent.safetensors"], ["You", "runs/ppo/seed-1"]),
        (["/home/me/work/december/runs/ppo/"], ["runs/ppo"]),
        ([f"runs/{a}-self-play/seed-1/best.safetensors" for a in ("ppo", "dqn")], ["ppo", "dqn"]),
        ([f"{a}/a-long-experiment/seed-1/final" for a in ("old", "new")], ["old", "new"]),
        ([f"experiments/december/ppo/seed-{n}" for n in (1, 2)], ["seed-1", "seed-2"]),
        (
            [f"x/{a}/a-long-experiment/seed-{n}" for a, n in [("ppo", 1), ("ppo", 2), ("dqn", 1)]],
            ["ppo.*seed-1", "ppo.*seed-2", "dqn.*seed-1"],
        ),
    ],
)
def test_a_long_name_keeps_its_telling_part(names, telling):
    short = short_names(names)
    assert all(map(re.search, telling, short)), short
    assert max(map(len, short)) <= 20


def test_a_name_is_told_from_those_in_a_records_other_games(hotdog, tmp_path):
    record = record_with_long_names(tmp_path)
    lines = hotdog("replay", record, "--list")[1].splitlines()
    assert ("ppo" in lines[3], "dqn" in lines[5]) == (True, True)
    assert "dqn" in hotdog("replay", record, "--game", 5)[1]


@pytest.fixture
def games(hotdog, tmp_path):
    bench(["odds", "random"], games=6, record="games")
    games = list(read_records("games"))
    (tmp_path / "games").write_text(damaged((tmp_path / "games").read_text()))
    return games


def test_a_records_games_are_listed_and_a_damaged_one_blocks_no_other(hotdog, games):
    _, *lines = hotdog("replay", "games", "--list")[1].splitlines()
    assert (len(lines), "damaged: games, line 3" in lines[1]) == (6, True)
    assert "breaks the rules: games, line 4: the dice cannot show" in lines[2]
    last = games[5]
    rounds, winner = last.tables()[-1].round, last.seats[last.winner]
    assert lines[5].replace(",", "").split() == ["6", str(rounds), winner, *last.seats]
    listed = json.loads(hotdog("replay", "games", "--list", "--json", "--game", 5)[1])["games"]
    assert [(each["number"], each["winner"]) for each in listed] == [
        (5, games[4].winner),
        (6, last.winner),
    ]
    assert [hotdog("replay", "games", "--game", n)[0] for n in (2, 3, 4, 7)] == [2, 2, 0, 2]
    assert "--game 5 shows" in hotdog("replay", "games", "--game", 4)[2]


@pytest.mark.parametrize("newer", ['"format_version": 2', '"format_version": 1, "x": 0'])
def test_a_record_of_a_newer_release_is_not_called_damaged(hotdog, tmp_path, newer):
    text = record_of(Rules(), **THREE_WAY_TIE).replace('"format_version": 1', newer)
    (tmp_path / "new").write_text(text.replace('"x": 0, "rules": {', '"rules": {"cats": 1, '))
    listed = hotdog("replay", "new", "--list")[1]
    assert ("from a newer release" in listed, "damaged" in listed) == (True, False)


def test_one_chance_in_eight_is_13_percent_as_on_the_page(hotdog):
    out = hotdog("play", "--against", "odds", "--seed", 1)[1]
    assert ("13% chance of poop" in out, "13% poop" in out, "12%" in out) == (True, True, False)


def test_a_record_has_the_hash_of_the_agent_that_played(tmp_path):
    path = tmp_path / "agent"
    save_agent_file(random_network("standard"), path)
    played = hashlib.sha256(path.read_bytes()).hexdigest()
    in_terminal = Match(Rules(), [str(path)], [load_agent(path)], seed=0)
    lobby = Lobby(Rules(), [str(path)])
    save_agent_file(random_network("standard", seed=1), path)  # its training goes on
    assert played in in_terminal.record()
    game = lobby.new_game({"rules": "standard", "agents": [str(path)]}, iter([0]))
    assert played in game.record()


def test_the_small_presets_can_be_played_with_hints(hotdog):
    for preset in ("poker-hand", "poker-short"):
        status, out, _ = hotdog("play", "--rules", preset, "--hints", keys="s\nd\na\n" * 40)
        assert (status, "reach" in out, "At the end" in out) == (0, True, True)


def test_stepping_back_and_from_game_to_game(hotdog, games):
    out = hotdog("replay", "games", "--step", keys="bffbnpp")[1]
    places = [game + step for game, step in re.findall(r"Game (\d) of 6, step (\d)", out)]
    assert places == ["11", "11", "12", "13", "12", "41", "11", "11"]
    screens = re.split(r"Game \d of 6.*(?:\n.*quit)?", out)
    assert screens[2] == screens[4] != screens[3]
    assert (out.count("Passed over 2"), out.count("No further game")) == (2, 1)
