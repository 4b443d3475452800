"""A run folder: its lock, its settings, its checkpoints and its metrics."""

import contextlib
import csv
import io
import json
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import safetensors.numpy
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import masked_crc32c

from hotdog_agents.policies import checksum
from hotdog_env.game import as_dict, from_dict
from hotdog_env.rollout import name_of
from hotdog_env.support import (
    Array,
    HotDogError,
    StrPath,
    check_writable,
    read_bytes,
    versions,
    write_atomically,
)
from hotdog_train.runs.plots import learning_curve
from hotdog_train.settings import TrainSettings

FORMAT_VERSION = 1
KEPT_CHECKPOINTS = 2
SETTINGS, BEST, LOCK = "settings.json", "best.safetensors", ".lock"
COLUMNS = ("steps", "seconds", "win_rate", "exploitability", "loss", "entropy", "learning_rate")
Row = dict[str, float]


def stored_form(settings: TrainSettings) -> dict[str, Any]:
    """The settings as the folder stores them."""
    opponents = [name_of(agent) for agent in settings.opponents]
    return {**vars(settings), "rules": as_dict(settings.rules), "opponents": opponents}


class RunFolder:
    """Reads and writes a run's files, each atomically. docs/formats.md lists them.

    Args:
        path: The folder, which need not exist yet.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    def check_free(self) -> None:
        check_writable(self.path / SETTINGS)
        if any(not _is_scratch(entry) for entry in self.path.glob("*")):
            raise HotDogError(
                f"the folder {self.path} is not empty, and training never overwrites: choose "
                "another --out or, once no other run is using it, go on with its run by --resume"
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops this lock when the process ends, however it ends."""
        lock = filelock.FileLock(self.path / LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise HotDogError(f"another run is training in {self.path} right now") from None
        except OSError as error:
            raise HotDogError(f"cannot write in {self.path}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def write_settings(self, settings: TrainSettings) -> None:
        """The first write of a run or a resume, so it also sweeps up what a kill left behind."""
        for leftover in self.path.rglob(".*.tmp"):
            leftover.unlink()
        used = versions("torch", "stable-baselines3", "sb3-contrib")
        stored = {
            "format_version": FORMAT_VERSION,
            "settings": stored_form(settings),
            "versions": used,
        }
        write_atomically(self.path / SETTINGS, json.dumps(stored, indent=2) + "\n")

    def read_settings(self) -> dict[str, Any]:
        path = self.path / SETTINGS
        if not path.is_file():
            raise HotDogError(f"there is no run to resume in {self.path}: it has no {SETTINGS}")
        try:
            stored = json.loads(read_bytes(path, 2**20, "the settings"))
            version, settings = stored["format_version"], stored["settings"]
            if version == FORMAT_VERSION:
                return {**settings, "rules": from_dict(settings["rules"])}
        except (ValueError, KeyError, TypeError) as error:
            raise HotDogError(f"{path} is damaged: {error}") from None
        raise HotDogError(
            f"the run in {self.path} has the format version {version}, and this release reads "
            f"version {FORMAT_VERSION}: upgrade casino-hotdog"
        )

    def write_checkpoint(self, arrays: Mapping[str, Array], rows: list[Row]) -> None:
        """The metrics travel in the checkpoint, so that a resume cannot double a row."""
        tensors = {name: np.ascontiguousarray(a).reshape(a.shape) for name, a in arrays.items()}
        tensors["metrics"] = np.frombuffer(json.dumps(rows).encode(), np.uint8)
        tensors["checksum"] = _checksum(tensors)
        path = self.path / "checkpoints" / f"{int(rows[-1]['steps']):013d}.safetensors"
        write_atomically(path, safetensors.numpy.save(tensors))
        for old in [kept for kept in self._checkpoints() if kept <= path][:-KEPT_CHECKPOINTS]:
            old.unlink()

    def read_checkpoint(self) -> tuple[dict[str, Array], list[Row]] | None:
        """The latest that is whole. None if the run ended before it wrote any."""
        for path in reversed(self._checkpoints()):
            with contextlib.suppress(OSError, KeyError, ValueError, safetensors.SafetensorError):
                tensors = safetensors.numpy.load(path.read_bytes())
                if np.array_equal(tensors.pop("checksum"), _checksum(tensors)):
                    return tensors, json.loads(tensors.pop("metrics").tobytes())
        if self._checkpoints():
            raise HotDogError(f"every checkpoint in {self.path / 'checkpoints'} is damaged")
        return None

    def write_metrics(self, rows: list[Row]) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.path / "metrics.csv", text.getvalue())
        write_atomically(self.path / "tensorboard" / "events.out.tfevents.hotdog", _events(rows))

    def write_curve(self, rows: list[Row], rival: str) -> None:
        write_atomically(self.path / "curve.png", learning_curve(rows, rival))

    def _checkpoints(self) -> list[Path]:
        return sorted((self.path / "checkpoints").glob("[0-9]*.safetensors"))


def _is_scratch(path: Path) -> bool:
    return path.name == LOCK or (path.name.startswith(f".{SETTINGS}") and path.suffix == ".tmp")


def _checksum(tensors: Mapping[str, Array]) -> Array:
    return np.frombuffer(checksum(tensors).encode(), np.uint8)


def _events(rows: list[Row]) -> bytes:
    """A whole TensorBoard log. A writer that appends could not take back rows after a kill."""
    events = [Event(file_version="brain.Event:2")]
    for row in rows:
        values = [
            Summary.Value(tag=name, simple_value=row[name]) for name in row if name != "steps"
        ]
        summary = Summary(value=values)
        events.append(Event(wall_time=row["seconds"], step=int(row["steps"]), summary=summary))
    payloads = (event.SerializeToString() for event in events)
    parts = (part for data in payloads for part in (struct.pack("<Q", len(data)), data))
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)
