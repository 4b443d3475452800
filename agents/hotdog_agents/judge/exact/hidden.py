"""With hidden coins: the best response inside a batch of rounds, given their payoffs.

The agent cannot see the responder's coins, so it is asked once about each of its own situations,
and not about each pair of hands. That gives its outcomes, and the rest is in the solver's `flows`.
"""

import numpy as np

from hotdog_agents.judge.exact.graph import RoundResults
from hotdog_agents.judge.exact.nodes import NODE_DTYPE
from hotdog_agents.judge.exact.oracle import Oracle
from hotdog_agents.solver import (
    BOTH_BUST,
    Bound,
    best_responses,
    ending_chances,
    follow,
    situations_of,
)
from hotdog_env.engine import face_down_players, joined_players
from hotdog_env.game import STOP
from hotdog_env.support import Array

# The agent is not asked about a situation that it reaches less often than this. A sum of chances
# that is near 1 has as much rounding error.
NEGLIGIBLE_FLOW = 1e-15


class HiddenRounds:
    """What `RoundGraph` is to open coins. Nothing is cut off, so both bounds are the value.

    Attributes:
        num_nodes: How many situations the agent was asked about.
    """

    def __init__(self, oracle: Oracle, rounds: Array) -> None:
        """Ask the agent about these (n,) rounds of `ROUND_DTYPE`, one more coin at a time."""
        situations = situations_of(oracle.size.rules)
        self._situations = situations
        self._rolling = rounds["rolling"]
        self.num_nodes = 0
        # The sides, and then the responder as the agent sees it in each situation.
        responders = face_down_players(situations.rival_status, situations.rival_draws)
        players = joined_players([oracle.sides.players, responders])

        strategies = np.tile(situations.graph.may_stop.astype(np.float64), (len(rounds), 1))
        flows, self._agents_outcomes = follow(situations, strategies)
        for coins in range(1, situations.coins.max() + 1):
            layer = np.flatnonzero(situations.coins == coins)
            round_of_node, place = np.nonzero(flows[:, layer] > NEGLIGIBLE_FLOW)
            if len(place) == 0:
                break
            asked = layer[place]
            nodes = np.zeros(len(asked), NODE_DTYPE)
            nodes["round"] = round_of_node
            nodes["agent"] = situations.side[asked]
            nodes["responder"] = len(oracle.sides.players) + asked
            strategies[round_of_node, asked] = oracle.strategies(rounds, nodes, players)[:, STOP]
            flows, self._agents_outcomes = follow(situations, strategies)
            self.num_nodes += len(nodes)

    def solve(self, payoffs: Array, bound: Bound) -> RoundResults:
        """Find the best response for the responder's (rounds, 5) payoffs."""
        agents = self._agents_outcomes
        values, strategies = best_responses(self._situations, agents, payoffs, self._rolling)
        _, responders = follow(self._situations, strategies)
        return RoundResults(values, ending_chances(responders, agents, self._rolling, BOTH_BUST))

    def stops(self, payoffs: Array) -> Array:
        """(rounds, situations) bool: where the best response for these payoffs stops."""
        agents = self._agents_outcomes
        _, strategies = best_responses(self._situations, agents, payoffs, self._rolling)
        return strategies.astype(np.bool_)
