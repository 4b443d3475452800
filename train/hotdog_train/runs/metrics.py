"""A run's metrics: gathering them, and writing them as CSV and for TensorBoard."""

import csv
import io
import numbers
import struct
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import masked_crc32c

from hotdog_env.support import HotDogError, brief, write_atomically

Row = dict[str, float]
# What the run itself logs, and then what the built-in algorithms do. Any others follow.
_OWN_COLUMNS = (
    "steps",
    "seconds",
    "win_rate",
    "exploitability",
    "exploitability_error",
    "steps_per_second",
)
COLUMNS = (
    "steps",
    "seconds",
    "win_rate",
    "exploitability",
    "loss",
    "entropy",
    "learning_rate",
    "policy_loss",
    "value_loss",
    "kl",
    "steps_per_second",
    "exploitability_error",
)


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
        if not (isinstance(name, str) and name[:1].isalpha()) or name in _OWN_COLUMNS:
            raise HotDogError(
                f"iterate returned a figure named {brief(name)}: a name must start with a letter, "
                f"and be none of {', '.join(_OWN_COLUMNS)}"
            )
        if not (isinstance(value, numbers.Real) or getattr(value, "ndim", None) == 0):
            raise HotDogError(f"iterate returned {brief(value)} for {name}, which is no number")
    return {name: float(value) for name, value in figures.items()}


def write_csv(path: Path, rows: list[Row]) -> None:
    """Write all the rows. A figure that was not measured is an empty cell."""
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue())


def last_step_in_csv(path: Path) -> int:
    """How far a run's `metrics.csv` goes, or 0 if it cannot be read."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return max(int(row["steps"]) for row in csv.DictReader(file))
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        return 0


class EventFile:
    """The TensorBoard log of one stretch of a run. It only grows, as TensorBoard expects.

    A resumed run starts a new file, with a mark that has TensorBoard drop whatever was logged past
    the checkpoint. The library's own writer is not used, as its thread cannot report a full disk.
    """

    def __init__(self, folder: Path, first_step: int) -> None:
        """Rows from `first_step` on go in this file."""
        # TensorBoard reads the files in order of name.
        self._path = folder / f"events.out.tfevents.hotdog.{time.time_ns():020d}"
        self._next_step = first_step
        start = SessionLog(status=SessionLog.START)
        self._unwritten = _framed(Event(wall_time=time.time(), file_version="brain.Event:2"))
        self._unwritten += _framed(Event(wall_time=time.time(), step=first_step, session_log=start))

    def extend(self, rows: list[Row]) -> None:
        """Append those of the run's rows that are new. After a failure, the next call goes on."""
        for row in rows:
            if row["steps"] >= self._next_step:
                self._next_step = int(row["steps"]) + 1
                self._unwritten += _framed(_event_of(row))
        try:
            self._path.parent.mkdir(exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                while self._unwritten:
                    self._unwritten = self._unwritten[file.write(self._unwritten) :]
        except OSError as error:
            raise HotDogError(f"cannot write {self._path}: {error.strerror}") from None


def _event_of(row: Row) -> Event:
    values = [Summary.Value(tag=name, simple_value=row[name]) for name in row if name != "steps"]
    return Event(wall_time=time.time(), step=int(row["steps"]), summary=Summary(value=values))


def _framed(event: Event) -> bytes:
    """An event as a TFRecord: its length and then its bytes, each followed by a checksum."""
    data = event.SerializeToString()
    length = struct.pack("<Q", len(data))
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in (length, data))
