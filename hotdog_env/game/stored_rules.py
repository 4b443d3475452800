"""Rules as files hold them, the suites among them, and as messages name them.

`Rules` can gain a key without harm to anything stored. A new key's default must mean the game as
it was before, and the key is left out while it has that default. So old files open, rules that do
not use the key are stored and hashed exactly as before, and an earlier release refuses by name
only the files that it would misread.
"""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hotdog_env.game.rules import PRESETS, Rules
from hotdog_env.support.checks import one_of
from hotdog_env.support.errors import HotDogError, brief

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
