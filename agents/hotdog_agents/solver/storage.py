"""Solutions on disk: those that the package ships, and those in the user's cache folder.

A solution is a small safetensors file with a checksum. It holds the two tables of bounds, an
equilibrium's strategy, or a network of values. Its name is a hash of the rules. A file that is
missing or damaged counts as no file, and the game is solved anew."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from hotdog_agents.solver.model.sweeps import ValueBounds
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.support.common import Array, Progress
from hotdog_env.support.errors import HotDogError, versions
from hotdog_env.support.files import write_atomically

SOLUTION_FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "data"
SAVE_EVERY_SECONDS = 30  # for a process that is killed


def cache_folder() -> Path:
    """The folder that `HOTDOG_CACHE_DIR` names, or else the system's cache for this user."""
    chosen = os.environ.get("HOTDOG_CACHE_DIR")
    if chosen:
        return Path(chosen)
    return platformdirs.user_cache_path("casino-hotdog", appauthor=False)


def write_arrays(path: Path, key: bytes, arrays: Mapping[str, Array]) -> None:
    """Store arrays atomically, with a checksum of them and of a key that says what they are."""
    tensors = {**arrays, "checksum": _checksum(key, arrays)}
    write_atomically(path, safetensors.numpy.save(tensors, {"key": key.decode()}))


def read_arrays(path: Path, key: bytes) -> dict[str, Array] | None:
    """What `write_arrays` stored under this key, or None if the file is missing or damaged."""
    try:
        arrays = safetensors.numpy.load(path.read_bytes())
        checksum = arrays.pop("checksum")
    except (OSError, KeyError, ValueError, safetensors.SafetensorError):
        return None
    return arrays if np.array_equal(checksum, _checksum(key, arrays)) else None


@contextlib.contextmanager
def checkpoints(
    work: object, arrays: Mapping[str, Array], progress: Progress, resume: bool = True
) -> Iterator[Progress]:
    """Keep a long pass's arrays in the cache folder, until the `with` block has finished.

    Args:
        work: All that decides the result, as JSON can hold it. With None, nothing is kept.
        arrays: What the pass fills in. The first must show which parts of the others are done.
        progress: Where the pass's reports are to go.
        resume: Whether to load what an earlier run has left. Otherwise that is deleted.

    Yields:
        The `Progress` for the pass, which also saves the arrays now and then.
    """
    if work is None:
        yield progress
        return

    key = json.dumps([versions(), work, [array.shape for array in arrays.values()]]).encode()
    path = cache_folder() / "unfinished" / f"{hashlib.sha256(key).hexdigest()[:32]}.safetensors"
    if resume and (stored := read_arrays(path, key)):
        for name, array in arrays.items():
            array[...] = stored[name]
    else:
        with contextlib.suppress(OSError):
            path.unlink()
    last_saved = time.monotonic()

    def save() -> None:
        nonlocal last_saved
        # They are copied in order, since threads may be finishing positions meanwhile.
        copies = {name: array.copy() for name, array in arrays.items()}
        with contextlib.suppress(HotDogError):  # a cache that cannot be written is no obstacle
            write_arrays(path, key, copies)
        last_saved = time.monotonic()

    def report(what: str, done: float, total: float) -> None:
        progress(what, done, total)
        if time.monotonic() - last_saved >= SAVE_EVERY_SECONDS:
            save()

    try:
        yield report
    except BaseException:
        save()
        raise
    with contextlib.suppress(OSError):
        path.unlink()


def solution_file(folder: Path, rules: Rules, kind: str = "solution") -> tuple[Path, bytes]:
    """The path and the key under which this kind of result is stored for these rules."""
    key = json.dumps([SOLUTION_FORMAT, as_dict(rules)], sort_keys=True).encode()
    name = f"{kind}-v{SOLUTION_FORMAT}-{hashlib.sha256(key).hexdigest()[:16]}.safetensors"
    return folder / name, key


def write_bounds(folder: Path, rules: Rules, bounds: ValueBounds) -> None:
    """`write_arrays` for the bounds of these rules."""
    write_arrays(*solution_file(folder, rules), bounds._asdict())


def read_bounds(folder: Path, rules: Rules) -> ValueBounds | None:
    """The bounds for these rules in a folder, or None if they are missing or damaged."""
    stored = read_arrays(*solution_file(folder, rules))
    if stored is None or stored.keys() != set(ValueBounds._fields):
        return None
    bounds = ValueBounds(stored["lower"].copy(), stored["upper"].copy())
    sound = all(each.dtype == np.float64 and each.shape == (rules.kennel,) * 2 for each in bounds)
    return bounds if sound else None


def tightest_stored_bounds(rules: Rules) -> ValueBounds | None:
    """The tighter of the cached and the shipped bounds at each pair of spaces, if there are any."""
    cached = read_bounds(cache_folder(), rules)
    shipped = read_bounds(SHIPPED, rules)
    if cached is None or shipped is None:
        return cached or shipped
    lower = np.maximum(cached.lower, shipped.lower)
    upper = np.minimum(cached.upper, shipped.upper)
    return ValueBounds(lower, upper)


def _checksum(key: bytes, arrays: Mapping[str, Array]) -> Array:
    content = key + b"".join(arrays[name].tobytes() for name in sorted(arrays))
    return np.frombuffer(hashlib.sha256(content).digest(), np.uint8)
