"""The records that the kernels work on: a game's pieces, a table, and a seat at it."""

import enum
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hotdog_env import layout
from hotdog_env.rules import MAX_COINS, MAX_FACES, MAX_KENNEL, MAX_PLAYERS, MAX_POOPS, Rules

Record = Any  # one element of a structured array, whose fields kernels reach as attributes
Array = NDArray[Any]


class Action(enum.IntEnum):
    """The five actions. A seat with nothing to decide passes with `STOP`."""

    STOP = 0
    DRAW = 1
    REFILL = 2
    TAKE_DIE_0 = 3
    TAKE_DIE_1 = 4


STOP, DRAW, REFILL, TAKE_DIE_0, TAKE_DIE_1 = map(int, Action)
NUM_ACTIONS = len(Action)

# A seat's status in the round.
DRAWING, STOPPED, BUST = range(3)
# A table waits for chance (the dice, the coins), or for players, or its game is over.
ROLLING, OPENING, DECIDING, PICKING, WON, TRUNCATED = range(6)
# Kinds of coin. The number coins follow in rising order, one kind for each value.
POOP, DOUBLER, FIRST_NUMBER = range(3)
MAX_KINDS = FIRST_NUMBER + MAX_COINS
BONE = 0  # a die's face; any other face is its number of pips
NOBODY = -1

SEAT = np.dtype(
    [
        ("points", "i4"),  # the number coins of this round, added up
        ("draws", "i4"),  # coins drawn this round
        ("position", "u1"),
        ("status", "u1"),
        ("doubled", "?"),
        ("fist", "u1"),  # the kind of coin that the next opening will show
        ("on_table", "u1"),
        ("hand", "u1", MAX_KINDS),  # how many of each kind lie on the table
        ("laid", "u1", MAX_COINS + 1 + MAX_POOPS),  # the same coins, in the order drawn
        ("padding", "u1", 3),  # named, since NumPy fills unnamed gaps with junk when it copies
    ],
    align=True,
)

TABLE = np.dtype(
    [
        ("stream", "u8"),  # from the seed and the table's number
        ("key", "u8"),  # from the stream and the episode
        ("episode", "i8"),
        ("round", "i4"),
        ("phase", "u1"),
        ("roller", "u1"),
        ("dice", "u1", 2),
        ("decided", "?"),  # has anyone had a decision in this round?
        ("first", "i1"),
        ("second", "i1"),
        ("winner", "i1"),
        ("seats", SEAT, MAX_PLAYERS),
        ("padding", "u1", 4),
    ],
    align=True,
)

GAME = np.dtype(
    [
        ("players", "i8"),
        ("kinds", "i8"),
        ("bag_size", "i8"),
        ("kennel", "i8"),
        ("max_rounds", "i8"),
        ("refill", "?"),
        ("bag", "u1", MAX_KINDS),  # how many of each kind a full bag holds
        ("value", "u1", MAX_KINDS),
        ("sides", "u1", 2),
        ("faces", "u1", (2, MAX_FACES)),
        ("next_bone", "u1", MAX_KENNEL + 1),  # by space; the kennel when no bone is ahead
        # How games start.
        ("first_roller", "i1"),  # NOBODY leaves it to chance
        ("start", "u1", MAX_PLAYERS),
        # How they are shown and rewarded.
        ("shaping", "f8"),
        ("full", "?"),
        ("per_point", "f4"),
        ("per_pip", "f8"),
        ("per_space", "f8"),
        ("share", "f8", MAX_COINS + MAX_POOPS + 2),  # 1 / n, to spare the divisions
        ("share_of_track", "f4", MAX_KENNEL + 1),
        ("share_of_kind", "f4", (MAX_KINDS, MAX_COINS + 1)),  # count / the count in a full bag
    ],
    align=True,
)


def pack(rules: Rules, players: int, features: str = "full", shaping: float = 0.0) -> Array:
    """The rules as an array of one `GAME`. They are data, so new rules need no compiling."""
    games = np.zeros(1, GAME)
    game = games[0]
    numbers = sorted(Counter(rules.coins).items())
    bag = [rules.poops, int(rules.doubler), *(count for _, count in numbers)]
    game["players"], game["kinds"], game["bag_size"] = players, len(bag), sum(bag)
    game["kennel"], game["max_rounds"] = rules.kennel, rules.max_rounds
    game["refill"] = rules.refill
    game["bag"][: len(bag)] = bag
    game["value"][FIRST_NUMBER : len(bag)] = [value for value, _ in numbers]
    for number, die in enumerate(rules.dice):
        game["sides"][number] = len(die)
        game["faces"][number, : len(die)] = [BONE if face == "bone" else face for face in die]
    for space in range(rules.kennel + 1):
        game["next_bone"][space] = min((b for b in rules.bones if b > space), default=rules.kennel)
    game["first_roller"] = NOBODY
    game["shaping"], game["full"] = shaping, features == "full"
    game["per_point"] = 1 / layout.score_scale(rules)
    game["per_pip"] = 1 / layout.pip_scale(rules)
    game["per_space"] = 1 / rules.kennel
    game["share"][1:] = 1 / np.arange(1, len(game["share"]))
    game["share_of_track"][: rules.kennel + 1] = np.arange(rules.kennel + 1) / rules.kennel
    for kind, count in enumerate(bag[FIRST_NUMBER:], FIRST_NUMBER):
        game["share_of_kind"][kind, : count + 1] = np.arange(count + 1) / count
    return games
