"""A run's metrics for TensorBoard."""

import struct
import time
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import masked_crc32c

from hotdog_env.support.errors import HotDogError
from hotdog_train.runs.metrics import Row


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
