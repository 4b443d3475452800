"""A table played by stated dice, coins and actions, each checked that it could have happened."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from hotdog_env.engine import rules as engine
from hotdog_env.engine.compose import new_tables, set_starts
from hotdog_env.engine.state import (
    DECIDING,
    DRAWING,
    OPENING,
    PICKING,
    ROLLING,
    code_of,
    coin_of,
    face_of,
    pack_game,
)
from hotdog_env.engine.viewing import view_table
from hotdog_env.game.actions import ACTION_WORDS, DRAW, NUM_ACTIONS, REFILL, STOP, illegal_action
from hotdog_env.game.rules import Coin, Face, Rules
from hotdog_env.game.views import Table
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief

# In words, since people count seats from 1 and programs from 0.
_SEATS = [f"the {place} seat" for place in ("first", "second", "third", "fourth")]


class Referee:
    """One table. Each method raises a `HotDogError` for what the rules do not allow.

    Attributes:
        games: The packed game.
        tables: (1,) the table as it is now.
    """

    def __init__(self, games: Array, tables: Array) -> None:
        """Go on from a copy of `tables`, which holds one."""
        self.games = games
        self.tables = tables.copy()
        self._game = games[0]
        self._table = self.tables[0]

    @classmethod
    def of_new_game(cls, rules: Rules, first_roller: int, positions: Sequence[int]) -> Self:
        """A game before its first roll. It has a player for each of the dogs' `positions`."""
        tables = new_tables(1)
        set_starts(tables, first_roller, positions)
        referee = cls(pack_game(rules, len(positions)), tables)
        engine.begin(referee._game, referee._table, first_roller)
        return referee

    @property
    def phase(self) -> int:
        """What the table waits for: one of the engine's phases."""
        return int(self._table["phase"])

    def view(self) -> Table:
        """The table as it is now."""
        return view_table(self._game, self._table)

    def roll(self, faces: Sequence[Face]) -> None:
        """Start a round with these two faces."""
        self._expect("a roll", ROLLING)
        if len(faces) != 2 or not all(map(self._can_show, range(2), faces)):
            raise HotDogError(f"the dice cannot show {brief(faces)}")
        engine.roll(self._game, self._table, code_of(faces[0]), code_of(faces[1]))

    def open(self, coins: Sequence[Coin | None]) -> None:
        """Open the fists on these coins, one a seat; None for a seat that is not drawing."""
        self._expect("an opening of fists", OPENING)
        players = self._table["players"]
        for seat, coin in enumerate(coins):
            if (coin is None) == (players["status"][seat] == DRAWING):
                status = self.view().players[seat].status
                drawn = "no coin" if coin is None else brief(coin)
                raise HotDogError(f"{_SEATS[seat]} is {status}, but drew {drawn}")
            if coin is not None:
                players["fist"][seat] = self._kind_in_bag(seat, coin)
        engine.open_fists(self._game, self._table)

    def answer(self, actions: Sequence[int]) -> None:
        """Take one legal action from each seat."""
        self._expect("a decision", DECIDING, PICKING)
        for seat, action in zip(range(self._game["num_players"]), actions, strict=True):
            legal = engine.legal_actions(self._game, self._table, seat)
            if not legal >> action & 1:
                mask = [legal >> each & 1 for each in range(NUM_ACTIONS)]
                raise illegal_action(f"{_SEATS[seat]}, {self._why_not(seat, action)}", action, mask)
        engine.answer(self._game, self._table, np.array(actions, np.uint8))

    def play_draws(
        self, draws: Sequence[Sequence[Any]], on_decision: Callable[[list[int]], None] | None = None
    ) -> None:
        """Play a round's draws after its roll, given by seat as a record has them.

        `on_decision` is given each seat's action, just before they are played.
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

    def _expect(self, what: str, *phases: int) -> None:
        if self.phase not in phases:
            raise HotDogError(f"{what} is not due at this point of round {self._table['round']}")

    def _can_show(self, die: int, face: Face) -> bool:
        codes = self._game["faces"][die, : self._game["num_faces"][die]]
        return any(_is_same(face, face_of(code)) for code in codes.tolist())

    def _kind_in_bag(self, seat: int, coin: Coin) -> int:
        player = self._table["players"][seat]
        for kind in range(self._game["kinds"]):
            is_that_coin = _is_same(coin, coin_of(self._game, kind))
            if is_that_coin and engine.in_bag(self._game, player, kind):
                return kind
        raise HotDogError(f"the bag of {_SEATS[seat]} does not hold {brief(coin)}")

    def _why_not(self, seat: int, action: int) -> str:
        player = self.view().players[seat]
        if player.status != "drawing":
            return f"who is {player.status}"
        if action == REFILL and not self._game["refill"]:
            return "as these rules have no refill"
        return f"who has {list(player.coins)} on the table"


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
