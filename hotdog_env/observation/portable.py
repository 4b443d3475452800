"""The portable observation: one width for all rules with the same players and open or hidden coins.

It describes the rules as well as the position. Points count as shares of the sum of the coins, so
multiplying every coin by a constant changes nothing. For fixed rules each entry is an affine
function of the full observation, so a network's first layer can absorb the map.

Below, an *entry* is such a function: a weight for each number of the full vector, then a constant.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hotdog_env.engine.jit import kernel
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.observation.fields import Field, score_scale
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError

MOST_COINS = 12
MOST_FACES = 6
LONGEST_TRACK = 40
TYPICAL_COINS = 8  # what counts of coins are divided by
TYPICAL_ROUNDS = 8  # likewise for the way to the kennel, counted in mean moves

# These fields of the full observation mean the same under any rules.
_KEPT = (
    *("picking", "roller", "bone", "position", "drawing", "stopped", "first", "second"),
    *("doubled", "doubler_on_table", "outranks", "poop_chance", "may_refill"),
    *("landing", "landing_wins", "coins_out"),
)
# No entry that is made from scores, moves or counts gets past this, under any rules in the limits.
_FAR = 256.0
_SIGNED = ("spaces_ahead", "move", "points_ahead")
_UNBOUNDED = ("way_to_go", "points", "coins_drawn", "coins_in_bag", "bag", "track", *_SIGNED)
# The fields that are the same at every step, or that outlast a round.
LASTING_FIELDS = (
    "way_to_go",
    "spaces_ahead",
    "coin",
    "coin_value",
    "bag",
    "dice",
    "track",
    "bones",
)


def check_portable(rules: Rules) -> None:
    """Refuse rules that are past the limits of the portable observation."""
    for what, count, most in (
        ("number coins", len(rules.coins), MOST_COINS),
        ("faces on a die", max(map(len, rules.dice)), MOST_FACES),
        ("spaces to the kennel", rules.kennel, LONGEST_TRACK),
    ):
        if count > most:
            raise HotDogError(
                f"portable observations allow up to {most} {what}, and these rules have {count}"
            )


def coin_slots(rules: Rules) -> Array:
    """(`MOST_COINS`, values): 1 where a slot holds a coin of that value. The highest is first."""
    values = sorted(set(rules.coins))
    slots = np.zeros((MOST_COINS, len(values)))
    for slot, coin in enumerate(reversed(rules.coins)):
        slots[slot, values.index(coin)] = 1
    return slots


def portable_map(rules: Rules, slices: Mapping[str, slice]) -> tuple[list[Field], Array]:
    """The portable observation of a game.

    Args:
        rules: The game.
        slices: Where each field of its full observation lies.

    Returns:
        The portable fields; and (portable width, full width + 1) their entries.
    """
    identity = np.eye(max(where.stop for where in slices.values()) + 1)
    full = {name: identity[where] for name, where in slices.items()}
    one = identity[-1]

    entries = {name: full[name] for name in _KEPT if name in full}
    entries |= _race(rules, full, one) | _coins(rules, full, one)
    entries |= {name: np.outer(values, one) for name, values in _description(rules).items()}
    fields = [
        Field(name, len(rows), -_FAR * (name in _SIGNED), _FAR if name in _UNBOUNDED else 1.0)
        for name, rows in entries.items()
        if len(rows)
    ]
    return fields, np.concatenate(list(entries.values()))


def _mean_move(rules: Rules) -> float:
    """About how many spaces a die is worth. A bone is taken to move half the way between two."""
    by_a_bone = (1 + rules.kennel / (len(rules.bones) + 1)) / 2
    moves = (
        [by_a_bone if face == "bone" else min(face, rules.kennel) for face in die]
        for die in rules.dice
    )
    return float(np.mean([np.mean(each) for each in moves]))


def _race(rules: Rules, full: Mapping[str, Array], one: Array) -> dict[str, Array]:
    """The dogs, in units of the mean move."""
    track = rules.kennel / _mean_move(rules)
    position = full["position"]
    return {
        "way_to_go": (one - position) * track / TYPICAL_ROUNDS,
        "spaces_ahead": (position[0] - position[1:]) * track,
        "move": (full["landing"] - position.repeat(2, axis=0)) * track,
    }


def _coins(rules: Rules, full: Mapping[str, Array], one: Array) -> dict[str, Array]:
    """The scores and the coins of each seat that the observer can see."""
    slots = coin_slots(rules)
    values = slots @ sorted(set(rules.coins))  # by slot
    points = full["score"] * score_scale(rules)
    # By seat and slot: the share of the coins of that value that is out of the bag.
    is_out = slots @ full["coins_on_table"].reshape(len(points), slots.shape[1], -1)
    value_out = is_out * values[:, None] / values.sum()
    coins_out = is_out.sum(axis=1) + full["doubler_on_table"]
    return {
        "points": points / values.sum(),
        "points_ahead": (points[0] - points[1:]) / values.max(),
        "points_out": value_out.sum(axis=1),
        "coins_in_bag": (len(full_bag(rules)) * one - coins_out) / TYPICAL_COINS,
        "coins_drawn": full.get("draws", points[:0]) * len(full_bag(rules)) / TYPICAL_COINS,
        "coin_is_out": np.concatenate(is_out),
        "coin_value_out": np.concatenate(value_out),
    }


def _description(rules: Rules) -> dict[str, Any]:
    """The fields that depend on the rules alone."""
    slots = coin_slots(rules)
    dice = np.zeros((2, 2 * MOST_FACES + 1))  # the pips, their chances, and the bone's chance
    for die, faces in zip(dice, rules.dice, strict=True):
        pips = [min(face, rules.kennel) / rules.kennel for face in faces if face != "bone"]
        die[: len(pips)] = pips
        die[MOST_FACES : MOST_FACES + len(pips)] = 1 / len(faces)
        die[-1] = 1 - len(pips) / len(faces)
    return {
        "coin": slots.sum(axis=1),
        "coin_value": slots @ sorted(set(rules.coins)) / sum(rules.coins),
        "bag": [len(rules.coins) / TYPICAL_COINS, rules.doubler, rules.poops / 2, rules.refill],
        "dice": dice.ravel(),
        "track": [rules.kennel / LONGEST_TRACK, rules.kennel / _mean_move(rules) / TYPICAL_ROUNDS],
        "bones": [rules.kennel - back in rules.bones for back in range(1, LONGEST_TRACK)],
    }


@kernel
def apply_map(
    vectors: Array,
    sources: Array,
    targets: Array,
    weights: Array,
    constants: Array,
    bounds: Array,
    out: Array,
) -> None:
    """Write (n, portable width) `out`, from (n, full width) vectors and the map's non-zero weights.

    `bounds` is (2, portable width), and takes up the rounding. BLAS would be slower for so sparse
    a map, and would round a row by its place in the batch.
    """
    for row in range(len(vectors)):
        entries = out[row]
        for entry in range(len(constants)):
            entries[entry] = constants[entry]
        for term in range(len(weights)):
            entries[targets[term]] += weights[term] * vectors[row, sources[term]]
        for entry in range(len(constants)):
            entries[entry] = min(max(entries[entry], bounds[0, entry]), bounds[1, entry])
