"""`solve`, and what `optimal` plays by: from storage, or else by solving the game."""

import contextlib
import dataclasses
import functools
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from hotdog_agents.budget import Budget
from hotdog_agents.solver.exact.equilibrium import (
    Equilibrium,
    find_equilibrium,
    read_equilibrium,
    write_equilibrium,
)
from hotdog_agents.solver.hidden.solver import HiddenSolver
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.race import Spaces
from hotdog_agents.solver.model.size import GameSize, check_round_limit
from hotdog_agents.solver.model.sweeps import ValueBounds
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.solver import GameSolver
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.storage import (
    SHIPPED,
    cache_folder,
    checkpoints,
    read_bounds,
    tightest_stored_bounds,
    write_bounds,
)
from hotdog_env.game.rules import Rules, RulesLike, as_dict, check_players, without_round_limit
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, brief, real_number, whole_number

SOLVE_GAP = 0.01
HIDDEN_GAP = 1e-4  # with hidden coins, a wider gap would save little time
SOLVE_MINUTES = 1.0


MAX_REMEMBERED = 8  # value functions: enough for the presets and two sets of custom rules


@dataclasses.dataclass(frozen=True, eq=False)
class Solution:
    """The chance that the roller wins under perfect play, before the dice are thrown.

    Attributes:
        rules: The game that was solved, which has no limit on rounds.
        at: The roller's space and the other's, which `value`, `lower` and `upper` are for.
        exact: Whether the bounds are equal, as they are with open coins when no refill can happen.
        lowers: (kennel, kennel) the lower bound at each [roller's space, other's space].
        uppers: The same for the upper bound.
        value: Midway between `lower` and `upper`.
        lower: A proven lower bound on the roller's chance.
        upper: A proven upper bound.
        out_of_time: Whether more minutes would have let the narrowing go on.
    """

    rules: Rules
    at: tuple[int, int]
    exact: bool
    lowers: NDArray[np.float64] = dataclasses.field(repr=False)
    uppers: NDArray[np.float64] = dataclasses.field(repr=False)
    value: float
    lower: float
    upper: float
    out_of_time: bool = False

    @property
    def values(self) -> NDArray[np.float64]:
        """(kennel, kennel): midway between `lowers` and `uppers`."""
        return (self.lowers + self.uppers) / 2


@overload
def solve(
    rules: RulesLike = ...,
    num_players: Literal[2] = ...,
    *,
    at: tuple[int, int] = ...,
    gap: float = ...,
    minutes: float = ...,
    cache: bool = ...,
    progress: Progress = ...,
) -> Solution: ...
@overload
def solve(
    rules: RulesLike = ...,
    num_players: int = ...,
    *,
    at: tuple[int, int] = ...,
    gap: float = ...,
    minutes: float = ...,
    cache: bool = ...,
    progress: Progress = ...,
) -> Solution | Equilibrium: ...
def solve(
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    at: tuple[int, int] = (0, 0),
    gap: float = SOLVE_GAP,
    minutes: float = SOLVE_MINUTES,
    cache: bool = True,
    progress: Progress = silent,
) -> Solution | Equilibrium:
    """Solve a two-player game, or a small one with hidden coins at any table.

    With open coins and no refill the result is exact. With refill, or with hidden coins, it is a
    pair of proven bounds, which are narrowed from those that are stored. The presets are shipped
    solved, so they return at once. After Ctrl-C the cache has what was found, to go on from.

    For three or four players the result is a strategy from CFR+, with its exact exploitability.

    Example:
        >>> round(solve("no-refill", at=(14, 10)).value, 4)
        0.7878

    Args:
        rules: A `Rules`, a preset's name, or the path of a rules file.
        num_players: 2; or 3 or 4 if coins are hidden and there is no refill.
        at: The roller's space and the other's, each from 0 to one short of the kennel.
        gap: Stop once the bounds at `at` are this close. From 0 to 1. With hidden coins it is taken
            to be 0.0001 at the most. With more than two players, it is what deviating at any
            one position of the dogs may gain.
        minutes: Also stop after about this long. The first pass over the track is always
            finished.
        cache: Whether to read the shipped and cached solutions, and to cache a new one.
        progress: Called as `progress(what, done, total)` while the work goes on.

    Returns:
        The roller's chance to win at `at`, and at every other pair of spaces. For more than
        two players, an `Equilibrium`.

    Raises:
        HotDogError: If the players are too many, an argument is out of range, the rules cannot be
            loaded or have both hidden coins and refill, if games can reach `max_rounds`; or if
            solving them would take more than an hour or 4 GiB.
    """
    given = Rules.load(rules)
    players = check_players(num_players)
    game = without_round_limit(given)
    spaces = _checked_spaces(at, game)
    gap = real_number("gap", gap, 0, 1)
    budget = Budget(minutes, progress)
    size = GameSize.of(game)
    size.check_solvable(players)
    check_round_limit(given, players)
    if players > 2:
        if spaces != (0, 0):
            raise HotDogError("at is for two players: a larger table is solved from the start")
        return equilibrium_of(
            game, players, gap if game.kennel > 1 else min(gap, HIDDEN_GAP), budget, cache
        )

    bounds = find_bounds(size, spaces, gap, budget, cache)
    lower = float(bounds.lower[spaces])
    upper = float(bounds.upper[spaces])
    return Solution(
        rules=game,
        at=spaces,
        exact=size.finite and not game.hidden,
        lowers=bounds.lower,
        uppers=bounds.upper,
        value=(lower + upper) / 2,
        lower=lower,
        upper=upper,
        out_of_time=budget.ran_out,
    )


