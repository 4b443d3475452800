"""What the solver's values say: how much each round matters, and what each move is worth.

A round matters if it is often played, and if much is at stake in it. Both come as (kennel, kennel,
2, rolls) arrays: by the responder's space, the agent's space, whether the responder is the roller,
and the roll. They are only guesses, and no bound depends on them.

What a move is worth looks one opening of fists ahead, and supposes perfect play after it. The best
is the *greedy* move. It punishes an agent for a wrong mix here and now, but it does not steer
toward the positions where the agent will go wrong later.
"""

import numpy as np

from hotdog_agents.solver.model.endings import RIVALS_ENDING
from hotdog_agents.solver.model.race import VISITS_FLOOR, Race
from hotdog_agents.solver.model.value_function import ValueFunction, for_player, rollers_first
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.support.common import Array

STAKES_FLOOR = 0.01  # of the mean, added to every round's stakes, so that none is left out

# A pair of spaces is oversampled by its surplus over this share of its stakes, up to the most.
USUAL_SURPLUS = 0.003
MOST_DENSITY = 16.0
FLAT_STAKES = 1e-9  # stands in for the stakes of a round that has none
MOST_ADDED_WEIGHT = 1.5  # by all the densities together, as a share of the weight without them


def round_weights(race: Race, stakes: Array) -> Array:
    """How much each round matters, given what is at stake in each. The weights' mean is 1."""
    visits = round_visits(race)
    visits = visits + VISITS_FLOOR * visits.mean() * race.chance / race.chance.mean()
    weights: Array = visits * (stakes + STAKES_FLOOR * stakes.mean())
    weights /= weights.mean()
    return weights


def densities_for(race: Race, surplus: Array, stakes: Array, weights: Array) -> Array:
    """Each round's density (`sampled_graph.py`), which is 1 or more.

    Args:
        race: The track and the dice.
        surplus: What a thin sample's best moves gained in each round, beyond the greedy moves. That
            is noise or a real gain, and either calls for a denser sample. One round's says little,
            so a pair's rounds are pooled.
        stakes: Each round's, in that sample.
        weights: Each round's, likewise.
    """
    surplus, stakes = ((each @ race.chance).sum(axis=-1) for each in (surplus, stakes))
    wanted = np.clip(surplus / (USUAL_SURPLUS * stakes + FLAT_STAKES), 1, MOST_DENSITY)
    added = np.broadcast_to(wanted[:, :, None, None] - 1, weights.shape)
    overspent = np.average(added, weights=weights) / MOST_ADDED_WEIGHT
    densities: Array = 1 + added / max(overspent, 1)
    return densities


def round_visits(race: Race) -> Array:
    """About how often each round is played in a game, if a coin decides who rolls first."""
    as_roller = race.visits((0, 0)) / 2
    as_other = as_roller.T
    visits: Array = np.stack([as_other, as_roller], axis=-1)[..., None] * race.chance
    return visits


def round_payoffs(race: Race, continuations: Array) -> Array:
    """(kennel, kennel, 2, rolls, 5): each round's payoffs, from the responder's continuations."""
    return np.stack([race.all_payoffs(continuation) for continuation in continuations], axis=2)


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
