"""Perfect play for two players: the value of the game, and the equilibrium at any position.

The game is solved by backward induction at three levels: an opening of fists is a matrix game, a
round is a sequence of those, and the race is a sequence of rounds. In reading order:

    The race, which knows a round only by its five endings
        endings       the endings, their payoffs, and lower and upper bounds
        race          the track and the dice: from values to payoffs
        sweeps        backward induction over pairs of spaces, with any method for the rounds
    One round
        transitions   one player's states (sides) and moves, as arrays
        sides         listing them, with the engine's own rules
        layers        the same, by the number of draws
        matrix_games  one opening of fists
        chase         play once the rival has stopped
        induction     play while both are drawing
        rounds        these together: from payoffs to a value, or to a bound from a horizon
    One round with hidden coins
        situations       what a player can know, and the outcomes of a round
        flows            from a strategy to the best response to it
        regret_matching  the equilibrium
    The whole game
        size          what it will cost, and refusing what is too large
        horizons      the method for the rounds that a sweep is given
        anchors       with refill: sharing deep work between rounds
        planning      with refill: which rounds to solve deeply
        game_solver   the sweeps, until the bounds are close enough
        hidden_solver the same with hidden coins
        storage, overrun, solution     the files, the time limit, and `solve`
    Using a solution
        positions     from observations to sides
        coarse        with refill: a small model of the deep part of a round
        lookahead, round_cache     values inside a round, solved on demand
        value_function        what agents, the luck correction and the judge consult
        open_values, hidden_values, loading     its two kinds, and getting one
        explanation           `explain`
        stopping, bluffing    the data of the pictures of perfect play

The two players are the *roller* and the *other*. Where either may be meant, they are *own* and
*rival*. This package may import `hotdog_env`, and no other sub-package of `hotdog_agents`.
"""

from hotdog_agents.solver.bluffing import most_bluffed_round
from hotdog_agents.solver.endings import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    FIRST,
    NUM_ENDINGS,
    RIVALS_ENDING,
    SECOND,
    Bound,
    stakes_of,
)
from hotdog_agents.solver.explanation import Explanation, explain, explain_position
from hotdog_agents.solver.flows import best_responses, ending_chances, follow
from hotdog_agents.solver.hidden_values import HiddenValueFunction
from hotdog_agents.solver.loading import load_value_function
from hotdog_agents.solver.open_values import OpenValueFunction
from hotdog_agents.solver.overrun import OverrunWatch
from hotdog_agents.solver.positions import Positions, read_positions, values_of_picks
from hotdog_agents.solver.race import VISITS_FLOOR, Race, Spaces
from hotdog_agents.solver.sides import Sides, sides_of
from hotdog_agents.solver.situations import situations_of
from hotdog_agents.solver.size import GameSize, is_solvable, refuse_past_limits, two_player_rules
from hotdog_agents.solver.solution import MAX_MINUTES, SOLVE_GAP, SOLVE_MINUTES, Solution, solve
from hotdog_agents.solver.stopping import stop_chances
from hotdog_agents.solver.storage import SHIPPED, cache_folder, write_bounds
from hotdog_agents.solver.sweeps import ValueBounds, solver_threads
from hotdog_agents.solver.transitions import (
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
from hotdog_agents.solver.value_function import ValueFunction, for_player, rollers_first

__all__ = [
    "ALONE",
    "BEATEN",
    "BOTH_BUST",
    "BUST_SIDE",
    "FIRST",
    "MAX_BRANCHES",
    "MAX_MINUTES",
    "NUM_ENDINGS",
    "NUM_MOVES",
    "OWN",
    "RIVAL",
    "RIVALS_ENDING",
    "SECOND",
    "SHIPPED",
    "SOLVE_GAP",
    "SOLVE_MINUTES",
    "VISITS_FLOOR",
    "Bound",
    "Explanation",
    "GameSize",
    "HiddenValueFunction",
    "OpenValueFunction",
    "OverrunWatch",
    "Positions",
    "Race",
    "Sides",
    "Solution",
    "Spaces",
    "Transitions",
    "ValueBounds",
    "ValueFunction",
    "best_responses",
    "cache_folder",
    "ending_chances",
    "explain",
    "explain_position",
    "follow",
    "for_player",
    "is_hand",
    "is_legal",
    "is_solvable",
    "load_value_function",
    "most_bluffed_round",
    "outranks",
    "read_positions",
    "refuse_past_limits",
    "rollers_first",
    "sides_of",
    "situations_of",
    "solve",
    "solver_threads",
    "stakes_of",
    "stop_chances",
    "two_player_rules",
    "values_of_picks",
    "write_bounds",
]
