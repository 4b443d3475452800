"""The same observations and masks as `writer` gives, for a block of tables at a time.

It makes a step of a batch about twice as fast at three and four players, but takes seconds to
compile, so single tables never use it. It works in three passes.

1. `read_block` turns the tables' records on their side, so that each table is a lane.
2. The `_fill` functions work out every field onto the staging, by the engine's own rules.
3. `_copy_out` copies the rows of the staging that the layout names into the observations.

So each number is worked out once, however many seats see it, and for eight tables at a time. No
pass branches on what happens at a table. What no longer bears on the game is zero.

A seat's `place` is how many seats clockwise it sits from the block's first seat.
"""

from typing import Any

import numpy as np

from hotdog_env.engine.jit import allocating, inlined, kernel, unaliased
from hotdog_env.engine.rules import bag_size, is_over, landing, may_refill, score, tie_priority
from hotdog_env.engine.state import (
    BONE,
    DECIDING,
    DOUBLER,
    DRAWING,
    FIRST_NUMBER,
    PICKING,
    POOP,
    STOPPED,
    Record,
)
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.fields import LEAD_CAP
from hotdog_env.observation.lanes import (
    BLOCK_DTYPE,
    LANES,
    coins_in,
    legal_actions_in,
    player_in,
    read_block,
    table_in,
)
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.staging import STAGING_DTYPE
from hotdog_env.observation.transposing import transpose
from hotdog_env.support.common import Array

# By the bits of `legal_actions`: the mask.
_MASKS = (np.arange(2**NUM_ACTIONS)[:, None] >> np.arange(NUM_ACTIONS) & 1).astype(np.int8)


@inlined
def _ratio(count: Any, whole: Any) -> np.float32:
    """`count / whole` in 32 bits, of which a vector instruction holds twice as many as of 64."""
    return np.float32(np.int32(count)) / np.float32(whole)


@inlined
def _only_if(condition: bool, value: np.float32) -> np.float32:
    return value if condition else np.float32(0)


@unaliased
def _fill_dice(layout: Record, block: Record, lanes: int, staging: Record) -> None:
    """What is the same for every observer."""
    most_pips = layout.most_pips
    for lane in range(lanes):
        table = table_in(block, lane)
        running = not is_over(table)
        staging.picking[lane] = table.phase == PICKING
        staging.pips[0, lane] = _only_if(running, _ratio(table.dice[0], most_pips))
        staging.pips[1, lane] = _only_if(running, _ratio(table.dice[1], most_pips))
        staging.bone[0, lane] = running & (table.dice[0] == BONE)
        staging.bone[1, lane] = running & (table.dice[1] == BONE)


@inlined
def _fill_race(game: Record, block: Record, place: int, lanes: int, out: Record) -> None:
    """Where a seat's dog is, where each die would take it, and the seat's part in the round."""
    kennel = np.int32(game.kennel)
    for lane in range(lanes):
        table = table_in(block, lane)
        player = player_in(block, place, lane)
        running = not is_over(table)
        picking = table.phase == PICKING
        by_die_0 = np.int32(landing(game, player.position, table.dice[0]))
        by_die_1 = np.int32(landing(game, player.position, table.dice[1]))
        out.roller[lane] = table.roller == player.seat
        out.first[lane] = picking & (table.first == player.seat)
        out.second[lane] = picking & (table.second == player.seat)
        out.space[lane] = player.position
        out.position[lane] = _ratio(player.position, kennel)
        out.landing[0, lane] = _only_if(running, _ratio(by_die_0, kennel))
        out.landing[1, lane] = _only_if(running, _ratio(by_die_1, kennel))
        out.landing_wins[0, lane] = running & (by_die_0 == kennel)
        out.landing_wins[1, lane] = running & (by_die_1 == kennel)


@inlined
def _fill_round(
    game: Record, layout: Record, block: Record, place: int, lanes: int, out: Record
) -> None:
    """How a seat stands in this round."""
    highest_score = np.float32(layout.highest_score)
    for lane in range(lanes):
        player = player_in(block, place, lane)
        in_round = table_in(block, lane).phase == DECIDING
        drawing = in_round & (player.status == DRAWING)
        points = _only_if(in_round, np.float32(np.int32(score(player))))
        out.in_round[lane] = in_round
        out.exact_score[lane] = points
        out.score[lane] = min(points, highest_score) * layout.per_point
        out.drawing[lane] = drawing
        out.stopped[lane] = in_round & (player.status == STOPPED)
        in_bag = np.int32(bag_size(game, player))
        out.poop_chance[lane] = _only_if(drawing, _ratio(game.bag[POOP], in_bag))
        out.may_refill[lane] = drawing & may_refill(game, player)
        # With open coins, those of a seat that is done no longer matter.
        coins_matter = drawing | (in_round & layout.hidden)
        out.coins_matter[lane] = coins_matter
        out.doubled[lane] = coins_matter & player.doubled
        out.doubler_on_table[lane] = coins_matter & (coins_in(block, place, DOUBLER, lane) > 0)


@inlined
def _fill_coins(
    game: Record, layout: Record, block: Record, place: int, lanes: int, out: Record
) -> None:
    """Which coins a seat has out; and how many it has drawn, which face-down coins tell too."""
    for index in range(layout.coin_values):
        kind = FIRST_NUMBER + index
        for lane in range(lanes):
            share = _ratio(coins_in(block, place, kind, lane), game.bag[kind])
            out.coins_on_table[index, lane] = share * out.coins_matter[lane]
    if layout.hidden:
        for lane in range(lanes):
            player = player_in(block, place, lane)
            draws = min(player.draws, np.int32(layout.most_draws))
            out.draws[lane] = _ratio(draws, game.bag_size) * out.coins_matter[lane]
            out.coins_out[lane] = _ratio(player.on_table, game.bag_size) * out.coins_matter[lane]


