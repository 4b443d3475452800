"""The rules of the game, and nothing else: no chance, no observations, no rewards.

A table goes round ROLLING -> OPENING -> DECIDING -> OPENING -> ... -> PICKING -> ROLLING. It is
told the dice (`roll`), the coins (`player.fist`, then `open_fists`) and the decisions (`answer`).

What happens at a table is random, so the processor cannot predict a branch on it. That is why
some conditions here are joined with `&` and `|`, or multiplied in, instead of being tested.
"""

import numpy as np

from hotdog_env.engine.jit import inlined, int64, kernel
from hotdog_env.engine.state import (
    BONE,
    BUST,
    DECIDING,
    DOUBLER,
    DRAWING,
    NO_SEAT,
    OPENING,
    PICKING,
    POOP,
    ROLLING,
    STOPPED,
    TRUNCATED,
    WON,
    Record,
)
from hotdog_env.game.actions import DRAW, REFILL, STOP, TAKE_DIE_0, TAKE_DIE_1
from hotdog_env.game.rules import MAX_PLAYERS, SCORE_CAP
from hotdog_env.support.common import Array

# One player's coins.


@inlined
def in_bag(game: Record, player: Record, kind: int) -> int:
    """How many coins of this kind are left in the player's bag."""
    return int64(game.bag[kind] - player.hand[kind])


@inlined
def bag_size(game: Record, player: Record) -> int:
    """How many coins are left in the player's bag."""
    return int(game.bag_size - player.on_table)


@inlined
def poop_chance(game: Record, player: Record) -> float:
    """The chance that the player's next draw is a poop."""
    return float(game.bag[POOP] * game.reciprocal[np.uint64(bag_size(game, player))])


@inlined
def score(player: Record) -> int:
    """The points, doubled if the doubler was drawn; 0 for a player who is bust."""
    points = np.int32(player.points + player.points * player.doubled)
    return int(min(points, SCORE_CAP) * (player.status != BUST))


@inlined
def may_stop(player: Record) -> bool:
    """A player who has drawn nothing but the doubler must draw again."""
    return bool(player.points > 0)


@inlined
def enough_to_refill(game: Record, on_table: int) -> bool:
    """Refilling needs more than half of the bag on the table."""
    return bool(game.refill & (2 * on_table > game.bag_size))


@inlined
def may_refill(game: Record, player: Record) -> bool:
    """Whether the player has enough coins on the table to refill."""
    return enough_to_refill(game, player.on_table)


@inlined
def refill(player: Record) -> None:
    """Put the coins back in the bag. The points and the doubling stay."""
    for kind in range(len(player.hand)):
        player.hand[kind] = 0
    player.on_table = 0


@inlined
def draw(game: Record, player: Record, kind: int) -> None:
    """Lay a coin of this kind on the table."""
    player.hand[kind] += 1
    player.laid[player.on_table] = kind
    player.on_table += 1
    player.draws += 1
    player.points = min(player.points + game.value[kind], SCORE_CAP)
    player.doubled |= kind == DOUBLER
    player.status = BUST if kind == POOP else DRAWING


@inlined
def clear_round(player: Record) -> None:
    """Give the player a full bag and no score."""
    refill(player)
    player.points = 0
    player.draws = 0
    player.doubled = False
    player.status = DRAWING


# Ranking.


@inlined
def seats(game: Record) -> range:
    """Every seat at the table."""
    return range(min(game.num_players, MAX_PLAYERS))  # a known bound lets the compiler unroll


@inlined
def clockwise(num_players: int, seat: int, steps: int) -> int:
    """The seat that many steps on, for up to one lap."""
    reached = seat + steps
    return int(reached - num_players if reached >= num_players else reached)


@inlined
def tie_priority(num_players: int, roller: int, seat: int) -> int:
    """The one tie-break: highest for the seat after the roller, and on down to 0 for the roller."""
    return clockwise(num_players, roller, num_players - seat)


@inlined
def wins_tie(num_players: int, roller: int, seat: int, rival: int) -> bool:
    """Whether `seat` ranks above `rival` when their scores are equal."""
    return tie_priority(num_players, roller, seat) > tie_priority(num_players, roller, rival)


@inlined
def standing(game: Record, table: Record, seat: int) -> int:
    """A number that orders the seats by score, and equal scores by the tie-break."""
    priority = tie_priority(game.num_players, int64(table.roller), seat)
    return int(score(table.players[seat]) * game.num_players + priority)


@inlined
def rank(game: Record, table: Record) -> None:
    """Find first and second place among those who are not bust."""
    table.first = table.second = NO_SEAT
    best = next_best = -1
    for seat in seats(game):
        if table.players[seat].status != BUST:
            own = standing(game, table, seat)
            if own > best:
                table.second, next_best = table.first, best
                table.first, best = seat, own
            elif own > next_best:
                table.second, next_best = seat, own


