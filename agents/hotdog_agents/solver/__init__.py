"""Perfect play: the value of a game, and the equilibrium at any position.

A game is solved by backward induction over the race, which knows a round only by how it ends.
Each folder says in its `__init__` what to read first.

    model/        the game as tables of numbers: the race, hands, endings, and what size that is
    open/         a round with its coins in view: matrix games, and the horizons of refill
    hidden/       a round with its coins face down: information sets, sequence form, CFR
    solution      `solve`
    storage       solutions on disk
    loading       the value function of some rules
    explanation   `explain`
    charts        the data of the pictures of perfect play

At two players, they are the *roller* and the *other*. Where either may be meant, they are *own* and
*rival*. This package may import `budget` and `hotdog_env`.
"""

from hotdog_agents.solver.charts import most_bluffed_round, stop_chances
from hotdog_agents.solver.explanation import Explanation, explain, explain_position
from hotdog_agents.solver.hidden.information_sets import ROOT
from hotdog_agents.solver.hidden.one_hand import Equilibrium
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.loading import information_sets_of, load_one_hand, load_value_function
from hotdog_agents.solver.model.endings import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    FIRST,
    NUM_ENDINGS,
    RIVALS_ENDING,
    SECOND,
    Bound,
    Responder,
    Response,
    by_places,
    stakes_of,
)
from hotdog_agents.solver.model.positions import Positions, read_positions, values_of_picks
from hotdog_agents.solver.model.race import VISITS_FLOOR, Race, Spaces, best_in_ring, solve_ring
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.size import (
    GameSize,
    is_one_hand,
    is_solvable,
    two_player_rules,
    warn_if_limit_bears,
)
from hotdog_agents.solver.model.sweeps import ValueBounds, num_solver_threads, solver_threads
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    MAX_BRANCHES,
    NUM_MOVES,
    OWN,
    RIVAL,
    Transitions,
    is_hand,
    is_legal,
    outranks,
)
from hotdog_agents.solver.model.value_function import ValueFunction, for_player, rollers_first
from hotdog_agents.solver.open.information_sets import NO_SET, OpenInformationSets
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.solution import SOLVE_GAP, SOLVE_MINUTES, Solution, solve
from hotdog_agents.solver.storage import (
    SHIPPED,
    cache_folder,
    read_arrays,
    write_arrays,
    write_bounds,
)

__all__ = [
    "ALONE",
    "BEATEN",
    "BOTH_BUST",
    "BUST_SIDE",
    "FIRST",
    "MAX_BRANCHES",
    "NO_SET",
    "NUM_ENDINGS",
    "NUM_MOVES",
    "OWN",
    "RIVAL",
    "RIVALS_ENDING",
    "ROOT",
    "SECOND",
    "SHIPPED",
    "SOLVE_GAP",
    "SOLVE_MINUTES",
    "VISITS_FLOOR",
    "Bound",
    "Equilibrium",
    "Explanation",
    "GameSize",
    "HiddenRounds",
    "HiddenValueFunction",
    "OpenInformationSets",
    "OpenValueFunction",
    "Positions",
    "Race",
    "Responder",
    "Response",
    "Solution",
    "Spaces",
    "Transitions",
    "ValueBounds",
    "ValueFunction",
    "best_in_ring",
    "by_places",
    "cache_folder",
    "explain",
    "explain_position",
    "for_player",
    "information_sets_of",
    "is_hand",
    "is_legal",
    "is_one_hand",
    "is_solvable",
    "load_one_hand",
    "load_value_function",
    "most_bluffed_round",
    "num_solver_threads",
    "outranks",
    "read_arrays",
    "read_positions",
    "rollers_first",
    "sides_of",
    "solve",
    "solve_ring",
    "solver_threads",
    "stakes_of",
    "stop_chances",
    "two_player_rules",
    "values_of_picks",
    "warn_if_limit_bears",
    "write_arrays",
    "write_bounds",
]
