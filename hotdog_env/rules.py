"""The pieces of the game: `Rules`, its presets, and rules files."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from hotdog_env.errors import HotDogError, brief, suggestion, whole_number
from hotdog_env.files import StrPath, read_toml

Face = int | Literal["bone"]

MIN_PLAYERS, MAX_PLAYERS = 2, 4
MAX_COINS = 20
MAX_POOPS = 5
MAX_KENNEL = 200
MAX_FACES = 20
MAX_VALUE = 99  # of a coin, and of a die's pips
MAX_ROUNDS = 100_000

PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "young": {"doubler": False},
    "no-refill": {"refill": False},
}


@dataclasses.dataclass(frozen=True)
class Rules:
    """The pieces and variants of one game. The defaults are the `standard` preset.

    Coins, bones and faces are kept sorted, so rules that differ only in their order are equal.
    """

    coins: Sequence[int] = (1, 1, 2, 2, 3, 4, 5)
    doubler: bool = True
    poops: int = 1
    refill: bool = True
    kennel: int = 18
    bones: Sequence[int] = (2, 7, 10, 14)
    dice: Sequence[Sequence[Face]] = ((1, 1, 1, 2, 2, "bone"), (3, 3, 4, 4, 5, "bone"))
    max_rounds: int = 200

    def __post_init__(self) -> None:
        kennel = whole_number("kennel", self.kennel, 1, MAX_KENNEL)
        coins = _items("coins", self.coins, 1, MAX_COINS)
        checked = {
            "coins": tuple(sorted(whole_number("each of coins", c, 1, MAX_VALUE) for c in coins)),
            "doubler": _switch("doubler", self.doubler),
            "poops": whole_number("poops", self.poops, 1, MAX_POOPS),
            "refill": _switch("refill", self.refill),
            "kennel": kennel,
            "bones": _bones(self.bones, kennel),
            "dice": tuple(_die(die) for die in _items("dice", self.dice, 2, 2)),
            "max_rounds": whole_number("max_rounds", self.max_rounds, 1, MAX_ROUNDS),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @classmethod
    def load(cls, source: "RulesLike") -> "Rules":
        """The rules that a preset's name or the path of a TOML file stands for."""
        if isinstance(source, Rules):
            return source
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
        fields = read_toml(source, FIELDS, "rules file")
        try:
            return cls(**fields)
        except HotDogError as error:
            raise HotDogError(f"rules file {source}: {error}") from None


RulesLike = Rules | StrPath
FIELDS = tuple(field.name for field in dataclasses.fields(Rules))


def as_dict(rules: Rules) -> dict[str, Any]:
    """The rules as stored files hold them: the keys and values of a rules file."""

    def plain(value: Any) -> Any:
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    return {name: plain(getattr(rules, name)) for name in FIELDS}


def from_dict(fields: object) -> Rules:
    if not isinstance(fields, Mapping) or set(fields) != set(FIELDS):
        raise HotDogError(f"stored rules must have exactly the keys {', '.join(FIELDS)}")
    return Rules(**fields)


def label(rules: Rules) -> str:
    """A preset's name, or what sets the rules apart from `standard`."""
    for name in PRESETS:
        if rules == Rules.load(name):
            return name
    standard = as_dict(Rules())
    changed = (f"{key}={value}" for key, value in as_dict(rules).items() if value != standard[key])
    return f"custom ({', '.join(changed)})"


def full_bag(rules: Rules) -> list[int | Literal["doubler", "poop"]]:
    return [*rules.coins, *["doubler"] * rules.doubler, *["poop"] * rules.poops]  # type: ignore[list-item]


def without_round_limit(rules: Rules) -> Rules:
    """The same game for a policy, which never sees the round number."""
    return dataclasses.replace(rules, max_rounds=Rules.max_rounds)


def check_players(num_players: object) -> int:
    return whole_number("the number of players", num_players, MIN_PLAYERS, MAX_PLAYERS)


def _switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise HotDogError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def _items(name: str, value: object, fewest: int, most: int) -> list[Any]:
    if not isinstance(value, list | tuple | range | set | frozenset | np.ndarray):
        raise HotDogError(f"{name} must be a list, not {brief(value)}")
    if not fewest <= len(value) <= most:
        span = f"exactly {most}" if fewest == most else f"{fewest} to {most}"
        raise HotDogError(f"{name} must hold {span} entries, not {len(value)}")
    return list(value)


def _bones(value: object, kennel: int) -> tuple[int, ...]:
    bones = {whole_number("each of bones", b, 1) for b in _items("bones", value, 0, MAX_KENNEL)}
    for bone in sorted(bones):
        if bone >= kennel:
            raise HotDogError(
                f"bones must lie between the start and the kennel ({kennel}), but one is on "
                f"space {brief(bone)}; give bones that fit this track"
            )
    return tuple(sorted(bones))


def _die(value: object) -> tuple[Face, ...]:
    faces = _items("each of dice", value, 1, MAX_FACES)
    pips = [f for f in faces if not (isinstance(f, str) and f.strip().lower() == "bone")]
    numbers = sorted(
        whole_number('a face of dice other than "bone"', f, 1, MAX_VALUE) for f in pips
    )
    bone: Face = "bone"
    return (*numbers, *[bone] * (len(faces) - len(pips)))
