"""The errors that bad input raises, and the checks that many arguments share."""

import difflib
import importlib.util
import math
import numbers
import reprlib
from collections.abc import Collection


class HotDogError(ValueError):
    """Bad input. The message names the cause, and is fit to show to a user as it stands."""


class OutOfOrderError(HotDogError, RuntimeError):
    """A call that needs a running game, made before `reset` or after the end."""


class MissingExtraError(HotDogError, ImportError):
    """A feature whose optional dependencies are not installed."""


NOT_RESET = "the game has not started: call reset() first"
GAME_OVER = "the game is over: call reset() to start another"

_EXTRAS = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboardX"),
    "render": ("pygame", "PIL"),
    "openspiel": ("pyspiel",),
    "web": ("starlette", "uvicorn"),
    "ray": ("ray",),
    "rllib": ("ray", "torch", "tree"),
}


def require_extra(extra: str, purpose: str) -> None:
    """Say in one line what to install, unless the extra is there."""
    if not all(importlib.util.find_spec(module) for module in _EXTRAS[extra]):
        raise MissingExtraError(
            f'{purpose} needs the [{extra}] extra: in the checkout, run pip install ".[{extra}]"'
        )


def brief(value: object) -> str:
    """A value as an error quotes it: on one line, and short."""
    try:
        return reprlib.repr(value)
    except ValueError:  # an integer with more digits than Python will print
        return "a huge number"


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`. NumPy integers count; booleans do not."""
    span = f"from {low:,} to {high:,}" if high is not None else f"of {low:,} or more"
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= low and (high is None or number <= high):
            return number
        value = number
    raise HotDogError(f"{name} must be a whole number {span}, not {brief(value)}")


def real_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        within = not (value < low or high < value)  # type: ignore[operator]
        if within and math.isfinite(value):
            return float(value)
    raise HotDogError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise HotDogError(f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}")


def suggestion(word: str, known: Collection[str]) -> str:
    """' (did you mean ...?)' for the nearest known word, or nothing."""
    near = difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.6)
    return f" (did you mean {near[0]!r}?)" if near else ""
