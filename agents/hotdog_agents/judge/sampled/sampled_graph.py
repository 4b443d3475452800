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
best, and the high estimate ends up higher for the same work. Stopping can need more still. If the
agent plays badly once its rival has stopped, W is large there, and a thin sample lets the responder
stop just where the agent is going to go bust. So a round has a sampling *density*, by which the
weight is multiplied when the responder stops.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.sampled.forward import classify, ending_at, expand
from hotdog_agents.judge.sampled.graph import SLOPE, VALUE, root_nodes
from hotdog_agents.judge.sampled.importance import FLAT_STAKES, SolversView
from hotdog_agents.judge.sampled.oracle import CUT, ENDED, OPEN, OpenOracle
from hotdog_agents.solver.model.endings import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    FIRST,
    NUM_ENDINGS,
    Response,
)
from hotdog_agents.solver.model.transitions import NUM_MOVES, Transitions
from hotdog_env.engine.jit import allocating, kernel
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

# The agent's rare moves are sampled too, at this share of the cut-off. It spares listing their
# children, nearly all of which would be dropped.
RARE_MOVE = 0.1

# A round's *exits* are its five endings, and running past the sides that are tabulated.
OFF_THE_TABLE = NUM_ENDINGS
NUM_EXITS = NUM_ENDINGS + 1

_DROPPED = -1
_NO_CUTOFF = -1.0
_ALL_ROUNDS = slice(None)


class SampledPly(NamedTuple):
    """The open nodes that survived, after the same number of openings."""

    nodes: Array  # (n,) of `NODE_DTYPE`
    first_node: Array  # (rounds + 1,) where each round's nodes start
    advantages: Array  # (n, 3), and 0 for an illegal move
    legal: Array  # (n, 3) bool
    greedy: Array  # (n,) the move with the highest advantage
    best_moves: Array  # (n,) as of the last high estimate of the node's round
    links: tuple[Array, Array, Array]  # see `_link`


