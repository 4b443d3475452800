"""Solutions on disk: those that the package ships, and those in the user's cache folder.

A solution is a small safetensors file with the two tables of bounds and a checksum. Its name is a
hash of the rules. A file that is missing or damaged counts as no file, and the game is solved anew.

A first sweep that was interrupted has no bounds yet for the start of the race. It is kept in a
sub-folder of the cache, so that nothing takes it for a solution.
"""

import contextlib
import hashlib
import json
import os
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from hotdog_agents.solver.model.sweeps import ValueBounds
from hotdog_env.game import Rules, as_dict
from hotdog_env.support import Array, HotDogError, write_atomically

SOLUTION_FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "data"
UNFINISHED = "unfinished"


def cache_folder() -> Path:
    """The folder that `HOTDOG_CACHE_DIR` names, or else the system's cache for this user."""
    chosen = os.environ.get("HOTDOG_CACHE_DIR")
    if chosen:
        return Path(chosen)
    return platformdirs.user_cache_path("casino-hotdog", appauthor=False)


def write_bounds(folder: Path, rules: Rules, bounds: ValueBounds) -> None:
    """Store the bounds for these rules in a folder, atomically.

    Raises:
        HotDogError: If the file cannot be written.
    """
    tensors = {"lower": bounds.lower, "upper": bounds.upper, "checksum": _checksum(rules, bounds)}
    data = safetensors.numpy.save(tensors, {"key": _key(rules).decode()})
    write_atomically(folder / _file_name(rules), data)


def cache_bounds(rules: Rules, bounds: ValueBounds) -> None:
    """Store the bounds in the cache folder if possible. If not, the next call solves again."""
    with contextlib.suppress(HotDogError, OSError):
        write_bounds(cache_folder(), rules, bounds)
        (cache_folder() / UNFINISHED / _file_name(rules)).unlink(missing_ok=True)


def cache_unfinished(rules: Rules, bounds: ValueBounds) -> None:
    """Store what an interrupted first sweep has found, if possible."""
    with contextlib.suppress(HotDogError):
        write_bounds(cache_folder() / UNFINISHED, rules, bounds)


def read_unfinished(rules: Rules) -> ValueBounds | None:
    """What `cache_unfinished` stored, if anything."""
    return read_bounds(cache_folder() / UNFINISHED, rules)


def read_bounds(folder: Path, rules: Rules) -> ValueBounds | None:
    """The bounds for these rules in a folder, or None if they are missing or damaged."""
    shape = (rules.kennel, rules.kennel)
    try:
        tensors = safetensors.numpy.load((folder / _file_name(rules)).read_bytes())
        lower = tensors["lower"].reshape(shape).copy()
        upper = tensors["upper"].reshape(shape).copy()
        checksum = tensors["checksum"]
    except (OSError, KeyError, ValueError, safetensors.SafetensorError):
        return None
    bounds = ValueBounds(lower, upper)
    whole = np.array_equal(checksum, _checksum(rules, bounds))
    return bounds if whole and lower.dtype == upper.dtype == np.float64 else None


def tightest_stored_bounds(rules: Rules) -> ValueBounds | None:
    """The tighter of the cached and the shipped bounds at each pair of spaces, if there are any."""
    cached = read_bounds(cache_folder(), rules)
    shipped = read_bounds(SHIPPED, rules)
    if cached is None or shipped is None:
        return cached or shipped
    lower = np.maximum(cached.lower, shipped.lower)
    upper = np.minimum(cached.upper, shipped.upper)
    return ValueBounds(lower, upper)


def _key(rules: Rules) -> bytes:
    return json.dumps([SOLUTION_FORMAT, as_dict(rules)], sort_keys=True).encode()


def _file_name(rules: Rules) -> str:
    digest = hashlib.sha256(_key(rules)).hexdigest()
    return f"solution-v{SOLUTION_FORMAT}-{digest[:16]}.safetensors"


def _checksum(rules: Rules, bounds: ValueBounds) -> Array:
    content = _key(rules) + bounds.lower.tobytes() + bounds.upper.tobytes()
    return np.frombuffer(hashlib.sha256(content).digest(), np.uint8)
