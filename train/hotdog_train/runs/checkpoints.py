"""A run's checkpoints: all that it needs in order to go on, each in one file."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from hotdog_agents.policies.networks.agent_file import checksum
from hotdog_env.support.arrays import Array
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import write_atomically
from hotdog_train.runs.metrics import Row
from hotdog_train.runs.old_formats import upgraded_checkpoint

KEPT = 2  # so that one that is damaged has another to fall back on
_STATE = "algorithm/"  # before the names of the algorithm's own arrays


class Checkpoint(NamedTuple):
    """A run at one moment. The metrics travel with it, so that a resume cannot double a row."""

    steps: int
    seconds: float
    rows: list[Row]
    state: dict[str, Array]  # the algorithm's


def write_checkpoint(run: Path, checkpoint: Checkpoint) -> None:
    """Add a checkpoint to a run folder, and delete those that it makes needless."""
    tensors = {
        _STATE + name: np.asarray(array, order="C") for name, array in checkpoint.state.items()
    }
    progress = {"steps": checkpoint.steps, "seconds": checkpoint.seconds, "rows": checkpoint.rows}
    tensors["progress"] = np.frombuffer(json.dumps(progress).encode(), np.uint8)
    tensors["checksum"] = _checksum(tensors)
    path = run / "checkpoints" / f"{checkpoint.steps:013d}.safetensors"
    write_atomically(path, safetensors.numpy.save(tensors))
    for old in [earlier for earlier in _paths(run) if earlier <= path][:-KEPT]:
        with contextlib.suppress(OSError):  # it is tried again after the next
            old.unlink()


def read_checkpoint(run: Path) -> Checkpoint | None:
    """The latest that is whole, or None if there are none at all.

    Raises:
        HotDogError: There are some, and all are damaged.
    """
    for path in reversed(_paths(run)):
        with contextlib.suppress(OSError, KeyError, ValueError, safetensors.SafetensorError):
            tensors = safetensors.numpy.load(path.read_bytes())
            if np.array_equal(tensors.pop("checksum"), _checksum(tensors)):
                return _from_tensors(tensors)
    if _paths(run):
        raise HotDogError(f"every checkpoint in {run / 'checkpoints'} is damaged")
    return None


def _from_tensors(tensors: dict[str, Array]) -> Checkpoint:
    is_old = "progress" not in tensors
    progress = (
        upgraded_checkpoint(tensors) if is_old else json.loads(tensors.pop("progress").tobytes())
    )
    state = {name.removeprefix(_STATE): array for name, array in tensors.items()}
    return Checkpoint(progress["steps"], progress["seconds"], progress["rows"], state)


def _paths(run: Path) -> list[Path]:
    return sorted((run / "checkpoints").glob("[0-9]*.safetensors"))


def _checksum(tensors: Mapping[str, Array]) -> Array:
    return np.frombuffer(checksum(tensors).encode(), np.uint8)
