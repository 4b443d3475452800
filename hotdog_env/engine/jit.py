"""The one way in which the project compiles a function."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler import Compiler

F = TypeVar("F", bound=Callable[..., Any])

# Modules whose constants are compiled into kernels elsewhere.
_CONSTANTS = ("hotdog_env.engine.state", "hotdog_env.layout", __name__)
_fingerprints: dict[str, str] = {}


def _source(module: str) -> bytes:
    try:
        return Path(sys.modules[module].__file__ or "").read_bytes()
    except (KeyError, OSError):
        return b""


def _fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the function's module and of every compiled module that it uses."""
    module = function.__module__
    if module not in _fingerprints:
        used = {
            value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
            for value in function.__globals__.values()
        }
        digest = hashlib.sha256(b"".join(map(_source, (module, *_CONSTANTS))))
        for name in sorted(used & _fingerprints.keys()):
            digest.update(_fingerprints[name].encode())
        _fingerprints[module] = digest.hexdigest()[:12]
    return _fingerprints[module]


def _compile(function: F, **options: object) -> F:
    # Numba drops cached code when the function's own file changes, but not when a file that it
    # calls into does. It names cache files after `__qualname__`, so the fingerprint goes there.
    function.__qualname__ += f"_{_fingerprint(function)}"
    settings = {"nogil": True, "error_model": "numpy", **options}
    try:
        return cast(F, numba.njit(cache=True, **settings)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written to
        return cast(F, numba.njit(**settings)(function))


def kernel(function: F) -> F:
    """Compile a function that allocates nothing. It then needs no reference counting."""
    return _compile(function, _nrt=False)


def inlined(function: F) -> F:
    """A kernel that is small or hot enough to be merged into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating(function: F) -> F:
    """Compile a function that creates arrays."""
    return _compile(function, _nrt=True)


class _Unaliased(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def unaliased(function: F) -> F:
    """A kernel whose arrays never overlap, so a write to one spares rereading another."""
    return _compile(function, _nrt=False, pipeline_class=_Unaliased)
