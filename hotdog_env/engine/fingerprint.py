"""A hash of everything that goes into a compiled function, so that stale code is never loaded.

Numba freezes into a function's machine code the values of the globals that it names, and the code
of the functions that it calls. The fingerprint follows the same names, wherever they lead. It is
taken from the objects in memory at the moment of compiling, not from source files, so it is right
even for a constant that was computed, or a file that was edited after it was imported.
"""

import enum
import hashlib
import types
from collections.abc import Iterator
from typing import Any

import llvmlite
import numba
import numpy as np

DIGITS = 20  # 80 bits: ample against chance collisions, and short enough for a file name
_TOOLCHAIN = (numba.__version__, llvmlite.__version__, np.__version__)
# Their functions are compiled by Numba's own implementations, which the versions above cover.
_LIBRARIES = ("builtins", "llvmlite", "math", "numba", "numpy")
# Numba's settings that change the machine code without changing its own cache key.
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def fingerprint(dispatcher: Any, signature: Any) -> str:
    """Hexadecimal digits that change whenever a function's code for these Numba types could."""
    settings = [repr(getattr(numba.config, name)) for name in _SETTINGS]
    parts = [*_TOOLCHAIN, *settings, *_describe_type(signature), *_describe(dispatcher, set())]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:DIGITS]


def _describe_type(numba_type: Any) -> Iterator[str]:
    """An argument's type. Numba's own name for a named tuple leaves out the order of its fields."""
    yield str(numba_type)
    if isinstance(numba_type, numba.types.BaseNamedTuple):
        yield from numba_type.fields
    if isinstance(numba_type, tuple | numba.types.BaseTuple):
        for member in numba_type:
            yield from _describe_type(member)


def _describe(value: Any, visited: set[object]) -> Iterator[str]:
    """A value as text. `visited` holds the functions and module attributes described so far."""
    if hasattr(value, "py_func"):
        yield from _describe_dispatcher(value, visited)
    elif isinstance(getattr(value, "__wrapped__", None), types.FunctionType):  # an intrinsic
        yield from _describe_function(value.__wrapped__, visited)
    elif isinstance(value, types.CodeType):
        yield value.co_code.hex()
        yield from _describe((value.co_names, value.co_varnames, value.co_consts), visited)
    elif isinstance(value, np.ndarray | np.generic):
        digest = hashlib.sha256(value.tobytes()).hexdigest()
        yield f"{value.dtype!r} {value.shape} {digest}"
    elif isinstance(value, tuple):
        yield f"tuple of {len(value)} {getattr(value, '_fields', '')}"
        for member in value:
            yield from _describe(member, visited)
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, enum.EnumType):
        yield repr(dict(value.__members__))
    elif isinstance(value, type | types.FunctionType | types.ModuleType):
        # Only a named tuple's class says more than its name.
        fields = getattr(value, "_fields", ""), getattr(value, "_field_defaults", "")
        yield f"{value.__name__} {fields}"
    else:
        yield repr(value)


def _describe_dispatcher(dispatcher: Any, visited: set[object]) -> Iterator[str]:
    function = dispatcher.py_func
    yield f"{function.__module__}.{function.__qualname__}"
    if dispatcher in visited:
        return
    visited.add(dispatcher)
    yield repr(sorted(dispatcher.targetoptions.items()))
    pipeline = getattr(dispatcher, "pipeline_class", None)
    if pipeline is not None:
        yield from _describe(pipeline.define_pipelines.__code__, visited)
    yield from _describe_function(function, visited)


def _describe_function(function: types.FunctionType, visited: set[object]) -> Iterator[str]:
    closed_over = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _describe((function.__code__, function.__defaults__, closed_over), visited)
    yield from _describe_names(_names_in(function.__code__), function.__globals__, visited)


def _describe_names(
    names: list[str], namespace: dict[str, Any], visited: set[object]
) -> Iterator[str]:
    """What each name stands for. In a module that is named, any of them may be an attribute."""
    for name in names:
        if name not in namespace or (id(namespace), name) in visited:
            continue
        value = namespace[name]
        yield name
        yield from _describe(value, visited)
        if not isinstance(value, types.ModuleType):
            visited.add((id(namespace), name))
        elif value.__name__.partition(".")[0] not in _LIBRARIES:
            others = [other for other in names if other != name]
            yield from _describe_names(others, vars(value), visited)


def _names_in(code: types.CodeType) -> list[str]:
    """The globals and attributes that the code names, inner functions and comprehensions too."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names += _names_in(constant)
    return names
