"""One pass of the method `proven`: bounds on the best response over the race, and that response.

Dogs only move forward, so at each pair of spaces four of a round's five payoffs are known already.
The fifth, BOTH_BUST, closes a ring between the responder's values as the roller and as the other.

The response picks its dice by the lower bounds. Its moves inside a round are looked up in a table
for the two dogs' spaces, which is made when play first gets there, by asking the agent again. So it
holds its agent, and can be pickled whenever that can.
"""

import functools

import numpy as np

from hotdog_agents.judge.sampled.graph import RoundGraph
from hotdog_agents.judge.sampled.oracle import Oracle, describe_rounds
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver.model.endings import BOTH_BUST, Bound, Response
from hotdog_agents.solver.model.positions import Positions, read_positions, values_of_picks
from hotdog_agents.solver.model.race import IMPATIENCE, Spaces, best_in_ring
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_agents.solver.model.transitions import OWN, RIVAL
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.game.actions import STOP, TAKE_DIE_0
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.arrays import Array
from hotdog_env.support.progress import Progress

MAX_JUDGE_THREADS = 2  # each holds the graph of a pair of spaces

MAX_MOVE_TABLES = 1024  # a preset has 324 pairs of spaces

_UNKNOWN = -1  # in place of an action


class ResponseValues:
    """The best responder's chance to win from each pair of spaces. Call `solve` first.

    Attributes:
        oracle: Asks the agent.
        lower: (2, kennel + 1, kennel + 1) a lower bound on the responder's continuations, by
            whether it is the roller of the round that they follow.
        upper: The same for the upper bound.
        num_nodes: The total size of the graphs that were grown.
    """

    def __init__(self, oracle: Oracle, weights: Array, cutoff: float) -> None:
        """Set out what to solve.

        Args:
            oracle: Asks the agent.
            weights: (kennel, kennel, 2, rolls) how much each round matters, by the responder's
                space, the agent's, whether the responder rolls, and the roll.
            cutoff: Positions that weigh no more than this are not explored.
        """
        self.oracle = oracle
        self._weights = weights
        self._cutoff = cutoff
        self.lower = np.stack([oracle.race.continuation(0.0)] * 2)
        self.upper = self.lower.copy()
        self.num_nodes = 0
        # The rounds at one pair of spaces: each roll with the agent as roller, then the responder.
        self._rolling = np.repeat([0, 1], len(oracle.race.rolls))
        self._roll = np.tile(oracle.race.rolls, 2)

    def win_rate_bounds(self) -> tuple[float, float]:
        """Bounds on the responder's chance from the start, as the mean over who rolls first."""
        return float(self.lower[:, 0, 0].mean()), float(self.upper[:, 0, 0].mean())

    def solve(self, label: str, progress: Progress) -> None:
        """Fill in `lower` and `upper`, telling `progress` of each pair under that label."""

        def count(sizes: list[int]) -> None:
            self.num_nodes += sum(sizes)

        diagonals = self.oracle.race.diagonals()
        pass_through(diagonals, self._solve_pair, label, progress, count, MAX_JUDGE_THREADS)

    def round_index(self, rolling: Array, roll: Array) -> Array:
        """The `round` of the nodes that `decisions_at` gives, for this roller and roll."""
        index: Array = rolling * len(self.oracle.race.rolls) + roll
        return index

    def decisions_at(self, spaces: Spaces) -> tuple[Array, Array]:
        """`RoundGraph.decisions` for the response that wins the lower bound.

        Graphs are too large to keep, so that of these spaces is grown again.
        """
        rounds = self._rounds_at(spaces)
        graph = RoundGraph(self.oracle, rounds, self._weights[spaces].ravel(), self._cutoff)
        graph.solve(self._payoffs_to_play_by(rounds), Bound.LOWER)
        return graph.decisions()

    def _rounds_at(self, spaces: Spaces) -> Array:
        return describe_rounds(self.oracle.race, *spaces, self._rolling, self._roll)

    def _payoffs_to_play_by(self, rounds: Array) -> Array:
        payoffs = self.oracle.payoffs(rounds, self.lower)
        payoffs[:, BOTH_BUST] -= IMPATIENCE
        return payoffs

    def _solve_pair(self, spaces: Spaces) -> int:
        """Enter the values at the responder's and the agent's space. Returns the graph's size."""
        rounds = self._rounds_at(spaces)
        graph = RoundGraph(self.oracle, rounds, self._weights[spaces].ravel(), self._cutoff)
        for bound in (Bound.LOWER, Bound.UPPER):
            continuations = self.upper if bound is Bound.UPPER else self.lower
            payoffs = self.oracle.payoffs(rounds, continuations)
            respond = functools.partial(_respond, graph, payoffs, bound)
            as_other, as_roller = best_in_ring(respond, 2, self.oracle.race.chance)
            # After a round that it did not roll, the responder is the roller.
            continuations[:, *spaces] = (as_roller, as_other)
        return graph.num_nodes


