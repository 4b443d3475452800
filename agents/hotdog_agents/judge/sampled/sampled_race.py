"""One *pass* of the sampled judge: backward induction over the race, with each round sampled.

This is `proven.py` with sampled graphs. A pass fills a table with the high estimate of the
best response's values. A repeat also fills one with the low estimate, which is that of a response
fixed beforehand. Each feeds the payoffs of earlier rounds, and stays too high, or right, on
average. Nothing is clipped to 0..1, which would undo that.

A graph does not depend on the payoffs. So threads grow graphs ahead, of many pairs of spaces each,
while the one before is solved a diagonal at a time.

BOTH_BUST is the one payoff that depends on the round's own sample. What that adds to the mean is of
the order of the product of two sampling errors, far below the standard error of a pass.
"""

import collections
import functools
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.sampled.importance import (
    densities_for,
    round_payoffs,
    round_visits,
    round_weights,
)
from hotdog_agents.judge.sampled.oracle import OpenOracle, describe_rounds
from hotdog_agents.judge.sampled.proven import MAX_JUDGE_THREADS
from hotdog_agents.judge.sampled.sampled_graph import SampledGraph
from hotdog_agents.judge.sampled.sampled_response import SampledResponse, exceptions_in
from hotdog_agents.solver.model.endings import BOTH_BUST, Response, stakes_of
from hotdog_agents.solver.model.race_pass import solver_threads
from hotdog_env.support.common import Array

# The weight of a round, where the cut-off is 1. With less than the least, its chance of BOTH_BUST
# is too noisy to find a fixed point with. The most, which counts the density, keeps the graph of a
# pair of spaces within 300 MB.
LEAST_WEIGHT = 4.0
MOST_WEIGHT_AT_A_PAIR = 60_000.0
WEIGHT_IN_A_GRAPH = 8_000.0  # light pairs share a graph up to this, to spare Python's overhead

CONVERGED = 1e-7  # policy iteration stops at a change this small
MAX_POLICY_ITERATIONS = 30  # three are usual
MIN_DETERMINANT = 0.05  # bounds a step, where a sample makes BOTH_BUST look almost sure
# There the steps can also run away. Estimates this large say nothing, but do not yet overflow.
RUN_AWAY = 1e6


class Repeat(NamedTuple):
    """What a repeat found.

    Attributes:
        high: The high estimate of the best response's win rate, as the mean over who rolls first.
        low: The estimate of the given response's win rate.
        resolution: About the most that one sampled position can add to an estimate.
    """

    high: float
    low: float
    resolution: float


class _Group(NamedTuple):
    """Some pairs of spaces, in the order of their solving, and the graph of their rounds."""

    pairs: Array  # (n, 2) the responder's space and the agent's
    rounds: Array  # (n * 2 * rolls,) of `ROUND_DTYPE`, by [pair, rolling, roll]
    densities: Array  # of those rounds
    graph: SampledGraph

    def diagonals(self) -> Iterator[tuple[Array, slice]]:
        """The pairs of each diagonal, and which of the rounds are theirs."""
        begin = 0
        for pairs in np.split(self.pairs, np.flatnonzero(np.diff(self.pairs.sum(axis=1))) + 1):
            end = begin + len(pairs) * len(self.rounds) // len(self.pairs)
            yield pairs, slice(begin, end)
            begin = end


