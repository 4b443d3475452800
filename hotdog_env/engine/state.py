"""The records that the kernels work on: a game's pieces, a table, and a player at it.

A kernel is given one record (`game`, `table`, `player`) or an array of them (`games`, which always
holds one, and `tables`). `seat` is a player's number at the table, and `row` a table's in a batch.
"""

from collections import Counter
from typing import Any

import numpy as np

from hotdog_env.game.rules import (
    MAX_COINS,
    MAX_FACES,
    MAX_KENNEL,
    MAX_PLAYERS,
    MAX_POOPS,
    Coin,
    Face,
    Rules,
)
from hotdog_env.support.common import Array

Record = Any  # one element of a structured array, whose fields kernels reach as attributes

# A player's status in the round.
DRAWING, STOPPED, BUST = range(3)
# A table's phase. It waits for chance (ROLLING, OPENING), or for players (DECIDING, PICKING), or
# its game is over (WON, TRUNCATED).
ROLLING, OPENING, DECIDING, PICKING, WON, TRUNCATED = range(6)
# Kinds of coin. The number coins follow in rising order, one kind for each value.
POOP, DOUBLER, FIRST_NUMBER = range(3)
MAX_KINDS = FIRST_NUMBER + MAX_COINS
MAX_BAG_SIZE = MAX_COINS + 1 + MAX_POOPS
BONE = 0  # a die's face; any other face is its number of pips
NO_SEAT = -1

PLAYER_DTYPE = np.dtype(
    [
        ("points", "i4"),  # the number coins of this round, added up
        ("draws", "i4"),  # coins drawn this round
        ("position", "u1"),
        ("status", "u1"),
        ("doubled", "?"),
        ("fist", "u1"),  # the kind of coin that the next opening will show
        ("on_table", "u1"),  # coins drawn since the bag was last full
        ("hand", "u1", MAX_KINDS),  # how many of each kind those are
        ("laid", "u1", MAX_BAG_SIZE),  # the same coins' kinds, in the order drawn
        ("start_position", "u1"),  # where the dog begins each game
        ("padding", "u1", 2),  # named, since NumPy fills unnamed gaps with junk when it copies
    ],
    align=True,
)

TABLE_DTYPE = np.dtype(
    [
        ("stream", "u8"),  # a hash of the seed and the table's number
        ("key", "u8"),  # a hash of the stream and the episode
        ("episode", "i8"),
        ("round", "i4"),
        ("phase", "u1"),
        ("roller", "u1"),
        ("dice", "u1", 2),
        ("decided", "?"),  # has anyone had a decision in this round?
        ("first", "i1"),
        ("second", "i1"),
        ("winner", "i1"),
        ("players", PLAYER_DTYPE, MAX_PLAYERS),
        ("start_roller", "i1"),  # who rolls first in each game; NO_SEAT leaves it to chance
        ("padding", "u1", 3),
    ],
    align=True,
)

GAME_DTYPE = np.dtype(
    [
        ("num_players", "i8"),
        ("kinds", "i8"),
        ("bag_size", "i4"),
        ("kennel", "i4"),
        ("max_rounds", "i8"),
        ("refill", "?"),
        ("hidden", "?"),  # changes what is seen and told, and nothing of the play
        ("bag", "u1", MAX_KINDS),  # how many of each kind a full bag holds
        ("value", "u1", MAX_KINDS),  # the points that each kind adds
        ("num_faces", "u1", 2),
        ("faces", "u1", (2, MAX_FACES)),
        ("next_bone", "u1", MAX_KENNEL + 1),  # by space; the kennel when no bone is ahead
        ("shaping", "f8"),  # the reward for each space of lead gained
        ("reciprocal", "f8", MAX_BAG_SIZE + 1),  # 1 / n, to spare the divisions
    ],
    align=True,
)


def pack_game(rules: Rules, num_players: int, shaping: float = 0.0) -> Array:
    """The rules as an array of one `GAME_DTYPE`. They are data, so new rules need no compiling."""
    values, counts = zip(*sorted(Counter(rules.coins).items()), strict=True)
    bag = [rules.poops, int(rules.doubler), *counts]
    games = np.zeros(1, GAME_DTYPE)
    game = games[0]
    game["num_players"] = num_players
    game["kinds"] = len(bag)
    game["bag_size"] = sum(bag)
    game["kennel"] = rules.kennel
    game["max_rounds"] = rules.max_rounds
    game["refill"] = rules.refill
    game["hidden"] = rules.hidden
    game["bag"][: len(bag)] = bag
    game["value"][FIRST_NUMBER : len(bag)] = values
    for die, faces in enumerate(rules.dice):
        game["num_faces"][die] = len(faces)
        game["faces"][die, : len(faces)] = [code_of(face) for face in faces]
    for space in range(rules.kennel + 1):
        bones_ahead = [bone for bone in rules.bones if bone > space]
        game["next_bone"][space] = min(bones_ahead, default=rules.kennel)
    game["shaping"] = shaping
    game["reciprocal"][1:] = 1 / np.arange(1, MAX_BAG_SIZE + 1)
    return games


def coin_of(game: Record, kind: int) -> Coin:
    """A kind of coin, as a spectator would name it."""
    if kind == POOP:
        return "poop"
    if kind == DOUBLER:
        return "doubler"
    return int(game["value"][kind])


def face_of(code: int) -> Face:
    """A die's face in a record, as a spectator would name it."""
    return "bone" if code == BONE else int(code)


def code_of(face: Face) -> int:
    """A die's face, as a record holds it."""
    return BONE if face == "bone" else face