@inlined
def _fill_choices(game: Record, block: Record, place: int, lanes: int, out: Record) -> None:
    """What a seat may do, and how it fares in a tie."""
    for lane in range(lanes):
        out.legal_actions[lane] = np.int32(legal_actions_in(game, block, place, lane))
    for lane in range(lanes):
        roller = int(np.int64(table_in(block, lane).roller))
        priority = tie_priority(game.num_players, roller, player_in(block, place, lane).seat)
        out.tie_priority[lane] = np.int32(priority)


@unaliased
def _fill_seat(
    game: Record, layout: Record, block: Record, place: int, lanes: int, out: Record
) -> None:
    _fill_race(game, block, place, lanes, out)
    _fill_round(game, layout, block, place, lanes, out)
    _fill_coins(game, layout, block, place, lanes, out)
    _fill_choices(game, block, place, lanes, out)


@unaliased
def _fill_leads(
    game: Record, layout: Record, own: Record, rival: Record, lanes: int, out: Record
) -> None:
    """How one seat compares with another."""
    cap = np.float32(LEAD_CAP)
    for lane in range(lanes):
        lead = own.exact_score[lane] - rival.exact_score[lane]
        tie_won = own.tie_priority[lane] > rival.tie_priority[lane]
        out.score_lead[lane] = max(-cap, min(lead * layout.per_point * cap, cap))
        out.outranks[lane] = _only_if((lead > 0) | ((lead == 0) & tie_won), own.in_round[lane])
        out.position_lead[lane] = (own.space[lane] - rival.space[lane]) / np.float32(game.kennel)


@unaliased
def _copy_out(layout: Record, buffers: Array, observations: Array, masks: Array) -> None:
    """From `buffers[0]` to (lanes, places, width) and (lanes, places, 5)."""
    lanes, observers, width = observations.shape
    by_table = observations.reshape(lanes, observers * width)
    transpose(buffers.view(np.float32), layout.sources, by_table, lanes, observers * width)
    for place in range(observers):
        legal_actions = buffers[0].seats[place].legal_actions
        for lane in range(lanes):
            mask = _MASKS[np.uint8(legal_actions[lane])]
            for action in range(NUM_ACTIONS):
                masks[lane, place, action] = mask[action]


@kernel
def _write_block(
    game: Record,
    layout: Record,
    tables: Array,
    blocks: Array,
    buffers: Array,
    observations: Array,
    masks: Array,
) -> None:
    """Write what the first places of `blocks[0]` see, into (lanes, places, ...) arrays.

    It takes the array and not the record, so that its caller keeps the array alive.
    """
    lanes, observers, _ = observations.shape
    block = blocks[0]
    staging = buffers[0]
    read_block(game, tables, block, lanes)
    _fill_dice(layout, block, lanes, staging)
    for place in range(game.num_players):
        _fill_seat(game, layout, block, place, lanes, staging.seats[place])
    for place in range(observers if layout.derived else 0):
        for rival in range(game.num_players):
            if rival != place:
                pair = staging.pairs[place, rival]
                _fill_leads(game, layout, staging.seats[place], staging.seats[rival], lanes, pair)
    _copy_out(layout, buffers, observations, masks)


@allocating
def write_tables(
    games: Array, layouts: Array, tables: Array, observations: Array, masks: Array
) -> None:
    """Every seat's observation and mask, into (tables, seats, width) and (tables, seats, 5).

    `tables` and `observations` must be contiguous.
    """
    blocks = np.empty(1, BLOCK_DTYPE)
    buffers = np.empty(1, STAGING_DTYPE)
    block = blocks[0]
    for start in range(0, len(tables), LANES):
        for lane in range(LANES):
            block["rows"][lane] = start + lane
            block["first_seats"][lane] = 0
        part = slice(start, start + LANES)
        _write_block(games[0], layouts[0], tables, blocks, buffers, observations[part], masks[part])


@allocating
def write_seats_in_blocks(
    games: Array,
    layouts: Array,
    tables: Array,
    rows: Array,
    observers: Array,
    observations: Array,
    masks: Array,
) -> None:
    """For n pairs of a table's row and a seat, into (n, width) and (n, 5)."""
    blocks = np.empty(1, BLOCK_DTYPE)
    buffers = np.empty(1, STAGING_DTYPE)
    block = blocks[0]
    # Each table has one observer.
    by_place = observations.reshape(len(rows), 1, observations.shape[1])
    masks_by_place = masks.reshape(len(rows), 1, NUM_ACTIONS)
    for start in range(0, len(rows), LANES):
        for lane in range(min(LANES, len(rows) - start)):
            block["rows"][lane] = rows[start + lane]
            block["first_seats"][lane] = observers[start + lane]
        part = slice(start, start + LANES)
        _write_block(
            games[0], layouts[0], tables, blocks, buffers, by_place[part], masks_by_place[part]
        )


def observe_tables(layout: Layout, tables: Array) -> tuple[Array, Array]:
    """Every seat's fresh observation and mask: (tables, seats, width) and (tables, seats, 5)."""
    observations = np.empty((len(tables), layout.num_players, layout.width), np.float32)
    masks = np.empty((len(tables), layout.num_players, NUM_ACTIONS), np.int8)
    write_tables(layout.games, layout.packed, tables, observations, masks)
    return observations, masks
