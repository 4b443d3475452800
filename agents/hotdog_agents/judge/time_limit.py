"""Holding the judge to its minutes.

A method is a generator that yields ever better `Findings`, and tells its progress often. So it can
be stopped between any two reports, by the clock or by Ctrl-C, and what it last yielded still holds.
"""

import time
import warnings
from collections.abc import Iterator

from hotdog_agents.judge.findings import Findings
from hotdog_env.support import Progress


class OutOfTimeError(Exception):
    """Abandons the work in hand. It never reaches a user."""


class TimeLimit:
    """A `Progress` that passes each report on, and raises once the time is spent.

    Attributes:
        seconds: The limit. With 0, there is none on the first findings, and no time for more.
    """

    def __init__(self, minutes: float, progress: Progress) -> None:
        self.seconds = 60 * minutes
        self._deadline = time.monotonic() + self.seconds
        self._progress = progress

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take one report of progress."""
        self._progress(what, done, total)
        if self.seconds and not self.seconds_left():
            raise OutOfTimeError

    def seconds_left(self) -> float:
        """Never less than 0."""
        return max(self._deadline - time.monotonic(), 0.0)

    def moment_after(self, share: float) -> float:
        """When this share of the time that is left will be spent, by `time.monotonic()`."""
        return time.monotonic() + share * self.seconds_left()


def last_findings(method: Iterator[Findings], trivial: Findings) -> tuple[Findings, bool]:
    """Run a method until it ends, or is stopped.

    Args:
        method: Yields its findings.
        trivial: What to give if the time is spent before it has any.

    Returns:
        The last findings, and whether Ctrl-C stopped it.

    Raises:
        KeyboardInterrupt: If that came before any findings.
    """
    findings = None
    try:
        for findings in method:  # noqa: B007
            pass
    except OutOfTimeError:
        if findings is None:
            warnings.warn(
                "the time ran out before the first bounds: give more minutes", stacklevel=3
            )
    except KeyboardInterrupt:
        if findings is None:
            raise
        return findings, True
    return findings or trivial, False
