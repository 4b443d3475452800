"""How long work reports on itself, and how many cores it may use."""

import os
from collections.abc import Callable

Progress = Callable[[str, float, float], None]  # (what, done, total)


def silent(what: str, done: float, total: float) -> None:
    """The default for a call from Python."""


def cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
