"""The rules of the game, and nothing else: no chance, no observations, no rewards.

A table goes round ROLLING -> OPENING -> DECIDING -> OPENING -> ... -> PICKING -> ROLLING. It is
told the dice (`roll`), the coins (`seat.fist`, then `open_fists`) and the decisions (`answer`).
"""

import numpy as np

from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.state import (
    BONE,
    BUST,
    DECIDING,
    DOUBLER,
    DRAW,
    DRAWING,
    NOBODY,
    OPENING,
    PICKING,
    POOP,
    REFILL,
    ROLLING,
    STOP,
    STOPPED,
    TAKE_DIE_0,
    TAKE_DIE_1,
    TRUNCATED,
    WON,
    Array,
    Record,
)
from hotdog_env.layout import SCORE_CAP
from hotdog_env.rules import MAX_PLAYERS


@inlined
def seats(game: Record) -> range:
    return range(min(game.players, MAX_PLAYERS))  # a known bound lets the compiler unroll


@inlined
def in_bag(game: Record, seat: Record, kind: int) -> int:
    return int(np.int64(game.bag[kind] - seat.hand[kind]))


@inlined
def bag_size(game: Record, seat: Record) -> int:
    return int(game.bag_size - seat.on_table)


@inlined
def poop_chance(game: Record, seat: Record) -> float:
    return float(game.bag[POOP] * game.share[np.uint64(bag_size(game, seat))])


@inlined
def score(seat: Record) -> int:
    return min(int(seat.points * (1 + seat.doubled) * (seat.status != BUST)), SCORE_CAP)


@inlined
def may_stop(seat: Record) -> bool:
    return bool(seat.points > 0)


@inlined
def enough_to_refill(game: Record, on_table: int) -> bool:
    return bool(game.refill & (2 * on_table > game.bag_size))


@inlined
def may_refill(game: Record, seat: Record) -> bool:
    return enough_to_refill(game, seat.on_table)


@inlined
def refill(seat: Record) -> None:
    """Put the coins back in the bag. The points and the doubling stay."""
    for kind in range(len(seat.hand)):
        seat.hand[kind] = 0
    seat.on_table = 0


@inlined
def draw(game: Record, seat: Record, kind: int) -> None:
    seat.hand[kind] += 1
    seat.laid[seat.on_table] = kind
    seat.on_table += 1
    seat.draws += 1
    seat.points = min(seat.points + game.value[kind], SCORE_CAP)
    seat.doubled |= kind == DOUBLER
    seat.status = BUST * (kind == POOP) + DRAWING * (kind != POOP)


@inlined
def clockwise(game: Record, start: int, steps: int) -> int:
    """The seat that many steps on, for up to one lap."""
    number = start + steps
    return int(number - game.players * (number >= game.players))


@inlined
def standing(game: Record, table: Record, number: int) -> int:
    """Higher ranks higher: by score, then from the seat after the roller on to the roller."""
    before_roller = clockwise(game, table.roller, game.players - number)
    return int(score(table.seats[number]) * game.players + before_roller)


@inlined
def rank(game: Record, table: Record) -> None:
    table.first = table.second = NOBODY
    best = next_best = -1
    for number in seats(game):
        if table.seats[number].status != BUST:
            this = standing(game, table, number)
            if this > best:
                table.second, next_best = table.first, best
                table.first, best = number, this
            elif this > next_best:
                table.second, next_best = number, this


@inlined
def landing(game: Record, position: int, face: int) -> int:
    """Where a die's face takes a dog."""
    by_pips = min(np.int64(position + face), game.kennel)
    return int(max(by_pips, np.int64(game.next_bone[position]) * (face == BONE)))


@inlined
def move(game: Record, table: Record, number: int, die: int) -> None:
    seat = table.seats[number]
    seat.position = landing(game, seat.position, table.dice[die])
    if seat.position == game.kennel:
        table.winner = number
        table.phase = WON


@inlined
def end_round(game: Record, table: Record) -> None:
    if table.round >= game.max_rounds and table.decided:
        table.phase = TRUNCATED
    else:
        table.round += 1
        table.roller = clockwise(game, table.roller, 1)
        table.phase = ROLLING


@kernel
def begin(game: Record, table: Record, roller: int) -> None:
    for number in seats(game):
        table.seats[number].position = game.start[number]
    table.round = 1
    table.roller = roller
    table.winner = NOBODY
    table.phase = ROLLING


@inlined
def roll(game: Record, table: Record, face_0: int, face_1: int) -> None:
    """Start a round with these dice. Everyone must draw from a full bag."""
    table.dice[0], table.dice[1] = face_0, face_1
    table.first = table.second = NOBODY
    table.decided = False
    for number in seats(game):
        seat = table.seats[number]
        refill(seat)
        seat.points = seat.draws = 0
        seat.doubled = False
        seat.status = DRAWING
    table.phase = OPENING


@inlined
def open_fists(game: Record, table: Record) -> None:
    """Show the coin in the fist of everyone who is still drawing."""
    anyone_drawing = False
    for number in seats(game):
        seat = table.seats[number]
        if seat.status == DRAWING:
            draw(game, seat, seat.fist)
            anyone_drawing |= seat.status == DRAWING
    if anyone_drawing:
        table.phase = DECIDING
        return
    rank(game, table)
    if table.first == NOBODY:
        end_round(game, table)
    else:
        table.phase = PICKING


@inlined
def take_die(game: Record, table: Record, die: int) -> None:
    move(game, table, table.first, die)
    if table.phase != WON and table.second != NOBODY:
        move(game, table, table.second, 1 - die)
    if table.phase != WON:
        end_round(game, table)


@inlined
def is_deciding(table: Record, number: int) -> bool:
    return bool((table.phase == DECIDING) & (table.seats[number].status == DRAWING))


@inlined
def is_picking(table: Record, number: int) -> bool:
    return bool((table.phase == PICKING) & (table.first == number))


@inlined
def is_asked(table: Record, number: int) -> bool:
    return is_deciding(table, number) | is_picking(table, number)


@inlined
def legal_actions(game: Record, table: Record, number: int) -> int:
    """One bit for each action. A seat that is not asked may only pass, with STOP."""
    seat = table.seats[number]
    deciding, picking = is_deciding(table, number), is_picking(table, number)
    return (
        ((deciding & may_stop(seat)) | (not (deciding | picking))) << STOP
        | deciding << DRAW
        | (deciding & may_refill(game, seat)) << REFILL
        | picking << TAKE_DIE_0
        | picking << TAKE_DIE_1
    )


@inlined
def answer(game: Record, table: Record, actions: Array) -> None:
    """Take one legal action from each seat."""
    table.decided = True
    if table.phase == PICKING:
        take_die(game, table, actions[table.first] - TAKE_DIE_0)
        return
    for number in seats(game):
        seat = table.seats[number]
        seat.status = max(seat.status, STOPPED * (actions[number] == STOP))  # bust stays bust
        if actions[number] == REFILL:
            refill(seat)
    table.phase = OPENING
