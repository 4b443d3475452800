"""What nearly every module names: arrays, reports of progress, and the cores to use.

A function's docstring gives each array's shape and dtype.
"""

import os
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


Progress = Callable[[str, float, float], None]  # (what, done, total)


def silent(what: str, done: float, total: float) -> None:
    """The default for a call from Python."""


def cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
