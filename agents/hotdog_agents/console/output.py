"""Messages and progress for a person, in which users' text stays text."""

import os
import sys
import time
from typing import TextIO

import rich.progress
from rich.console import Console
from rich.table import Column

from hotdog_agents.budget import in_words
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
SECONDS_TO_MEASURE = 2.0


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
        self._stage = ("", 0.0, 0.0)  # what is being done, since when, and how much was done then
        self._last_line_time = -SECONDS_BETWEEN_LINES

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self._hide()

    def __call__(self, what: str, done: float, total: float) -> None:
        """Show that `done` out of `total` is finished of the work that `what` describes."""
        left = self._time_left(what, done, total)
        if self._bar.console.is_terminal:
            self._bar.update(self._task, left=left)
            self._draw(what, done, total)
        elif time.monotonic() - self._last_line_time >= SECONDS_BETWEEN_LINES:
            self._last_line_time = time.monotonic()
            note(f"{what}: {done / total:.0%}" + (left and f", {left}"))

    def _time_left(self, what: str, done: float, total: float) -> str:
        """In words, at this stage's pace so far; empty until that is known."""
        stage, since, done_by_then = self._stage
        now = time.monotonic()
        if what != stage or done <= done_by_then or not done_by_then:
            self._stage = (what, now, done)  # a first step is left out, as it may include compiling
        elif now - since >= SECONDS_TO_MEASURE and done < total:
            return f"about {in_words((now - since) * (total - done) / (done - done_by_then))} left"
        return ""

    def _draw(self, what: str, done: float, total: float) -> None:
        self._bar.update(self._task, description=printable(what), completed=done, total=total)
        if done >= total:
            self._hide()
        elif not self._bar.live.is_started:
            self._bar.tasks[0].finished_time = None  # or the clock would stay at an earlier finish
            self._bar.start()

    def _hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
