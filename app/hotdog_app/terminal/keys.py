"""Single keys from a terminal, or from whatever is piped in."""

import contextlib
import os
import sys
from collections.abc import Iterator

_WORDS = ("draw", "stop", "refill", "quit", "help")
_END_OF_INPUT = ("", "\x04", "\x1a")

if sys.platform == "win32":
    import msvcrt

    @contextlib.contextmanager
    def _unbuffered() -> Iterator[None]:
        yield

    def _pressed() -> str:
        key = msvcrt.getwch()
        if key == "\x03":
            raise KeyboardInterrupt
        return key

else:
    import termios
    import tty

    @contextlib.contextmanager
    def _unbuffered() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

    def _pressed() -> str:
        key = os.read(sys.stdin.fileno(), 1)
        if key == b"\x1b":  # an arrow key goes on with a letter, which must not count as a move
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        return key.decode("latin-1")


def _typed() -> Iterator[str]:
    while (key := _pressed()) not in _END_OF_INPUT:
        yield key


def _piped() -> Iterator[str]:
    for line in iter(lambda: sys.stdin.readline(4096), "") if sys.stdin else ():
        word = line.strip().lower()
        yield from word[0] if word in _WORDS else word


@contextlib.contextmanager
def keys() -> Iterator[Iterator[str]]:
    """The keys in lower case, without white space. They end with the input."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    with _unbuffered() if at_terminal else contextlib.nullcontext():
        yield (key.lower() for key in (_typed() if at_terminal else _piped()) if not key.isspace())
