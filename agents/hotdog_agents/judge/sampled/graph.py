"""The best response inside a batch of rounds, given their payoffs.

An agent's moves depend only on the open table. So once its policy is fixed, a round is a Markov
decision process for the responder, over the positions that the agent can reach. A `RoundGraph`
lists those by asking the agent, which is the costly part, and can then be solved for any payoffs:

    graph = RoundGraph(oracle, rounds, weights, cutoff=1e-6)
    lower = graph.solve(payoffs, Bound.LOWER).values
    upper = graph.solve(payoffs, Bound.UPPER).values

What was not explored is given the worst payoff that is still possible, for the lower bound, or the
best, for the upper. Beside its value, each node gets its chance of ending in BOTH_BUST. That is the
slope of the value in that ending's payoff, which lets the race find its fixed point in a few steps.
"""

import numpy as np

from hotdog_agents.judge.sampled.forward import Ply, classify, ending_at, expand, mark_reached
from hotdog_agents.judge.sampled.oracle import CUT, ENDED, NODE_DTYPE, OPEN, OpenOracle
from hotdog_agents.solver.model.endings import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    FIRST,
    NUM_ENDINGS,
    SECOND,
    Bound,
    Response,
)
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    MAX_BRANCHES,
    NUM_MOVES,
    Transitions,
    is_hand,
    is_legal,
)
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.engine.state import Record
from hotdog_env.game.actions import DRAW, REFILL, STOP
from hotdog_env.support.common import Array

MAX_OPEN_NODES = 120_000  # in one ply; this keeps a pass within about a gigabyte
VALUE, SLOPE = range(2)  # the columns of a ply's results

_Result = tuple[int, float, float]  # the responder's move, the value and the slope


class RoundGraph:
    """The positions of some rounds, as far as they matter against one agent."""

    def __init__(self, oracle: OpenOracle, rounds: Array, weights: Array, cutoff: float) -> None:
        """Grow the graph of (n,) rounds with these weights, through nodes heavier than `cutoff`."""
        self._oracle = oracle
        self._transitions = oracle.sides.transitions
        self._rounds = rounds
        self._plies: list[Ply] = []

        # The first draw is no choice, and is made however little the round weighs.
        roots = root_nodes(self._transitions, weights)
        must_draw = np.zeros((len(roots), NUM_MOVES))
        must_draw[:, DRAW] = 1
        nodes = self._add_ply(roots, must_draw, cutoff=0.0)
        while len(nodes):
            self._classify(nodes, cutoff)
            strategies = oracle.strategies(rounds, nodes)
            nodes = self._add_ply(nodes, strategies, cutoff)

    @property
    def num_nodes(self) -> int:
        """The size of the graph."""
        return sum(len(ply.nodes) for ply in self._plies)

    def solve(self, payoffs: Array, bound: Bound) -> Response:
        """Find the best response for the responder's (rounds, 5) payoffs, by backward induction."""
        is_upper = bound is Bound.UPPER
        results = np.empty((0, 2))
        for ply in reversed(self._plies):
            results = _back_up(self._transitions, self._rounds, payoffs, ply, results, is_upper)
        return Response(results[:, VALUE], results[:, SLOPE])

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
                mark_reached(self._transitions, ply, reached, next_reached)
                reached = next_reached
        return np.concatenate(nodes), np.concatenate(moves)

    def _add_ply(self, nodes: Array, strategies: Array, cutoff: float) -> Array:
        """Expand these nodes, keep them as the next ply, and return their children."""
        whole_shares = np.ones(strategies.shape)
        edges, children = expand(self._transitions, nodes, strategies, whole_shares, cutoff)
        self._plies.append(Ply(nodes, strategies, edges, np.empty(len(nodes), np.uint8)))
        return children

    def _classify(self, nodes: Array, cutoff: float) -> None:
        """Classify a ply. The cut-off rises if too many nodes would stay open."""
        first_boundary = self._oracle.sides.first_boundary
        classify(self._transitions, self._rounds, nodes, cutoff, first_boundary)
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


@allocating
def _back_up(
    transitions: Transitions,
    rounds: Array,
    payoffs: Array,
    ply: Ply,
    next_results: Array,
    is_upper: bool,
) -> Array:
    """(nodes, 2): the `VALUE` and `SLOPE` of a ply's nodes. It also sets the ply's best moves.

    `payoffs` are the responder's (rounds, 5), and `next_results` the next ply's (next nodes, 2).
    The values are upper bounds if `is_upper`, and else lower.
    """
    nodes, strategies, edges, best_moves = ply
    results = np.empty((len(nodes), 2))
    by_branch = np.empty((MAX_BRANCHES, 2))
    for index in range(len(nodes)):
        node = nodes[index]
        round_payoffs = payoffs[node.round]
        if node.first_edge == ENDED:
            result = _solve_ended(transitions, node, rounds[node.round].rolling, round_payoffs)
        elif node.first_edge == CUT:
            result = _bound_cut(transitions, node, round_payoffs, is_upper)
        else:
            strategy = strategies[index]
            result = _solve_open(
                transitions, node, strategy, round_payoffs, edges, next_results, is_upper, by_branch
            )
        best_moves[index], results[index, VALUE], results[index, SLOPE] = result
    return results


