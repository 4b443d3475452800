"""A run's metrics: gathering them, and writing them as CSV."""

import contextlib
import numbers
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import read_text, write_atomically
from hotdog_env.support.text import csv_text

Row = dict[str, float]
MAX_METRICS_BYTES = 2**30
LOWER_ONLY = "exploitability_lower_only"  # 1 where the true figure may be far above the estimate
_OWN_COLUMNS = ("steps", "seconds", "win_rate", "exploitability")
_LATER_COLUMNS = ("steps_per_second", "exploitability_error")
_RESERVED = (*_OWN_COLUMNS, *_LATER_COLUMNS, LOWER_ONLY)  # the run logs these itself
_LEARNERS_COLUMNS = ("loss", "entropy", "learning_rate", "policy_loss", "value_loss", "kl")
COLUMNS = (*_OWN_COLUMNS, *_LEARNERS_COLUMNS, *_LATER_COLUMNS)  # any others follow


class Averages:
    """An algorithm's figures since the last row, each iteration weighted by its steps."""

    def __init__(self) -> None:
        self._sums: Row = defaultdict(float)
        self._weights: Row = defaultdict(float)
        self._steps = 0
        self._seconds = 0.0

    def add(self, figures: Mapping[str, float], steps: int, seconds: float) -> None:
        """Count one iteration."""
        self._steps += steps
        self._seconds += seconds
        for name, value in figures.items():
            self._sums[name] += value * steps
            self._weights[name] += steps

    def row(self) -> Row:
        """The means, and the speed of learning alone, without measuring and saving."""
        means = {name: self._sums[name] / steps for name, steps in self._weights.items() if steps}
        if self._seconds:
            means["steps_per_second"] = round(self._steps / self._seconds, 1)
        return means


def check_figures(figures: object) -> Row:
    """What an algorithm's `iterate` returned, as floats by names that can head a column."""
    if figures is None:
        return {}
    if not isinstance(figures, Mapping):
        raise HotDogError(f"iterate must return a dict of figures, not {brief(figures)}")
    for name, value in figures.items():
        if not (isinstance(name, str) and name[:1].isalpha()) or name in _RESERVED:
            raise HotDogError(
                f"iterate returned a figure named {brief(name)}: a name must start with a letter, "
                f"and be none of {', '.join(_RESERVED)}"
            )
        if not (isinstance(value, numbers.Real) or getattr(value, "ndim", None) == 0):
            raise HotDogError(f"iterate returned {brief(value)} for {name}, which is no number")
    return {name: float(value) for name, value in figures.items()}


def write_csv(path: Path, rows: list[Row]) -> None:
    """Write all the rows. A figure that was not measured is an empty cell."""
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    write_atomically(path, csv_text(columns, rows, line_end="\n"))


def last_logged_step(path: Path) -> int:
    """How far a file of `write_csv` goes, or 0 if it cannot be read."""
    with contextlib.suppress(HotDogError, IndexError, TypeError):
        last_line = read_text(path, MAX_METRICS_BYTES, "the metrics").splitlines()[-1]
        return int(re.match(r"\d+", last_line)[0])  # type: ignore[index]
    return 0
