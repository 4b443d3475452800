"""With hidden coins, all that a person is shown is the same whatever the rivals hold.

Under small rules many seeds agree on all that is public, and deal the rivals other coins.
"""

import dataclasses
import json
from collections import defaultdict

import pytest

from hotdog_agents.solver.solution import load_value_function
from hotdog_app.play.coach import Coach
from hotdog_app.play.match import Match, Replay
from hotdog_app.play.outlook import replayed_tables
from hotdog_app.terminal.game import play_match
from hotdog_app.web.advice import advice
from hotdog_app.web.games import Game
from hotdog_app.web.lobby import Lobby
from hotdog_env import Action, HotDogError, Rules, observation_fields
from hotdog_env.records.reading import entries_in

SMALL = Rules(coins=[1, 2, 3], kennel=4, bones=[], dice=[[1], [2]], refill=False, hidden=True)
SET_UPS = [
    (2, False),
    pytest.param(2, True, marks=pytest.mark.slow),
    (3, True),
    pytest.param(4, False, marks=pytest.mark.slow),
]


class Telling:
    """Its probabilities tell its score. If `failing`, so does its error."""

    def __init__(self, rules, players, failing=False):
        self.at, self.failing = observation_fields(rules, players)["score"], failing

    def probabilities(self, observations, masks):
        if self.failing:
            raise ValueError(observations[:, self.at])
        weights = masks * [0.3, 1.0, 9.0, 1.0, 1.0]
        weights[:, 1:2] *= 1 + observations[:, self.at]
        return weights / weights.sum(axis=1, keepdims=True)


def new_match(rules, players, seed, person=True, failing=False):
    agents = [Telling(rules, players, failing)] * (players - person)
    return Match(rules, ["odds"] * len(agents), agents, seed, person)


def only_game(text):
    (entry,) = entries_in(text.encode())
    return entry.game()


def first_round(match):
    """(what seat 0 may know, what it may not), from the whole record. None once coins are up."""
    game = json.loads(match.record().splitlines()[1])
    own, *rivals = game["rounds"][0]["draws"]
    if all(draws[-1] in ("stop", "poop") for draws in (own, *rivals)):
        return None
    public = [[c if c in ("stop", "poop", "refill") else "?" for c in draws] for draws in rivals]
    return repr((game["first_roller"], own, public)), repr(rivals)


class Comparison:
    def __init__(self):
        self.shown, self.hands = {}, defaultdict(set)

    def add(self, known, secret, shown):
        assert self.shown.setdefault(known, shown) == shown
        self.hands[known].add(secret)

    def other_hands(self, part=""):
        return sum(len(hands) - 1 for known, hands in self.hands.items() if part in known)


def solved(rules, players):
    return load_value_function(rules) if players == 2 and not rules.refill else None


@pytest.mark.parametrize(("players", "refill"), SET_UPS)
def test_every_reply_is_the_same_whatever_the_rivals_hold(players, refill):
    rules = dataclasses.replace(SMALL, refill=refill)
    value_function = solved(rules, players)
    replies = Comparison()
    for seed in range(200):
        match = new_match(rules, players, seed)
        game = Game(match)
        while split := first_round(match):
            reply = [{**game.view(), "id": None}, game.record()]
            if value_function:
                reply.append(advice(game, value_function))
            replies.add(*split, json.dumps(reply))
            game.move(len(game.steps), min(reply[0]["actions"], default=None), skip=False)
    assert replies.other_hands() > 50
    assert replies.other_hands("refill") > 0 or not refill


@pytest.mark.parametrize(("players", "refill"), SET_UPS)
def test_the_screen_is_the_same_whatever_the_rivals_hold(players, refill, capsys, monkeypatch):
    rules = dataclasses.replace(SMALL, refill=refill)
    value_function = solved(rules, players)
    screens = Comparison()
    for seed in range(120):
        match = new_match(rules, players, seed)
        lines = iter(["d\n"] * (players < 4 and seed % 2))
        monkeypatch.setattr("sys.stdin.readline", lambda _, lines=lines: next(lines, ""))
        play_match(match, value_function and Coach(value_function), pause=0)
        screen, last_line = capsys.readouterr().out.rstrip().rsplit("\n", 1)
        assert last_line == f"The seed was {seed}."
        if split := first_round(match):
            screens.add(*split, screen)
    assert screens.other_hands() > 10


