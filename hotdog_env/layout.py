"""Where each field lies in the observation vector, and its bounds. This layout is part of v0."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotdog_env.errors import one_of
from hotdog_env.rules import Rules, RulesLike, check_players

FEATURES = ("full", "basic")
SCORE_CAP = 2**24  # the last whole number that float32 is sure to hold
LEAD_CAP = 4.0  # `score_lead` counts quarters of the score scale, up to this many


class Field(NamedTuple):
    name: str
    size: int
    low: float = 0.0
    high: float = 1.0


def score_scale(rules: Rules) -> int:
    """What scores are divided by. It is a power of two, so that they decode exactly."""
    return 1 << sum(rules.coins).bit_length()


def pip_scale(rules: Rules) -> int:
    """What pips are divided by: the most on any face."""
    return max((face for die in rules.dice for face in die if isinstance(face, int)), default=1)


def fields(rules: Rules, players: int, features: str) -> list[Field]:
    """The fields in order. `basic` is a prefix of `full`."""
    most = 2 * sum(rules.coins) if not rules.refill else SCORE_CAP
    basic = [
        Field("picking", 1),
        Field("roller", players),
        Field("pips", 2),
        Field("bone", 2),
        Field("position", players),
        Field("drawing", players),
        Field("stopped", players),
        Field("score", players, high=most / score_scale(rules)),
        Field("doubled", players),
        Field("doubler_on_table", players),
        Field("first", players),
        Field("second", players),
        Field("coins_on_table", players * len(set(rules.coins))),
    ]
    derived = [
        Field("score_lead", players - 1, -LEAD_CAP, LEAD_CAP),
        Field("outranks", players - 1),
        Field("position_lead", players - 1, low=-1.0),
        Field("poop_chance", players),
        Field("may_refill", players),
        Field("landing", 2 * players),
        Field("landing_wins", 2 * players),
    ]
    return basic if one_of("features", features, FEATURES) == "basic" else basic + derived


def observation_fields(
    rules: RulesLike = "standard", num_players: int = 2, features: str = "full"
) -> dict[str, slice]:
    """The slice of the observation vector that each named field takes."""
    slices, start = {}, 0
    for field in fields(Rules.load(rules), check_players(num_players), features):
        slices[field.name] = slice(start, start + field.size)
        start += field.size
    return slices


def width(rules: Rules, players: int, features: str = "full") -> int:
    return sum(field.size for field in fields(rules, players, features))


def bounds(
    rules: Rules, players: int, features: str
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    _, sizes, lows, highs = zip(*fields(rules, players, features), strict=True)
    return np.repeat(np.array(lows, np.float32), sizes), np.repeat(
        np.array(highs, np.float32), sizes
    )
