"""Counter-based chance: every random event is a hash of where in the game it happens.

The address of an event is (seed, table, episode, round, purpose, seat, draw number). Nothing is
consumed, so no decision changes the luck of any other event, and two policies meet the same dice
and the same first coins. The hash is SplitMix64's (Steele, Lea and Flood, 2014), chained.
"""

import hashlib
import secrets
from collections.abc import Sequence

import numpy as np

from hotdog_env.engine.jit import allocating, inlined, int64, kernel
from hotdog_env.engine.rules import (
    bag_size,
    begin,
    clear_round,
    draw,
    in_bag,
    may_stop,
    open_fists,
    refill,
    roll,
    seats,
)
from hotdog_env.engine.state import (
    BUST,
    DOUBLER,
    DRAWING,
    NO_SEAT,
    OPENING,
    PICKING,
    POOP,
    ROLLING,
    STOPPED,
    Record,
)
from hotdog_env.support.common import Array
from hotdog_env.support.errors import whole_number

# What a random number is for. Their values are part of what a seed means.
FOR_DICE, FOR_COINS, FOR_DECISIONS, FOR_PICKS, FOR_FIRST_ROLLER, FOR_LEARNER_SEAT = range(6)
# A log is a list of (what, index, value). A roll is DIE for dice 0 and 1 with their faces, and
# an opening is COIN for each seat that draws with its kind, and then OPENED.
DIE, COIN, OPENED = range(3)
Log = list[tuple[int, int, int]]
_KINDS_AT_ONCE = 7  # counted side by side, in the bytes of one word; it divides MAX_KINDS - 1
_ONES = np.uint64(0x0101010101010101)  # multiplying by it adds to each byte all those before it
_BYTE_MIDDLE = 128  # added to a byte so that no difference is negative; the top bit tells the sign


def seed_bits(seed: object) -> int:
    """A user's seed as 64 bits. None takes new entropy."""
    if seed is None:
        return secrets.randbits(64)
    number = whole_number("seed", seed, 0)
    if number < 2**64:
        return number
    return int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:8])


@inlined
def _hash(key: np.uint64, counter: int) -> np.uint64:
    bits = key + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _random_bits(table: Record, purpose: int, index: int, draws: int) -> np.uint64:
    """64 bits for one event of this round. `index` is the seat, or the die."""
    address = purpose << 40 | index << 32 | draws
    return _hash(_hash(table.key, int64(table.round)), address)


@inlined
def _uniform_below(bits: np.uint64, count: int) -> int:
    """A whole number from 0 to `count - 1`: the top 48 bits as a fraction, times `count`."""
    return int64((bits >> np.uint64(16)) * np.uint64(count) >> np.uint64(48))


@inlined
def random_seat(game: Record, table: Record, purpose: int) -> int:
    """A seat that is fixed for the episode."""
    return _uniform_below(_hash(_hash(table.key, 0), purpose), game.num_players)


@inlined
def random_face(game: Record, table: Record, die: int) -> int:
    """What a die shows in this round."""
    side = _uniform_below(_random_bits(table, FOR_DICE, die, 0), int64(game.num_faces[die]))
    return int(game.faces[die, side])


@inlined
def _word_at(counts: Array, first: int) -> np.uint64:
    """Eight bytes from this one on, as one number."""
    word = np.uint64(0)
    for byte in range(8):  # the compiler makes one load of this; `view` is slow to compile
        word |= np.uint64(counts[np.uint64(first + byte)]) << np.uint64(8 * byte)
    return word


@inlined
def _last_byte(word: np.uint64) -> int:
    """That of the last kind in a word."""
    return int64(np.uint8(word >> np.uint64(8 * (_KINDS_AT_ONCE - 1))))


