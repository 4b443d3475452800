"""Large allocations: refusing those that cannot fit, and reusing those that are done with."""

import contextlib
import math
import weakref
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hotdog_env.support.errors import HotDogError

_ALWAYS_FITS = 64 * 2**20  # bytes; below this, asking the system would only slow the start
_WORTH_POOLING = 2**19  # bytes; for less, the bookkeeping would cost more than it saves
_CACHE_LINE = 64  # bytes
# Where a container sees its limit, under either version of control groups.
_GROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """The memory that this process can still take."""
    import psutil

    free = [psutil.virtual_memory().available]
    for limit in _GROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # there is none
            free.append(int(Path(limit).read_text()) - psutil.Process().memory_info().rss)
    return max(int(min(free)), 0)


def check_fits(needed: int, what: str) -> None:
    """Refuse, in the name of `what`, work that needs more bytes than are available."""
    if needed > _ALWAYS_FITS and needed > (free := available_bytes()):
        raise HotDogError(
            f"{what} would need {needed / 2**30:,.1f} GiB of memory, "
            f"and {free / 2**30:,.1f} GiB is available"
        )


def aligned_empty(size: int) -> NDArray[np.float32]:
    """A vector that starts on a cache line, so that fewer vector instructions straddle two."""
    needed = np.dtype(np.float32).itemsize * size
    raw = np.empty(needed + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + needed].view(np.float32)


class ArrayPool:
    """Hands out float32 arrays of one shape, each of them the caller's own.

    The system maps and zeroes a large block anew for each allocation, which costs more than a step
    does. So a block is used again, once no array or view of it is left.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._size = math.prod(shape)
        self._spare: deque[NDArray[np.float32]] = deque(maxlen=1)

    def empty(self) -> NDArray[np.float32]:
        """An array whose contents are left as they were found."""
        if np.dtype(np.float32).itemsize * self._size < _WORTH_POOLING:
            return np.empty(self._shape, np.float32)
        block = self._spare.pop() if self._spare else aligned_empty(self._size)
        # With a memoryview in between, every later view holds on to `lent`, not just to `block`.
        lent = np.frombuffer(block.data, np.float32)
        weakref.finalize(lent, self._spare.append, block)
        return lent.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayPool, (self._shape,)
