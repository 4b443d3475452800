"""Running a kernel as plain Python, for `NUMBA_DISABLE_JIT=1`, with the results of compiled code.

Numba does all whole-number arithmetic in 64 bits, lets it wrap in silence, and reaches a record's
fields as attributes. NumPy does none of these, so a kernel is given stand-ins that do.
"""

import contextvars
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_IN_KERNEL = contextvars.ContextVar("in_kernel", default=False)


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that takes and returns what it would if it were compiled."""

    @functools.wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        named = {name: _for_kernel(value) for name, value in named.items()}
        if _IN_KERNEL.get():
            return _for_kernel(function(*map(_for_kernel, arguments), **named))
        token = _IN_KERNEL.set(True)
        try:
            with np.errstate(all="ignore"):
                return _for_python(function(*map(_for_kernel, arguments), **named))
        finally:
            _IN_KERNEL.reset(token)

    return run


class _Record:
    """One element of a structured array."""

    fields: Any

    def __init__(self, fields: np.void) -> None:
        vars(self)["fields"] = fields

    def __getitem__(self, name: str) -> Any:
        return _for_kernel(self.fields[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self.fields[name] = value

    __getattr__ = __getitem__
    __setattr__ = __setitem__

    def __repr__(self) -> str:
        return repr(self.fields)


class _Array(np.ndarray[Any, Any]):
    """An array whose elements are stand-ins too."""

    def __getitem__(self, index: Any) -> Any:
        return _for_kernel(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value.fields if isinstance(value, _Record) else value)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return _for_kernel(np.asarray(array)[()])  # so that a sum is a number


def _for_kernel(value: Any) -> Any:
    if isinstance(value, np.integer):
        return value if value.itemsize == np.dtype(np.int64).itemsize else np.int64(value)
    if isinstance(value, np.void):
        return _Record(value)
    if type(value) is np.ndarray:
        return value.view(_Array)
    return _each(_for_kernel, value) if isinstance(value, tuple) else value


def _for_python(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, _Record):
        return value.fields
    if isinstance(value, _Array):
        return value.view(np.ndarray)
    return _each(_for_python, value) if isinstance(value, tuple | list) else value


def _each(convert: Callable[[Any], Any], members: Any) -> Any:
    """A list, tuple or named tuple, with each member converted."""
    return getattr(members, "_make", type(members))(map(convert, members))