class SampledGraph:
    """A sample of the positions of some rounds, against one agent.

    Attributes:
        plies: From the first draw on.
        perfect_payoffs: (rounds, 5) the responder's, if both play perfectly after the round.
        perfect_values: (rounds,) its chance to win, if they do so in the round too.
    """

    def __init__(
        self,
        oracle: OpenOracle,
        rounds: Array,
        weights: Array,
        random: np.random.Generator,
        densities: Array | None = None,
        only_greedy: bool = False,
    ) -> None:
        """Grow the graph.

        Args:
            oracle: Asks the agent, and gives U.
            rounds: (n,) of `ROUND_DTYPE`.
            weights: (n,) how much each round matters, where the cut-off is 1. That is about how
                many nodes it gets in a ply, for as long as both players draw.
            random: Decides what survives.
            densities: (n,) each round's density, which is 1 by default.
            only_greedy: Follow only the greedy moves. That is cheaper, and gives only their low
                estimate.
        """
        self._oracle = oracle
        self._rounds = rounds
        self._random = random
        self._densities = np.ones(len(rounds)) if densities is None else densities
        # A round's payoffs come from later diagonals, and must be independent of its own sample.
        self._diagonals = rounds["spaces"].sum(axis=1, dtype=np.int64)
        self._only_greedy = only_greedy
        self._view = SolversView(oracle.solved, rounds)
        self.perfect_payoffs = self._view.payoffs
        self.plies: list[SampledPly] = []

        nodes = root_nodes(oracle.sides.transitions, weights)
        self.perfect_values = self._view.values(nodes)
        strategies = np.zeros((len(nodes), NUM_MOVES))
        strategies[:, DRAW] = 1  # the first draw is no choice
        while len(nodes := self._add_ply(nodes, strategies)):
            strategies = oracle.strategies(rounds, nodes)

    def high_estimate(self, payoffs: Array, part: slice = _ALL_ROUNDS) -> Response:
        """For the responder's (n, 5) payoffs in this part of the rounds. It sets `best_moves`."""
        exits = np.column_stack([payoffs, payoffs.max(axis=1)])
        slopes = np.zeros(exits.shape)
        slopes[:, BOTH_BUST] = 1
        # Against an agent that plays oddly it can pay to go bust on purpose, from a won round.
        for won, if_bust in ((ALONE, BOTH_BUST), (FIRST, BEATEN)):
            better = exits[:, if_bust] > exits[:, won]
            exits[better, won] = exits[better, if_bust]
            slopes[better, won] = slopes[better, if_bust]
        return self._back_up(payoffs, part, exits, slopes, None)

    def low_estimate(
        self, payoffs: Array, moves: Sequence[Array], part: slice = _ALL_ROUNDS
    ) -> Response:
        """The same for a responder that makes these moves at all the nodes of each ply.

        They must have been chosen without this sample. It stops as soon as a round is won.
        """
        exits = np.column_stack([payoffs, payoffs.min(axis=1)])
        slopes = np.zeros(exits.shape)
        slopes[:, BOTH_BUST] = 1
        return self._back_up(payoffs, part, exits, slopes, moves)

    def _back_up(
        self,
        payoffs: Array,
        part: slice,
        exits: Array,
        exit_slopes: Array,
        moves: Sequence[Array] | None,
    ) -> Response:
        """Backward induction, from the (n, exits) values and slopes. None takes the most."""
        shift, scale = _fit(self.perfect_payoffs[part], payoffs)
        expected = np.empty(exits.shape)
        expected[:, :NUM_ENDINGS] = shift[:, None] + scale[:, None] * self.perfect_payoffs[part]
        # U off the table is not kept, so it is taken to be as far from the exit's value as can be.
        farthest = np.min if moves is None else np.max
        expected[:, OFF_THE_TABLE] = farthest(expected[:, :NUM_ENDINGS], axis=1)
        at_exits = np.stack([exits - expected, exit_slopes], axis=-1)

        first_round = part.start or 0
        results = np.empty((0, 2))
        first_child = 0
        for depth, ply in reversed(list(enumerate(self.plies))):
            begin, end = ply.first_node[first_round], ply.first_node[first_round + len(payoffs)]
            if begin == end:  # then no deeper ply has any of these rounds either
                continue
            next_results, results = results, np.empty((end - begin, 2))
            made = ply.best_moves if moves is None else moves[depth]
            below = (at_exits, next_results, first_child)
            _back_up_ply(ply, begin, first_round, scale, *below, moves is None, made, results)
            first_child = begin
        values = shift + scale * self.perfect_values[part] + results[:, VALUE]
        return Response(values, results[:, SLOPE])

    def _add_ply(self, nodes: Array, strategies: Array) -> Array:
        """Keep these nodes as the next ply, and return those of their children that survive."""
        transitions = self._oracle.sides.transitions
        move_values = self._view.move_values(nodes, strategies)
        legal = np.isfinite(move_values)
        greedy = move_values.argmax(axis=1)
        advantages = np.where(legal, move_values - self._view.values(nodes)[:, None], 0)

        shares = np.eye(NUM_MOVES)[greedy] if self._only_greedy else np.ones(legal.shape)
        drawing = nodes["responder"] >= transitions.first_hand
        shares[drawing, STOP] *= self._densities[nodes["round"][drawing]]
        move_weights = nodes["weight"][:, None] * strategies
        strata = self._diagonals[nodes["round"]].repeat(NUM_MOVES)
        sampled = strategies * survivors(move_weights, RARE_MOVE, self._random, strata)

        edges, children = expand(transitions, nodes, sampled, shares, cutoff=0.0)
        classify(transitions, self._rounds, children, _NO_CUTOFF, self._oracle.sides.first_boundary)
        is_open = children["first_edge"] == OPEN
        strata = self._diagonals[children["round"]]
        counts = survivors(children["weight"] * is_open, 1.0, self._random, strata)
        kept = children[counts > 0]
        kept["weight"] = np.maximum(kept["weight"], 1)

        links = _link(transitions, self._rounds, nodes, sampled, edges, children, counts)
        first_node = np.searchsorted(nodes["round"], np.arange(len(self._rounds) + 1))
        self.plies.append(
            SampledPly(nodes, first_node, advantages, legal, greedy, greedy.copy(), links)
        )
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


