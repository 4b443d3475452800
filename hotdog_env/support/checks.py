"""Checks of single arguments. Each returns the value, or raises a `HotDogError` with `name`."""

import math
import numbers
from collections.abc import Collection

import numpy as np

from hotdog_env.support.errors import HotDogError, brief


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
