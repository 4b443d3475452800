"""A table played one happening at a time, so that it can be told.

A `Narrator` is told the dice, coins and actions, checks that they could have happened, and plays
them through the engine. A game record and a test state them outright. To learn what happened in a
step of an environment, `retell` takes them from a transcript of that step.
"""

import dataclasses
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from hotdog_env.engine import rules as engine
from hotdog_env.engine.chance import COIN, DIE, OPENED, begin_next_episode, random_face
from hotdog_env.engine.compose import new_tables, set_starts
from hotdog_env.engine.state import (
    DECIDING,
    OPENING,
    PICKING,
    ROLLING,
    code_of,
    coin_of,
    face_of,
    pack_game,
)
from hotdog_env.engine.transcript import ACTION, ANSWERED, transcribe
from hotdog_env.engine.viewing import view_table
from hotdog_env.game import (
    ACTION_WORDS,
    DRAW,
    NUM_ACTIONS,
    REFILL,
    STOP,
    TAKE_DIE_0,
    Coin,
    Event,
    EventKind,
    Face,
    FirstRound,
    Player,
    Rules,
    Table,
    check_action,
    illegal_action,
)
from hotdog_env.support import Array, HotDogError, brief

_DRAWS_EVENTS = ("draw", "stop", "refill")  # each is one entry in a seat's draws


class Narrator:
    """One table, played by stated dice, coins and actions.

    Attributes:
        games: The packed game.
        tables: (1,) the table as it is now.
        frames: The table after each opening of fists and each die pick so far, with its events.
    """

    def __init__(self, games: Array, tables: Array) -> None:
        """Go on from a copy of `tables`, which holds one."""
        self.games = games
        self.tables = tables.copy()
        self.frames: list[Table] = []
        self._game = games[0]
        self._table = self.tables[0]
        self._events: list[Event] = []

    @classmethod
    def of_new_game(cls, rules: Rules, first_roller: int, positions: Sequence[int]) -> Self:
        """A game before its first roll. It has a player for each of the dogs' `positions`."""
        tables = new_tables(1)
        set_starts(tables, first_roller, positions)
        narrator = cls(pack_game(rules, len(positions)), tables)
        engine.begin(narrator._game, narrator._table, first_roller)
        return narrator

    @property
    def phase(self) -> int:
        """What the table waits for: one of the engine's phases."""
        return int(self._table["phase"])

    def view(self) -> Table:
        """The table as it is now."""
        return view_table(self._game, self._table)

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
        self._expect("a roll", ROLLING)
        if len(faces) != 2 or not all(map(self._can_show, range(2), faces)):
            raise HotDogError(f"the dice cannot show {brief(faces)}")
        engine.roll(self._game, self._table, code_of(faces[0]), code_of(faces[1]))
        now = self.view()
        self._tell(now, "roll", seat=now.roller, dice=now.dice)

    def open(self, coins: Sequence[Coin | None]) -> None:
        """Open the fists on these coins, one a seat; None for a seat that is not drawing."""
        self._expect("an opening of fists", OPENING)
        before = self.view()
        for seat, (player, coin) in enumerate(zip(before.players, coins, strict=True)):
            if (coin is None) == (player.status == "drawing"):
                drawn = "no coin" if coin is None else brief(coin)
                raise HotDogError(f"seat {seat} is {player.status}, but drew {drawn}")
            if coin is not None:
                self._table["players"][seat]["fist"] = self._kind_in_bag(seat, coin)
        engine.open_fists(self._game, self._table)
        self._tell_opening(before)

    def answer(self, actions: Sequence[int]) -> None:
        """Take one legal action from each seat."""
        self._expect("a decision", DECIDING, PICKING)
        before = self.view()
        for seat, action in zip(range(len(before.players)), actions, strict=True):
            legal = engine.legal_actions(self._game, self._table, seat)
            mask = [legal >> each & 1 for each in range(NUM_ACTIONS)]
            if not mask[check_action(action)]:
                who = f"seat {seat}, {self._state_of(before.players[seat], action)}"
                raise illegal_action(who, action, mask)
        engine.answer(self._game, self._table, np.array(actions, np.uint8))
        if before.first is not None:
            self._tell_moves(before, actions[before.first] - TAKE_DIE_0)
            return
        for seat, player in enumerate(before.players):
            if player.status == "drawing" and actions[seat] == STOP:
                self._tell(before, "stop", seat=seat, score=player.score)
            elif actions[seat] == REFILL:
                self._tell(before, "refill", seat=seat)

    def play_draws(
        self, draws: Sequence[Sequence[Any]], on_decision: Callable[[list[int]], None] | None = None
    ) -> None:
        """Play a round's draws, after its roll.

        Args:
            draws: By seat, as a record has them: coins, `"stop"`, and `"refill"` before its coin.
            on_decision: Is given each seat's action, just before they are played.
        """
        if len(draws) != self._game["num_players"]:
            raise HotDogError(f"a round has the draws of {len(draws)} seats")
        queues = [deque(each) for each in draws]
        while any(queues):
            if self.phase != OPENING:
                actions = [_take_action(queue) for queue in queues]
                if on_decision:
                    on_decision(actions)
                self.answer(actions)
            self.open([queue.popleft() if queue else None for queue in queues])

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

    def _state_of(self, player: Player, action: int) -> str:
        """What about a player explains that an action is not legal."""
        if player.status != "drawing":
            return f"who is {player.status}"
        if action == REFILL and not self._game["refill"]:
            return "as these rules have no refill"
        return f"who has {list(player.coins)} on the table"

    def _expect(self, what: str, *phases: int) -> None:
        if self.phase not in phases:
            raise HotDogError(f"{what} is not due at this point of round {self._table['round']}")

    def _can_show(self, die: int, face: Face) -> bool:
        codes = self._game["faces"][die, : self._game["num_faces"][die]]
        return any(_is_same(face, face_of(code)) for code in codes)

    def _kind_in_bag(self, seat: int, coin: Coin) -> int:
        player = self._table["players"][seat]
        for kind in range(self._game["kinds"]):
            if _is_same(coin, coin_of(self._game, kind)) and engine.in_bag(
                self._game, player, kind
            ):
                return kind
        raise HotDogError(f"the bag of seat {seat} does not hold {brief(coin)}")

    def _tell(self, table: Table, kind: EventKind, **details: Any) -> None:
        self._events.append(Event(kind, table.round, **details))

    def _tell_opening(self, before: Table) -> None:
        now = self.view()
        for seat, player in enumerate(now.players):
            if before.players[seat].status == "drawing":
                self._tell(before, "draw", seat=seat, coin=player.coins[-1], score=player.score)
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
        self._events = []


def retell(narrator: Narrator, actions: Any) -> list[Table]:
    """Tell what happened in some steps that the engine played.

    Args:
        narrator: At the table as it was before them.
        actions: (steps, seats): what was played.

    Returns:
        The table after each opening of fists and each die pick, with its events.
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


def _take_action(queue: deque[Any]) -> int:
    """A seat's next action. A word is taken off the queue; a coin stays there to be drawn."""
    if not queue:
        return STOP
    for action, word in ACTION_WORDS.items():
        if _is_same(queue[0], word):
            queue.popleft()
            return action
    return DRAW


def _is_same(value: object, other: object) -> bool:
    """Like `==`, but True is not 1, and neither is 1.0."""
    return type(value) is type(other) and value == other
