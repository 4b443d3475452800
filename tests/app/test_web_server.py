import dataclasses
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hotdog_agents import load_agent
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_app.play.match import Match
from hotdog_app.web import games, records
from hotdog_app.web.guards import Refusal
from hotdog_app.web.lobby import Lobby
from hotdog_env import Rules
from serving import serving
from support import SAMPLES, random_network


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name in ("mine", "secret"):
        save_agent_file(random_network("standard"), folder / name)
    with serving(folder, "--against", "mine", "--seed", "918273645") as running:
        yield running
        out, err = running.stop()
        assert (running.process.returncode, "has stopped" in out) == (0, True)
        assert "Traceback" not in err


def begin(server, *agents, watch=False):
    return server.call("games", {"rules": "standard", "agents": agents, "watch": watch})


def move(server, game, **more):
    action = game["actions"][0] if game["actions"] else None
    return server.call(
        f"games/{game['id']}/moves", {"turn": game["turn"], "action": action, **more}
    )


def advice(server, game):
    while (found := server.call(f"games/{game['id']}/coach"))["solver"] == "pending":
        time.sleep(0.05)
    return found


def test_no_reply_holds_the_seed_a_closed_fist_or_a_coin_to_come(server):
    game, replies = begin(server, "mine"), []
    while not game["over"]:
        record = server.raw(f"/api/games/{game['id']}/record")[1]
        assert "9182736" not in json.dumps([game, record, advice(server, game)])
        replies.append((game, json.loads(record.splitlines()[1])))
        game = move(server, game)
    for earlier, recorded in replies:
        played = [frame for frame in game["frames"] if frame["turn"] <= earlier["turn"]]
        assert earlier["frames"] == played
        told = [e for f in played for e in f["events"] if e["kind"] in ("draw", "stop", "refill")]
        assert sum(len(seat) for each in recorded["rounds"] for seat in each["draws"]) == len(told)
    assert "9182736" in server.raw(f"/api/games/{game['id']}/record")[1]


def test_a_move_sent_many_times_at_once_plays_once(server):
    game = begin(server, "odds", "odds")
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: move(server, game), range(8)))
    assert {reply["turn"] for reply in replies} == {1}
    assert sum(reply["played"] for reply in replies) == 1
    assert server.call(f"games/{game['id']}")["turn"] == 1


def test_the_review_adds_up_and_perfect_play_makes_no_mistakes(server):
    advice(server, begin(server, "odds"))
    game = move(server, begin(server, "random", "optimal", watch=True), skip=True)
    found = advice(server, game)
    review, won = found["review"], game["frames"][-1]["winner"] == 0
    own, rival = review["accounts"]
    assert found["frame_values"][-1] == won
    assert 50 + review["luck"] + own["total"] + rival["total"] == pytest.approx(100 * won)
    assert (own["total"] < -1, rival["total"]) == (True, 0)
    assert own["listed"][0]["points"] <= own["listed"][-1]["points"] < 0


def test_a_downloaded_game_replays_frame_for_frame(server):
    game = move(server, begin(server, "random", "odds", "random", watch=True), skip=True)
    record = server.raw(f"/api/games/{game['id']}/record")[1]
    uploaded = server.call("records", record.encode("utf-16"))
    replay = move(server, server.call(f"records/{uploaded['id']}/replays", {}), skip=True)
    assert (replay["mode"], replay["over"]) == ("replay", True)
    assert replay["frames"] == [{**frame, "mixes": {}} for frame in game["frames"]]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("games", {"rules": "standard", "agents": ["secret"]}, 400),
        ("games", {"rules": "standard", "agents": ["json:dumps"]}, 400),
        ("games", {"rules": "young", "agents": ["mine"]}, 400),
        ("games", {"rules": str(SAMPLES / "v1" / "tiny.toml"), "agents": ["odds"]}, 400),
        ("games", {"rules": "standard", "agents": ["odds"] * 4}, 400),
        ("games", {"rules": [], "agents": [[]]}, 400),
        ("games", b"[", 400),
        ("games", b" " * 5000, 413),
        ("games/nothing", None, 404),
        ("records", b"\xff\x00\xfe", 400),
        ("records", b"hello", 400),
        ("records/nothing", None, 404),
        ("unfinished", {"ids": 7}, 400),
        ("games", {"rules": "standard", "agents": ["odds"], "fingerprint": "old"}, 409),
    ],
    ids=range(14),
)
def test_what_is_refused(server, path, body, status):
    reply = server.call(path, body)
    assert (reply["status"], bool(reply["error"])) == (status, True)


