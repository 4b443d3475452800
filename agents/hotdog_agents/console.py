"""What the command and the scripts share: one-line errors, and a progress bar on standard error."""

import argparse
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import rich.progress
from numba.core import event
from rich.console import Console
from rich.table import Column

from hotdog_env.errors import HotDogError

BAD_INPUT, INTERRUPTED = 2, 130
LOG_EVERY = 5.0  # seconds between lines, where there is no terminal to draw a bar on


def printable(text: object) -> str:
    """Users' text with its control characters made visible, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def console(stderr: bool = False) -> Console:
    """Markup is off: square brackets in an agent's name are just text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def note(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def count(text: str) -> int:
    """A whole number as people type one: 100000, 100_000 or 1e5."""
    try:
        return int(text)
    except ValueError:
        if "e" in text.lower() and float(text).is_integer():
            return int(float(text))
        raise


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HotDogError(f"{message} (see {self.prog} --help)")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            note("Compiling to machine code. This happens once, and can take up to a minute.")

    def on_end(self, _: Any) -> None:
        """There is nothing to take back."""


def guarded(work: Callable[[], int | None]) -> int:
    """Run a command, and return its exit status. SIGTERM stops it as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), event.install_listener("numba:compile", _CompileNotice()):
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            status = work() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
        signal.signal(signal.SIGTERM, before)


class Bar:
    """A `Progress` for a person: a bar at a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False, table_column=Column()),
            rich.progress.BarColumn(bar_width=20),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeElapsedColumn(),
            console=console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task, self._logged = self._bar.add_task(""), -LOG_EVERY

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def __call__(self, what: str, done: float, total: float) -> None:
        if self._bar.console.is_terminal:
            self._bar.update(self._task, description=printable(what), completed=done, total=total)
            if done >= total:
                self.__exit__()
            elif not self._bar.live.is_started:
                self._bar.tasks[0].finished_time = None
                self._bar.start()
        elif time.monotonic() - self._logged >= LOG_EVERY:
            self._logged = time.monotonic()
            note(f"{what}: {done / total:.0%}")
