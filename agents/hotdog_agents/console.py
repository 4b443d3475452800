"""What the `hotdog` command and training scripts share: messages, a progress bar, flags and exits.

Results go to standard output, and all else to standard error.
"""

import argparse
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TextIO

import rich.progress
from numba.core import event
from rich.console import Console
from rich.table import Column

from hotdog_agents.budget import Pace, in_words
from hotdog_env import HotDogError
from hotdog_env.support.text import printable


def note(text: object) -> None:
    """Print one line for the person, on standard error. Work goes on if nobody can read it."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send what is left of a broken stream nowhere, so that no later write or flush fails."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Fail as `print` does, where Rich would exit at once."""
        raise BrokenPipeError


def plain_console(stderr: bool = False) -> Console:
    """A Rich console with markup off, so that square brackets in an agent's name are just text."""
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False)


SECONDS_BETWEEN_LINES = 5.0  # where there is no terminal to draw a bar on


class ProgressBar:
    """A `progress` callback: a bar at a terminal, and a line now and then in a log.

    Use it in a `with` block, so that the bar is taken off the screen whatever happens.
    """

    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False, table_column=Column()),
            rich.progress.BarColumn(bar_width=20),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.TextColumn("{task.fields[left]}"),
            console=plain_console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", left="")
        self._pace = Pace()
        self._last_line_time = -SECONDS_BETWEEN_LINES

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self._hide()

    def __call__(self, what: str, done: float, total: float) -> None:
        """Show that `done` out of `total` is finished of the work that `what` describes."""
        self._pace(what, done, total)
        left = f"about {in_words(seconds)} left" if (seconds := self._pace.seconds_left) else ""
        if self._bar.console.is_terminal:
            self._draw(what, done, total, left)
        elif time.monotonic() - self._last_line_time >= SECONDS_BETWEEN_LINES:
            self._last_line_time = time.monotonic()
            note(f"{what}: {done / total:.0%}" + (left and f", {left}"))

    def _draw(self, what: str, done: float, total: float, left: str) -> None:
        self._bar.update(
            self._task, description=printable(what), completed=done, total=total, left=left
        )
        if done >= total:
            self._hide()
        elif not self._bar.live.is_started:
            self._bar.tasks[0].finished_time = None  # or the clock would stay at an earlier finish
            self._bar.start()

    def _hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


class Parser(argparse.ArgumentParser):
    """A parser whose complaints are one line, like those about any other bad input.

    Attributes:
        before_parsing: Is shown the arguments first, so that it can add flags that depend on them.
    """

    before_parsing: Callable[[Sequence[str]], None] | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.before_parsing is not None:
            self.before_parsing(sys.argv[1:] if args is None else args)
        return super().parse_known_args(args, namespace)

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        """As argparse's, but a flag that takes a list adds to it each time that it is given."""
        if options.get("nargs") in ("+", "*") and names[0].startswith("-"):
            options.setdefault("action", "extend")
        return super().add_argument(*names, **options)

    def error(self, message: str) -> NoReturn:
        """Raise a `HotDogError`, where argparse would print its usage and exit."""
        raise HotDogError(f"{message} (see {self.prog} --help)")


def count(text: str) -> int:
    """Read a whole number such as 100_000 or 1e5. argparse quotes this name in its errors."""
    try:
        return int(text)
    except ValueError:
        if "e" in text.lower() and float(text).is_integer():
            return int(float(text))
        raise


def add_trust_flag(parser: argparse.ArgumentParser) -> None:
    """Add `--trust-code`."""
    parser.add_argument(
        "--trust-code",
        action="store_true",
        help="let a run folder, an agent file or a zip run the code that it names or holds",
    )


BAD_INPUT = 2  # as argparse exits
INTERRUPTED = 128 + signal.SIGINT.value  # as a shell reports Ctrl-C


def run_guarded(command: Callable[[], int | None]) -> int:
    """Run a command, and tell the person in one line of each warning, and of a failure.

    SIGTERM stops it as Ctrl-C does. Returns its exit status, where None counts as success.
    """
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), event.install_listener("numba:compile", _CompileNotice()):
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            status = command() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except (HotDogError, OSError) as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("error: out of memory")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("Stopped.")
        return INTERRUPTED
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes once more at exit, which must not fail again
            discard(sys.stdout)
        signal.signal(signal.SIGTERM, earlier_handler)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait when Numba first compiles something."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            note("Compiling to machine code. This happens once, and can take up to a minute.")

    def on_end(self, _: Any) -> None:
        """There is nothing to take back."""