class RaceSampler:
    """Makes passes over one game against one agent.

    Its methods have these arguments in common.

        mean_weight  Of a round. The work grows about in step.
        seed         Passes with different seeds are independent.
        report       Told the share of the pass that is done. It may raise, to abandon the pass.
    """

    def __init__(self, oracle: OpenOracle) -> None:
        self._oracle = oracle
        self._race = oracle.race
        self._stakes = stakes_of(round_payoffs(self._race, oracle.solved.continuations))
        self._densities = np.ones(self._stakes.shape)

    def choose_densities(self, seed: tuple[int, ...], report: Callable[[float], None]) -> None:
        """Have later passes oversample where the best moves gain much more than the greedy."""
        weights = self._weights(LEAST_WEIGHT)
        high = self._new_table()
        surplus, stakes = np.zeros((2, *weights.shape))
        by_pair = (-1, *weights.shape[2:])
        for group, pairs, part in self._sweep(weights, seed, report):
            graph = group.graph
            payoffs = self._enter_high(high, group, pairs, part)
            best = graph.high_estimate(payoffs, part).values
            greedy = graph.low_estimate(payoffs, [ply.greedy for ply in graph.plies], part).values
            surplus[*pairs.T] = (best - greedy).reshape(by_pair)
            stakes[*pairs.T] = np.ptp(payoffs, axis=1).reshape(by_pair)
        self._densities = densities_for(self._race, surplus, stakes, weights)

    def fit_response(
        self, mean_weight: float, seed: tuple[int, ...], report: Callable[[float], None]
    ) -> SampledResponse:
        """Find a response, and have later passes weigh the rounds by the stakes against it."""
        # A response can leave the greedy moves only at the positions that its training pass has
        # met.
        weights = self._weights(mean_weight * self._densities)
        high = self._new_table()
        exceptions = []
        for group, pairs, part in self._sweep(weights, seed, report):
            self._enter_high(high, group, pairs, part)
            if part.stop == len(group.rounds):
                exceptions.append(
                    exceptions_in(self._oracle.solved, group.rounds, group.graph, group.densities)
                )
        found_stakes = np.ptp(round_payoffs(self._race, np.clip(high, 0, 1)), axis=-1)
        self._stakes = (self._stakes + found_stakes) / 2
        return SampledResponse(self._oracle, high, exceptions)

    def repeat(
        self,
        mean_weight: float,
        seed: tuple[int, ...],
        response: SampledResponse,
        report: Callable[[float], None],
    ) -> Repeat:
        """Estimate the best response from above, and this response without bias."""
        weights = self._weights(mean_weight)
        high, low = self._new_table(), self._new_table()
        for group, pairs, part in self._sweep(weights, seed, report):
            self._enter_high(high, group, pairs, part)
            rounds, graph = group.rounds, group.graph
            if part.start == 0:
                moves = [response.moves(rounds, ply.nodes, ply.greedy) for ply in graph.plies]
            payoffs = self._oracle.payoffs(rounds[part], low, picking_by=response.continuations)
            solve = functools.partial(graph.low_estimate, moves=moves, part=part)
            self._enter(low, pairs, solve, payoffs)
        resolution = float((round_visits(self._race) * self._stakes / weights).max())
        return Repeat(float(high[:, 0, 0].mean()), float(low[:, 0, 0].mean()), resolution)

    def _weights(self, mean_weight: float | Array) -> Array:
        """(kennel, kennel, 2, rolls): each round's weight, within the limits."""
        weights = mean_weight * round_weights(self._race, self._stakes)
        at_pair = (weights * self._densities).sum(axis=(2, 3), keepdims=True)
        capped: Array = weights * np.minimum(MOST_WEIGHT_AT_A_PAIR / at_pair, 1)
        return np.maximum(capped, LEAST_WEIGHT)

    def _new_table(self) -> Array:
        """(2, kennel + 1, kennel + 1): the responder's continuations, known only at the kennel."""
        return np.tile(self._race.continuation(0.0), (2, 1, 1))

    def _sweep(
        self, weights: Array, seed: tuple[int, ...], report: Callable[[float], None]
    ) -> Iterator[tuple[_Group, Array, slice]]:
        """From the kennel back: some pairs of one diagonal, with their group and their rounds."""
        work = (weights * self._densities).sum(axis=(2, 3))
        waiting = collections.deque(_grouped(np.concatenate(self._race.diagonals()), work))
        growing: collections.deque[Future[_Group]] = collections.deque()
        done = 0.0
        with solver_threads(MAX_JUDGE_THREADS) as pool:
            while waiting or growing:
                while waiting and len(growing) <= MAX_JUDGE_THREADS:
                    growing.append(pool.submit(self._grow, weights, seed, waiting.popleft()))
                group = growing.popleft().result()
                for pairs, part in group.diagonals():
                    yield group, pairs, part
                    done += work[*pairs.T].sum() / work.sum()
                    report(done)

    def _grow(self, weights: Array, seed: tuple[int, ...], pairs: Array) -> _Group:
        pair, rolling, roll = np.indices((len(pairs), 2, len(self._race.rolls))).reshape(3, -1)
        responder, agent = pairs[pair].T
        rounds = describe_rounds(self._race, responder, agent, rolling, roll)
        random = np.random.default_rng([*seed, *pairs[0]])
        densities = self._densities[*pairs.T].ravel()
        graph = SampledGraph(self._oracle, rounds, weights[*pairs.T].ravel(), random, densities)
        return _Group(pairs, rounds, densities, graph)

    def _enter_high(self, table: Array, group: _Group, pairs: Array, part: slice) -> Array:
        """Enter the high estimates at these pairs, and return the payoffs of their rounds."""
        payoffs = self._oracle.payoffs(group.rounds[part], table)
        self._enter(table, pairs, functools.partial(group.graph.high_estimate, part=part), payoffs)
        return payoffs

    def _enter(
        self, table: Array, pairs: Array, solve: Callable[[Array], Response], payoffs: Array
    ) -> None:
        """Find the fixed point of BOTH_BUST at each pair, as `proven.py` does."""
        chance = self._race.chance
        by_round = payoffs.reshape(len(pairs), 2, len(chance), -1)
        values = np.delete(by_round, BOTH_BUST, axis=-1).mean(axis=-1) @ chance  # (pairs, rolling)
        for _ in range(MAX_POLICY_ITERATIONS):
            by_round[..., BOTH_BUST] = values[:, ::-1, None]
            results = solve(payoffs)
            change = results.values.reshape(by_round.shape[:-1]) @ chance - values
            slopes = results.all_bust.reshape(by_round.shape[:-1]) @ chance
            determinant = np.maximum(1 - slopes.prod(axis=1, keepdims=True), MIN_DETERMINANT)
            values = values + (change + slopes * change[:, ::-1]) / determinant
            values = np.clip(values, -RUN_AWAY, RUN_AWAY)
            if np.abs(change).max() < CONVERGED:
                break
        # After a round that it did not roll, the responder is the roller.
        table[:, *pairs.T] = values[:, ::-1].T


def _grouped(pairs: Array, work: Array) -> list[Array]:
    """Cut (n, 2) pairs into runs that each make one graph, by the (kennel, kennel) work at each."""
    at_pair = work[*pairs.T]
    count = max(math.ceil(at_pair.sum() / WEIGHT_IN_A_GRAPH), MAX_JUDGE_THREADS)
    group_of = ((np.cumsum(at_pair) - at_pair / 2) / at_pair.sum() * count).astype(np.int64)
    return [pairs[group_of == group] for group in np.unique(group_of)]
