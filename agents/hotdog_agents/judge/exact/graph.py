"""The best response inside a batch of rounds, given their payoffs.

An agent's moves depend only on the open table. So once its policy is fixed, a round is a Markov
decision process for the responder, over the positions that the agent can reach. A `RoundGraph`
lists those by asking the agent, which is the costly part, and can then be solved for any payoffs:

    graph = RoundGraph(oracle, rounds, weights, cutoff=1e-6)
    lower = graph.solve(payoffs, Bound.LOWER).values
    upper = graph.solve(payoffs, Bound.UPPER).values

With a cut-off of 0 and no refill, nothing is left out, and the two are equal.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.exact.backward import SLOPE, VALUE, back_up
from hotdog_agents.judge.exact.forward import classify, expand, mark_reached
from hotdog_agents.judge.exact.nodes import CUT, NODE_DTYPE, OPEN
from hotdog_agents.judge.exact.oracle import Oracle
from hotdog_agents.solver import NUM_MOVES, Bound, Transitions
from hotdog_env.game import DRAW
from hotdog_env.support import Array

MAX_OPEN_NODES = 120_000  # in one ply, with refill; this keeps a pass within about a gigabyte


class _Ply(NamedTuple):
    nodes: Array  # (n,) of `NODE_DTYPE`
    strategies: Array  # (n, 3) the agent's, with 0 for the moves that were not explored
    edges: Array
    best_moves: Array  # (n,) the responder's, as of the last `solve`


class RoundResults(NamedTuple):
    """For each round of a graph, (rounds,) each.

    Attributes:
        values: The responder's chance to win, or a bound on it.
        slopes: How fast that rises with the payoff of BOTH_BUST: the chance of that ending.
    """

    values: Array
    slopes: Array


class RoundGraph:
    """The positions of some rounds, as far as they matter against one agent."""

    def __init__(self, oracle: Oracle, rounds: Array, weights: Array, cutoff: float) -> None:
        """Grow the graph.

        Args:
            oracle: Asks the agent.
            rounds: (n,) of `ROUND_DTYPE`.
            weights: (n,) how much each round matters.
            cutoff: Nodes that weigh no more than this are not expanded.
        """
        self._oracle = oracle
        self._transitions = oracle.sides.transitions
        self._rounds = rounds
        self._plies: list[_Ply] = []

        # The first draw is no choice, and is made however little the round weighs.
        roots = root_nodes(self._transitions, weights)
        must_draw = np.zeros((len(roots), NUM_MOVES))
        must_draw[:, DRAW] = 1
        nodes = self._add_ply(roots, must_draw, cutoff=0.0)
        while len(nodes):
            self._classify(nodes, cutoff)
            strategies = oracle.strategies(rounds, nodes, oracle.sides.players)
            nodes = self._add_ply(nodes, strategies, cutoff)

    @property
    def num_nodes(self) -> int:
        """The size of the graph."""
        return sum(len(ply.nodes) for ply in self._plies)

    def solve(self, payoffs: Array, bound: Bound) -> RoundResults:
        """Find the best response for the responder's (rounds, 5) payoffs, by backward induction."""
        is_upper = bound is Bound.UPPER
        results = np.empty((0, 2))
        for ply in reversed(self._plies):
            results = back_up(self._transitions, self._rounds, payoffs, *ply, results, is_upper)
        return RoundResults(results[:, VALUE], results[:, SLOPE])

    def decisions(self) -> tuple[Array, Array]:
        """The nodes at which the response of the last `solve` comes to decide, and its moves."""
        nodes, moves = [], []
        reached = np.ones(len(self._rounds), np.bool_)
        for depth, ply in enumerate(self._plies):
            deciding = ply.nodes["responder"] >= self._transitions.first_hand
            known = reached & deciding & (ply.nodes["first_edge"] != CUT)
            nodes.append(ply.nodes[known])
            moves.append(ply.best_moves[known])
            if depth + 1 < len(self._plies):
                next_reached = np.zeros(len(self._plies[depth + 1].nodes), np.bool_)
                mark_reached(self._transitions, *ply, reached, next_reached)
                reached = next_reached
        return np.concatenate(nodes), np.concatenate(moves)

    def _add_ply(self, nodes: Array, strategies: Array, cutoff: float) -> Array:
        """Expand these nodes, keep them as the next ply, and return their children."""
        whole_shares = np.ones(strategies.shape)
        edges, children = expand(self._transitions, nodes, strategies, whole_shares, cutoff)
        self._plies.append(_Ply(nodes, strategies, edges, np.empty(len(nodes), np.uint8)))
        return children

    def _classify(self, nodes: Array, cutoff: float) -> None:
        """Classify a ply. With refill, the cut-off rises if too many nodes would stay open."""
        first_boundary = self._oracle.sides.first_boundary
        classify(self._transitions, self._rounds, nodes, cutoff, first_boundary)
        if self._oracle.size.finite:
            return
        open_weights = nodes["weight"][nodes["first_edge"] == OPEN]
        if len(open_weights) > MAX_OPEN_NODES:
            raised = float(np.partition(open_weights, -MAX_OPEN_NODES)[-MAX_OPEN_NODES])
            classify(self._transitions, self._rounds, nodes, raised, first_boundary)


def root_nodes(transitions: Transitions, weights: Array) -> Array:
    """An open node for each round, with two empty hands and one of the (rounds,) weights."""
    roots = np.zeros(len(weights), NODE_DTYPE)
    roots["round"] = np.arange(len(weights))
    roots["responder"] = transitions.first_hand
    roots["agent"] = transitions.first_hand
    roots["first_edge"] = OPEN
    roots["weight"] = weights
    return roots


def bounds_needed(oracle: Oracle) -> tuple[Bound, ...]:
    """The bounds to solve a graph for. Without refill nothing is cut, so the lower is the value."""
    return (Bound.LOWER,) if oracle.size.finite else (Bound.LOWER, Bound.UPPER)
