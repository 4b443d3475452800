"""The fields of an observation vector: their order, sizes and bounds.

A field with an entry for each seat starts with the observer, and goes clockwise. What is listed
here is released: a seed must go on giving the same numbers in the same places.
"""

from typing import NamedTuple

from hotdog_env.game.rules import SCORE_CAP, Rules, full_bag

LEAD_CAP = 4.0  # `score_lead` counts quarters of the score scale, up to this many
# Where `score` saturates, in units of the score scale: 256 points under the presets, which a round
# reaches about once in a million.
SCORE_BOUND = 8
DRAWS_CAP = 8  # bagfuls, at which `draws` saturates with refill; rarer still than that score


class Field(NamedTuple):
    """A run of `size` numbers, each from `low` to `high`."""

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


def highest_score(rules: Rules) -> int:
    """The highest score that an observation shows. Any above it is shown as this."""
    reachable = SCORE_CAP if rules.refill else 2 * sum(rules.coins)
    return min(reachable, SCORE_BOUND * score_scale(rules))


def most_draws(rules: Rules) -> int:
    """The highest count of coins drawn that an observation shows."""
    return len(full_bag(rules)) * (DRAWS_CAP if rules.refill else 1)


def basic_fields(rules: Rules, num_players: int, hands: int) -> list[Field]:
    """All that bears on the rest of the game. The coins of the first `hands` seats are shown."""
    fields = [
        Field("picking", 1),
        Field("roller", num_players),
        Field("pips", 2),
        Field("bone", 2),
        Field("position", num_players),
        Field("drawing", num_players),
        Field("stopped", num_players),
        Field("score", hands, high=highest_score(rules) / score_scale(rules)),
        Field("doubled", hands),
        Field("doubler_on_table", hands),
        Field("first", num_players),
        Field("second", num_players),
        Field("coins_on_table", hands * len(set(rules.coins))),
    ]
    if rules.hidden:
        fields += [
            Field("draws", num_players, high=most_draws(rules) / len(full_bag(rules))),
            Field("coins_out", num_players),
        ]
    return fields


def derived_fields(num_players: int, hands: int) -> list[Field]:
    """What follows from the basic fields, but is slow for a network to learn."""
    fields = [
        Field("score_lead", hands - 1, -LEAD_CAP, LEAD_CAP),
        Field("outranks", hands - 1),
        Field("position_lead", num_players - 1, low=-1.0),
        Field("poop_chance", num_players),
        Field("may_refill", num_players),
        Field("landing", 2 * num_players),
        Field("landing_wins", 2 * num_players),
    ]
    return [field for field in fields if field.size]


_EVERY_FIELD = basic_fields(Rules(hidden=True), 2, 2) + derived_fields(2, 2)
FIELD_NAMES = tuple(field.name for field in _EVERY_FIELD)