def test_an_agents_error_gives_nothing_away():
    errors = set()
    for seed in range(20):
        match = new_match(SMALL, 2, seed, failing=True)
        if match.table().players[1].status == "drawing":
            with pytest.raises(HotDogError, match="hotdog bench") as caught:
                match.step(Action.DRAW)
            errors.add(str(caught.value))
    assert len(errors) == 1


def test_what_was_held_back_comes_when_the_coins_are_up():
    match = new_match(Rules.load("poker"), 2, seed=2)
    game = Game(match)
    while not game.over:
        view = game.view()
        downloaded = only_game(game.record())
        whole = only_game(match.record())
        now = match.table()
        if now.phase == "picking":
            assert downloaded == whole
        else:
            *earlier, rolled = downloaded.tables()
            assert earlier == [table for table in whole.tables() if table.round < now.round]
            assert (rolled.dice, [each.coins for each in rolled.players]) == (now.dice, [(), ()])
        game.move(view["turn"], min(view["actions"], default=None), skip=False)
    assert game.record() == match.record()

    record = only_game(game.record())
    frames = game.view()["frames"]
    mixes = [each for frame in frames for each in (*frame["earlier_mixes"], frame["mixes"]) if each]
    assert len(mixes) == record.arrays()["masks"][:, 1, 1:].any(axis=1).sum()
    for frame, table in zip(frames, record.tables(), strict=True):
        face_up = all(player.status != "drawing" for player in table.players)
        assert frame["players"][1]["coins"] == table.players[1].coins or not face_up
        assert face_up or not (frame["mixes"] or frame["earlier_mixes"])
    turned_up = [each["players"][1]["coins"] for frame in frames for each in frame["turned_up"]]
    drawing = [t for t in record.tables() if any(each.status == "drawing" for each in t.players)]
    assert turned_up == [table.players[1].coins for table in drawing]


@pytest.mark.parametrize("person", [True, False])
def test_a_download_from_the_first_round_replays(person, hotdog, tmp_path):
    match = new_match(SMALL, 2, seed=1, person=person)
    text = Game(match).record()
    assert (only_game(text) == only_game(match.record())) is not person
    (tmp_path / "game").write_text(text)
    assert "Round 1: " in hotdog("replay", "game")[1]
    replay = Game(Replay(only_game(text), text))
    ledger = advice(replay, load_value_function(SMALL))["review"]
    assert (replay.over, ledger["start"]) == (True, 50)


@pytest.mark.parametrize("person", [True, False])
def test_a_replay_shows_what_was_shown_and_a_spectator_every_coin(person, hotdog, tmp_path):
    game = Game(new_match(SMALL, 3, seed=1, person=person))
    while not game.over:
        game.move(len(game.steps), min(game.view()["actions"], default=None), skip=True)
    record = only_game(game.record())
    replay = Game(Replay(record, ""))
    replay.move(0, None, skip=True)
    live = [{**frame, "mixes": {}, "earlier_mixes": []} for frame in game.view()["frames"]]
    assert replay.view()["frames"] == live
    assert (replayed_tables(record) == record.tables()) is not person
    (tmp_path / "game").write_text(game.record())
    screen = hotdog("replay", "game")[1]
    assert ("face down" in screen, "turns up" in screen) == (person, True)
    assert "hidden" not in hotdog("replay", "game", "--json")[1]


def test_with_refill_the_hints_and_the_coach_say_that_the_solver_does_not_apply(hotdog, tmp_path):
    (tmp_path / "rules").write_text("hidden = true")
    status, out, _ = hotdog("play", "--rules", "rules", "--hints", "--against", "odds", keys="d\n")
    assert (status, "would" in out) == (0, True)
    rules = Rules(hidden=True)
    lobby = Lobby(rules, ["odds"])
    assert lobby.solver.status(rules) == {"solver": "none", "why": "hidden_refill"}
    assert "optimal" not in lobby.options()["agents"]["custom"][2]
    with pytest.raises(HotDogError, match="refill"):
        Lobby(rules, ["optimal"])
