"""Single keys from a terminal, or from whatever is piped in."""

import contextlib
import os
import sys
from collections.abc import Iterator

_WORDS = ("draw", "stop", "refill", "quit", "help")  # a piped line may spell a key out
_CTRL_C = "\x03"
_ESCAPE = b"\x1b"
_END_OF_INPUT = ("", "\x04", "\x1a")  # a closed terminal, Ctrl-D, and Windows's Ctrl-Z
_LONGEST_LINE = 4096  # that is read from a pipe at once

if sys.platform == "win32":
    import msvcrt

    _PREFIXES = ("\x00", "\xe0")  # of a key such as Delete, which goes on with a letter

    @contextlib.contextmanager
    def _unbuffered() -> Iterator[None]:
        yield

    def _pressed() -> str:
        key = msvcrt.getwch()
        if key == _CTRL_C:
            raise KeyboardInterrupt
        if key in _PREFIXES:
            msvcrt.getwch()
            return _ESCAPE.decode()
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
        if key == _ESCAPE:  # an arrow key goes on with a letter, which must not count as a move
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        return key.decode("latin-1")


def _typed() -> Iterator[str]:
    while (key := _pressed()) not in _END_OF_INPUT:
        yield key


def _piped() -> Iterator[str]:
    while sys.stdin is not None and (line := sys.stdin.readline(_LONGEST_LINE)):
        word = line.strip().lower()
        if word in _WORDS:
            yield word[0]
        else:
            yield from word


@contextlib.contextmanager
def keys() -> Iterator[Iterator[str]]:
    """Read keys for the length of a `with` block. At a terminal, they need no Enter.

    Yields:
        The keys in lower case, without white space. They end with the input.
    """
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    with _unbuffered() if at_terminal else contextlib.nullcontext():
        pressed = _typed() if at_terminal else _piped()
        yield (key.lower() for key in pressed if not key.isspace())
