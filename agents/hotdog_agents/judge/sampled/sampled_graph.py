"""The best response inside a batch of rounds, from a sample of their positions.

Let U be the solver's value of a position, and W what the responder gains over it. With the
*advantage* A(s, a) the mean of U one opening later, less U(s):

    W(s) = the most, over the moves a, of  A(s, a) + the mean of W one opening later

Advantages are computed exactly. W is small, so its mean can be taken over a sample.
For any one way of playing, the result then has the right mean: that is the *low estimate*, since no
way of playing beats the best response. Taking the most at each node can only add to it, so that
result is too high on average: the *high estimate* (Broadie and Glasserman, 1997).

Neither claim rests on U. A wrong U only makes W larger, and so the estimates noisier.

The sample is by importance. What weighs less than the cut-off is kept with the chance weight /
cut-off, and then counts one over that chance times: of ten nodes that each weigh a fifth of the
cut-off, two are kept, and each stands for five. Any sum over the nodes then has the right mean.

Moves that look bad get as many samples as the others. With fewer, their noise often makes them look
best, and the high estimate ends up higher for the same work.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hotdog_agents.judge.sampled.advantages import SolversView
from hotdog_agents.judge.sampled.forward import classify, expand, responder_is_ahead
from hotdog_agents.judge.sampled.graph import RoundResults, root_nodes
from hotdog_agents.judge.sampled.nodes import CUT, ENDED, OPEN
from hotdog_agents.judge.sampled.oracle import Oracle
from hotdog_agents.solver import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    BUST_SIDE,
    FIRST,
    NUM_ENDINGS,
    NUM_MOVES,
    SECOND,
    OpenValueFunction,
    Transitions,
)
from hotdog_env.engine import Record, allocating, inlined
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array

# The agent's rare moves are sampled too, at this share of the cut-off. It spares listing their
# children, nearly all of which would be dropped.
RARE_MOVE = 0.1
FLAT_STAKES = 1e-9  # stands in for the stakes of a round that has none

# A round's *exits* are its five endings, and running past the sides that are tabulated.
OFF_THE_TABLE = NUM_ENDINGS
NUM_EXITS = NUM_ENDINGS + 1

_DROPPED = -1
_NO_CUTOFF = -1.0


class SampledPly(NamedTuple):
    """The open nodes that survived, after the same number of openings."""

    nodes: Array  # (n,) of `NODE_DTYPE`
    advantages: Array  # (n, 3), and 0 for an illegal move
    legal: Array  # (n, 3) bool
    greedy: Array  # (n,) the move with the highest advantage
    links: csr_array  # see `_link`


class SampledGraph:
    """A sample of the positions of some rounds, against one agent.

    Attributes:
        plies: From the first draw on.
        perfect_payoffs: (rounds, 5) the responder's, if both play perfectly after the round.
        perfect_values: (rounds,) its chance to win, if they do so in the round too.
    """

    def __init__(
        self,
        oracle: Oracle,
        value_function: OpenValueFunction,
        rounds: Array,
        weights: Array,
        random: np.random.Generator,
        only_greedy: bool = False,
    ) -> None:
        """Grow the graph.

        Args:
            oracle: Asks the agent. It has the value function's sides.
            value_function: Gives U.
            rounds: (n,) of `ROUND_DTYPE`.
            weights: (n,) how much each round matters, where the cut-off is 1. That is about how
                many nodes it gets in a ply, for as long as both players draw.
            random: Decides what survives.
            only_greedy: Follow only the greedy moves. That is cheaper, and gives only their low
                estimate.
        """
        self._oracle = oracle
        self._rounds = rounds
        self._random = random
        self._only_greedy = only_greedy
        self._view = SolversView(value_function, rounds)
        self.perfect_payoffs = self._view.payoffs
        self.plies: list[SampledPly] = []

        nodes = root_nodes(oracle.sides.transitions, weights)
        self.perfect_values = self._view.values(nodes)
        strategies = np.zeros((len(nodes), NUM_MOVES))
        strategies[:, DRAW] = 1  # the first draw is no choice
        while len(nodes := self._add_ply(nodes, strategies)):
            strategies = oracle.strategies(rounds, nodes)

    def high_estimate(self, payoffs: Array) -> tuple[RoundResults, list[Array]]:
        """For the responder's (rounds, 5) payoffs: the estimate, and each ply's best moves."""
        exits = np.column_stack([payoffs, payoffs.max(axis=1)])
        slopes = np.zeros(exits.shape)
        slopes[:, BOTH_BUST] = 1
        # Against an agent that plays oddly it can pay to go bust on purpose, from a won round.
        for won, if_bust in ((ALONE, BOTH_BUST), (FIRST, BEATEN)):
            better = exits[:, if_bust] > exits[:, won]
            exits[better, won] = exits[better, if_bust]
            slopes[better, won] = slopes[better, if_bust]
        return self._back_up(payoffs, exits, slopes, None)

    def low_estimate(self, payoffs: Array, moves: Sequence[Array]) -> RoundResults:
        """The estimate for a responder that makes these moves in each ply.

        They must have been chosen without this sample. It stops as soon as a round is won.
        """
        exits = np.column_stack([payoffs, payoffs.min(axis=1)])
        slopes = np.zeros(exits.shape)
        slopes[:, BOTH_BUST] = 1
        return self._back_up(payoffs, exits, slopes, moves)[0]

    def _back_up(
        self, payoffs: Array, exits: Array, exit_slopes: Array, moves: Sequence[Array] | None
    ) -> tuple[RoundResults, list[Array]]:
        """Backward induction, from the (rounds, exits) values and slopes. None takes the most."""
        shift, scale = _fit(self.perfect_payoffs, payoffs)
        expected = np.empty(exits.shape)
        expected[:, :NUM_ENDINGS] = shift[:, None] + scale[:, None] * self.perfect_payoffs
        # U off the table is not kept, so it is taken to be as far from the exit's value as can be.
        farthest = np.min if moves is None else np.max
        expected[:, OFF_THE_TABLE] = farthest(expected[:, :NUM_ENDINGS], axis=1)
        at_exits = np.column_stack([(exits - expected).ravel(), exit_slopes.ravel()])

        results = np.empty((0, 2))  # each node's W, and its slope in the payoff of BOTH_BUST
        made = []
        for depth, ply in reversed(list(enumerate(self.plies))):
            by_move = (ply.links @ np.concatenate([at_exits, results])).reshape(-1, NUM_MOVES, 2)
            gains = by_move[:, :, 0]
            gains += scale[ply.nodes["round"], None] * ply.advantages
            if moves is None:
                made.append(np.where(ply.legal, gains, -np.inf).argmax(axis=1))
            else:
                made.append(moves[depth])
            results = by_move[np.arange(len(by_move)), made[-1]]
        values = shift + scale * self.perfect_values + results[:, 0]
        return RoundResults(values, results[:, 1]), made[::-1]

    def _add_ply(self, nodes: Array, strategies: Array) -> Array:
        """Keep these nodes as the next ply, and return those of their children that survive."""
        transitions = self._oracle.sides.transitions
        move_values = self._view.move_values(nodes, strategies)
        legal = np.isfinite(move_values)
        greedy = move_values.argmax(axis=1)
        advantages = np.where(legal, move_values - self._view.values(nodes)[:, None], 0)

        shares = np.eye(NUM_MOVES)[greedy] if self._only_greedy else np.ones(legal.shape)
        move_weights = nodes["weight"][:, None] * strategies
        sampled = strategies * survivors(move_weights, RARE_MOVE, self._random)

        edges, children = expand(transitions, nodes, sampled, shares, cutoff=0.0)
        classify(transitions, self._rounds, children, _NO_CUTOFF, self._oracle.sides.first_boundary)
        is_open = children["first_edge"] == OPEN
        counts = survivors(children["weight"] * is_open, 1.0, self._random)
        kept = children[counts > 0]
        kept["weight"] = np.maximum(kept["weight"], 1)

        sparse = _link(transitions, self._rounds, nodes, sampled, edges, children, counts)
        shape = (len(nodes) * NUM_MOVES, len(self._rounds) * NUM_EXITS + len(kept))
        self.plies.append(SampledPly(nodes, advantages, legal, greedy, csr_array(sparse, shape)))
        return kept


def _fit(perfect: Array, actual: Array) -> tuple[Array, Array]:
    """The (rounds,) shift and scale that bring U closest to the (rounds, 5) actual payoffs.

    Any would do, but these keep W small against a weak agent, whose games are lopsided. BOTH_BUST
    is left out, because its payoff is found from this very sample.
    """
    perfect = np.delete(perfect, BOTH_BUST, axis=1)
    actual = np.delete(actual, BOTH_BUST, axis=1)
    centred = perfect - perfect.mean(axis=1, keepdims=True)
    scale = (centred * actual).sum(axis=1) / ((centred**2).sum(axis=1) + FLAT_STAKES**2)
    return actual.mean(axis=1) - scale * perfect.mean(axis=1), scale


def survivors(weights: Array, cutoff: float, random: np.random.Generator) -> Array:
    """How many times each of these is to count, which is 0 if it is dropped.

    The sampling is systematic: one random offset spreads the survivors evenly over the list.

    Args:
        weights: Any shape. What weighs nothing is dropped.
        cutoff: Positive. What weighs at least this is kept, and counts once.
        random: Gives the offset.
    """
    chances = np.minimum(weights.ravel() / cutoff, 1)
    steps = np.floor(random.random() + np.cumsum(np.where(chances < 1, chances, 0)))
    kept = (chances == 1) | (np.diff(steps, prepend=0) > 0)
    counts = np.divide(1, chances, out=np.zeros(len(chances)), where=kept)
    return counts.reshape(weights.shape)


@allocating
def _link(
    transitions: Transitions,
    rounds: Array,
    nodes: Array,
    strategies: Array,
    edges: Array,
    children: Array,
    counts: Array,
) -> tuple[Array, Array, Array]:
    """List where each of the responder's moves can lead, leaving out the children that are dropped.

    Args:
        transitions: The sides.
        rounds: The graph's rounds.
        nodes: A ply, which `expand` has been over.
        strategies: (nodes, 3) the agent's, as `expand` had them.
        edges: The ply's edges.
        children: The next ply, classified.
        counts: (children,) from `survivors`, and 0 for those that are not open.

    Returns:
        The data, columns and row starts of a sparse matrix of chances, each times its count. It has
        a row for each [node, move]. Its columns are each [round, exit], and then the survivors.
    """
    column_of = np.full(len(children), _DROPPED, np.int32)
    next_column = len(rounds) * NUM_EXITS
    for index in range(len(children)):
        child = children[index]
        if child.first_edge == ENDED:
            ending = _ending_of(transitions, child, rounds[child.round].rolling)
            column_of[index] = child.round * NUM_EXITS + ending
        elif child.first_edge == CUT:
            column_of[index] = child.round * NUM_EXITS + OFF_THE_TABLE
        elif counts[index] > 0:
            column_of[index] = next_column
            next_column += 1

    data = np.empty(len(edges))
    columns = np.empty(len(edges), np.int32)
    row_starts = np.zeros(len(nodes) * NUM_MOVES + 1, np.int32)
    size = 0
    for index in range(len(nodes)):
        node = nodes[index]
        responders = transitions.start[node.responder]
        agents = transitions.start[node.agent]
        for response in range(NUM_MOVES):
            edge = node.first_edge - responders[STOP]
            for move in range(NUM_MOVES):
                if strategies[index, move] <= 0:
                    continue
                for agents_branch in range(agents[move], agents[move + 1]):
                    chance = strategies[index, move] * transitions.chance[agents_branch]
                    for branch in range(responders[response], responders[response + 1]):
                        reached = edges[edge + branch]
                        if column_of[reached] != _DROPPED:
                            count = max(counts[reached], 1)
                            data[size] = chance * transitions.chance[branch] * count
                            columns[size] = column_of[reached]
                            size += 1
                    edge += responders[NUM_MOVES] - responders[STOP]
            row_starts[index * NUM_MOVES + response + 1] = size
    return data[:size].copy(), columns[:size].copy(), row_starts


@inlined
def _ending_of(transitions: Transitions, node: Record, rolling: bool) -> int:
    """The responder's ending at a node that has ended, if it stops there."""
    if node.agent == BUST_SIDE:
        return BOTH_BUST if node.responder == BUST_SIDE else ALONE
    if node.responder == BUST_SIDE:
        return BEATEN
    return FIRST if responder_is_ahead(transitions, node, rolling) else SECOND
