"""A lock on an open file itself, which leaves no lock file beside a user's."""

import contextlib
import sys
from collections.abc import Iterator
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    _LOCKED_BYTE = 2**31 - 2  # Windows keeps readers off a locked byte, so it lies far out

    @contextlib.contextmanager
    def locked(file: BinaryIO) -> Iterator[None]:
        """Wait for other processes that hold the file's lock, and hold it for a `with` block."""
        file.seek(_LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        try:
            yield
        finally:
            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    @contextlib.contextmanager
    def locked(file: BinaryIO) -> Iterator[None]:
        """Wait for other processes that hold the file's lock, and hold it for a `with` block."""
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_UN)