def equilibrium_of(
    rules: Rules, players: int, gap: float, budget: Budget, cache: bool
) -> Equilibrium:
    """The best stored strategy if it is within the gap, or the better of that and a new one."""
    folders = (SHIPPED, cache_folder()) if cache else ()
    stored = filter(None, (read_equilibrium(folder, rules, players) for folder in folders))
    known = min(stored, key=lambda each: each.exploitability, default=None)
    if known and known.exploitability <= gap:
        return known

    found = find_equilibrium(rules, players, min(gap, HIDDEN_GAP), budget, cache)
    if known and known.exploitability <= found.exploitability:
        return dataclasses.replace(known, out_of_time=found.out_of_time)
    if cache:
        with contextlib.suppress(HotDogError):  # without a cache, the next call solves again
            write_equilibrium(cache_folder(), found)
    return found


def find_bounds(size: GameSize, at: Spaces, gap: float, budget: Budget, cache: bool) -> ValueBounds:
    """The work of `solve`, for arguments that are checked."""
    rules = size.rules
    if rules.hidden:
        gap = min(gap, HIDDEN_GAP)
    bounds = tightest_stored_bounds(rules) if cache else None
    if bounds is not None and bounds.gap(at) <= gap:
        return bounds

    solver = (HiddenSolver if rules.hidden else GameSolver)(size, budget)
    if bounds is None:
        bounds = ValueBounds.trivial(rules.kennel)
        work = ["first sweep", as_dict(rules)] if cache else None
        with checkpoints(work, bounds._asdict(), budget.progress) as progress:
            solver.first_sweep(bounds, progress)
    try:
        solver.narrow(bounds, at, gap)
    finally:
        if cache:
            with contextlib.suppress(HotDogError):  # without a cache, the next call solves again
                write_bounds(cache_folder(), rules, bounds)
    return bounds


def _checked_spaces(at: object, rules: Rules) -> Spaces:
    if not isinstance(at, tuple | list) or len(at) != 2:
        raise HotDogError(f"at must be two spaces, the roller's and the other's, not {brief(at)}")
    roller, other = (whole_number("each space of at", space, 0, rules.kennel - 1) for space in at)
    return roller, other


def load_value_function(
    rules: Rules, progress: Progress = silent, minutes: float = SOLVE_MINUTES
) -> ValueFunction:
    """The value function of a two-player game: from stored values, or by solving it in `minutes`.

    Shipped values come first, so that a preset plays alike on every machine.

    Raises:
        HotDogError: If the rules are too large to solve, or have hidden coins and refill.
    """
    rules = without_round_limit(rules)
    found = _remembered(rules)
    if not found:
        size = GameSize.of(rules)
        size.check_solvable()
        bounds = read_bounds(SHIPPED, rules) or tightest_stored_bounds(rules)
        bounds = bounds or find_bounds(size, (0, 0), SOLVE_GAP, Budget(minutes, progress), True)
        kind = HiddenValueFunction if rules.hidden else OpenValueFunction
        found.append(kind(rules, bounds.middle()))
    return found[0]


@functools.lru_cache(MAX_REMEMBERED)
def _remembered(rules: Rules) -> list[ValueFunction]:
    """A place for the rules' value function, which keeps the rounds that it has solved."""
    return []


def load_equilibrium(rules: Rules, num_players: int, progress: Progress = silent) -> Equilibrium:
    """That of three or four players: as shipped, to play alike everywhere; or as solved."""
    rules = without_round_limit(rules)
    GameSize.of(rules).check_solvable(num_players)
    shipped = read_equilibrium(SHIPPED, rules, num_players)
    return shipped or equilibrium_of(
        rules, num_players, 1, Budget(SOLVE_MINUTES, progress), cache=True
    )
