import json

import numpy as np
import pytest

from hotdog_agents import bench, read_records
from hotdog_env import HotDogError, Rules, hotdog_v1
from hotdog_env.records.reading import read_entries
from hotdog_env.records.writing import check_appendable
from support import SAMPLES


@pytest.fixture
def record(tmp_path):
    bench(
        ["threshold:30", "random", "odds"], num_players=3, games=12, record=tmp_path / "games.jsonl"
    )
    return tmp_path / "games.jsonl"


def test_a_record_holds_the_games_that_were_counted(tmp_path):
    path = tmp_path / "games.jsonl"
    result = bench(["odds", "random"], Rules(max_rounds=9, poops=3), games=60, record=path)
    games = list(read_records(path))
    winners = [None if game.winner is None else game.seats[game.winner] for game in games]
    assert [winners.count(agent.name) for agent in result.agents] == [a.wins for a in result.agents]
    assert winners.count(None) == result.truncated > 0
    assert [game.tables()[-1].winner for game in games] == [game.winner for game in games]
    header = json.loads(path.read_text().splitlines()[0])
    assert (header["seed"], header["rules"]["poops"], header["agents"][0]["name"]) == (0, 3, "odds")


def test_arrays_are_what_the_environment_showed(record):
    game, env = next(read_records(record)), hotdog_v1.parallel_env(3, on_illegal="raise")
    seen, _ = env.reset(seed=0)
    for observations, masks, actions in zip(*game.arrays().values(), strict=True):
        assert np.array_equal([each["observation"] for each in seen.values()], observations)
        assert np.array_equal([each["action_mask"] for each in seen.values()], masks)
        seen, *_ = env.step(dict(zip(env.agents, actions, strict=True)))
    assert (env.agents, env.table().winner) == ([], game.winner)


def test_a_replay_needs_no_random_generator(record, monkeypatch):
    before = [game.tables() for game in read_records(record)]
    monkeypatch.setattr("hotdog_env.engine.narrator.transcribe", None)  # its one way to chance
    assert [game.tables() for game in read_records(record)] == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_records_as_people_save_and_join_them(record, encoding):
    games = list(read_records(record))
    text = record.read_text().replace("\n", "\r\n\r\n").replace('"stop"', '"Stop"')
    record.write_bytes((text + text).encode(encoding))
    assert [game.tables() for game in read_records(record)] == [game.tables() for game in games] * 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda head, game: head.update(format_version=2), "line 1.*upgrade"),
        (lambda head, game: head.pop("format"), "line 1.*not the header"),
        (lambda head, game: head["rules"].update(kennel=0), "line 1.*kennel"),
        (lambda head, game: game.pop("rounds"), "line 2 lacks 'rounds'"),
        (lambda head, game: game.update(rounds=7), "line 2 is not laid out"),
        (lambda head, game: game.update(seats=["a"]), "line 2: seats"),
        (lambda head, game: game.update(first_roller=3), "first_roller"),
        (lambda head, game: game.update(winner=(game["winner"] + 1) % 3), "its ending"),
        (lambda head, game: game["rounds"][0].update(dice=[6, 6]), "dice cannot show"),
        (lambda head, game: game["rounds"][0]["draws"][0].insert(0, 9), "does not hold 9"),
        (lambda head, game: game["rounds"][0]["draws"][0].insert(1, "refill"), "REFILL|bust"),
        (lambda head, game: game["rounds"].append(game["rounds"][0]), "not due"),
    ],
)
def test_a_record_that_breaks_the_rules_is_refused_by_line(record, damage, cause):
    head, game = map(json.loads, record.read_text().splitlines()[:2])
    damage(head, game)
    record.write_text(f"{json.dumps(head)}\n{json.dumps(game)}\n")
    with pytest.raises(HotDogError, match=cause):
        next(read_records(record)).tables()


@pytest.mark.parametrize("damage", [b'{"seats": ["a", ', b"\xff\xfe\x00", b"[1]"])
def test_a_damaged_line_can_be_skipped_and_keeps_its_number(record, damage):
    games, lines = list(read_records(record)), record.read_bytes().splitlines()
    record.write_bytes(b"\n".join([*lines[:2], damage, *lines[3:]]))
    with pytest.raises(HotDogError, match="line 3"):
        list(read_records(record))
    with pytest.warns(UserWarning, match="game 2 is left out.*line 3"):
        assert list(read_records(record, skip_damaged=True)) == [games[0], *games[2:]]
    assert [entry.game() for entry in read_entries(record) if entry.number == 3] == [games[2]]
    check_appendable(record)


def test_a_damaged_header_spoils_only_the_games_under_it(record):
    head, game = record.read_text().splitlines()[:2]
    record.write_text("\n".join([head[:90], game, head, game, head[:90], game, head, game]))
    with pytest.warns(UserWarning, match="left out") as warned:
        assert len(list(read_records(record, skip_damaged=True))) == 2
    assert [str(each.message)[:6] for each in warned] == ["game 1", "game 3"]


@pytest.mark.parametrize(
    "path", ["v1/results.json", "v1/ppo-run/settings.json", "v1/tiny.toml", "v2/agent.safetensors"]
)
def test_a_file_of_another_kind_is_called_that(path):
    with pytest.raises(HotDogError, match="is not a game record"):
        next(read_records(SAMPLES / path, skip_damaged=True))
