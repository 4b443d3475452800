"""Counter-based chance: every random event is a hash of where in the game it happens.

The address of an event is (seed, table, episode, round, stream, seat, draw number). Nothing is
consumed, so no decision changes the luck of any other event, and two policies meet the same dice
and the same first coins. The hash is SplitMix64's (Steele, Lea and Flood, 2014), chained.
"""

import numpy as np

from hotdog_env.engine.game import bag_size, begin, in_bag, open_fists, roll, seats
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.state import DRAWING, NOBODY, OPENING, PICKING, ROLLING, Record

DICE, COINS, DECISIONS, PICKS, FIRST_ROLLER, LEARNER_SEAT = range(6)
KINDS_AT_ONCE = 7  # divides MAX_KINDS - 1


@inlined
def mix(key: np.uint64, counter: int) -> np.uint64:
    bits = key + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _bits(table: Record, stream: int, number: int, draws: int) -> np.uint64:
    return mix(mix(table.key, table.round), stream << 40 | number << 32 | draws)


@inlined
def _below(bits: np.uint64, count: int) -> int:
    return int(np.int64((bits >> np.uint64(16)) * np.uint64(count) >> np.uint64(48)))


@inlined
def any_seat(game: Record, table: Record, stream: int) -> int:
    """A seat that is fixed for the episode."""
    return _below(mix(mix(table.key, 0), stream), game.players)


@inlined
def face(game: Record, table: Record, die: int) -> int:
    return int(game.faces[die, _below(_bits(table, DICE, die, 0), game.sides[die])])


@inlined
def coin(game: Record, table: Record, number: int) -> int:
    """The kind of the next coin from a seat's bag."""
    seat = table.seats[number]
    place = _below(_bits(table, COINS, number, seat.draws), bag_size(game, seat))
    kind = 0
    for group in range(0, game.kinds - 1, KINDS_AT_ONCE):  # a fixed count unrolls without a branch
        for passed in range(KINDS_AT_ONCE):
            place -= in_bag(game, seat, int(np.uint64(group + passed)))
            kind += place >= 0
    return kind


@inlined
def policy_luck(table: Record, number: int) -> float:
    """A number in [0, 1) with which to sample the seat's next move."""
    stream = PICKS if table.phase == PICKING else DECISIONS
    return float(_bits(table, stream, number, table.seats[number].draws) >> np.uint64(11)) / 2.0**53


@inlined
def happen(game: Record, table: Record) -> None:
    """Play the one chance event that the table waits for."""
    if table.phase == ROLLING:
        roll(game, table, face(game, table, 0), face(game, table, 1))
        return
    for number in seats(game):
        if table.seats[number].status == DRAWING:
            table.seats[number].fist = coin(game, table, number)
    open_fists(game, table)


@inlined
def settle(game: Record, table: Record) -> None:
    """Play chance until someone is asked or the game is over."""
    while table.phase == ROLLING or table.phase == OPENING:
        happen(game, table)


@inlined
def rekey(table: Record, episode: int) -> None:
    table.episode = episode
    table.key = mix(table.stream, episode)


@kernel
def begin_episode(game: Record, table: Record, episode: int) -> None:
    rekey(table, episode)
    chosen = game.first_roller
    begin(game, table, any_seat(game, table, FIRST_ROLLER) if chosen == NOBODY else chosen)
