"""Perfect play for two players. docs/solver.md gives the method.

It may import `hotdog_env`, and no other sub-package of `hotdog_agents`.
"""

from hotdog_agents.solver.explanation import Explanation, explain, explain_position
from hotdog_agents.solver.size import GameSize, two_player_rules
from hotdog_agents.solver.solution import (
    SHIPPED,
    SOLVE_GAP,
    SOLVE_MINUTES,
    Solution,
    cache_folder,
    solve,
)
from hotdog_agents.solver.stopping import stop_chances
from hotdog_agents.solver.value_function import ValueFunction, load_value_function

__all__ = [
    "SHIPPED",
    "SOLVE_GAP",
    "SOLVE_MINUTES",
    "Explanation",
    "GameSize",
    "Solution",
    "ValueFunction",
    "cache_folder",
    "explain",
    "explain_position",
    "load_value_function",
    "solve",
    "stop_chances",
    "two_player_rules",
]
