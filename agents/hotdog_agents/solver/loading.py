"""Getting what perfect play needs under some rules: from storage, or else by solving the game."""

import threading

from hotdog_agents.budget import Budget
from hotdog_agents.solver.hidden.information_sets import InformationSets, hidden_information_sets
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.information_sets import OpenInformationSets, open_information_sets
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.solution import (
    HIDDEN_GAP,
    SOLVE_GAP,
    SOLVE_MINUTES,
    find_bounds,
    solve_one_hand,
)
from hotdog_agents.solver.storage import (
    SHIPPED,
    read_bounds,
    read_strategies,
    tightest_stored_bounds,
)
from hotdog_env.game.rules import Rules, without_round_limit
from hotdog_env.support.arrays import Array
from hotdog_env.support.progress import Progress, silent

MAX_REMEMBERED = 8  # value functions: enough for the presets and two sets of custom rules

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


def load_one_hand(rules: Rules, num_players: int, progress: Progress = silent) -> Array:
    """`Equilibrium.strategies` for three or four players: as cached, or else solved."""
    rules = without_round_limit(rules)
    GameSize.of(rules).check_solvable(num_players)
    if stored := read_strategies(rules, num_players):
        return stored[0]
    budget = Budget(SOLVE_MINUTES, progress)
    return solve_one_hand(rules, num_players, HIDDEN_GAP, budget, cache=True).strategies


def information_sets_of(rules: Rules, num_players: int) -> InformationSets | OpenInformationSets:
    """Those of one round, for rules without refill. With open coins there must be two players."""
    if rules.hidden:
        return hidden_information_sets(rules, num_players)
    return open_information_sets(rules)


def _values_to_play_by(rules: Rules, progress: Progress, minutes: float) -> Array:
    """The shipped values where there are any, so that a preset plays alike on every machine."""
    bounds = read_bounds(SHIPPED, rules) or tightest_stored_bounds(rules)
    if bounds is None:
        budget = Budget(minutes, progress)
        bounds = find_bounds(GameSize.of(rules), (0, 0), SOLVE_GAP, budget, True, progress)
    return bounds.middle()
