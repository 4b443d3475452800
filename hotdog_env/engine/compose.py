"""Making tables without playing up to them. Other packages write records only through these."""

from typing import Any

import numpy as np

from hotdog_env.engine.jit import inlined
from hotdog_env.engine.state import (
    BUST,
    DECIDING,
    NO_SEAT,
    PICKING,
    PLAYER_DTYPE,
    STOPPED,
    TABLE_DTYPE,
    Record,
)
from hotdog_env.support.common import Array


def new_tables(count: int) -> Array:
    """(count,) tables before their first game, whose dogs start level under a random roller."""
    tables = np.zeros(count, TABLE_DTYPE)
    tables["start_roller"] = NO_SEAT
    return tables


def new_players(count: int) -> Array:
    """(count,) players who have a full bag, and are about to draw."""
    return np.zeros(count, PLAYER_DTYPE)


def resting_players(scores: Array) -> Array:
    """(n,) players who have stopped at these scores, or are bust where the score is 0."""
    players = new_players(len(scores))
    players["points"] = scores
    players["status"] = np.where(scores > 0, STOPPED, BUST)
    return players


def face_down_players(status: Array, draws: Array) -> Array:
    """(n,) players of whom only this is known, and who have not refilled. They hold no coins."""
    players = new_players(len(status))
    players["status"] = status
    players["draws"] = players["on_table"] = draws
    return players


def joined_players(parts: list[Array]) -> Array:
    """Players in one array, of the very dtype that the kernels are compiled for."""
    return np.concatenate(parts, out=new_players(sum(map(len, parts))))


def set_starts(tables: Array, rollers: Any, positions: Any) -> None:
    """Say how the games to come at these tables begin.

    Args:
        tables: (n,) tables.
        rollers: (n,) or one for all: who rolls first, or `NO_SEAT` to leave it to chance.
        positions: (n, seats), or (seats,) for all: the dogs' spaces.
    """
    tables["start_roller"] = rollers
    tables["players"]["start_position"][:, : np.shape(positions)[-1]] = positions


@inlined
def compose_decision(table: Record, roller: int, face_0: int, face_1: int) -> None:
    """Make this a table at which those who are drawing must decide. `compose_seat` seats them."""
    table.phase = DECIDING
    table.roller = roller
    table.dice[0] = face_0
    table.dice[1] = face_1
    table.first = table.second = table.winner = NO_SEAT


@inlined
def compose_seat(table: Record, seat: int, player: Record, position: int) -> None:
    """Seat a copy of a player at the table, with their dog on this space."""
    table.players[seat] = player
    table.players[seat].position = position


def compose_picks(positions: Array, rollers: Any, dice: Array, first: Any, second: Any) -> Array:
    """Tables at which first place must take a die.

    Args:
        positions: (n, seats): the dogs' spaces.
        rollers: (n,) seats, or one for all; and so are `first` and `second`.
        dice: (n, 2) faces, as `code_of` gives them.
        first: Who is in first place.
        second: Who is in second place, or `NO_SEAT`.

    Returns:
        (n,) tables.
    """
    tables = new_tables(len(positions))
    tables["phase"] = PICKING
    tables["roller"] = rollers
    tables["dice"] = dice
    tables["first"] = first
    tables["second"] = second
    tables["winner"] = NO_SEAT
    tables["players"]["position"][:, : positions.shape[1]] = positions
    return tables
