"""One *pass* of the sampled judge: backward induction over the race, with each round sampled.

This is `proven_race.py` with sampled graphs. A pass keeps two tables: the high estimate of the best
response's values, and the low estimate, which is that of a response fixed beforehand. Each feeds
the payoffs of earlier rounds, and stays too high, or right, on average. Nothing is clipped to 0..1,
which would undo that.

BOTH_BUST is the one payoff that depends on the round's own sample. What that adds to the mean is of
the order of the product of two sampling errors, far below the standard error of a pass.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hotdog_agents.judge.sampled.graph import RoundResults
from hotdog_agents.judge.sampled.importance import round_payoffs, round_visits, round_weights
from hotdog_agents.judge.sampled.nodes import describe_rounds
from hotdog_agents.judge.sampled.oracle import Oracle
from hotdog_agents.judge.sampled.proven_race import MAX_JUDGE_THREADS
from hotdog_agents.judge.sampled.sampled_graph import SampledGraph
from hotdog_agents.judge.sampled.sampled_response import Exceptions, SampledResponse, exceptions_in
from hotdog_agents.solver import BOTH_BUST, OpenValueFunction, Spaces, solver_threads, stakes_of
from hotdog_env.support import Array

# The weight of a round, where the cut-off is 1. With less than the least, its chance of BOTH_BUST
# is too noisy to find a fixed point with. The most keeps the graph of a pair of spaces within 300
# MB.
LEAST_WEIGHT = 4.0
MOST_WEIGHT_AT_A_PAIR = 60_000.0
WEIGHT_IN_A_GRAPH = 8_000.0  # light pairs share a graph up to this, to spare Python's overhead

CONVERGED = 1e-7  # policy iteration stops at a change this small
MAX_POLICY_ITERATIONS = 30  # three are usual
MIN_DETERMINANT = 0.05  # bounds a step, where a sample makes BOTH_BUST look almost sure
# There the steps can also run away. Estimates this large say nothing, but do not yet overflow.
RUN_AWAY = 1e6


class Pass(NamedTuple):
    """What a pass found.

    Attributes:
        high: The high estimate of the best response's win rate, as the mean over who rolls first.
        low: The estimate of the given response's win rate. It is NaN if none was given.
        found: The response that this pass suggests, if none was given.
        resolution: About the most that one sampled position can add to an estimate.
    """

    high: float
    low: float
    found: SampledResponse | None
    resolution: float


class _Tables(NamedTuple):
    """The responder's continuations, (2, kennel + 1, kennel + 1) each, as far as they are known."""

    high: Array
    low: Array


