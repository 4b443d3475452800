"""`solve`: the chance of winning under perfect play, computed once and then cached."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from hotdog_agents.solver.game_solver import GameSolver
from hotdog_agents.solver.race import Spaces
from hotdog_agents.solver.size import GameSize, two_player_rules
from hotdog_agents.solver.storage import cache_bounds, tightest_stored_bounds
from hotdog_agents.solver.sweeps import ValueBounds
from hotdog_env.game import Rules, RulesLike
from hotdog_env.support import HotDogError, Progress, brief, real_number, silent, whole_number

SOLVE_GAP = 0.01
SOLVE_MINUTES = 1.0
MAX_MINUTES = 7 * 24 * 60


@dataclasses.dataclass(frozen=True, eq=False)
class Solution:
    """The chance that the roller wins under perfect play, before the dice are thrown.

    Attributes:
        rules: The game that was solved, which has no limit on rounds.
        at: The roller's space and the other's, which `value`, `lower` and `upper` are for.
        exact: Whether the bounds are equal, as they are when no refill can happen.
        lowers: (kennel, kennel) the lower bound at each [roller's space, other's space].
        uppers: The same for the upper bound.
        value: Midway between `lower` and `upper`.
        lower: A proven lower bound on the roller's chance.
        upper: A proven upper bound.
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
        """(kennel, kennel): midway between `lowers` and `uppers`."""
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

    Without refill the result is exact. With refill it is a pair of proven bounds, which are
    narrowed from those that are stored. The presets are shipped solved, so they return at once.

    Example:
        >>> round(solve("no-refill", at=(14, 10)).value, 4)
        0.7878

    Args:
        rules: A `Rules`, a preset's name, or the path of a rules file.
        num_players: Must be 2.
        at: The roller's space and the other's, each from 0 to one short of the kennel.
        gap: With refill, stop once the bounds at `at` are this close. From 0 to 1.
        minutes: With refill, also stop after about this long. The first bounds are always finished.
        cache: Whether to read the shipped and cached solutions, and to cache a new one.
        progress: Called as `progress(what, done, total)` while the work goes on.

    Returns:
        The roller's chance to win at `at`, and at every other pair of spaces.

    Raises:
        HotDogError: If there are not two players, an argument is out of range, the rules cannot be
            loaded, or solving them would take more than an hour or 4 GiB.
    """
    game = two_player_rules(rules, num_players, "solving")
    spaces = _checked_spaces(at, game)
    gap = real_number("gap", gap, 0, 1)
    seconds = 60 * real_number("minutes", minutes, 0, MAX_MINUTES)
    size = GameSize.of(game)
    size.check_solvable()
    if game.hidden:
        raise HotDogError("solving is not yet available with hidden coins")

    bounds = tightest_stored_bounds(game) if cache else None
    if bounds is None or bounds.gap(spaces) > gap:
        solver = GameSolver(size, progress)
        if size.finite:
            bounds = solver.solve_exactly()
        else:
            bounds = bounds or ValueBounds.trivial(game.kennel)
            solver.narrow(bounds, spaces, gap, seconds)
        if cache:
            cache_bounds(game, bounds)
    lower = float(bounds.lower[spaces])
    upper = float(bounds.upper[spaces])
    return Solution(
        rules=game,
        at=spaces,
        exact=size.finite,
        lowers=bounds.lower,
        uppers=bounds.upper,
        value=(lower + upper) / 2,
        lower=lower,
        upper=upper,
    )


def _checked_spaces(at: object, rules: Rules) -> Spaces:
    if not isinstance(at, tuple | list) or len(at) != 2:
        raise HotDogError(f"at must be two spaces, the roller's and the other's, not {brief(at)}")
    roller, other = (whole_number("each space of at", space, 0, rules.kennel - 1) for space in at)
    return roller, other
