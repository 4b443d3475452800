"""The errors that bad input raises, and the checks of arguments and extras that raise them."""

import difflib
import importlib.util
import math
import numbers
import platform
import reprlib
from collections.abc import Collection
from importlib.metadata import version

import numpy as np

_SIMILAR_ENOUGH = 0.6  # difflib's score, from 0 to 1, at which a word may be a misspelling


class HotDogError(ValueError):
    """Bad input. The message names the cause, and is fit to show to a user as it stands."""


class OutOfOrderError(HotDogError, RuntimeError):
    """A call that needs a running game, made before `reset` or after the end."""


class MissingExtraError(HotDogError, ImportError):
    """A feature whose optional dependencies are not installed."""


class AgentUnavailableError(HotDogError):
    """An agent cannot answer, whatever the position: its server has failed, for instance."""


class OutOfCallsError(AgentUnavailableError):
    """An agent has made all the calls that it was allowed. Work that has a result stops with it."""


def brief(value: object) -> str:
    """A value as an error quotes it: on one line, and short."""
    try:
        return reprlib.repr(value)
    except ValueError:  # an integer with more digits than Python will print
        return "a huge number"


def suggestion(word: str, known: Collection[str]) -> str:
    """' (did you mean ...?)' for the nearest known word, or nothing."""
    nearest = difflib.get_close_matches(word.lower(), known, n=1, cutoff=_SIMILAR_ENOUGH)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""


def whole_number(name: str, value: object, low: int | None, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`. NumPy integers count; booleans do not."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if (low is None or number >= low) and (high is None or number <= high):
            return number
        value = number
    if low is None:
        span = "" if high is None else f" of {high:,} or less"
    else:
        span = f" of {low:,} or more" if high is None else f" from {low:,} to {high:,}"
    raise HotDogError(f"{name} must be a whole number{span}, not {brief(value)}")


def real_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        outside = value < low or high < value  # type: ignore[operator]
        if not outside and math.isfinite(value):
            return float(value)
    raise HotDogError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """`value`, if it is one of the words in `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise HotDogError(f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}")


def is_list(value: object) -> bool:
    """Whether it is a list, a tuple, a range, or an array that has a length."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range)


def switch(name: str, value: object) -> bool:
    """`value` as a bool. Numbers and words do not count."""
    if not isinstance(value, bool | np.bool_):
        raise HotDogError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


_MODULES_OF_EXTRA = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboardX"),
    "render": ("pygame", "PIL"),
    "openspiel": ("pyspiel",),
    "web": ("starlette", "uvicorn"),
    "ray": ("ray",),
    "rllib": ("ray", "torch", "tree"),
    "jax": ("jax", "jaxmarl"),
    "llm": ("openai",),
    "hf": ("torch", "transformers"),
    "minari": ("minari", "h5py", "PIL"),
}


def require_extra(extra: str, purpose: str, only: str | None = None) -> None:
    """Say in one line what to install, unless the extra is there.

    `purpose` is what needs it, as the subject of a sentence. With `only`, that one of its modules
    is enough.
    """
    modules = _MODULES_OF_EXTRA[extra] if only is None else (only,)
    if not all(importlib.util.find_spec(module) for module in modules):
        raise MissingExtraError(
            f'{purpose} needs the [{extra}] extra: in the checkout, run pip install ".[{extra}]"'
        )


def versions(*more: str) -> dict[str, str]:
    """The versions of Python, this project, NumPy, Numba and `more` distributions."""
    packages = ("casino-hotdog", "numpy", "numba", *more)
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}


NOT_RESET = "the game has not started: call reset() first"
GAME_OVER = "the game is over: call reset() to start another"


def raises_on_illegal(on_illegal: object) -> bool:
    """Whether the argument `on_illegal` asks for an error instead of a replaced action."""
    return one_of("on_illegal", on_illegal, ("replace", "raise")) == "raise"


def check_seat(seat: object, num_players: int) -> int | None:
    """A seat's number as an int, or None."""
    return None if seat is None else whole_number("seat", seat, 0, num_players - 1)


def check_seed(seed: object) -> int | None:
    """One seed as an int, or None."""
    return None if seed is None else whole_number("seed", seed, 0)
