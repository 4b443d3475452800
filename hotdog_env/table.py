"""What a spectator sees: frozen views of a table, its players, and what just happened."""

import dataclasses
from typing import Literal

from hotdog_env.engine import game as engine
from hotdog_env.engine import state
from hotdog_env.engine.state import Record
from hotdog_env.rules import Face

Coin = int | Literal["doubler", "poop"]
Status = Literal["drawing", "stopped", "bust"]
Phase = Literal["drawing", "picking", "over"]
EventKind = Literal[
    "roll", "stop", "refill", "draw", "rank", "all_bust", "move", "win", "truncated"
]

_STATUS: dict[int, Status] = {
    state.DRAWING: "drawing",
    state.STOPPED: "stopped",
    state.BUST: "bust",
}
_PHASE: dict[int, Phase] = {state.PICKING: "picking", state.WON: "over", state.TRUNCATED: "over"}


@dataclasses.dataclass(frozen=True)
class Event:
    """One thing that happened. The fields that its `kind` does not use are None."""

    kind: EventKind
    round: int
    seat: int | None = None
    dice: tuple[Face, Face] | None = None  # roll
    coin: Coin | None = None  # draw
    score: int | None = None  # draw, stop, rank
    place: int | None = None  # rank: 1 or 2
    die: int | None = None  # move
    face: Face | None = None  # move
    origin: int | None = None  # move
    position: int | None = None  # move


@dataclasses.dataclass(frozen=True)
class Player:
    position: int
    coins: tuple[Coin, ...]  # on the table, in the order drawn
    score: int
    doubled: bool
    status: Status
    poop_chance: float  # of the next draw; 0 for a player who is not drawing


@dataclasses.dataclass(frozen=True)
class Table:
    round: int
    roller: int
    dice: tuple[Face, Face]
    phase: Phase
    players: tuple[Player, ...]
    first: int | None  # the round's places, once nobody is drawing
    second: int | None
    winner: int | None
    events: tuple[Event, ...]  # since the last step


def coin_of(game: Record, kind: int) -> Coin:
    if kind < state.FIRST_NUMBER:
        return "poop" if kind == state.POOP else "doubler"
    return int(game["value"][kind])


def face_of(code: int) -> Face:
    return "bone" if code == state.BONE else int(code)


def code_of(face: Face) -> int:
    return state.BONE if face == "bone" else face


def _seat_or_none(number: int) -> int | None:
    return None if number == state.NOBODY else int(number)


def _player(game: Record, seat: Record) -> Player:
    drawing = seat["status"] == state.DRAWING
    return Player(
        position=int(seat["position"]),
        coins=tuple(coin_of(game, kind) for kind in seat["laid"][: seat["on_table"]]),
        score=engine.score(seat),
        doubled=bool(seat["doubled"]),
        status=_STATUS[seat["status"]],
        poop_chance=engine.poop_chance(game, seat) if drawing else 0.0,
    )


def view(game: Record, table: Record, events: tuple[Event, ...] = ()) -> Table:
    return Table(
        round=int(table["round"]),
        roller=int(table["roller"]),
        dice=(face_of(table["dice"][0]), face_of(table["dice"][1])),
        phase=_PHASE.get(table["phase"], "drawing"),
        players=tuple(_player(game, seat) for seat in table["seats"][: game["players"]]),
        first=_seat_or_none(table["first"]),
        second=_seat_or_none(table["second"]),
        winner=_seat_or_none(table["winner"]),
        events=events,
    )