def _respond(graph: RoundGraph, payoffs: Array, bound: Bound, both_bust: Array) -> Response:
    payoffs[:, BOTH_BUST] = both_bust
    return Response(*graph.solve(payoffs, bound), advantages=np.empty(0))


class BestResponse:
    """The policy that wins at least the lower bound of a `ResponseValues`.

    Off its graph, or where that was cut off, it plays as `optimal` does.
    """

    name = "best response"

    def __init__(self, response: ResponseValues, value_function: ValueFunction) -> None:
        """`response` is solved. The value function is played by where that knows no move."""
        self._response = response
        self._value_function = value_function
        self._race = response.oracle.race
        self._sides = response.oracle.sides
        self._reader = ObservationReader(Layout(value_function.rules, 2), self.name)
        self._move_table = functools.lru_cache(MAX_MOVE_TABLES)(self._make_move_table)

    def __reduce__(self) -> tuple[type, tuple[ResponseValues, ValueFunction]]:
        return type(self), (self._response, self._value_function)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""
        observations, masks = self._reader.check(observations, masks)
        max_score = 2 * self._sides.max_points
        positions = read_positions(self._reader, self._race, self._sides, observations, max_score)
        actions = np.full(len(masks), STOP)  # which is how a seat that is not asked passes

        picks = positions.first == OWN
        values = values_of_picks(self._race, self._response.lower, positions.select(picks))
        actions[picks] = TAKE_DIE_0 + values.argmax(axis=1)
        drawing = positions.sides[:, OWN] >= self._sides.first_hand
        actions[drawing] = self._moves(positions.select(drawing))

        probabilities = one_hot(actions)
        unknown = actions == _UNKNOWN
        if unknown.any():
            optimal = Optimal(self._value_function)
            probabilities[unknown] = optimal.probabilities(observations[unknown], masks[unknown])
        return probabilities

    def _moves(self, positions: Positions) -> Array:
        """(n,): the response's move at positions where it is drawing, or `_UNKNOWN`."""
        rounds = self._response.round_index(positions.rolling, positions.roll)
        keys = self._keys(rounds, positions.sides[:, OWN], positions.sides[:, RIVAL])
        moves = np.full(len(keys), _UNKNOWN)
        kennel = self._race.kennel
        pairs = positions.spaces[:, OWN] * kennel + positions.spaces[:, RIVAL]
        for pair in np.unique(pairs).tolist():
            rows = np.flatnonzero(pairs == pair)
            known_keys, known_moves = self._move_table(divmod(pair, kennel))
            nearest = np.minimum(np.searchsorted(known_keys, keys[rows]), len(known_keys) - 1)
            moves[rows] = np.where(
                known_keys[nearest] == keys[rows], known_moves[nearest], _UNKNOWN
            )
        moves[positions.lowered] = _UNKNOWN
        return moves

    def _make_move_table(self, spaces: Spaces) -> tuple[Array, Array]:
        """The sorted keys of the positions that the response decides at, and its move at each."""
        nodes, moves = self._response.decisions_at(spaces)
        # A position that recurs at several depths keeps the move of its heaviest node.
        heaviest_first = np.argsort(-nodes["weight"], kind="stable")
        keys = self._keys(nodes["round"], nodes["responder"], nodes["agent"])
        sorted_keys, first_seen = np.unique(keys[heaviest_first], return_index=True)
        return sorted_keys, moves[heaviest_first][first_seen].astype(np.int64)

    def _keys(self, rounds: Array, responders: Array, agents: Array) -> Array:
        """One whole number for each position at a pair of spaces."""
        num_sides = len(self._sides.players)
        keys: Array = (rounds.astype(np.int64) * num_sides + responders) * num_sides + agents
        return keys
