"""The one writer of observations and masks.

Each thing about a player is worked out once, and then stored into the vector of every observer.
In the kernels, `observers` is a range of seats and `out` is (observers, width) float32. A seat's
`place` is how many seats clockwise from the observer it is, which is its entry in a field.
"""

from collections import namedtuple
from typing import Any

import numpy as np

from hotdog_env.engine import (
    BONE,
    DECIDING,
    DOUBLER,
    DRAWING,
    FIRST_NUMBER,
    NO_SEAT,
    PICKING,
    STOPPED,
    Record,
    inlined,
    is_over,
    kernel,
    landing,
    legal_actions,
    may_refill,
    poop_chance,
    score,
    seats,
    standing,
    unaliased,
)
from hotdog_env.game import MAX_PLAYERS, NUM_ACTIONS, Rules
from hotdog_env.observation.fields import FIELD_NAMES, LEAD_CAP
from hotdog_env.observation.layout import Layout
from hotdog_env.support import Array

_ZERO_OR_ONE = np.array([0, 1], np.float32)
# Multiplying five bits by the first and masking by the second leaves each in a byte of its own.
_SPREAD_BITS = 0x10204081
_LOW_BIT_OF_BYTES = 0x0101010101


# What decides the loops and the offsets. It is the layout's own record, or else a constant with the
# same names, over which the compiler unrolls.
_Shape = Any
_ConstantShape = namedtuple(
    "_ConstantShape", ["num_players", "hands", "hidden", "coin_values", "derived", "at"]
)
_FieldStarts = namedtuple("_FieldStarts", FIELD_NAMES)  # type: ignore[misc]
# Most work is on a preset with open coins at two players, so that layout has a path of its own.
_COMMON_LAYOUT = Layout(Rules(), 2)
_COMMON_WIDTH = _COMMON_LAYOUT.width
_COMMON_SHAPE = _ConstantShape(
    num_players=2,
    hands=2,
    hidden=False,
    coin_values=len(set(Rules().coins)),
    derived=True,
    at=_FieldStarts(*_COMMON_LAYOUT.packed[0]["at"].tolist()),
)


@inlined
def _flag(condition: bool) -> Any:
    """1.0 or 0.0. Looking it up costs no branch, where converting may."""
    return _ZERO_OR_ONE[np.uint8(condition)]


@inlined
def _put(vector: Array, index: int, value: float) -> None:
    vector[np.uint64(index)] = value  # an unsigned index spares the test for a negative one


@inlined
def _row_of(observer: int, observers: range) -> np.uint64:
    return np.uint64(observer - observers.start)


@inlined
def _place(seat: int, observer: int, shape: _Shape) -> int:
    return int(seat - observer + shape.num_players * (seat < observer))


@inlined
def _is_shown(place: int, shape: _Shape) -> bool:
    """Whether the observer may see the coins and the score of the seat at this place."""
    return bool(not shape.hidden or place < shape.hands)


@inlined
def _write_dice(layout: Record, table: Record, shape: _Shape, observers: range, out: Array) -> None:
    for die in range(2):
        pips = table.dice[die] * layout.per_pip
        bone = _flag(table.dice[die] == BONE)
        for observer in observers:
            vector = out[_row_of(observer, observers)]
            _put(vector, shape.at.pips + die, pips)
            _put(vector, shape.at.bone + die, bone)


@inlined
def _write_dog(
    game: Record,
    layout: Record,
    table: Record,
    shape: _Shape,
    seat: int,
    observers: range,
    out: Array,
) -> None:
    """Where a seat's dog is, and where each die would take it."""
    position = table.players[seat].position
    by_die_0 = landing(game, position, table.dice[0])
    by_die_1 = landing(game, position, table.dice[1])
    progress = layout.share_of_track[position]
    landings = layout.share_of_track[by_die_0], layout.share_of_track[by_die_1]
    wins = _flag(by_die_0 == game.kennel), _flag(by_die_1 == game.kennel)
    rolls = _flag(table.roller == seat)
    running = not is_over(table)
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        place = _place(seat, observer, shape)
        _put(vector, shape.at.roller + place, rolls)
        _put(vector, shape.at.position + place, progress)
        if shape.derived and place > 0:
            lead = np.int64(table.players[observer].position) - np.int64(position)
            _put(vector, shape.at.position_lead + place - 1, lead * layout.per_space)
        if shape.derived and running:
            for die in range(2):
                _put(vector, shape.at.landing + 2 * place + die, landings[die])
                _put(vector, shape.at.landing_wins + 2 * place + die, wins[die])


