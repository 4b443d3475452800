"""Solutions on disk: those that the package ships, and those in the user's cache folder.

A solution is a small safetensors file with a checksum. It holds the two tables of bounds, or one
hand's strategies. Its name is a hash of the rules. A file that is missing or damaged counts as no
file, and the game is solved anew.

A first sweep that was interrupted has no bounds yet for the start of the race. It is kept in a
sub-folder of the cache, so that nothing takes it for a solution.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from hotdog_agents.solver.model.sweeps import ValueBounds
from hotdog_env.game.rules import Rules
from hotdog_env.game.stored_rules import as_dict
from hotdog_env.support.arrays import Array
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import write_atomically

SOLUTION_FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "data"
UNFINISHED = "unfinished"


def cache_folder() -> Path:
    """The folder that `HOTDOG_CACHE_DIR` names, or else the system's cache for this user."""
    chosen = os.environ.get("HOTDOG_CACHE_DIR")
    if chosen:
        return Path(chosen)
    return platformdirs.user_cache_path("casino-hotdog", appauthor=False)


def write_arrays(path: Path, key: bytes, arrays: Mapping[str, Array]) -> None:
    """Store arrays atomically, with a checksum of them and of a key that says what they are.

    Raises:
        HotDogError: If the file cannot be written.
    """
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


def write_bounds(folder: Path, rules: Rules, bounds: ValueBounds) -> None:
    """`write_arrays` for the bounds of these rules."""
    write_arrays(folder / _file_name(rules), _key(rules), bounds._asdict())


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
    stored = read_arrays(folder / _file_name(rules), _key(rules))
    if stored is None or stored.keys() != set(ValueBounds._fields):
        return None
    bounds = ValueBounds(stored["lower"].copy(), stored["upper"].copy())
    sound = all(each.dtype == np.float64 and each.shape == (rules.kennel,) * 2 for each in bounds)
    return bounds if sound else None


def cache_strategies(rules: Rules, strategies: Array, iterations: int) -> None:
    """Store one hand's (seats, information sets) strategies in the cache folder, if possible."""
    arrays = {"strategies": strategies, "iterations": np.array([iterations])}
    with contextlib.suppress(HotDogError):
        write_arrays(_strategies_file(rules, len(strategies)), _key(rules), arrays)


def read_strategies(rules: Rules, num_players: int) -> tuple[Array, int] | None:
    """What `cache_strategies` stored, if anything."""
    stored = read_arrays(_strategies_file(rules, num_players), _key(rules))
    return (stored["strategies"], int(stored["iterations"][0])) if stored else None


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


def _strategies_file(rules: Rules, num_players: int) -> Path:
    return cache_folder() / f"{num_players}-players-{_file_name(rules)}"


def _checksum(key: bytes, arrays: Mapping[str, Array]) -> Array:
    content = key + b"".join(arrays[name].tobytes() for name in sorted(arrays))
    return np.frombuffer(hashlib.sha256(content).digest(), np.uint8)
