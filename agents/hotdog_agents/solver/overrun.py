"""Saying early that work which cannot be cut short will pass its time limit."""

import math
import time
import warnings

from hotdog_env.support import Progress

SECONDS_TO_MEASURE = 1.0  # of a stage, before its pace is believed
SLACK = 1.2  # a forecast is no better than this, so a smaller overrun is not told of
TELL_AGAIN_AT = 2  # times the last forecast that was told


class OverrunWatch:
    """A `Progress` that passes each report on, and warns if the work is heading past its limit.

    The forecast is the end of the stage that is under way, at that stage's pace so far. Later
    stages are not known, and the pairs of spaces that come first are the quickest, so it is a least
    time.

    Attributes:
        deadline: When the limit is reached, by `time.monotonic()`.
    """

    def __init__(self, minutes: float, progress: Progress) -> None:
        self._began = time.monotonic()
        self._limit = 60 * minutes
        self.deadline = self._began + self._limit
        self._progress = progress
        self._tell_past = SLACK * self._limit
        self._stage: str | None = None
        self._measured_since = 0.0
        self._done_by_then = 0.0

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take one report of progress."""
        self._progress(what, done, total)
        now = time.monotonic()
        if done == 0:  # the first step may include compiling, so the pace is measured after it
            self._stage = None
        elif what != self._stage:
            self._stage = what
            self._measured_since = now
            self._done_by_then = done
        elif now - self._measured_since >= SECONDS_TO_MEASURE and self._done_by_then < done < total:
            pace = (now - self._measured_since) / (done - self._done_by_then)
            self._tell_if_late(now - self._began + pace * (total - done))

    def _tell_if_late(self, seconds: float) -> None:
        if seconds > self._tell_past:
            self._tell_past = TELL_AGAIN_AT * seconds
            warnings.warn(
                f"this will take about {_in_words(seconds)} at the least, where the limit is "
                f"{_in_words(self._limit)}: a pass over the track must be finished to give bounds",
                stacklevel=2,
            )


def _in_words(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