@inlined
def _write_score(
    game: Record,
    layout: Record,
    table: Record,
    shape: _Shape,
    seat: int,
    observers: range,
    out: Array,
) -> None:
    """A seat's score, and how the observer's compares."""
    seat_score = score(table.players[seat])
    shown_score = min(seat_score, layout.highest_score) * layout.per_point
    seat_standing = standing(game, table, seat)
    stopped = _flag(table.players[seat].status == STOPPED)
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        place = _place(seat, observer, shape)
        _put(vector, shape.at.stopped + place, stopped)
        if not _is_shown(place, shape):
            continue
        _put(vector, shape.at.score + place, shown_score)
        if shape.derived and place > 0:
            lead = (score(table.players[observer]) - seat_score) * layout.per_point * LEAD_CAP
            outranks = _flag(standing(game, table, observer) > seat_standing)
            _put(vector, shape.at.score_lead + place - 1, max(-LEAD_CAP, min(lead, LEAD_CAP)))
            _put(vector, shape.at.outranks + place - 1, outranks)


@inlined
def _write_bag(
    game: Record, player: Record, shape: _Shape, seat: int, observers: range, out: Array
) -> None:
    """That a seat is still drawing, and what follows from the number of coins in its bag."""
    risk = poop_chance(game, player)
    refillable = _flag(may_refill(game, player))
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        place = _place(seat, observer, shape)
        _put(vector, shape.at.drawing + place, 1)
        if shape.derived:
            _put(vector, shape.at.poop_chance + place, risk)
            _put(vector, shape.at.may_refill + place, refillable)


@inlined
def _write_hand(
    layout: Record, player: Record, shape: _Shape, seat: int, observers: range, out: Array
) -> None:
    """Which coins a seat has."""
    doubled = _flag(player.doubled)
    doubler_on_table = _flag(player.hand[DOUBLER])
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        place = _place(seat, observer, shape)
        if _is_shown(place, shape):
            _put(vector, shape.at.doubled + place, doubled)
            _put(vector, shape.at.doubler_on_table + place, doubler_on_table)
    for index in range(shape.coin_values):
        kind = np.uint64(FIRST_NUMBER + index)
        share = layout.share_of_kind[kind, player.hand[kind]]
        for observer in observers:
            place = _place(seat, observer, shape)
            if _is_shown(place, shape):
                entry = shape.at.coins_on_table + place * shape.coin_values + index
                _put(out[_row_of(observer, observers)], entry, share)


@inlined
def _write_counts(
    game: Record,
    layout: Record,
    player: Record,
    shape: _Shape,
    seat: int,
    observers: range,
    out: Array,
) -> None:
    """How many coins a seat has drawn and has out, which is all that face-down coins tell."""
    draws = min(player.draws, layout.most_draws) / game.bag_size
    coins_out = player.on_table / game.bag_size
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        place = _place(seat, observer, shape)
        _put(vector, shape.at.draws + place, draws)
        _put(vector, shape.at.coins_out + place, coins_out)


@inlined
def _write_places(table: Record, shape: _Shape, observers: range, out: Array) -> None:
    for observer in observers:
        vector = out[_row_of(observer, observers)]
        _put(vector, shape.at.picking, 1)
        _put(vector, shape.at.first + _place(table.first, observer, shape), 1)
        if table.second != NO_SEAT:
            _put(vector, shape.at.second + _place(table.second, observer, shape), 1)


@inlined
def _write(
    game: Record, layout: Record, table: Record, shape: _Shape, observers: range, out: Array
) -> None:
    """Fill a row of `out` for each observer. What no longer bears on the game is zero."""
    phase = table.phase
    every_seat = range(min(shape.num_players, MAX_PLAYERS))  # a known bound lets it unroll
    entries = out.flat
    for index in range(out.size):
        entries[np.uint64(index)] = 0
    if not is_over(table):
        _write_dice(layout, table, shape, observers, out)
    for seat in every_seat:
        _write_dog(game, layout, table, shape, seat, observers, out)
    if phase == DECIDING:
        for seat in every_seat:
            _write_score(game, layout, table, shape, seat, observers, out)
        for seat in every_seat:
            player = table.players[seat]
            if player.status == DRAWING:
                _write_bag(game, player, shape, seat, observers, out)
            # With open coins, those of a seat that is done no longer matter.
            if player.status == DRAWING or shape.hidden:
                _write_hand(layout, player, shape, seat, observers, out)
            if shape.hidden:
                _write_counts(game, layout, player, shape, seat, observers, out)
    elif phase == PICKING:
        _write_places(table, shape, observers, out)


