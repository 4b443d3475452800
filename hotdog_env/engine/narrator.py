"""A table played one happening at a time, and told as events.

A game record and the options of a `reset` state the dice, coins and actions outright. To learn what
happened in a step of an environment, `retell` takes them from a transcript of that step.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_env.engine.chance import (
    COIN,
    DIE,
    OPENED,
    Log,
    begin_next_episode,
    play_chance_logged,
    random_face,
)
from hotdog_env.engine.jit import allocating, int64
from hotdog_env.engine.referee import Referee
from hotdog_env.engine.rules import answer, is_asked, seats
from hotdog_env.engine.state import coin_of, face_of
from hotdog_env.game.actions import REFILL, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Coin, Face
from hotdog_env.game.start import FirstRound
from hotdog_env.game.views import Event, EventKind, Table
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError

_DRAWS_EVENTS = ("draw", "stop", "refill")  # each is one entry in a seat's draws


class Narrator(Referee):
    """A referee that tells what it plays.

    Attributes:
        frames: The table after each opening of fists and each die pick so far, with its events.
    """

    def __init__(self, games: Array, tables: Array) -> None:
        super().__init__(games, tables)
        self.frames: list[Table] = []
        self._events: list[Event] = []
        self._viewed: Table | None = None  # the latest view, as one takes long to make

    def begin_next_game(self, stated: FirstRound | None) -> None:
        """Start the table's next episode, and play as much of its first round as is stated.

        Raises:
            HotDogError: If the rules cannot reach that position, or the game is over in it.
        """
        begin_next_episode(self._game, self._table)
        if stated is None:
            return
        by_chance = [face_of(random_face(self._game, self._table, die)) for die in range(2)]
        try:
            self.roll(stated.dice or by_chance)
            self.play_draws(stated.draws)
            self._check_played(stated.draws)
        except HotDogError as error:
            raise HotDogError(f"the rules cannot reach these dice and draws: {error}") from None

    def roll(self, faces: Sequence[Face]) -> None:
        """Start a round with these two faces."""
        super().roll(faces)
        now = self._viewed = self.view()
        self._tell(now, "roll", seat=now.roller, dice=now.dice)

    def open(self, coins: Sequence[Coin | None]) -> None:
        """Open the fists on these coins, one a seat; None for a seat that is not drawing."""
        before = self._viewed or self.view()
        super().open(coins)
        self._tell_opening(before, coins)

    def answer(self, actions: Sequence[int]) -> None:
        """Take one legal action from each seat."""
        before = self._viewed = self._viewed or self.view()
        super().answer(actions)
        if before.first is not None:
            self._tell_moves(before, actions[before.first] - TAKE_DIE_0)
            return
        for seat, player in enumerate(before.players):
            if player.status == "drawing" and actions[seat] == STOP:
                self._tell(before, "stop", seat=seat, score=player.score)
            elif actions[seat] == REFILL:
                self._tell(before, "refill", seat=seat)

    def break_off(self) -> None:
        """Give a last roll, which no coins have followed, a frame of its own."""
        if self._events:
            self._close_frame(self.view(), self.view())

    def _check_played(self, draws: Sequence[Sequence[Any]]) -> None:
        """A record may leave a last `"stop"` out. Stated draws must be all that happened."""
        told = [each.seat for each in events_of(self.frames) if each.kind in _DRAWS_EVENTS]
        for seat, stated in enumerate(draws):
            if len(stated) > told.count(seat):
                raise HotDogError(f"seat {seat} is out of the round before its draws end")
            if len(stated) < told.count(seat):
                raise HotDogError(
                    f"seat {seat} is still drawing after {stated}, while others go on: all fists "
                    'open together, so add a coin or "stop"'
                )
        if self.view().phase == "over":
            raise HotDogError("they end the last round of the game")

    def _tell(self, table: Table, kind: EventKind, **details: Any) -> None:
        self._events.append(Event(kind, table.round, **details))

    def _tell_opening(self, before: Table, coins: Sequence[Coin | None]) -> None:
        now = self.view()
        for seat, coin in enumerate(coins):
            if coin is not None:
                self._tell(before, "draw", seat=seat, coin=coin, score=now.players[seat].score)
        if self._game["hidden"] and all(player.status != "drawing" for player in now.players):
            for seat, player in enumerate(now.players):
                self._tell(before, "reveal", seat=seat, coins=player.coins, score=player.score)
        for place, ranked in enumerate((now.first, now.second), 1):
            if ranked is not None:
                self._tell(
                    before, "rank", seat=ranked, place=place, score=now.players[ranked].score
                )
        if all(player.status == "bust" for player in now.players):
            self._tell(before, "all_bust")
        self._close_frame(before, now)

    def _tell_moves(self, before: Table, picked: int) -> None:
        now = self.view()
        for seat, die in ((before.first, picked), (before.second, 1 - picked)):
            if seat is None:
                continue
            origin = before.players[seat].position
            position = now.players[seat].position
            if position != origin:  # second place stays, if first place has won
                way = {"origin": origin, "position": position}
                self._tell(before, "move", seat=seat, die=die, face=before.dice[die], **way)
        self._close_frame(before, now)

    def _close_frame(self, before: Table, now: Table) -> None:
        if now.phase == "over":
            self._tell(before, "truncated" if now.winner is None else "win", seat=now.winner)
        # A frame that ends a round still belongs to it.
        frame = dataclasses.replace(
            now, round=before.round, roller=before.roller, events=tuple(self._events)
        )
        self.frames.append(frame)
        self._viewed = now
        self._events = []


def retell(narrator: Narrator, actions: Any) -> list[Table]:
    """Tell (steps, seats) actions that the engine played, from the table as it was before them.

    Returns the table after each opening of fists and each die pick, with its events.
    """
    games = narrator.games
    num_players = int(games["num_players"][0])
    played = np.array(actions, np.uint8).reshape(-1, num_players)
    stated: dict[int, Any] = {}  # by die or by seat: the parts of the happening under way
    for what, index, value in transcribe(games, narrator.tables.copy(), played):
        if what == DIE and index == 0:
            stated[index] = face_of(value)
        elif what == DIE:
            narrator.roll([stated.pop(0), face_of(value)])
        elif what == COIN:
            stated[index] = coin_of(games[0], value)
        elif what == OPENED:
            narrator.open([stated.pop(seat, None) for seat in range(num_players)])
        elif what == ACTION:
            stated[index] = value
        elif what == ANSWERED:
            narrator.answer([stated.pop(seat, STOP) for seat in range(num_players)])
    return narrator.frames


def events_of(frames: Sequence[Table]) -> tuple[Event, ...]:
    """All the events of these frames, in order."""
    return tuple(event for frame in frames for event in frame.events)


# Beside chance's entries: for each step, ACTION for each seat that is asked with its action, and
# then ANSWERED.
ACTION, ANSWERED = range(OPENED + 1, OPENED + 3)


@allocating
def transcribe(games: Array, tables: Array, actions: Array) -> Log:
    """Play legal (steps, seats) uint8 actions at the (1,) `tables`, and log all that happens.

    Any chance that the table waits for comes first. It is left as the steps leave it.
    """
    game = games[0]
    table = tables[0]
    log = [(ACTION, 0, 0) for _ in range(0)]  # empty, and typed for the compiler
    play_chance_logged(game, table, log)
    for step in range(len(actions)):
        for seat in seats(game):
            if is_asked(table, seat):
                log.append((ACTION, seat, int64(actions[step, seat])))
        log.append((ANSWERED, 0, 0))
        answer(game, table, actions[step])
        play_chance_logged(game, table, log)
    return log