# The race.


@inlined
def landing(game: Record, position: int, face: int) -> int:
    """Where a die's face takes a dog."""
    by_pips = min(np.int32(position + face), game.kennel)
    by_bone = np.int32(game.next_bone[position] * (face == BONE))
    return int(max(by_pips, by_bone))


@inlined
def move(game: Record, table: Record, seat: int, die: int) -> None:
    """Move a seat's dog by a die. Reaching the kennel wins at once."""
    player = table.players[seat]
    player.position = landing(game, player.position, table.dice[die])
    if player.position == game.kennel:
        table.winner = seat
        table.phase = WON


@inlined
def end_round(game: Record, table: Record) -> None:
    """Pass the dice on, unless this was the last round."""
    if table.round >= game.max_rounds and table.decided:
        table.phase = TRUNCATED
    else:
        table.round += 1
        table.roller = clockwise(game.num_players, int64(table.roller), 1)
        table.phase = ROLLING


@inlined
def take_die(game: Record, table: Record, die: int) -> None:
    """First place moves by this die, and then second place by the other."""
    move(game, table, table.first, die)
    if table.phase != WON and table.second != NO_SEAT:
        move(game, table, table.second, 1 - die)
    if table.phase != WON:
        end_round(game, table)


# Who is asked, and what they may do.


@inlined
def is_over(table: Record) -> bool:
    """Whether the game is won or truncated."""
    return bool(table.phase >= WON)


@inlined
def is_deciding(table: Record, seat: int) -> bool:
    """Whether the seat must now stop, draw or refill."""
    return bool((table.phase == DECIDING) & (table.players[seat].status == DRAWING))


@inlined
def is_picking(table: Record, seat: int) -> bool:
    """Whether the seat must now take a die."""
    return bool((table.phase == PICKING) & (table.first == seat))


@inlined
def is_asked(table: Record, seat: int) -> bool:
    """Whether the seat has a decision of either kind."""
    return is_deciding(table, seat) | is_picking(table, seat)


@inlined
def legal_actions(game: Record, table: Record, seat: int) -> int:
    """Bit `a` is set if action `a` is legal. A seat that is not asked may only pass, with STOP."""
    player = table.players[seat]
    deciding = is_deciding(table, seat)
    picking = is_picking(table, seat)
    idle = not (deciding | picking)
    return (
        ((deciding & may_stop(player)) | idle) << STOP
        | deciding << DRAW
        | (deciding & may_refill(game, player)) << REFILL
        | picking << TAKE_DIE_0
        | picking << TAKE_DIE_1
    )


@inlined
def allows(legal: int, action: int) -> bool:
    """Whether an action is among the bits of `legal_actions`."""
    return bool(legal >> action & 1)


# What a table is told.


@kernel
def begin(game: Record, table: Record, roller: int) -> None:
    """Start a game, with the dogs on their starting spaces."""
    for seat in seats(game):
        table.players[seat].position = table.players[seat].start_position
    table.round = 1
    table.roller = roller
    table.winner = NO_SEAT
    table.phase = ROLLING


@inlined
def roll(game: Record, table: Record, face_0: int, face_1: int) -> None:
    """Start a round with these dice. Everyone must draw from a full bag."""
    table.dice[0] = face_0
    table.dice[1] = face_1
    table.first = table.second = NO_SEAT
    table.decided = False
    for seat in seats(game):
        clear_round(table.players[seat])
    table.phase = OPENING


@inlined
def open_fists(game: Record, table: Record) -> None:
    """Lay down the coin in the fist of everyone who is still drawing."""
    anyone_drawing = False
    for seat in seats(game):
        player = table.players[seat]
        if player.status == DRAWING:
            draw(game, player, player.fist)
            anyone_drawing |= player.status == DRAWING
    if anyone_drawing:
        table.phase = DECIDING
        return
    rank(game, table)
    if table.first == NO_SEAT:
        end_round(game, table)
    else:
        table.phase = PICKING


@inlined
def answer(game: Record, table: Record, actions: Array) -> None:
    """Take one legal action from each seat. `actions` is (seats,) uint8."""
    table.decided = True
    if table.phase == PICKING:
        take_die(game, table, actions[table.first] - TAKE_DIE_0)
        return
    for seat in seats(game):
        player = table.players[seat]
        # DRAWING < STOPPED < BUST, so the pass of a seat that is bust leaves it bust.
        player.status = max(player.status, STOPPED * (actions[seat] == STOP))
        if actions[seat] == REFILL:
            refill(player)
    table.phase = OPENING