@unaliased
def write_observations(game: Record, layout: Record, table: Record, out: Array) -> None:
    """Every seat's observation of one table, into (seats, width)."""
    if layout.num_players == 2:  # with the count known, the loops over seats unroll
        _write(game, layout, table, layout, range(2), out)
    else:
        _write(game, layout, table, layout, seats(game), out)


@inlined
def _write_mask(game: Record, table: Record, seat: int, out: Array) -> None:
    legal = legal_actions(game, table, seat)
    one_a_byte = legal * _SPREAD_BITS & _LOW_BIT_OF_BYTES  # so that the five stores merge
    for action in range(NUM_ACTIONS):
        out[action] = one_a_byte >> 8 * action


@inlined
def write_table(
    game: Record, layout: Record, table: Record, observations: Array, masks: Array
) -> None:
    """Every seat's observation and mask at one table, into (seats, width) and (seats, 5)."""
    write_observations(game, layout, table, observations)
    for seat in seats(game):
        _write_mask(game, table, seat, masks[seat])


@unaliased
def write_span(
    games: Array, layouts: Array, tables: Array, rows: range, observations: Array, masks: Array
) -> None:
    """The same for a range of tables, into (tables, seats, width) and (tables, seats, 5)."""
    game = games[0]
    layout = layouts[0]
    if observations.shape[1:] == (2, _COMMON_WIDTH) and layout.derived and not layout.hidden:
        for row in rows:
            _write(game, layout, tables[row], _COMMON_SHAPE, range(2), observations[row])
            for seat in range(2):
                _write_mask(game, tables[row], seat, masks[row, seat])
        return
    for row in rows:
        write_table(game, layout, tables[row], observations[row], masks[row])


@kernel
def write_all(
    games: Array, layouts: Array, tables: Array, observations: Array, masks: Array
) -> None:
    """`write_span` over every table."""
    rows = range(np.uint64(0), np.uint64(len(tables)))
    write_span(games, layouts, tables, rows, observations, masks)


@unaliased
def _write_seats(
    games: Array,
    layouts: Array,
    tables: Array,
    rows: Array,
    observers: Array,
    observations: Array,
    masks: Array,
) -> None:
    game = games[0]
    layout = layouts[0]
    for index in range(len(rows)):
        table = tables[rows[index]]
        seat = observers[index]
        _write(game, layout, table, layout, range(seat, seat + 1), observations[index : index + 1])
        _write_mask(game, table, seat, masks[index])


def observe_seats(layout: Layout, tables: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
    """What some seats see.

    Args:
        layout: The observation that is wanted.
        tables: The engine's tables.
        rows: (n,) int64: the table of each observation.
        seats: (n,) int64: its observer.

    Returns:
        Fresh observations, (n, width) float32, and masks, (n, 5) int8.
    """
    observations = np.empty((len(rows), layout.width), np.float32)
    masks = np.empty((len(rows), NUM_ACTIONS), np.int8)
    _write_seats(layout.games, layout.packed, tables, rows, seats, observations, masks)
    return observations, masks


def observe_table(layout: Layout, tables: Array, row: int = 0) -> tuple[Array, Array]:
    """Every seat's observation and mask at one table: (seats, width) and (seats, 5)."""
    every_seat = np.arange(layout.num_players)
    return observe_seats(layout, tables, np.full_like(every_seat, row), every_seat)


def observe_states(layout: Layout, tables: Array) -> Array:
    """All there is to know of each table, for a central critic.

    Returns:
        (tables, width) float32 in `layout.state_layout`, which has every seat's coins face up.
        Entries by seat start with seat 0.
    """
    rows = np.arange(len(tables))
    return observe_seats(layout.state_layout, tables, rows, np.zeros_like(rows))[0]