def test_a_game_that_the_record_lacks_is_refused(server):
    uploaded = server.call("records", (SAMPLES / "v1" / "games.jsonl").read_bytes())
    assert server.call(f"records/{uploaded['id']}/replays?game=9", {})["status"] == 400


def test_an_upload_that_is_too_large_is_refused_unread(server):
    too_many = server.call("options")["max_upload"] + 1
    assert server.raw("/api/records", b"", **{"Content-Length": str(too_many)})[0] == 413


def test_the_longest_unused_record_makes_room(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORDS", 2)
    held, upload = records.RecordStore(), (SAMPLES / "v1" / "games.jsonl").read_bytes()
    first, second = held.add(records.Record(upload)), held.add(records.Record(upload))
    held.get(first.id)
    held.add(records.Record(upload))
    assert held.get(first.id) is first
    with pytest.raises(Refusal, match="does not hold"):
        held.get(second.id)


@pytest.mark.parametrize("action", [7, None, True, "1", 4])
def test_an_illegal_move_changes_nothing(server, action):
    while 1 not in (game := begin(server, "odds"))["actions"]:
        pass
    assert move(server, game, action=action)["status"] == 400
    assert server.call(f"games/{game['id']}")["turn"] == 0


def test_only_its_own_page_may_call(server):
    assert server.raw("/", Origin=server.url.rstrip("/"))[0] == 200
    assert server.raw("/", Host=f"localhost:{server.port}")[0] == 200
    assert server.raw("/api/options", Host=f"example.invalid:{server.port}")[0] == 403
    assert server.raw("/api/games", "{}", Origin="http://example.invalid")[0] == 403
    assert server.raw("/api/games", "{}", Origin="http://127.0.0.1:1")[0] == 403
    assert server.raw("/../routes.py")[0] == 404


def test_a_busy_port(hotdog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = hotdog("play", "--web", "--no-browser", "--port", taken.getsockname()[1])
    assert (status, "it is busy" in err) == (2, True)


def test_past_the_limit_only_a_finished_or_idle_game_makes_room(monkeypatch):
    def game():
        return games.Game(Match(Rules(), ["odds"] * 2, [load_agent("odds")] * 2, 0, person=False))

    monkeypatch.setattr(games, "MAX_GAMES", 2)
    held = games.GameStore()
    first, second = held.add(game()), held.add(game())
    with pytest.raises(Refusal, match="2 games are open"):
        held.add(game())
    second.move(0, None, skip=True)
    held.add(game())
    assert held.get(first.id) is first
    first.last_used -= games.IDLE_SECONDS + 1
    held.add(game())
    with pytest.raises(Refusal, match="does not hold"):
        held.get(first.id)


def test_games_go_on_while_the_solver_is_not_ready():
    lobby = Lobby(Rules(kennel=30), ["optimal"])
    assert (
        lobby.new_game({"rules": "custom", "agents": ["odds"]}, iter([0])).source.rules.kennel == 30
    )
    with pytest.raises(Refusal, match="still working"):
        lobby.new_game({"rules": "custom", "agents": ["optimal"]}, iter([0]))


def test_optimal_plays_one_hand_of_three_if_it_is_asked_for():
    one_hand = dataclasses.replace(Rules.load("poker-hand"), coins=[1, 2], doubler=False)
    lobby = Lobby(one_hand, ["optimal", "odds"])
    game = lobby.new_game({"rules": "custom", "agents": ["optimal", "optimal"]}, iter([0]))
    assert game.move(0, 0, skip=True)
    assert '"name": "optimal"' in game.record()
    assert "optimal" not in lobby.options()["agents"]["custom"][4]
