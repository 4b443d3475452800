"""The value of the best response over the whole race, by backward induction from the kennel.

Dogs only move forward, so at each pair of spaces four of a round's five payoffs are known already.
The fifth, BOTH_BUST, leaves the dogs where they are and hands over the dice. So the responder's two
values at a pair, as the roller and as the other, depend on each other:

    as_roller = the mean value of its rounds as the roller, given that BOTH_BUST pays as_other
    as_other  = the mean value of its rounds as the other,  given that BOTH_BUST pays as_roller

Policy iteration solves this in a few steps. For a fixed way of playing the rounds, both equations
are linear, and can be solved outright. The rounds are then solved again for the new payoffs.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from hotdog_agents.judge.exact.graph import RoundGraph, bounds_needed
from hotdog_agents.judge.exact.hidden import HiddenRounds
from hotdog_agents.judge.exact.nodes import describe_rounds
from hotdog_agents.judge.exact.oracle import Oracle
from hotdog_agents.solver import BOTH_BUST, Bound, Spaces, solver_threads
from hotdog_env.support import Array, Progress

MAX_JUDGE_THREADS = 2  # each holds the graph of a pair of spaces
CONVERGED = 1e-12  # policy iteration stops at a change this small, which is rounding error
MAX_POLICY_ITERATIONS = 100  # a handful is usual
# Where both go bust almost surely, the linear equations are singular. This bounds the step.
MIN_DETERMINANT = 1e-9
# Taken off the payoff of BOTH_BUST when moves are chosen. Where stalling and moving on are worth
# the same, the response then moves on, and its games end.
IMPATIENCE = 1e-9

AskedRounds = RoundGraph | HiddenRounds


def _ask_about(oracle: Oracle, rounds: Array, weights: Array, cutoff: float) -> AskedRounds:
    """Ask the agent about some rounds, as suits the rules. The arguments are `RoundGraph`'s."""
    if oracle.size.rules.hidden:
        return HiddenRounds(oracle, rounds)
    return RoundGraph(oracle, rounds, weights, cutoff)


class ResponseValues:
    """The best responder's chance to win from each pair of spaces. Call `solve` first.

    Attributes:
        oracle: Asks the agent.
        lower: (2, kennel + 1, kennel + 1) a lower bound on the responder's continuations, by
            whether it is the roller of the round that they follow.
        upper: The same for the upper bound. Without refill it is the same array.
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
        self.upper = self.lower if oracle.size.finite else self.lower.copy()
        self.num_nodes = 0
        # The rounds at one pair of spaces: each roll with the agent as roller, then the responder.
        self._rolling = np.repeat([0, 1], len(oracle.race.rolls))
        self._roll = np.tile(oracle.race.rolls, 2)

    def win_rate_bounds(self) -> tuple[float, float]:
        """Bounds on the responder's chance from the start, as the mean over who rolls first."""
        return float(self.lower[:, 0, 0].mean()), float(self.upper[:, 0, 0].mean())

    def solve(self, label: str, progress: Progress) -> None:
        """Fill in `lower` and `upper`, telling `progress` of each pair under that label."""
        race = self.oracle.race
        done = 0
        progress(label, done, race.kennel**2)
        with threadpool_limits(1), solver_threads(MAX_JUDGE_THREADS) as pool:
            for diagonal in race.diagonals():
                for num_nodes in pool.map(self._solve_pair, diagonal):
                    self.num_nodes += num_nodes
                    done += 1
                    progress(label, done, race.kennel**2)

    def round_index(self, rolling: Array, roll: Array) -> Array:
        """The `round` of the nodes that `decisions_at` gives, for this roller and roll."""
        index: Array = rolling * len(self.oracle.race.rolls) + roll
        return index

    def decisions_at(self, spaces: Spaces) -> tuple[Array, Array]:
        """With open coins: `RoundGraph.decisions` for the response that wins the lower bound.

        Graphs are too large to keep, so that of these spaces is grown again.
        """
        rounds = self._rounds_at(spaces)
        graph = RoundGraph(self.oracle, rounds, self._weights[spaces].ravel(), self._cutoff)
        graph.solve(self._payoffs_to_play_by(rounds), Bound.LOWER)
        return graph.decisions()

    def stops_at(self, spaces: Spaces) -> Array:
        """With hidden coins: `HiddenRounds.stops` for the response, asking the agent again."""
        rounds = self._rounds_at(spaces)
        return HiddenRounds(self.oracle, rounds).stops(self._payoffs_to_play_by(rounds))

    def _rounds_at(self, spaces: Spaces) -> Array:
        return describe_rounds(self.oracle.race, *spaces, self._rolling, self._roll)

    def _payoffs_to_play_by(self, rounds: Array) -> Array:
        payoffs = self.oracle.payoffs(rounds, self.lower)
        payoffs[:, BOTH_BUST] -= IMPATIENCE
        return payoffs

    def _solve_pair(self, spaces: Spaces) -> int:
        """Enter the values at the responder's and the agent's space. Returns the graph's size."""
        rounds = self._rounds_at(spaces)
        graph = _ask_about(self.oracle, rounds, self._weights[spaces].ravel(), self._cutoff)
        for bound in bounds_needed(self.oracle):
            continuations = self.upper if bound is Bound.UPPER else self.lower
            payoffs = self.oracle.payoffs(rounds, continuations)
            as_other, as_roller = self._policy_iteration(graph, payoffs, bound)
            # After a round that it did not roll, the responder is the roller.
            continuations[:, *spaces] = (as_roller, as_other)
        return graph.num_nodes

    def _policy_iteration(self, graph: AskedRounds, payoffs: Array, bound: Bound) -> Array:
        """(2,): the responder's value at one pair of spaces, as the other and as the roller."""
        chance = self.oracle.race.chance
        values = np.zeros(2)  # from below, since a game that never ends is nobody's win
        for _ in range(MAX_POLICY_ITERATIONS):
            payoffs[:, BOTH_BUST] = values[1 - self._rolling]
            by_round = np.column_stack(graph.solve(payoffs, bound))
            improved, slopes = (chance @ by_round.reshape(2, len(chance), 2)).T
            change = improved - values
            if np.abs(change).max() < CONVERGED:
                return values
            # The step that solves step[r] = change[r] + slopes[r] * step[1 - r], for both r.
            determinant = max(1 - slopes.prod(), MIN_DETERMINANT)
            step = (change + slopes * change[::-1]) / determinant
            values = np.clip(values + step, 0, 1)
        return np.ones(2) if bound is Bound.UPPER else np.zeros(2)  # unsettled, so claim nothing