class RaceSampler:
    """Makes passes over one game against one agent."""

    def __init__(self, oracle: Oracle, value_function: OpenValueFunction) -> None:
        """`oracle` has the value function's sides."""
        self._oracle = oracle
        self._value_function = value_function
        self._race = oracle.race
        self._stakes = stakes_of(round_payoffs(self._race, value_function.continuations))

    def run(
        self,
        mean_weight: float,
        seed: tuple[int, ...],
        response: SampledResponse | None,
        report: Callable[[float], None],
    ) -> Pass:
        """Make a pass.

        Args:
            mean_weight: Of a round. The work grows about in step.
            seed: Passes with different seeds are independent.
            response: The response to estimate. Without one the pass is a *pilot*: it finds one, and
                has later passes weigh the rounds by what is at stake against this very agent.
            report: Told the share of the pass that is done. It may raise, to abandon the pass.
        """
        race = self._race
        weights = mean_weight * round_weights(race, self._stakes)
        at_pair = weights.sum(axis=(2, 3), keepdims=True)
        weights = np.maximum(weights * np.minimum(MOST_WEIGHT_AT_A_PAIR / at_pair, 1), LEAST_WEIGHT)
        tables = _Tables(*np.tile(race.continuation(0.0), (2, 2, 1, 1)))
        solve = functools.partial(self._solve_pairs, weights, seed, response, tables)

        exceptions = []
        done = 0.0
        with threadpool_limits(1), solver_threads(MAX_JUDGE_THREADS) as pool:
            for diagonal in race.diagonals():
                groups = _groups(diagonal, weights)
                for pairs, found in zip(groups, pool.map(solve, groups), strict=True):
                    exceptions += found
                    done += weights[*pairs.T].sum() / weights.sum()
                    report(done)
        high = float(tables.high[:, 0, 0].mean())
        resolution = float((round_visits(race) * self._stakes / weights).max())
        if response is not None:
            return Pass(high, float(tables.low[:, 0, 0].mean()), None, resolution)
        found_stakes = np.ptp(round_payoffs(race, np.clip(tables.high, 0, 1)), axis=-1)
        self._stakes = (self._stakes + found_stakes) / 2
        response = SampledResponse(self._oracle, self._value_function, tables.high, exceptions)
        return Pass(high, math.nan, response, resolution)

    def _solve_pairs(
        self,
        weights: Array,
        seed: tuple[int, ...],
        response: SampledResponse | None,
        tables: _Tables,
        pairs: Array,
    ) -> list[Exceptions]:
        """Enter the values at (n, 2) pairs of one diagonal. A pilot also gives its exceptions."""
        oracle = self._oracle
        pair, rolling, roll = np.indices((len(pairs), 2, len(self._race.rolls))).reshape(3, -1)
        responder, agent = pairs[pair].T
        rounds = describe_rounds(self._race, responder, agent, rolling, roll)
        random = np.random.default_rng([*seed, *pairs[0]])
        graph = SampledGraph(
            oracle, self._value_function, rounds, weights[*pairs.T].ravel(), random
        )

        best_moves: list[Array] = []

        def high_estimate(payoffs: Array) -> RoundResults:
            results, best_moves[:] = graph.high_estimate(payoffs)
            return results

        payoffs = oracle.payoffs(rounds, tables.high)
        self._enter(tables.high, pairs, high_estimate, payoffs)
        if response is None:
            return [exceptions_in(self._value_function, rounds, graph, best_moves)]
        moves = [response.moves(rounds, ply.nodes, ply.greedy) for ply in graph.plies]
        payoffs = oracle.payoffs(rounds, tables.low, picking_by=response.continuations)
        self._enter(tables.low, pairs, functools.partial(graph.low_estimate, moves=moves), payoffs)
        return []

    def _enter(
        self, table: Array, pairs: Array, solve: Callable[[Array], RoundResults], payoffs: Array
    ) -> None:
        """Find the fixed point of BOTH_BUST at each pair, as `proven_race.py` does."""
        chance = self._race.chance
        by_round = payoffs.reshape(len(pairs), 2, len(chance), -1)
        values = np.delete(by_round, BOTH_BUST, axis=-1).mean(axis=-1) @ chance  # (pairs, rolling)
        for _ in range(MAX_POLICY_ITERATIONS):
            by_round[..., BOTH_BUST] = values[:, ::-1, None]
            results = solve(payoffs)
            change = results.values.reshape(by_round.shape[:-1]) @ chance - values
            slopes = results.slopes.reshape(by_round.shape[:-1]) @ chance
            determinant = np.maximum(1 - slopes.prod(axis=1, keepdims=True), MIN_DETERMINANT)
            values = values + (change + slopes * change[:, ::-1]) / determinant
            values = np.clip(values, -RUN_AWAY, RUN_AWAY)
            if np.abs(change).max() < CONVERGED:
                break
        # After a round that it did not roll, the responder is the roller.
        table[:, *pairs.T] = values[:, ::-1].T


def _groups(diagonal: list[Spaces], weights: Array) -> list[Array]:
    """The pairs of a diagonal, in (n, 2) arrays that each make one graph."""
    pairs = np.array(diagonal)
    at_pair = weights[*pairs.T].sum(axis=(1, 2))
    count = max(math.ceil(at_pair.sum() / WEIGHT_IN_A_GRAPH), MAX_JUDGE_THREADS)
    group_of = ((np.cumsum(at_pair) - at_pair / 2) / at_pair.sum() * count).astype(np.int64)
    return [pairs[group_of == group] for group in np.unique(group_of)]
