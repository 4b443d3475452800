"""The minutes that the solver or the judge has been given, and how their work is held to them.

Both work in *passes* over the track, each larger than the last, and report their progress often.
So the work can be stopped between any two reports, and what the last pass found still holds.
"""

import math
import time
import warnings

from hotdog_env.support.checks import real_number
from hotdog_env.support.progress import Progress

MAX_MINUTES = 7 * 24 * 60

PLANNED_SHARE = 0.85  # of the time that is left, since a pass's time is only a forecast
LEAST_GROWTH = 1.4  # a pass that is hardly larger than the last would gain nothing
USUAL_GROWTH = 6  # from pass to pass, while there is plenty of time
# With time for less than this many times the last pass, the next is the last, and takes it all.
FINAL_PASS_BELOW = 30

SECONDS_TO_MEASURE = 1.0  # of a stage, before its pace is believed
TOLERATED_OVERRUN = 1.2  # a forecast is no better than this, so a smaller overrun is not told of
TELL_AGAIN_AT = 2  # times the last forecast that was told


class OutOfTimeError(Exception):
    """Abandons the work in hand. It never reaches a user."""


class Budget:
    """A limit on time. Called as a `Progress`, it passes the report on, and raises if it is spent.

    Attributes:
        seconds: The limit. With 0, there is none on the first pass, and no time for more.
        progress: Where the reports go.
        ran_out: Whether any work was left undone for want of time.
    """

    def __init__(self, minutes: float, progress: Progress) -> None:
        self.seconds = 60 * real_number("minutes", minutes, 0, MAX_MINUTES)
        self.progress = progress
        self.ran_out = False
        self._began = time.monotonic()
        self._tell_past = TOLERATED_OVERRUN * self.seconds
        self._stage: str | None = None
        self._measured_since = 0.0
        self._done_by_then = 0.0

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take a report from work that may be abandoned."""
        self.progress(what, done, total)
        if self.seconds and not self.seconds_left():
            self.ran_out = True
            raise OutOfTimeError

    def warn_if_late(self, what: str, done: float, total: float) -> None:
        """Take a report from work that must be finished, and warn if it will pass the limit.

        The forecast is the end of this stage at its pace so far. Later stages are not known, and
        the spaces that come first are the quickest, so it is a least time.
        """
        self.progress(what, done, total)
        now = time.monotonic()
        if done == 0:  # the first step may include compiling, so the pace is measured after it
            self._stage = None
        elif what != self._stage:
            self._stage = what
            self._measured_since = now
            self._done_by_then = done
        elif now - self._measured_since >= SECONDS_TO_MEASURE and self._done_by_then < done < total:
            pace = (now - self._measured_since) / (done - self._done_by_then)
            forecast = now - self._began + pace * (total - done)
            if forecast > self._tell_past:
                self._tell_past = TELL_AGAIN_AT * forecast
                warnings.warn(
                    f"this will take about {in_words(forecast)} at the least, where the limit is "
                    f"{in_words(self.seconds)}: a pass over the track must be finished to give "
                    "bounds",
                    stacklevel=2,
                )

    def seconds_spent(self) -> float:
        """Since the budget was made."""
        return time.monotonic() - self._began

    def seconds_left(self) -> float:
        """Never less than 0."""
        return max(self.seconds - self.seconds_spent(), 0.0)

    def moment_after(self, share: float) -> float:
        """When this share of the time that is left will be spent, by `time.monotonic()`."""
        return time.monotonic() + share * self.seconds_left()

    def time_for(self, seconds: float) -> float:
        """How many times over some work of this length can safely be done in the time left."""
        return PLANNED_SHARE * self.seconds_left() / seconds

    def growth(self, last_seconds: float, wanted: float | None = None) -> float:
        """How many times the work of the last pass the next one is to do.

        Args:
            last_seconds: What the last pass took.
            wanted: The growth that would finish the job, if that is known.

        Returns:
            0 if there is no time for another pass.
        """
        affordable = self.time_for(last_seconds)
        if affordable < LEAST_GROWTH:
            self.ran_out = True
            return 0.0
        if wanted is not None:
            return min(wanted, affordable)
        return affordable if affordable < FINAL_PASS_BELOW else USUAL_GROWTH


def in_words(seconds: float) -> str:
    """A length of time, rounded for a message."""
    if seconds < 2 * 60:
        return f"{math.ceil(seconds)} s"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:,.0f} hours"
