"""Getting the value function of some rules: from stored values, or else by solving the game."""

import threading

from hotdog_agents.budget import Budget
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.solution import SOLVE_GAP, SOLVE_MINUTES, find_bounds
from hotdog_agents.solver.storage import SHIPPED, read_bounds, tightest_stored_bounds
from hotdog_env.game import Rules, without_round_limit
from hotdog_env.support import Array, Progress, silent

MAX_REMEMBERED = 5  # value functions: enough for the presets and one set of custom rules

# The value functions last asked for, the most recent last. Each has rounds solved that would
# otherwise be solved again. This only saves time: nothing depends on what is in it.
_remembered: dict[Rules, ValueFunction] = {}
_remembered_lock = threading.Lock()


def load_value_function(
    rules: Rules, progress: Progress = silent, minutes: float = SOLVE_MINUTES
) -> ValueFunction:
    """The value function of a two-player game, from stored values, or else by solving it.

    Args:
        rules: The game. Its limit on rounds is ignored.
        progress: Told how solving goes, if there is any to do.
        minutes: How long solving may go on narrowing its bounds.

    Raises:
        HotDogError: If the rules are too large to solve, or have hidden coins and refill.
    """
    rules = without_round_limit(rules)
    found = _remembered.get(rules)
    if found is None:
        GameSize.of(rules).check_solvable()
        kind = HiddenValueFunction if rules.hidden else OpenValueFunction
        found = kind(rules, _values_to_play_by(rules, progress, minutes))
    with _remembered_lock:
        found = _remembered.pop(rules, found)  # another thread may have been quicker
        _remembered[rules] = found
        if len(_remembered) > MAX_REMEMBERED:
            oldest = next(iter(_remembered))
            del _remembered[oldest]
    return found


def _values_to_play_by(rules: Rules, progress: Progress, minutes: float) -> Array:
    """The shipped values where there are any, so that a preset plays alike on every machine."""
    bounds = read_bounds(SHIPPED, rules) or tightest_stored_bounds(rules)
    if bounds is None:
        budget = Budget(minutes, progress)
        bounds = find_bounds(GameSize.of(rules), (0, 0), SOLVE_GAP, budget, True, progress)
    return bounds.middle()
