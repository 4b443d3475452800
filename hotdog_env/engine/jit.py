"""The decorators that compile a function, and the only module that touches Numba's private parts.

Those parts are the dispatcher with its cache, the compiler's flags and library, and the option
`_nrt`. `tests/env/test_compile_cache.py` fails if any of them stops working, and `pyproject.toml`
has an upper bound on Numba for their sake.

Left to itself, Numba optimises each function with all that it calls, wraps it for Python and makes
machine code of it, at every level of a chain of calls. Here only the kernel that Python calls gets
that treatment. What it calls goes no further than LLVM's intermediate code.
"""

import contextlib
import functools
import gc
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from hotdog_env.engine.fingerprint import fingerprint
from hotdog_env.engine.interpreting import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])
COMPILED = not numba.config.DISABLE_JIT
# In a kernel `int(x)` keeps the width of x, and each width passed on is compiled for anew.
int64 = cast("Callable[[Any], int]", np.int64)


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


class _IntermediateCode(JITCodeLibrary):  # type: ignore[misc]
    """A function's code, fit only to be linked into its callers."""

    def _optimize_final_module(self) -> None:
        """That is done once, with the outermost caller."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        if state.flags.no_cpython_wrapper:
            state.flags.no_compile = True
            state.library = _IntermediateCode(state.targetctx.codegen(), state.func_id.func_name)
        return super().define_pipelines()


class _UnaliasedCompiler(_Compiler):
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it."""

    def get_call_template(self, types: Any, named_types: Any) -> Any:
        """Numba would compile it anew for each constant that it is called with."""
        return super().get_call_template(tuple(map(numba.types.unliteral, types)), named_types)

    def add_overload(self, compiled: Any) -> None:
        """Numba knows a function by its entry point. This has none, so its description serves."""
        description = compiled.fndesc
        self.targetctx.insert_user_function(description, description, [compiled.library])
        self.overloads[compiled.signature.args] = compiled._replace(entry_point=description)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

    def __init__(
        self, function: Any, local_types: Any, options: Any, pipeline_class: type = _Compiler
    ) -> None:
        super().__init__(function, local_types, options, pipeline_class)
        self.pipeline_class = pipeline_class
        self._cache = _FingerprintedCache(self)

    @functools.cached_property
    def _callee(self) -> _Callee:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _Callee(self.py_func, self.locals, options, self.pipeline_class)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_

    def compile(self, signature: Any) -> Any:
        """Compiling makes many objects that stay, among which a search for garbage is wasted."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if collecting:
                gc.enable()

    def add_overload(self, compiled: Any) -> None:
        """Give the callees their environments too, without which they could not `print`."""
        for environment in compiled._find_referenced_environments():
            compiled.library.codegen.set_env(environment.env_name, environment)
        super().add_overload(compiled)


def _compile(function: Function, compiler: type = _Compiler, **options: object) -> Function:
    if not COMPILED:
        return cast(Function, interpreted(function))
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, _Kernel(function, {}, options, compiler))


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a kernel that is small or hot enough to be merged into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compile a function that creates arrays or lists.

    Numba frees such an array after the last use of its name. A record taken from it does not keep
    it alive, so the array itself must be used for as long as the record is.
    """
    return _compile(function, _nrt=True)


def unaliased(function: Function) -> Function:
    """Compile a kernel whose arrays never overlap, so a write to one spares rereading another."""
    return _compile(function, _UnaliasedCompiler, _nrt=False)