@inlined
def _solve_ended(transitions: Transitions, node: Record, rolling: bool, payoffs: Array) -> _Result:
    """Stop, unless it pays to go bust on purpose, as it can against an agent that plays oddly."""
    ending = ending_at(transitions, node, rolling)
    if_bust = BOTH_BUST if node.agent == BUST_SIDE else BEATEN
    if is_hand(transitions, node.responder) and payoffs[if_bust] > payoffs[ending]:
        return _ending_with(DRAW, if_bust, payoffs)
    return _ending_with(STOP, ending, payoffs)


@inlined
def _ending_with(move: int, ending: int, payoffs: Array) -> _Result:
    slope = 1.0 if ending == BOTH_BUST else 0.0
    return move, float(payoffs[ending]), slope


@inlined
def _bound_cut(transitions: Transitions, node: Record, payoffs: Array, is_upper: bool) -> _Result:
    """The best or the worst of the endings that are still possible."""
    responder_may_survive = node.responder != BUST_SIDE
    if is_hand(transitions, node.responder):
        # Any one way of playing gives a lower bound, so for that the responder stops if it can.
        responder_may_bust = is_upper or not is_legal(transitions.start[node.responder], STOP)
    else:
        responder_may_bust = not responder_may_survive
    agent_may_survive = node.agent != BUST_SIDE
    agent_may_bust = node.agent == BUST_SIDE or is_hand(transitions, node.agent)

    extreme = -np.inf if is_upper else np.inf
    if responder_may_survive and agent_may_survive:
        extreme = _more_extreme(extreme, payoffs[FIRST], is_upper)
        extreme = _more_extreme(extreme, payoffs[SECOND], is_upper)
    if responder_may_survive and agent_may_bust:
        extreme = _more_extreme(extreme, payoffs[ALONE], is_upper)
    if responder_may_bust and agent_may_survive:
        extreme = _more_extreme(extreme, payoffs[BEATEN], is_upper)
    both_may_bust = responder_may_bust and agent_may_bust
    if both_may_bust and _more_extreme(extreme, payoffs[BOTH_BUST], is_upper) != extreme:
        return _ending_with(STOP, BOTH_BUST, payoffs)
    return STOP, extreme, 0.0


@inlined
def _more_extreme(value: float, other: float, is_upper: bool) -> float:
    return max(value, other) if is_upper else min(value, other)


@kernel
def _solve_open(
    transitions: Transitions,
    node: Record,
    strategy: Array,
    payoffs: Array,
    edges: Array,
    next_results: Array,
    is_upper: bool,
    by_branch: Array,
) -> _Result:
    """`by_branch` is (MAX_BRANCHES, 2) scratch, for the result after each responder's branch."""
    responders = transitions.start[node.responder]
    # Unsigned indices need no check for wrapping round, in the judge's hottest loop.
    num_branches = np.uint64(responders[NUM_MOVES] - responders[STOP])

    # The agent's unexplored moves count as leading to the most extreme of all the payoffs.
    unexplored = 1 - (strategy[STOP] + strategy[DRAW] + strategy[REFILL])
    extreme = payoffs[0]
    for ending in range(1, NUM_ENDINGS):
        extreme = _more_extreme(extreme, payoffs[ending], is_upper)
    for own in range(num_branches):
        by_branch[own, VALUE] = unexplored * extreme
        by_branch[own, SLOPE] = unexplored if extreme == payoffs[BOTH_BUST] else 0.0

    # The others lead to the children, each with the chance of the agent's move and coin.
    agents = transitions.start[node.agent]
    edge = np.uint64(node.first_edge)
    for reply in range(NUM_MOVES):
        if strategy[reply] <= 0:
            continue
        for agents_branch in range(agents[reply], agents[reply + 1]):
            chance = strategy[reply] * transitions.chance[agents_branch]
            for own in range(num_branches):
                child = np.uint64(edges[edge + own])
                by_branch[own, VALUE] += chance * next_results[child, VALUE]
                by_branch[own, SLOPE] += chance * next_results[child, SLOPE]
            edge += num_branches

    best = (STOP, -1.0, 0.0)
    for move in range(NUM_MOVES):
        value = slope = 0.0
        for branch in range(responders[move], responders[move + 1]):
            value += transitions.chance[branch] * by_branch[branch - responders[STOP], VALUE]
            slope += transitions.chance[branch] * by_branch[branch - responders[STOP], SLOPE]
        if is_legal(responders, move) and value > best[1]:
            best = (move, value, slope)
    return best
