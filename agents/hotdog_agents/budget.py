"""The minutes that the solver or the judge has been given, and how their work is held to them.

Both work in *passes* over the track, each larger than the last, and report their progress often.
So the work can be stopped between any two reports, and what the last pass found still holds.
"""

import math
import time

from hotdog_env.support.common import Progress
from hotdog_env.support.errors import real_number

MAX_MINUTES = 7 * 24 * 60

PLANNED_SHARE = 0.85  # of the time that is left, since a pass's time is only a forecast
LEAST_GROWTH = 1.4  # a pass that is hardly larger than the last would gain nothing
USUAL_GROWTH = 6  # from pass to pass, while there is plenty of time
# With time for less than this many times the last pass, the next is the last, and takes it all.
FINAL_PASS_BELOW = 30
SECONDS_TO_MEASURE = 2.0  # of a stage, before its pace is believed


class OutOfTimeError(Exception):
    """Abandons the work in hand. It never reaches a user."""


class Budget:
    """A limit on time. Called as a `Progress`, it passes the report on, and raises if it is spent.

    Attributes:
        seconds: The limit. With 0, there is time for the first pass alone.
        progress: Where the reports go.
        ran_out: Whether any work was left undone for want of time.
        has_result: Until this is set, the work is never abandoned: it would have nothing to show.
    """

    def __init__(self, minutes: float, progress: Progress) -> None:
        self.seconds = 60 * real_number("minutes", minutes, 0, MAX_MINUTES)
        self.progress = progress
        self.ran_out = False
        self.has_result = False
        self._began = time.monotonic()

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take a report from work that may be abandoned."""
        self.progress(what, done, total)
        if self.has_result and not self.seconds_left() and self.seconds:
            self.ran_out = True
            raise OutOfTimeError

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
        """How many times the work of the last pass the next is to do; 0 if there is no time.

        `wanted` is the growth that would finish the job, if that is known.
        """
        affordable = self.time_for(last_seconds)
        if affordable < LEAST_GROWTH:
            self.ran_out = True
            return 0.0
        if wanted is not None:
            return min(wanted, affordable)
        return affordable if affordable < FINAL_PASS_BELOW else USUAL_GROWTH


class Pace:
    """A `Progress` that forecasts the time left in the stage under way, by its pace so far.

    Attributes:
        stage: The number of that stage, from 1.
        share: How much of it is done.
        seconds_left: None until that is known. A stage slows as it goes on, so it is a least time.
    """

    def __init__(self) -> None:
        self.stage = 0
        self.share = 0.0
        self.seconds_left: float | None = None
        self._what: str | None = None
        self._measured_from = (0.0, 0.0)  # a moment, and the share that was done by then

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take one report."""
        now, share = time.monotonic(), done / total if total else 1.0
        is_new_stage = what != self._what or share < self.share
        if is_new_stage or not self.share:  # a first step is left out, as it may include compiling
            self._measured_from = now, share
        seconds, gained = now - self._measured_from[0], share - self._measured_from[1]
        is_measured = seconds >= SECONDS_TO_MEASURE and gained > 0
        self.seconds_left = seconds * (1 - share) / gained if is_measured else None
        self.stage += is_new_stage
        self._what, self.share = what, share


def in_words(seconds: float) -> str:
    """A length of time, rounded for a message."""
    if seconds < 2 * 60:
        return f"{math.ceil(seconds)} s"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:,.0f} hours"