@inlined
def _random_coin(game: Record, table: Record, seat: int) -> int:
    """The next coin's kind: pick a place in the bag, and count the kinds that lie before it."""
    player = table.players[seat]
    bits = _random_bits(table, FOR_COINS, seat, int64(player.draws))
    place = _uniform_below(bits, bag_size(game, player))
    kind = 0
    for first in range(0, game.kinds - 1, _KINDS_AT_ONCE):
        # Each byte of these words stands for one kind.
        in_bag = _word_at(game.bag, first) - _word_at(player.hand, first)
        running_totals = in_bag * _ONES
        margins = np.uint64(_BYTE_MIDDLE + place) * _ONES - running_totals
        lies_before = margins // np.uint64(_BYTE_MIDDLE) & _ONES  # where the total is at most place
        kind += _last_byte(lies_before * _ONES)
        place -= _last_byte(running_totals)
    return kind


@inlined
def policy_uniform(table: Record, seat: int) -> float:
    """A number in [0, 1) with which to sample the seat's next action."""
    purpose = FOR_PICKS if table.phase == PICKING else FOR_DECISIONS
    bits = _random_bits(table, purpose, seat, int64(table.players[seat].draws))
    return float(bits >> np.uint64(11)) / 2.0**53  # as many bits as a float64 holds


def _play_chance(game: Record, table: Record, log: Log | None) -> None:
    """Throw dice and draw coins until someone is asked or the game is over."""
    while table.phase == ROLLING or table.phase == OPENING:
        if table.phase == ROLLING:
            roll(game, table, random_face(game, table, 0), random_face(game, table, 1))
            if log is not None:
                log.append((DIE, 0, int64(table.dice[0])))
                log.append((DIE, 1, int64(table.dice[1])))
        for seat in seats(game):
            player = table.players[seat]
            if player.status == DRAWING:
                player.fist = _random_coin(game, table, seat)
                if log is not None:
                    log.append((COIN, seat, int64(player.fist)))
        open_fists(game, table)
        if log is not None:
            log.append((OPENED, 0, 0))


# One loop, compiled twice. With `log=None` the compiler drops the logging altogether.
play_chance = inlined(_play_chance)
play_chance_logged = allocating(_play_chance)


@inlined
def set_episode(table: Record, episode: int) -> None:
    """Take the chance from here on from this episode of the table's stream."""
    table.episode = episode
    table.key = _hash(table.stream, episode)


@kernel
def begin_next_episode(game: Record, table: Record) -> None:
    """Start the table's next game, up to its first roll."""
    set_episode(table, table.episode + 1)
    roller = table.start_roller
    if roller == NO_SEAT:
        roller = random_seat(game, table, FOR_FIRST_ROLLER)
    begin(game, table, roller)


@kernel
def seed_tables(tables: Array, seeds: Array, numbers: Array, first_episode: int) -> None:
    """Give each table its stream, from (n,) uint64 seeds and (n,) int64 table numbers."""
    for row in range(len(tables)):
        tables[row].stream = _hash(_hash(seeds[row], 0), numbers[row])
        tables[row].episode = first_episode - 1


def redeal(
    game: Record, player: Record, refilled_after: Sequence[int], random: np.random.Generator
) -> None:
    """Give the player other coins, each deal as likely as it is given only what is public.

    That is how many they drew and when they refilled, that none but a last was the poop, and that
    they had a number if they stopped. It infers nothing from how they tend to play.
    `refilled_after` is how many coins they had on the table at each refill of this round.
    """
    status = player["status"]
    face_down = int(player["on_table"]) - int(status == BUST)
    while True:
        clear_round(player)
        for count in refilled_after:
            _draw_safely(game, player, count, random)
            refill(player)
        _draw_safely(game, player, face_down, random)
        if status != STOPPED or may_stop(player):
            break
    if status == BUST:
        draw(game, player, POOP)
    player["status"] = status


def _draw_safely(game: Record, player: Record, count: int, random: np.random.Generator) -> None:
    """Draw this many coins, none of them the poop."""
    kinds = np.arange(DOUBLER, game["kinds"])
    bag = kinds.repeat([in_bag(game, player, kind) for kind in kinds])
    for kind in random.permutation(bag)[:count]:
        draw(game, player, kind)
