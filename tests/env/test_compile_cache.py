"""No edit or upgrade may run stale machine code, and Numba's private parts still do their jobs."""

import gc
import importlib
import sys

import numpy as np
import pytest
from numba import TypingError

from hotdog_env.engine import fingerprint
from hotdog_env.engine.jit import allocating, inlined, kernel, unaliased

PARTS = """
from typing import NamedTuple
import numpy as np
from numba import extending, types
from hotdog_env.engine.jit import inlined
FIRST, SECOND = range(2)
WEIGHTS = np.array([10, 20])
ROW = np.dtype([("left", "i8"), ("right", "i8")])
BONUS = 100
class Pair(NamedTuple):
    low: int
    high: int
@inlined
def innermost():
    return 1000
@extending.intrinsic
def in_llvm(typing_context):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 0)
@inlined
def helper():
    return innermost() + in_llvm()
"""
USER = """
import numpy as np
import cached_parts
from cached_parts import FIRST, WEIGHTS, ROW, Pair, helper
from hotdog_env.engine.jit import allocating
@allocating
def total(pair):
    rows = np.arange(2).view(ROW)
    return WEIGHTS[FIRST] + cached_parts.BONUS + helper() + rows[0].right + LATE + pair.high
LATE = cached_parts.SECOND * 0 + len(cached_parts.Pair.__name__)
def run():
    return total(Pair(0, 50_000))
"""
UNEDITED = 10 + 100 + 1000 + 1 + 4 + 50_000


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the two modules afresh, as a new process would: (the result, was it cached?)."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "cached_user.py").write_text(USER)

    def run(parts):
        (tmp_path / "cached_parts.py").write_text(parts)
        importlib.invalidate_caches()
        module = importlib.import_module("cached_user")
        try:
            return module.run(), bool(module.total.stats.cache_hits)
        finally:
            del sys.modules["cached_user"], sys.modules["cached_parts"]

    return run


def test_every_kind_of_edit_in_another_file_is_noticed(run):
    assert run(PARTS) == (UNEDITED, False)
    assert run(PARTS + "# a comment") == (UNEDITED, True)
    for old, new, change in [
        ("FIRST, SECOND", "SECOND, FIRST", 10),  # an imported constant
        ("[10, 20]", "[11, 20]", 1),  # an array's contents
        ("BONUS = 100", "BONUS = 102", 2),  # a module's attribute
        ("return 1000", "return 1003", 3),  # a function two calls away
        ("types.int64, 0", "types.int64, 4", 4),  # the code that an intrinsic generates
        ('("left", "i8"), ("right", "i8")', '("right", "i8"), ("left", "i8")', -1),
        ("low: int\n    high: int", "high: int\n    low: int", -50_000),  # an argument's fields
        ("@inlined\ndef innermost", "Pair.__name__ = 'Pairs'\n@inlined\ndef innermost", 1),
    ]:
        assert run(PARTS.replace(old, new)) == (UNEDITED + change, False), new


def test_an_upgrade_compiles_again(run, monkeypatch):
    run(PARTS)
    monkeypatch.setattr(fingerprint, "_TOOLCHAIN", ("another", "set of", "versions"))
    assert run(PARTS) == (UNEDITED, False)


def test_a_damaged_entry_is_compiled_again(run, tmp_path):
    run(PARTS)
    for path in tmp_path.rglob("*.nb[ic]"):
        path.write_bytes(path.read_bytes()[:40])
    assert run(PARTS) == (UNEDITED, False)
    assert run(PARTS) == (UNEDITED, True)


def llvm_of(decorator, function, *arguments):
    """Compiled afresh, since code that is loaded from the cache cannot be inspected."""
    dispatcher = decorator(function)
    dispatcher._cache.load_overload = lambda *_: None
    dispatcher._cache.save_overload = lambda *_: None
    dispatcher(*arguments)
    return next(iter(dispatcher.inspect_llvm().values()))


def test_a_callee_is_compiled_once_and_never_to_machine_code(capsys):
    @kernel
    def scaled(number, factor):
        print(number)  # which takes the function's environment
        return number * factor

    def caller(number):
        return scaled(number, 2) + scaled(number, 3) + scaled(number, number)

    assert "scaled" in llvm_of(kernel, caller, 7)
    assert capsys.readouterr().out.split() == ["7"] * 3
    (compiled,) = scaled._callee.overloads.values()
    assert compiled.library._final_module not in compiled.library.codegen._engine._ee._modules
    assert not scaled.overloads
    assert gc.isenabled()


def test_the_private_options_take_effect():
    def copy_first(source, target):
        target[0] = source[0]

    def allocate():
        return np.zeros(3).sum()

    arrays = np.ones(1), np.zeros(1)
    assert "noalias" in llvm_of(unaliased, copy_first, *arrays).partition("%arg.source.4")[0][-60:]
    assert "noalias" not in llvm_of(kernel, copy_first, *arrays).partition("%arg.source.4")[0][-60:]
    assert "alwaysinline" in llvm_of(inlined, copy_first, *arrays)
    assert allocating(allocate)() == 0
    with pytest.raises(TypingError, match="zeros"):
        kernel(allocate)()
