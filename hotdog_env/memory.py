"""Refusing work that cannot fit in memory, before any of it is allocated."""

import contextlib
from pathlib import Path

from hotdog_env.errors import HotDogError

_ALWAYS_FITS = 64 * 2**20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()))
    return free


def check_fits(needed: int, what: str) -> None:
    if needed > _ALWAYS_FITS and needed > (free := available_bytes()):
        raise HotDogError(
            f"{what} would need {needed / 2**30:,.1f} GiB of memory, "
            f"and {free / 2**30:,.1f} GiB is available"
        )
