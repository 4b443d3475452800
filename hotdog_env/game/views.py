"""What a spectator sees: frozen views of a table, its players, and what just happened."""

import dataclasses
from typing import Literal

from hotdog_env.game.rules import Coin, Face, Rules

SeenCoin = Coin | Literal["hidden"]  # a coin, or one that lies face down
Status = Literal["drawing", "stopped", "bust"]
Phase = Literal["drawing", "picking", "over"]
EventKind = Literal[
    "roll", "stop", "refill", "draw", "reveal", "rank", "all_bust", "move", "win", "truncated"
]


@dataclasses.dataclass(frozen=True)
class Event:
    """One thing that happened. The fields that its `kind` does not use are None.

    Attributes:
        kind: `"roll"`, `"draw"`, `"stop"`, `"refill"`, `"rank"`, `"all_bust"`, `"move"`, `"win"`
            or `"truncated"`; and with hidden coins `"reveal"`, when they are turned up.
        round: The round that it happened in, counting from 1.
        seat: Who did it. None for `"all_bust"` and `"truncated"`.
        dice: The two faces of a `"roll"`.
        coin: The coin of a `"draw"`: a number, `"doubler"`, `"poop"` or `"hidden"`.
        score: The seat's score after a `"draw"`, `"stop"`, `"reveal"` or `"rank"`, unless hidden.
        place: 1 or 2, for a `"rank"`.
        die: Which die a `"move"` was by: 0 or 1.
        face: What that die showed: pips, or `"bone"`.
        origin: The space that the dog left in a `"move"`.
        position: The space that it reached.
        coins: The coins that a `"reveal"` turns up.
    """

    kind: EventKind
    round: int
    seat: int | None = None
    dice: tuple[Face, Face] | None = None
    coin: SeenCoin | None = None
    score: int | None = None
    place: int | None = None
    die: int | None = None
    face: Face | None = None
    origin: int | None = None
    position: int | None = None
    coins: tuple[Coin, ...] | None = None


@dataclasses.dataclass(frozen=True)
class Player:
    """One seat of a `Table`.

    Attributes:
        position: The space of the player's dog, from 0 to the kennel.
        coins: The coins on the table, in the order drawn: numbers, `"doubler"` and `"poop"`; and
            `"hidden"` for each that lies face down to the seat that is looking.
        score: The score in this round, doubling included; 0 when bust; None if it is hidden.
        doubled: Whether the player has drawn the doubler in this round; None if that is hidden.
        status: `"drawing"`, `"stopped"` or `"bust"`.
        poop_chance: The chance of poop on the next draw; 0 for a player who is not drawing.
    """

    position: int
    coins: tuple[SeenCoin, ...]
    score: int | None
    doubled: bool | None
    status: Status
    poop_chance: float


@dataclasses.dataclass(frozen=True)
class Table:
    """A game at one moment, as an environment's `table()` gives it.

    Attributes:
        round: The round, counting from 1.
        roller: The seat that threw the dice, and loses ties.
        dice: The two faces: pips, or `"bone"`.
        phase: `"drawing"`, `"picking"` (first place takes a die) or `"over"`.
        players: A `Player` for each seat.
        first: The seat in first place, once nobody is drawing; else None.
        second: The seat in second place, if there is one.
        winner: The seat whose dog has reached the kennel, or None.
        events: What has happened since the last step.
    """

    round: int
    roller: int
    dice: tuple[Face, Face]
    phase: Phase
    players: tuple[Player, ...]
    first: int | None
    second: int | None
    winner: int | None
    events: tuple[Event, ...]


def seen_by(table: Table, rules: Rules, seat: int | None) -> Table:
    """The table without what this seat may not know. None is an onlooker with no seat."""
    if not rules.hidden:
        return table
    players = table.players
    if any(player.status == "drawing" for player in players):
        players = tuple(
            player if each == seat else _face_down(player) for each, player in enumerate(players)
        )
    events = tuple(
        event if event.seat == seat else _told_to_rivals(event) for event in table.events
    )
    return dataclasses.replace(table, players=players, events=events)


def _face_down(player: Player) -> Player:
    coins: tuple[SeenCoin, ...] = tuple(
        "poop" if coin == "poop" else "hidden" for coin in player.coins
    )
    score = 0 if player.status == "bust" else None
    return dataclasses.replace(player, coins=coins, score=score, doubled=None)


def _told_to_rivals(event: Event) -> Event:
    if event.kind == "draw" and event.coin != "poop":
        return dataclasses.replace(event, coin="hidden", score=None)
    if event.kind == "stop":
        return dataclasses.replace(event, score=None)
    return event