def survivors(
    weights: Array, cutoff: float, random: np.random.Generator, strata: Array | None = None
) -> Array:
    """How many times each of these is to count, which is 0 if it is dropped.

    The sampling is systematic: one random offset spreads the survivors evenly over a stratum. What
    weighs at least `cutoff` is kept, and counts once. Each of the (weights.size,) `strata`,
    numbered from 0, is sampled independently.
    """
    if strata is None:
        strata = np.zeros(weights.size, np.int64)
    counts = weights.ravel() / cutoff
    _sample_in_place(counts, strata, random.random(strata.max(initial=0) + 1))
    return counts.reshape(weights.shape)


@kernel
def _sample_in_place(chances: Array, strata: Array, offsets: Array) -> None:
    """Turn each chance into a count: one is kept whenever its stratum's running sum passes 1."""
    for index in range(len(chances)):
        chance = chances[index]
        if chance >= 1:
            chances[index] = 1
        elif offsets[strata[index]] + chance >= 1:
            chances[index] = 1 / chance
            offsets[strata[index]] -= 1 - chance
        else:
            chances[index] = 0
            offsets[strata[index]] += chance


@kernel
def _back_up_ply(
    ply: SampledPly,
    begin: int,
    first_round: int,
    scale: Array,
    at_exits: Array,
    next_results: Array,
    first_child: int,
    choosing: bool,
    moves: Array,
    results: Array,
) -> None:
    """Find W, and its slope in the payoff of BOTH_BUST, at one ply's nodes of n adjacent rounds.

    Args:
        ply: The ply.
        begin: The first of those nodes.
        first_round: The first of those rounds.
        scale: (n,) from `_fit`.
        at_exits: (n, exits, 2) W and its slope at each exit.
        next_results: The `results` of the next ply.
        first_child: Its `begin`.
        choosing: Whether to find the best moves and write them to `moves`, or to follow those.
        moves: (all the ply's nodes,).
        results: (those nodes, 2). Gets each one's `VALUE` and `SLOPE`.
    """
    chances, targets, row_starts = ply.links
    for node in range(begin, begin + len(results)):
        played = ply.nodes[node].round - first_round
        best = -np.inf
        for move in range(NUM_MOVES):
            if not (ply.legal[node, move] if choosing else move == moves[node]):
                continue
            gain = scale[played] * ply.advantages[node, move]
            slope = 0.0
            row = node * NUM_MOVES + move
            for link in range(row_starts[row], row_starts[row + 1]):
                target = targets[link]
                if target < NUM_EXITS:
                    reached = at_exits[played, target]
                else:
                    reached = next_results[target - NUM_EXITS - first_child]
                gain += chances[link] * reached[VALUE]
                slope += chances[link] * reached[SLOPE]
            if gain > best:
                best = gain
                moves[node] = move
                results[node - begin, VALUE] = gain
                results[node - begin, SLOPE] = slope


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

    The arrays are those that `expand` took and gave, with the agent's (nodes, 3) `strategies`. The
    children are classified. Their (children,) `counts` are from `survivors`, and 0 if not open.

    Returns:
        The data, columns and row starts of a sparse matrix of chances, each times its count. It has
        a row for each [node, move]. Its columns are the exits of the node's round, and then the
        survivors.
    """
    column_of = np.full(len(children), _DROPPED, np.int32)
    next_column = NUM_EXITS
    for index in range(len(children)):
        child = children[index]
        if child.first_edge == ENDED:
            column_of[index] = ending_at(transitions, child, rounds[child.round].rolling)
        elif child.first_edge == CUT:
            column_of[index] = OFF_THE_TABLE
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
