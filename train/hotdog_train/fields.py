"""Declaring settings. Each is a field of a dataclass, and gives a keyword, a flag and a check."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

from hotdog_env.support.errors import (
    HotDogError,
    brief,
    is_list,
    one_of,
    real_number,
    switch,
    whole_number,
)


def setting(
    default: Any,
    help: str = "",
    *,
    low: float | None = None,
    high: float | None = None,
    choices: Sequence[str] = (),
    check: Callable[[str, Any], Any] | None = None,
) -> Any:
    """Declare one of an `Algorithm`'s own settings, where a plain default does not say enough.

    Example:
        memory: int = setting(32, "the size of the recurrent state", low=1)

    Args:
        default: Its value unless one is given.
        help: What `--help` says of it.
        low: The least that a number may be.
        high: The most.
        choices: The words that a text may be, in lower case.
        check: In place of those: called as `check(name, value)`, it returns the value or raises.

    Returns:
        A field of a dataclass.
    """
    about = {"help": help, "low": low, "high": high, "choices": choices, "check": check}
    return dataclasses.field(default=default, metadata={"setting": about})


@dataclasses.dataclass(frozen=True)
class Setting:
    """A declared setting. The attributes are the arguments of `setting`, and these.

    Attributes:
        name: Its keyword.
        kind: int, float, bool or str: what a command line gives.
        is_list: Whether it takes several of those.
    """

    name: str
    default: Any
    kind: type
    is_list: bool
    help: str = ""
    low: Any = None
    high: Any = None
    choices: Sequence[str] = ()
    check: Callable[[str, Any], Any] | None = None

    def checked(self, value: Any) -> Any:
        """The value as it is kept. Raises `HotDogError` if it is not one that this may have."""
        if self.check is not None:
            return self.check(self.name, value)
        if not self.is_list:
            return self._checked_one(self.name, value)
        if not is_list(value):
            raise HotDogError(f"{self.name} must be a list, not {brief(value)}")
        return tuple(self._checked_one(f"each of {self.name}", each) for each in value)

    def _checked_one(self, name: str, value: Any) -> Any:
        if self.kind is bool:
            return switch(name, value)
        if self.kind is int:
            return whole_number(name, value, self.low, self.high)
        if self.kind is float:
            low = -math.inf if self.low is None else self.low
            return real_number(name, value, low, math.inf if self.high is None else self.high)
        if not isinstance(value, str):
            raise HotDogError(f"{name} must be a text, not {brief(value)}")
        return one_of(name, value.strip().lower(), self.choices) if self.choices else value


def declared_by(settings: type) -> dict[str, Setting]:
    """A dataclass's settings by name. One that is only given a new default keeps its description.

    Raises:
        HotDogError: A field has no default, or is of a type that no flag can give.
    """
    hints = typing.get_type_hints(settings)
    lineage = [getattr(base, "__dataclass_fields__", {}) for base in settings.__mro__]
    declared = {}
    for field in dataclasses.fields(settings):
        described = (each[field.name].metadata for each in lineage if field.name in each)
        about: dict[str, Any] = next(
            (each["setting"] for each in described if "setting" in each), {}
        )
        kind, many = _kind_of(hints[field.name])
        is_plain = kind in (int, float, bool, str)
        if field.default is dataclasses.MISSING or not (is_plain or about.get("check")):
            raise HotDogError(
                f"the setting {field.name} of {settings.__qualname__} needs a plain default, and "
                "the type int, float, bool or str, or a tuple of one of those"
            )
        kind = kind if is_plain else str
        declared[field.name] = Setting(field.name, field.default, kind, many, **about)
    return declared


def _kind_of(hint: Any) -> tuple[Any, bool]:
    """The type of one value, and whether there are several. `X | None` counts as X."""
    origin = typing.get_origin(hint)
    if origin in (typing.Union, types.UnionType):
        return _kind_of(typing.get_args(hint)[0])
    if origin in (tuple, list, Sequence):
        return _kind_of(typing.get_args(hint)[0])[0], True
    return hint, False
