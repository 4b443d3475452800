"""The pieces of the game: `Rules`, its presets, and rules files.

`Rules` can gain a key without harm to anything stored. A new key's default must mean the game as
it was before, and the key is left out while it has that default. So old files open, rules that do
not use the key are stored and hashed exactly as before, and an earlier release refuses by name
only the files that it would misread.
"""

import dataclasses
import json
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from hotdog_env.support.errors import (
    HotDogError,
    brief,
    is_list,
    one_of,
    real_number,
    suggestion,
    switch,
    whole_number,
)
from hotdog_env.support.files import StrPath, read_toml

Face = int | Literal["bone"]
Coin = int | Literal["doubler", "poop"]

MIN_PLAYERS = 2
MAX_PLAYERS = 4
# The limits of a rules file. They size the engine's records, whose fields are single bytes.
MAX_COINS = 20
MAX_POOPS = 5
MAX_KENNEL = 200
MAX_FACES = 20
MAX_VALUE = 99  # of a coin, and of a die's pips
MAX_ROUNDS = 100_000
SCORE_CAP = 2**24  # a score stops growing at the last whole number that float32 is sure to hold
MAX_SHAPING = 1e6

_POKER = {"refill": False, "hidden": True}
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "young": {"doubler": False},
    "no-refill": {"refill": False},
    "poker": _POKER,
    "poker-short": {**_POKER, "kennel": 6, "bones": (3,), "dice": ((1, 2), (3, "bone"))},
    "poker-hand": {**_POKER, "kennel": 1, "bones": (), "dice": ((1,), (1,))},
}


