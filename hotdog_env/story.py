"""A table played one happening at a time, so that it can be told.

The fast path keeps no log. To learn what happened in a step, a `Story` plays it again from the
table as it was. Chance may be the table's own, or stated, as in a test or a game record.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_env.engine import chance, state, steps
from hotdog_env.engine import game as engine
from hotdog_env.engine.state import Array
from hotdog_env.errors import HotDogError, brief
from hotdog_env.rules import Face
from hotdog_env.settings import Settings, check_action, illegal_action
from hotdog_env.table import Coin, Event, EventKind, Table, code_of, coin_of, view


class Story:
    """`frames` gains the table after each opening of fists and each die pick."""

    def __init__(self, settings: Settings, table: Array) -> None:
        self.settings = settings
        self.state = table.copy()
        self._game, self._table = settings.games[0], self.state[0]
        self.frames: list[Table] = []
        self._events: list[Event] = []

    @classmethod
    def stated(cls, settings: Settings, first_roller: int, positions: Sequence[int]) -> "Story":
        """A game before its first roll."""
        settings.set_start({"first_roller": first_roller, "positions": positions})
        story = cls(settings, np.zeros(1, state.TABLE))
        engine.begin(story._game, story._table, first_roller)
        return story

    @property
    def phase(self) -> int:
        return int(self._table["phase"])

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for frame in self.frames for event in frame.events)

    def view(self) -> Table:
        return view(self._game, self._table)

    def show(self) -> tuple[Array, Array]:
        """Every seat's observation and mask."""
        players = self.settings.players
        observations = np.empty((players, self.settings.width), np.float32)
        masks = np.empty((players, state.NUM_ACTIONS), np.int8)
        steps.show_one(self.settings.games, self.state, observations, masks)
        return observations, masks

    def begin_next_episode(self) -> None:
        chance.begin_episode(self._game, self._table, int(self._table["episode"]) + 1)

    def settle(self) -> None:
        """Let the table's own chance play until someone is asked."""
        while self.phase in (state.ROLLING, state.OPENING):
            rolling, before = self.phase == state.ROLLING, self.view()
            chance.happen(self._game, self._table)
            if rolling:
                self._tell_roll()
            else:
                self._tell_opening(before)

    def roll(self, faces: Sequence[Face]) -> None:
        self._expect("a roll", state.ROLLING)
        dice = self.settings.rules.dice
        if len(faces) != 2 or not all(_is_among(f, d) for f, d in zip(faces, dice, strict=True)):
            raise HotDogError(f"the dice cannot show {brief(faces)}")
        engine.roll(self._game, self._table, code_of(faces[0]), code_of(faces[1]))
        self._tell_roll()

    def open(self, coins: Sequence[Coin | None]) -> None:
        """Open the fists on these coins, one a seat; None for a seat that is not drawing."""
        self._expect("an opening of fists", state.OPENING)
        before = self.view()
        for number, (player, coin) in enumerate(zip(before.players, coins, strict=True)):
            if (coin is None) == (player.status == "drawing"):
                raise HotDogError(f"seat {number} is {player.status}, but drew {brief(coin)}")
            if coin is not None:
                self._table["seats"][number]["fist"] = self._kind_in_bag(number, coin)
        engine.open_fists(self._game, self._table)
        self._tell_opening(before)

    def answer(self, actions: Sequence[int]) -> None:
        """Take one legal action from each seat."""
        self._expect("a decision", state.DECIDING, state.PICKING)
        for number, (mask, action) in enumerate(zip(self.show()[1], actions, strict=True)):
            if not mask[check_action(action)]:
                raise illegal_action(f"seat {number}", action, mask)
        before = self.view()
        engine.answer(self._game, self._table, np.array(actions, np.uint8))
        if before.first is not None:
            self._tell_moves(before, actions[before.first] - state.TAKE_DIE_0)
            return
        for number, player in enumerate(before.players):
            if player.status == "drawing" and actions[number] == state.STOP:
                self._tell(before, "stop", seat=number, score=player.score)
            elif actions[number] == state.REFILL:
                self._tell(before, "refill", seat=number)

    def _expect(self, what: str, *phases: int) -> None:
        if self.phase not in phases:
            raise HotDogError(f"{what} is not due at this point of round {self._table['round']}")

    def _kind_in_bag(self, number: int, coin: Coin) -> int:
        seat = self._table["seats"][number]
        for kind in range(self._game["kinds"]):
            if _is_among(coin, [coin_of(self._game, kind)]) and engine.in_bag(
                self._game, seat, kind
            ):
                return kind
        raise HotDogError(f"the bag of seat {number} does not hold {brief(coin)}")

    def _tell(self, table: Table, kind: EventKind, **details: Any) -> None:
        self._events.append(Event(kind, table.round, **details))

    def _tell_roll(self) -> None:
        now = self.view()
        self._tell(now, "roll", seat=now.roller, dice=now.dice)

    def _tell_opening(self, before: Table) -> None:
        now = self.view()
        for number, (was, player) in enumerate(zip(before.players, now.players, strict=True)):
            if was.status == "drawing":
                self._tell(before, "draw", seat=number, coin=player.coins[-1], score=player.score)
        for place, seat in enumerate((now.first, now.second), 1):
            if seat is not None:
                self._tell(before, "rank", seat=seat, place=place, score=now.players[seat].score)
        if all(player.status == "bust" for player in now.players):
            self._tell(before, "all_bust")
        self._close_frame(before, now)

    def _tell_moves(self, before: Table, picked: int) -> None:
        now = self.view()
        for seat, die in ((before.first, picked), (before.second, 1 - picked)):
            if seat is not None and now.players[seat].position != before.players[seat].position:
                origin, position = before.players[seat].position, now.players[seat].position
                details = {"die": die, "face": before.dice[die], "origin": origin}
                self._tell(before, "move", seat=seat, position=position, **details)
        self._close_frame(before, now)

    def _close_frame(self, before: Table, now: Table) -> None:
        if now.phase == "over":
            self._tell(before, "truncated" if now.winner is None else "win", seat=now.winner)
        # A frame that ends a round still belongs to it.
        shown = dataclasses.replace(
            now, round=before.round, roller=before.roller, events=tuple(self._events)
        )
        self.frames.append(shown)
        self._events = []


def _is_among(value: object, choices: Sequence[object]) -> bool:
    """Like `in`, but True is not 1, and neither is 1.0."""
    return any(type(value) is type(choice) and value == choice for choice in choices)
