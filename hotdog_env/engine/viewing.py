"""From the engine's records to the frozen `Table` that a spectator sees."""

from hotdog_env.engine.rules import poop_chance, score
from hotdog_env.engine.state import (
    BUST,
    DRAWING,
    NO_SEAT,
    PICKING,
    STOPPED,
    TRUNCATED,
    WON,
    Record,
    coin_of,
    face_of,
)
from hotdog_env.game.views import Event, Phase, Player, Status, Table

STATUS_WORDS: dict[int, Status] = {DRAWING: "drawing", STOPPED: "stopped", BUST: "bust"}
_PHASE: dict[int, Phase] = {PICKING: "picking", WON: "over", TRUNCATED: "over"}


def view_table(game: Record, table: Record, events: tuple[Event, ...] = ()) -> Table:
    """A table record as a `Table`, with these events."""
    players = table["players"][: game["num_players"]]
    return Table(
        round=int(table["round"]),
        roller=int(table["roller"]),
        dice=(face_of(table["dice"][0]), face_of(table["dice"][1])),
        phase=_PHASE.get(table["phase"], "drawing"),
        players=tuple(_view_player(game, player) for player in players),
        first=_seat_or_none(table["first"]),
        second=_seat_or_none(table["second"]),
        winner=_seat_or_none(table["winner"]),
        events=events,
    )


def _view_player(game: Record, player: Record) -> Player:
    return Player(
        position=int(player["position"]),
        coins=tuple(coin_of(game, kind) for kind in player["laid"][: player["on_table"]]),
        score=score(player),
        doubled=bool(player["doubled"]),
        status=STATUS_WORDS[player["status"]],
        poop_chance=poop_chance(game, player) if player["status"] == DRAWING else 0.0,
    )


def _seat_or_none(seat: int) -> int | None:
    return None if seat == NO_SEAT else int(seat)
