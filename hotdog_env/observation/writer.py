"""What a seat sees of a table, written number by number. This file says what an observation holds.

Single tables are observed here. Batches go to `batch_writer`, which is tested against this.
A seat's `place` is how many seats clockwise from the observer it sits, and is its entry in a field.
"""

import numpy as np

from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import (
    allows,
    clockwise,
    is_over,
    landing,
    legal_actions,
    may_refill,
    poop_chance,
    score,
    standing,
)
from hotdog_env.engine.state import (
    BONE,
    DECIDING,
    DOUBLER,
    DRAWING,
    FIRST_NUMBER,
    PICKING,
    STOPPED,
    Record,
)
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.batch_writer import write_seats_in_blocks
from hotdog_env.observation.fields import LEAD_CAP
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array


@inlined
def write_seat(
    game: Record, layout: Record, table: Record, observer: int, out: Array, mask: Array
) -> None:
    """Fill one seat's (width,) observation and (5,) mask. What no longer bears on play is zero."""
    at = layout.at
    for entry in range(len(out)):  # `fill` is slow to compile
        out[entry] = 0
    out[at.picking] = table.phase == PICKING
    if not is_over(table):
        for die in range(2):
            out[at.pips + die] = table.dice[die] / layout.most_pips
            out[at.bone + die] = table.dice[die] == BONE
    for place in range(game.num_players):
        _write_race(game, layout, table, observer, place, out)
        if table.phase == DECIDING:
            _write_public_round(game, layout, table, observer, place, out)
        if table.phase == DECIDING and place < layout.hands:
            _write_coins(game, layout, table, observer, place, out)
    legal = legal_actions(game, table, observer)
    for action in range(NUM_ACTIONS):
        mask[action] = allows(legal, action)


@inlined
def _write_race(
    game: Record, layout: Record, table: Record, observer: int, place: int, out: Array
) -> None:
    """Where a seat's dog is, and where each die would take it."""
    at = layout.at
    seat = clockwise(game.num_players, observer, place)
    position = np.int64(table.players[seat].position)
    out[at.roller + place] = table.roller == seat
    out[at.position + place] = position / game.kennel
    if table.phase == PICKING:
        out[at.first + place] = table.first == seat
        out[at.second + place] = table.second == seat
    if layout.derived and place > 0:
        lead = np.int64(table.players[observer].position) - position
        out[at.position_lead + place - 1] = lead / game.kennel
    if layout.derived and not is_over(table):
        for die in range(2):
            space = landing(game, table.players[seat].position, table.dice[die])
            out[at.landing + 2 * place + die] = space / game.kennel
            out[at.landing_wins + 2 * place + die] = space == game.kennel


@inlined
def _write_public_round(
    game: Record, layout: Record, table: Record, observer: int, place: int, out: Array
) -> None:
    """What everyone knows of a seat's draws, even if its coins lie face down."""
    at = layout.at
    player = table.players[clockwise(game.num_players, observer, place)]
    out[at.drawing + place] = player.status == DRAWING
    out[at.stopped + place] = player.status == STOPPED
    if layout.hidden:
        out[at.draws + place] = min(player.draws, layout.most_draws) / game.bag_size
        out[at.coins_out + place] = player.on_table / game.bag_size
    if layout.derived and player.status == DRAWING:
        out[at.poop_chance + place] = poop_chance(game, player)
        out[at.may_refill + place] = may_refill(game, player)


@inlined
def _write_coins(
    game: Record, layout: Record, table: Record, observer: int, place: int, out: Array
) -> None:
    """The score and coins of a seat whose coins the observer can see."""
    at = layout.at
    seat = clockwise(game.num_players, observer, place)
    player = table.players[seat]
    out[at.score + place] = min(score(player), layout.highest_score) * layout.per_point
    if layout.derived and place > 0:
        lead = (score(table.players[observer]) - score(player)) * layout.per_point * LEAD_CAP
        out[at.score_lead + place - 1] = max(-LEAD_CAP, min(lead, LEAD_CAP))
        out[at.outranks + place - 1] = standing(game, table, observer) > standing(game, table, seat)
    # With open coins, those of a seat that is done no longer matter.
    if player.status == DRAWING or layout.hidden:
        out[at.doubled + place] = player.doubled
        out[at.doubler_on_table + place] = player.hand[DOUBLER]
        for kind in range(FIRST_NUMBER, game.kinds):
            entry = place * layout.coin_values + kind - FIRST_NUMBER
            out[at.coins_on_table + entry] = player.hand[kind] / game.bag[kind]


@kernel
def write_seats(
    games: Array,
    layouts: Array,
    tables: Array,
    rows: Array,
    observers: Array,
    observations: Array,
    masks: Array,
) -> None:
    """`write_seat` for n pairs of a table's row and a seat, into (n, width) and (n, 5)."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        write_seat(games[0], layouts[0], table, observers[index], observations[index], masks[index])


def observe_seats(layout: Layout, tables: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
    """Fresh (n, width) observations and (n, 5) masks, for (n,) int64 rows of tables and seats."""
    written = layout.written
    observations = np.empty((len(rows), written.width), np.float32)
    masks = np.empty((len(rows), NUM_ACTIONS), np.int8)
    tables = np.ascontiguousarray(tables)
    write = write_seats if len(tables) == 1 else write_seats_in_blocks
    write(written.games, written.packed, tables, rows, seats, observations, masks)
    return (observations if written is layout else layout.shown(observations)), masks


def observe_table(layout: Layout, tables: Array, row: int = 0) -> tuple[Array, Array]:
    """Every seat's observation and mask at one table: (seats, width) and (seats, 5)."""
    every_seat = np.arange(layout.num_players)
    return observe_seats(layout, tables[row : row + 1], np.zeros_like(every_seat), every_seat)


def observe_states(layout: Layout, tables: Array) -> Array:
    """All there is to know of each table, for a central critic.

    Returns:
        (tables, width) float32 in `layout.state_layout`, which has every seat's coins face up.
        Entries by seat start with seat 0.
    """
    rows = np.arange(len(tables))
    return observe_seats(layout.state_layout, tables, rows, np.zeros_like(rows))[0]