@dataclasses.dataclass(frozen=True)
class Rules:
    """The pieces and variants of one game. The defaults are the `standard` preset.

    Coins, bones and faces are kept sorted, so rules that differ only in their order are equal.

    Attributes:
        coins: The number coins in each player's bag: 1 to 20 of them, each from 1 to 99.
        doubler: Whether each bag also holds a coin that doubles the score.
        poops: How many coins in each bag put their drawer out of the round: 1 to 5.
        refill: Whether a player with most of their coins out may put them back and draw on.
        kennel: The space that wins, from 1 to 200. Dogs start on space 0.
        bones: The spaces that a bone on a die jumps to, all between the start and the kennel.
        dice: The faces of the two dice: 1 to 20 each, of pips from 1 to 99 or `"bone"`.
        max_rounds: The round after which a game that nobody has won is truncated: up to 100,000.
        hidden: Whether coins lie face down until the round's draws are over. A house rule.

    Raises:
        HotDogError: If a value is of the wrong type, or past its limits.
    """

    coins: Sequence[int] = (1, 1, 2, 2, 3, 4, 5)
    doubler: bool = True
    poops: int = 1
    refill: bool = True
    kennel: int = 18
    bones: Sequence[int] = (2, 7, 10, 14)
    dice: Sequence[Sequence[Face]] = ((1, 1, 1, 2, 2, "bone"), (3, 3, 4, 4, 5, "bone"))
    max_rounds: int = 200
    hidden: bool = False

    def __post_init__(self) -> None:
        kennel = whole_number("kennel", self.kennel, 1, MAX_KENNEL)
        checked = {
            "coins": _coins(self.coins),
            "doubler": switch("doubler", self.doubler),
            "poops": whole_number("poops", self.poops, 1, MAX_POOPS),
            "refill": switch("refill", self.refill),
            "kennel": kennel,
            "bones": _bones(self.bones, kennel),
            "dice": tuple(_die(die) for die in _items("dice", self.dice, 2, 2)),
            "max_rounds": whole_number("max_rounds", self.max_rounds, 1, MAX_ROUNDS),
            "hidden": switch("hidden", self.hidden),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @classmethod
    def load(cls, source: "RulesLike") -> "Rules":
        """Find the rules that a name or a path stands for.

        Args:
            source: A preset (`"standard"`, `"young"`, `"no-refill"`, `"poker"`, `"poker-short"` or
                `"poker-hand"`), the path of a TOML file whose keys are this class's attributes, a
                dict with such keys, or a `Rules`, which is returned as it is.

        Returns:
            The rules. A key that a file leaves out is as in `standard`.

        Raises:
            HotDogError: If there is no such preset or file, or the file is not valid.
        """
        if isinstance(source, Rules):
            return source
        if isinstance(source, Mapping):  # which is what Gymnasium's `spec.to_json()` makes of one
            return cls(
                **{one_of("each key of rules", key, RULE_KEYS): source[key] for key in source}
            )
        if not isinstance(source, str | os.PathLike):
            raise HotDogError(f"rules must be a Rules, a preset or a path, not {brief(source)}")
        if isinstance(source, str):
            preset = source.strip().lower().replace("_", "-")
            if preset in PRESETS:
                return cls(**PRESETS[preset])
        if not os.path.exists(source):
            raise HotDogError(
                f"unknown rules {str(source)!r}{suggestion(str(source), PRESETS)}: "
                f"there is no such file, and the presets are {', '.join(PRESETS)}"
            )
        fields = read_toml(source, RULE_KEYS, "rules file")
        try:
            return cls(**fields)
        except HotDogError as error:
            raise HotDogError(f"rules file {source}: {error}") from None


RulesLike = Rules | StrPath | Mapping[str, Any]
RULE_KEYS = tuple(field.name for field in dataclasses.fields(Rules))


def full_bag(rules: Rules) -> list[Coin]:
    """Every coin of one player's bag."""
    bag: list[Coin] = [*rules.coins]
    if rules.doubler:
        bag.append("doubler")
    bag.extend("poop" for _ in range(rules.poops))
    return bag


def without_round_limit(rules: Rules) -> Rules:
    """The same game for a policy, which never sees the round number."""
    return dataclasses.replace(rules, max_rounds=Rules.max_rounds)


def refuse_unhandled(rules: Rules, handled: Collection[str], who: str) -> None:
    """Guard code that restates a part of the rules against a rule that it does not know.

    Args:
        rules: The rules that it is about to work with.
        handled: The fields of `Rules` that it understands, or that have no bearing on it.
        who: What to call it in the error, such as `"the solver"`.

    Raises:
        HotDogError: If any other field is off its default.
    """
    for field in dataclasses.fields(rules):
        value = getattr(rules, field.name)
        if field.name not in handled and value != field.default:
            raise HotDogError(f"{who} does not handle the rule {field.name} = {brief(value)}")


def check_players(num_players: object) -> int:
    """The number of players as an int, if the game is for that many."""
    return whole_number("the number of players", num_players, MIN_PLAYERS, MAX_PLAYERS)


def check_shaping(shaping: object) -> float:
    """The reward for a space of lead as a float, if it is of a size that float32 can add up."""
    return real_number("shaping", shaping, -MAX_SHAPING, MAX_SHAPING)


def _items(name: str, value: Any, fewest: int, most: int) -> list[Any]:
    if not (is_list(value) or isinstance(value, set | frozenset)):
        raise HotDogError(f"{name} must be a list, not {brief(value)}")
    if not fewest <= len(value) <= most:
        span = f"exactly {most}" if fewest == most else f"{fewest} to {most}"
        raise HotDogError(f"{name} must hold {span} entries, not {len(value)}")
    return list(value)


def _coins(value: object) -> tuple[int, ...]:
    coins = _items("coins", value, 1, MAX_COINS)
    return tuple(sorted(whole_number("each of coins", coin, 1, MAX_VALUE) for coin in coins))


def _bones(value: object, kennel: int) -> tuple[int, ...]:
    given = _items("bones", value, 0, MAX_KENNEL)
    bones = {whole_number("each of bones", bone, 1) for bone in given}
    for bone in sorted(bones):
        if bone >= kennel:
            raise HotDogError(
                f"bones must lie between the start and the kennel ({kennel}), but one is on "
                f"space {brief(bone)}; give bones that fit this track"
            )
    return tuple(sorted(bones))


def _die(value: object) -> tuple[Face, ...]:
    pips: list[int] = []
    bones: list[Face] = []
    for face in _items("each of dice", value, 1, MAX_FACES):
        if isinstance(face, str) and face.strip().lower() == "bone":
            bones.append("bone")
        else:
            pips.append(whole_number('a face of dice other than "bone"', face, 1, MAX_VALUE))
    return (*sorted(pips), *bones)


# The keys that every stored set of rules has. Never add to these.
_ORIGINAL_KEYS = ("coins", "doubler", "poops", "refill", "kennel", "bones", "dice", "max_rounds")


SUITES = ("bags", "races", "boxes")
SUITES_FILE = Path(__file__).with_name("suites-v1.json")


class NewerFormatError(HotDogError):
    """A file from a later release, which is not damaged though this one cannot read it."""


def as_dict(rules: Rules) -> dict[str, Any]:
    """The rules as the keys and values of a rules file, ready for JSON."""
    stored = {}
    for field in dataclasses.fields(rules):
        value = getattr(rules, field.name)
        if field.name in _ORIGINAL_KEYS or value != field.default:
            stored[field.name] = _with_lists(value)
    return stored


def from_dict(stored: object) -> Rules:
    """The rules that `as_dict` gave, in this or an earlier release.

    Raises:
        HotDogError: If a key is missing or unknown, or a value is not valid.
    """
    if not isinstance(stored, Mapping) or not set(_ORIGINAL_KEYS) <= set(stored):
        raise HotDogError(f"stored rules must have the keys {', '.join(_ORIGINAL_KEYS)}")
    known = {field.name for field in dataclasses.fields(Rules)}
    for key in stored:
        if key not in known:
            raise NewerFormatError(
                f"the stored rules have the key {brief(key)}, which this release does not know: "
                "upgrade casino-hotdog"
            )
    return Rules(**stored)


def rule_suite(name: str, split: str = "train") -> list[Rules]:
    """A fixed list of rules, for studying how an agent does under rules that it never saw.

    Args:
        name: `"bags"`, one hand of hidden coins; `"races"`, short races with hidden coins; or
            `"boxes"`, the game as it is sold with other coins, dice and tracks.
        split: `"train"` has 100 rules, and `"test"` has 20 others.

    Raises:
        HotDogError: If there is no such suite or split.
    """
    suite = json.loads(SUITES_FILE.read_bytes())[one_of("the suite", name, SUITES)]
    return [from_dict(each) for each in suite[one_of("the split", split, suite)]]


def label(rules: Rules) -> str:
    """A preset's name, or what sets the rules apart from `standard`."""
    for name in PRESETS:
        if rules == Rules.load(name):
            return name
    standard = as_dict(Rules())
    changes = [
        f"{key}={value}" for key, value in as_dict(rules).items() if value != standard.get(key)
    ]
    return f"custom ({', '.join(changes)})"


def _with_lists(value: Any) -> Any:
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value


def expected_return(win_chances: Sequence[Any], seat: int) -> Any:
    """What a seat is paid on average: 1 if it wins, and an equal share of -1 if a rival does.

    Each seat's chance is a number, or an array of them.
    """
    rivals_chance = sum(win_chances) - win_chances[seat]
    return win_chances[seat] - rivals_chance / (len(win_chances) - 1)
