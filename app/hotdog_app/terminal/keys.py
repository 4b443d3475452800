"""Single keys from a terminal, or from whatever is piped in."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator

REPEAT_SECONDS = 0.6  # the same key again within this is a double press, or a key held down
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

    def _discard_typed() -> bool:
        found = False
        while msvcrt.kbhit():
            _pressed()
            found = True
        return found

else:
    import select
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

    def _discard_typed() -> bool:
        readable, _, _ = select.select([sys.stdin], [], [], 0)
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        return bool(readable)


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


class Keyboard:
    """The keys of a person or of a script. Only a person's can come too early or too fast."""

    def __init__(self, at_terminal: bool) -> None:
        self.at_terminal = at_terminal
        pressed = _typed() if at_terminal else _piped()
        self._keys = (key.lower() for key in pressed if not key.isspace())
        self._last_key: str | None = None
        self._last_time = 0.0
        self.was_repeat = False  # the last key was pressed twice, or held down

    def next_key(self) -> str | None:
        """Wait for a key that is not white space. It is in lower case, or None if input ends."""
        key = next(self._keys, None)
        now = time.monotonic()
        is_soon = self.at_terminal and now - self._last_time < REPEAT_SECONDS
        self.was_repeat = is_soon and key == self._last_key
        self._last_key = key
        self._last_time = now
        return key

    def discard_typed(self) -> None:
        """Drop the keys that have been typed and not yet read."""
        if self.at_terminal and _discard_typed():
            self._last_time = time.monotonic()  # the last key may still be held down

    def wait_for_release(self) -> None:
        """Drop keys until none has come for a while."""
        time.sleep(REPEAT_SECONDS)
        while _discard_typed():
            time.sleep(REPEAT_SECONDS)


@contextlib.contextmanager
def keyboard() -> Iterator[Keyboard]:
    """Read keys for the length of a `with` block. At a terminal, they need no Enter."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    with _unbuffered() if at_terminal else contextlib.nullcontext():
        yield Keyboard(at_terminal)
