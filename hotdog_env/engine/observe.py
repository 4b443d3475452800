"""What a seat sees of a table, and what it is paid. `hotdog_env.layout` names the fields."""

from collections import namedtuple
from typing import Any

import numpy as np

from hotdog_env.engine.game import (
    landing,
    legal_actions,
    may_refill,
    poop_chance,
    score,
    seats,
    standing,
)
from hotdog_env.engine.jit import inlined, kernel, unaliased
from hotdog_env.engine.state import (
    BONE,
    DECIDING,
    DOUBLER,
    DRAWING,
    FIRST_NUMBER,
    NOBODY,
    NUM_ACTIONS,
    PICKING,
    STOPPED,
    WON,
    Array,
    Record,
)
from hotdog_env.layout import LEAD_CAP, observation_fields, width
from hotdog_env.rules import Rules

# Looking a flag up costs no branch, where converting it may.
FLAG = np.array([0, 1], np.float32)


def _start_formulas() -> Any:
    """Each field starts at a + b * players + c * players * (kinds of number coin).

    The coefficients are read off the layout and compiled in. Offsets loaded from memory, one
    before each store, would double the cost of an observation.
    """

    def starts(players: int, numbers: int) -> Array:
        fields = observation_fields(Rules(coins=range(1, numbers + 1)), players)
        return np.array([where.start for where in fields.values()])

    c = (starts(2, 2) - starts(2, 1)) // 2
    b = starts(3, 1) - starts(2, 1) - c
    a = starts(2, 1) - 2 * (b + c)
    return _Starts(*zip(a.tolist(), b.tolist(), c.tolist(), strict=True))


_Starts = namedtuple("_Starts", list(observation_fields()))  # type: ignore[misc]
AT = _start_formulas()
Shape = tuple[int, int, bool]  # players, kinds of number coin, and whether the features are full
USUAL = (2, len(set(Rules().coins)), True)  # that of every preset at two players
USUAL_WIDTH = width(Rules(), 2)


@inlined
def _put(view: Array, shape: Shape, field: tuple[int, int, int], index: int, value: float) -> None:
    (players, numbers, _), (a, b, c) = shape, field
    # An unsigned index spares the test for a negative one.
    view[np.uint64(a + b * players + c * players * numbers + index)] = value


@inlined
def _place(number: int, observer: int, players: int) -> int:
    """How many seats clockwise from the observer a seat is."""
    return number - observer + players * (number < observer)


@inlined
def _write_race(
    game: Record, table: Record, shape: Shape, number: int, views: range, out: Array
) -> None:
    """Where a seat's dog is, and where each die would take it."""
    position, full, running = table.seats[number].position, shape[2], table.phase < WON
    to_0, to_1 = landing(game, position, table.dice[0]), landing(game, position, table.dice[1])
    here, roller = game.share_of_track[position], FLAG[np.uint8(table.roller == number)]
    landings = game.share_of_track[to_0], game.share_of_track[to_1]
    wins = FLAG[np.uint8(to_0 == game.kennel)], FLAG[np.uint8(to_1 == game.kennel)]
    for observer in views:
        view, place = out[np.uint64(observer - views.start)], _place(number, observer, shape[0])
        _put(view, shape, AT.roller, place, roller)
        _put(view, shape, AT.position, place, here)
        if full and place > 0:
            spaces = np.int64(table.seats[observer].position) - np.int64(position)
            _put(view, shape, AT.position_lead, place - 1, spaces * game.per_space)
        if full and running:
            for die in range(2):
                _put(view, shape, AT.landing, 2 * place + die, landings[die])
                _put(view, shape, AT.landing_wins, 2 * place + die, wins[die])


@inlined
def _write_score(
    game: Record, table: Record, shape: Shape, number: int, views: range, out: Array
) -> None:
    points, rank = score(table.seats[number]), standing(game, table, number)
    stopped = FLAG[np.uint8(table.seats[number].status == STOPPED)]
    for observer in views:
        view, place = out[np.uint64(observer - views.start)], _place(number, observer, shape[0])
        _put(view, shape, AT.stopped, place, stopped)
        _put(view, shape, AT.score, place, points * game.per_point)
        if shape[2] and place > 0:
            lead = (score(table.seats[observer]) - points) * game.per_point * LEAD_CAP
            outranks = FLAG[np.uint8(standing(game, table, observer) > rank)]
            _put(view, shape, AT.score_lead, place - 1, max(-LEAD_CAP, min(lead, LEAD_CAP)))
            _put(view, shape, AT.outranks, place - 1, outranks)


