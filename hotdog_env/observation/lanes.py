"""A block of tables, turned on its side so that vector instructions can read it.

Each 32-bit word of a record becomes a row, and each table a column, its *lane*. The engine's rules
work on what `table_in` and `player_in` give as they do on a record.
"""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from hotdog_env.engine.jit import inlined, unaliased
from hotdog_env.engine.rules import clockwise, legal_actions
from hotdog_env.engine.state import PLAYER_DTYPE, TABLE_DTYPE, Record
from hotdog_env.game.rules import MAX_PLAYERS
from hotdog_env.observation.transposing import TILE, transpose
from hotdog_env.support.common import Array

LANES = 64  # enough to share the cost of starting each loop, and few enough to stay in cache
_WORD = 4  # bytes


def _offsets(dtype: np.dtype[Any], first: str) -> Any:
    """The byte at which each field of a record starts, counting from the field `first`."""
    starts = {name: field[1] for name, field in (dtype.fields or {}).items()}
    offsets: Any = namedtuple("offsets", starts)  # type: ignore[misc]
    return offsets._make(start - starts[first] for start in starts.values())


_TABLE_WORDS = TABLE_DTYPE.itemsize // _WORD
_PLAYER_WORDS = PLAYER_DTYPE.itemsize // _WORD
_FIRST_PLAYER_WORD = _offsets(TABLE_DTYPE, "stream").players // _WORD
_PHASE_WORD = _offsets(TABLE_DTYPE, "stream").phase // _WORD
_TABLE_AT = _offsets(TABLE_DTYPE, "phase")
_PLAYER_AT = _offsets(PLAYER_DTYPE, "points")

BLOCK_DTYPE = np.dtype(
    [
        ("rows", "i8", LANES),  # which table each lane is to hold
        ("first_seats", "i8", LANES),  # and which of its seats is to come first
        ("table", "i4", (TILE, LANES)),  # the words from `phase` on
        ("players", "i4", (MAX_PLAYERS, _PLAYER_WORDS, LANES)),  # clockwise from the first seat
        ("seats", "i4", (MAX_PLAYERS, LANES)),  # the number of each at its table
        ("starts", "i8", LANES),  # the word at which each lane's table starts
        ("player_starts", "i8", LANES),  # the same, moved on to the player who is being read
    ]
)


class TableLane(NamedTuple):
    """The fields of a table's record that an observation needs."""

    phase: int
    roller: int
    dice: tuple[int, int]
    first: int  # 255 for nobody
    second: int


class SeatLane(NamedTuple):
    """A table as the rules ask about one seat of it, which is here the only one, seat 0."""

    phase: int
    first: int  # 0 if this seat is in first place
    players: tuple["PlayerLane"]


class PlayerLane(NamedTuple):
    """The fields of a player's record that an observation needs, and the player's seat."""

    seat: int
    points: int
    draws: int
    position: int
    status: int
    doubled: bool
    on_table: int


@unaliased
def read_block(game: Record, tables: Array, block: Record, lanes: int) -> None:
    """Fill a block's first lanes, as its `rows` and `first_seats` say. `tables` is contiguous."""
    words = tables.view(np.int32)
    for lane in range(lanes):
        block.starts[lane] = block.rows[lane] * _TABLE_WORDS
    transpose(words[_PHASE_WORD:], block.starts, block.table, TILE, lanes)
    used_bytes = _PLAYER_AT.hand + game.kinds
    used_words = TILE if used_bytes <= TILE * _WORD else _PLAYER_WORDS
    players = words[_FIRST_PLAYER_WORD:]
    for place in range(game.num_players):
        for lane in range(lanes):
            seat = clockwise(game.num_players, block.first_seats[lane], place)
            block.seats[place, lane] = seat
            block.player_starts[lane] = block.starts[lane] + seat * _PLAYER_WORDS
        transpose(players, block.player_starts, block.players[place], used_words, lanes)


@inlined
def _byte(word: int, offset: int) -> Any:
    """The byte at this offset of a record, out of the word that holds it."""
    return np.uint8(np.uint32(word) >> np.uint32(8 * (offset % _WORD)))


@inlined
def _table_byte(block: Record, offset: int, lane: int) -> Any:
    return _byte(block.table[offset // _WORD, lane], offset)


@inlined
def _player_byte(block: Record, place: int, offset: int, lane: int) -> Any:
    return _byte(block.players[place, offset // _WORD, lane], offset)


@inlined
def table_in(block: Record, lane: int) -> TableLane:
    """The table in a lane."""
    at = _TABLE_AT
    return TableLane(
        phase=_table_byte(block, at.phase, lane),
        roller=_table_byte(block, at.roller, lane),
        dice=(_table_byte(block, at.dice, lane), _table_byte(block, at.dice + 1, lane)),
        first=_table_byte(block, at.first, lane),
        second=_table_byte(block, at.second, lane),
    )


@inlined
def player_in(block: Record, place: int, lane: int) -> PlayerLane:
    """The player in a lane who sits `place` seats on from the first."""
    at = _PLAYER_AT
    return PlayerLane(
        seat=block.seats[place, lane],
        points=block.players[place, at.points // _WORD, lane],
        draws=block.players[place, at.draws // _WORD, lane],
        position=_player_byte(block, place, at.position, lane),
        status=_player_byte(block, place, at.status, lane),
        doubled=_player_byte(block, place, at.doubled, lane) != 0,
        on_table=_player_byte(block, place, at.on_table, lane),
    )


@inlined
def legal_actions_in(game: Record, block: Record, place: int, lane: int) -> int:
    """That player's `legal_actions`."""
    table = table_in(block, lane)
    player = player_in(block, place, lane)
    alone = SeatLane(phase=table.phase, first=table.first ^ player.seat, players=(player,))
    return legal_actions(game, alone, 0)


@inlined
def coins_in(block: Record, place: int, kind: int, lane: int) -> Any:
    """How many coins of a kind that player has on the table."""
    return _player_byte(block, place, _PLAYER_AT.hand + kind, lane)
