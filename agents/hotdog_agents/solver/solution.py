"""`solve`: the chance of winning under perfect play, computed once and then cached."""

import contextlib
import dataclasses
import hashlib
import json
import os
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from hotdog_agents.solver.size import GameSize, two_player_rules
from hotdog_agents.solver.sweeps import Sweeps
from hotdog_env.game import Rules, RulesLike, as_dict
from hotdog_env.support import (
    Array,
    HotDogError,
    Progress,
    brief,
    real_number,
    silent,
    whole_number,
    write_atomically,
)

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "data"
SOLVE_GAP, SOLVE_MINUTES = 0.01, 1.0
MAX_MINUTES = 7 * 24 * 60


@dataclasses.dataclass(frozen=True, eq=False)
class Solution:
    """The chance that the roller wins, before the dice are thrown, with the dogs `at`.

    `lower` and `upper` are proven, and `value` is midway. The tables hold the same for every pair
    of positions, as [roller's space, other's space].
    """

    rules: Rules
    at: tuple[int, int]
    exact: bool
    lowers: NDArray[np.float64] = dataclasses.field(repr=False)
    uppers: NDArray[np.float64] = dataclasses.field(repr=False)
    value: float
    lower: float
    upper: float

    @property
    def values(self) -> NDArray[np.float64]:
        return (self.lowers + self.uppers) / 2


def solve(
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    at: tuple[int, int] = (0, 0),
    gap: float = SOLVE_GAP,
    minutes: float = SOLVE_MINUTES,
    cache: bool = True,
    progress: Progress = silent,
) -> Solution:
    """Solve a two-player game, without its limit on rounds.

    Without refill the result is exact. With it, the bounds are narrowed until they are `gap` apart
    at `at`, or for about `minutes`. With `cache=False`, no stored result is read or written.
    """
    game = two_player_rules(rules, num_players, "solving")
    if not isinstance(at, tuple | list) or len(at) != 2:
        raise HotDogError(f"at must be two spaces, the roller's and the other's, not {brief(at)}")
    roller, other = (whole_number("each space of at", space, 0, game.kennel - 1) for space in at)
    gap = real_number("gap", gap, 0, 1)
    seconds = 60 * real_number("minutes", minutes, 0, MAX_MINUTES)
    size, pair = GameSize.of(game), (roller, other)
    size.check_solvable()
    bounds = _stored(game) if cache else None
    if bounds is None or bounds[1][pair] - bounds[0][pair] > gap:
        sweeps = Sweeps(size, progress)
        if size.finite:
            sweeps.exactly()
        else:
            sweeps.lower, sweeps.upper = bounds or (sweeps.lower, sweeps.upper)
            sweeps.narrow(pair, gap, seconds)
        bounds = sweeps.lower, sweeps.upper
        if cache:
            with contextlib.suppress(HotDogError):  # without a cache folder, solve again next time
                write_atomically(cache_folder() / file_name(game), to_bytes(game, *bounds))
    lower, upper = (float(table[pair]) for table in bounds)
    return Solution(
        game, pair, size.finite, bounds[0], bounds[1], (lower + upper) / 2, lower, upper
    )


def values_to_play_by(rules: Rules, progress: Progress = silent) -> Array:
    """The shipped values where there are any, so that a preset plays alike on every machine."""
    bounds = _read(SHIPPED, rules) or _stored(rules)
    return solve(rules, progress=progress).values if bounds is None else (bounds[0] + bounds[1]) / 2


def cache_folder() -> Path:
    chosen = os.environ.get("HOTDOG_CACHE_DIR")
    return (
        Path(chosen) if chosen else platformdirs.user_cache_path("casino-hotdog", appauthor=False)
    )


def _key(rules: Rules) -> bytes:
    return json.dumps([FORMAT_VERSION, as_dict(rules)], sort_keys=True).encode()


def file_name(rules: Rules) -> str:
    return f"solution-v{FORMAT_VERSION}-{hashlib.sha256(_key(rules)).hexdigest()[:16]}.safetensors"


def _checksum(rules: Rules, lower: Array, upper: Array) -> Array:
    digest = hashlib.sha256(_key(rules) + lower.tobytes() + upper.tobytes()).digest()
    return np.frombuffer(digest, np.uint8)


def to_bytes(rules: Rules, lower: Array, upper: Array) -> bytes:
    tensors = {"lower": lower, "upper": upper, "checksum": _checksum(rules, lower, upper)}
    return safetensors.numpy.save(tensors, {"key": _key(rules).decode()})


def _read(folder: Path, rules: Rules) -> tuple[Array, Array] | None:
    """The bounds in a folder, unless they are missing or damaged."""
    try:
        tensors = safetensors.numpy.load((folder / file_name(rules)).read_bytes())
        lower, upper = (
            tensors[name].reshape(rules.kennel, rules.kennel).copy() for name in ("lower", "upper")
        )
        whole = np.array_equal(tensors["checksum"], _checksum(rules, lower, upper))
    except (OSError, KeyError, ValueError, safetensors.SafetensorError):
        return None
    return (lower, upper) if whole and lower.dtype == upper.dtype == np.float64 else None


def _stored(rules: Rules) -> tuple[Array, Array] | None:
    """The tightest of the cached and the shipped bounds."""
    found = [bounds for folder in (cache_folder(), SHIPPED) if (bounds := _read(folder, rules))]
    if not found:
        return None
    lowers, uppers = zip(*found, strict=True)
    return np.max(lowers, axis=0), np.min(uppers, axis=0)