@inlined
def _write_hand(
    game: Record, seat: Record, shape: Shape, number: int, views: range, out: Array
) -> None:
    """The coins of a seat that is still drawing."""
    players, numbers, full = shape
    doubled, doubler = FLAG[np.uint8(seat.doubled)], FLAG[seat.hand[DOUBLER]]
    risk = poop_chance(game, seat)
    refill = FLAG[np.uint8(may_refill(game, seat))]
    for observer in views:
        view, place = out[np.uint64(observer - views.start)], _place(number, observer, players)
        _put(view, shape, AT.drawing, place, 1)
        _put(view, shape, AT.doubled, place, doubled)
        _put(view, shape, AT.doubler_on_table, place, doubler)
        if full:
            _put(view, shape, AT.poop_chance, place, risk)
            _put(view, shape, AT.may_refill, place, refill)
    for index in range(numbers):
        kind = np.uint64(FIRST_NUMBER + index)
        share = game.share_of_kind[kind, seat.hand[kind]]
        for observer in views:
            view, place = out[np.uint64(observer - views.start)], _place(number, observer, players)
            _put(view, shape, AT.coins_on_table, place * numbers + index, share)


@inlined
def _shape(game: Record, players: int) -> Shape:
    return players, game.kinds - FIRST_NUMBER, game.full


@inlined
def is_usual(game: Record) -> bool:
    """Inside a branch on this, the compiler knows every count and offset."""
    return _shape(game, game.players) == USUAL


@inlined
def _write(game: Record, table: Record, shape: Shape, views: range, out: Array) -> None:
    """Fill a row of `out` for each seat in `views`. What no longer bears on the game is zero."""
    players, phase, entries = shape[0], table.phase, out.flat
    for index in range(out.size):
        entries[np.uint64(index)] = 0
    if phase < WON:
        for die in range(2):
            pips, bone = table.dice[die] * game.per_pip, FLAG[np.uint8(table.dice[die] == BONE)]
            for observer in views:
                _put(out[np.uint64(observer - views.start)], shape, AT.pips, die, pips)
                _put(out[np.uint64(observer - views.start)], shape, AT.bone, die, bone)
    for number in range(players):
        _write_race(game, table, shape, number, views, out)
    if phase == DECIDING:
        for number in range(players):
            _write_score(game, table, shape, number, views, out)
        for number in range(players):
            if table.seats[number].status == DRAWING:
                _write_hand(game, table.seats[number], shape, number, views, out)
    elif phase == PICKING:
        for observer in views:
            view = out[np.uint64(observer - views.start)]
            _put(view, shape, AT.picking, 0, 1)
            _put(view, shape, AT.first, _place(table.first, observer, players), 1)
            if table.second != NOBODY:
                _put(view, shape, AT.second, _place(table.second, observer, players), 1)


@kernel
def observe(game: Record, table: Record, observer: int, out: Array, row: int) -> None:
    """One seat's observation, into a row of `out`."""
    shape = _shape(game, len(seats(game)))
    _write(game, table, shape, range(observer, observer + 1), out[row : row + 1])


@kernel
def observe_all(game: Record, table: Record, out: Array) -> None:
    """Every seat's observation, a row each."""
    if game.players == 2:  # with the count a constant, the loops over seats unroll
        _write(game, table, _shape(game, 2), range(2), out)
    else:
        _write(game, table, _shape(game, len(seats(game))), seats(game), out)


@inlined
def write_mask(game: Record, table: Record, number: int, out: Array) -> None:
    legal = legal_actions(game, table, number)
    spread = legal * 0x10204081 & 0x0101010101  # a byte for each bit, so that the stores merge
    for action in range(NUM_ACTIONS):
        out[action] = spread >> 8 * action


@inlined
def show_table(game: Record, table: Record, observations: Array, masks: Array) -> None:
    observe_all(game, table, observations)
    for number in seats(game):
        write_mask(game, table, number, masks[number])


@unaliased
def show_span(games: Array, tables: Array, rows: range, observations: Array, masks: Array) -> None:
    """Every seat's observation and mask at these tables."""
    game = games[0]
    if is_usual(game) and observations.shape[1:] == (2, USUAL_WIDTH):
        for row in rows:
            _write(game, tables[row], USUAL, range(2), observations[row])
            for number in range(2):
                write_mask(game, tables[row], number, masks[row, number])
        return
    for row in rows:
        show_table(game, tables[row], observations[row], masks[row])


@inlined
def payoff(game: Record, table: Record, number: int) -> float:
    """All that a seat has been paid since level dogs. A step's reward is the change in this."""
    if table.phase == WON:
        return 1.0 if table.winner == number else float(-game.share[game.players - 1])
    if game.shaping == 0:
        return 0.0
    lead = np.int64(0)
    for rival in seats(game):
        lead += np.int64(table.seats[number].position) - np.int64(table.seats[rival].position)
    return float(game.shaping * lead * game.share[game.players - 1])
