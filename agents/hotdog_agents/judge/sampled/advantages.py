"""What each of the responder's moves is worth against the agent's mix, by the solver's values.

That looks one opening of fists ahead, and supposes perfect play after it. The move that is worth
most is the *greedy* one. It punishes an agent for a wrong mix here and now, but it does not steer
toward the positions where the agent will go wrong later.
"""

import numpy as np

from hotdog_agents.solver.model.endings import RIVALS_ENDING
from hotdog_agents.solver.model.value_function import ValueFunction, for_player, rollers_first
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.support.arrays import Array


def solvers_numbers(value_function: ValueFunction, rounds: Array) -> Array:
    """(n,): the solver's numbers for (n,) rounds of `ROUND_DTYPE`."""
    roller, other = rollers_first(rounds["spaces"].astype(np.int64), rounds["rolling"]).T
    return value_function.round_number(roller, other, rounds["roll"].astype(np.int64))


class SolversView:
    """The solver's values inside some rounds, for the responder.

    Attributes:
        payoffs: (rounds, 5) the responder's, if both play perfectly after the round.
    """

    def __init__(self, value_function: OpenValueFunction, rounds: Array) -> None:
        """`rounds` is (n,) of `ROUND_DTYPE`. The nodes that are asked about index into it."""
        self._cache = value_function.rounds
        self._rolling = rounds["rolling"]
        self._numbers = solvers_numbers(value_function, rounds)
        rollers = value_function.payoffs[self._numbers]
        self.payoffs = np.where(self._rolling[:, None], rollers, 1 - rollers[:, RIVALS_ENDING])

    def values(self, nodes: Array) -> Array:
        """(nodes,): the responder's chance to win under perfect play."""
        rolling = self._rolling[nodes["round"]]
        return for_player(self._cache.values(self._queries(nodes, rolling)), rolling)

    def move_values(self, nodes: Array, strategies: Array) -> Array:
        """(nodes, 3): the same after each move against (nodes, 3) strategies; -inf if illegal."""
        rolling = self._rolling[nodes["round"]]
        rollers = self._cache.matrices(self._queries(nodes, rolling))
        own = np.where(rolling[:, None, None], rollers, 1 - rollers.transpose(0, 2, 1))
        illegal = np.isnan(own)
        own[illegal] = 0
        values: Array = np.einsum("nij,nj->ni", own, strategies)
        values[illegal[:, :, 0] & illegal[:, :, 1] & illegal[:, :, 2]] = -np.inf
        return values

    def _queries(self, nodes: Array, rolling: Array) -> Array:
        sides = rollers_first(np.column_stack([nodes["responder"], nodes["agent"]]), rolling)
        return np.column_stack([self._numbers[nodes["round"]], sides])
