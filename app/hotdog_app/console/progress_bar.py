"""Showing progress to a person."""

import time

import rich.progress
from rich.table import Column

from hotdog_app.console.output import note, plain_console
from hotdog_env.support import printable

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
            console=plain_console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("")
        self._last_line_time = -SECONDS_BETWEEN_LINES

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self._hide()

    def __call__(self, what: str, done: float, total: float) -> None:
        """Show that `done` out of `total` is finished of the work that `what` describes."""
        if self._bar.console.is_terminal:
            self._draw(what, done, total)
        elif time.monotonic() - self._last_line_time >= SECONDS_BETWEEN_LINES:
            self._last_line_time = time.monotonic()
            note(f"{what}: {done / total:.0%}")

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
