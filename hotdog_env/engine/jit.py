"""The decorators that compile a function, and the only module that touches Numba's private parts.

Those parts are the dispatcher's cache object, the compiler's flags, and the option `_nrt`.
`tests/env/test_compile_cache.py` fails if any of them stops working, and `pyproject.toml` has an
upper bound on Numba for their sake.
"""

import contextlib
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import Compiler

from hotdog_env.engine.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])


class _FingerprintedCache:
    """Numba's cache on disk, with a file of its own for each fingerprint.

    Numba notices a change in a function's own file, but not in a function or constant that it
    takes from another. It names cache files after `__qualname__`, so the fingerprint goes there.
    """

    cache_path = None  # Numba's statistics ask for this

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """The stored machine code for these argument types, or None."""
        try:
            return self._cache_for(signature).load_overload(signature, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self._cache_for(signature).flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk only means compiling again next time
            self._cache_for(signature).save_overload(signature, compiled)

    def flush(self) -> None:
        """An entry cannot go stale, so there is nothing to drop."""

    def _cache_for(self, signature: Any) -> Any:
        function = self._dispatcher.py_func
        renamed = types.FunctionType(
            function.__code__, function.__globals__, closure=function.__closure__
        )
        renamed.__qualname__ = f"{function.__name__}_{fingerprint(self._dispatcher, signature)}"
        try:
            return FunctionCache(renamed)
        except RuntimeError:  # neither the install nor the user's cache folder can be written to
            return NullCache()


class _UnaliasedCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def _compile(function: Function, **options: object) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if dispatcher is not function:  # NUMBA_DISABLE_JIT gives the function back
        dispatcher._cache = _FingerprintedCache(dispatcher)
        dispatcher.compile_options = options  # for the fingerprint
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a kernel that is small or hot enough to be merged into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compile a function that creates arrays or lists."""
    return _compile(function, _nrt=True)


def unaliased(function: Function) -> Function:
    """Compile a kernel whose arrays never overlap, so a write to one spares rereading another."""
    return _compile(function, _nrt=False, pipeline_class=_UnaliasedCompiler)
