"""The method `proven`: the best response from every position that matters.

A round with refill has too many positions to ask about them all. So those that weigh less
than a cut-off count as their worst ending for the lower bound, and their best for the upper. The
race is solved again and again, in *passes* with ever lower cut-offs. Each pass weighs the rounds by
what the last one found to be at stake in them against this very agent.

Against a strong agent the proven lower bound rises slowly. So `optimal` also plays the agent: the
best response wins at least as often as any one opponent does.

Dogs only move forward, so at each pair of spaces four of a round's five payoffs are known already.
The fifth, BOTH_BUST, closes a cycle between the responder's values as the roller and as the other.

The response picks its dice by the lower bounds. Its moves inside a round are looked up in a table
for the two dogs' spaces, which is made when play first gets there, by asking the agent again. So it
holds its agent, and can be pickled whenever that can.
"""

import dataclasses
import functools
import time
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.statistics import mean_score
from hotdog_agents.budget import Budget
from hotdog_agents.judge.findings import GAME_VALUE, Findings
from hotdog_agents.judge.sampled.graph import RoundGraph
from hotdog_agents.judge.sampled.importance import round_payoffs, round_weights
from hotdog_agents.judge.sampled.oracle import OpenOracle, Oracle, describe_rounds
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver.model.endings import BOTH_BUST, Bound, Response, stakes_of
from hotdog_agents.solver.model.positions import Positions, policy_at, read_positions
from hotdog_agents.solver.model.race import IMPATIENCE, Spaces, best_in_cycle
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_agents.solver.model.transitions import NUM_MOVES, OWN, RIVAL
from hotdog_env.game.rules import MAX_ROUNDS
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.support.common import Array, Progress

MAX_JUDGE_THREADS = 2  # each holds the graph of a pair of spaces

MAX_MOVE_TABLES = 1024  # a preset has 324 pairs of spaces


class ResponseValues:
    """The best responder's chance to win from each pair of spaces. Call `solve` first.

    Attributes:
        oracle: Asks the agent.
        lower: (2, kennel + 1, kennel + 1) a lower bound on the responder's continuations, by
            whether it is the roller of the round that they follow.
        upper: The same for the upper bound.
        num_nodes: The total size of the graphs that were grown.
    """

    def __init__(self, oracle: OpenOracle, weights: Array, cutoff: float) -> None:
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

    def solve(self, label: str, progress: Progress) -> None:
        """Fill in `lower` and `upper`, telling `progress` of each pair under that label."""

        def count(sizes: list[int]) -> None:
            self.num_nodes += sum(sizes)

        diagonals = self.oracle.race.diagonals()
        pass_through(diagonals, self._solve_pair, label, progress, count, MAX_JUDGE_THREADS)

    def decisions_at(self, spaces: Spaces) -> tuple[Array, Array]:
        """`RoundGraph.decisions` for the response that wins the lower bound.

        Graphs are too large to keep, so that of these spaces is grown again.
        """
        rounds, graph = self._grow(spaces)
        payoffs = self.oracle.payoffs(rounds, self.lower)
        payoffs[:, BOTH_BUST] -= IMPATIENCE
        graph.solve(payoffs, Bound.LOWER)
        return graph.decisions()

    def _grow(self, spaces: Spaces) -> tuple[Array, RoundGraph]:
        """The rounds at these spaces, by [whether the responder rolls, roll], and their graph."""
        rolling, roll = np.indices(self._weights[spaces].shape).reshape(2, -1)
        rounds = describe_rounds(self.oracle.race, *spaces, rolling, roll)
        return rounds, RoundGraph(self.oracle, rounds, self._weights[spaces].ravel(), self._cutoff)

    def _solve_pair(self, spaces: Spaces) -> int:
        """Enter the values at the responder's and the agent's space. Returns the graph's size."""
        rounds, graph = self._grow(spaces)
        for bound in (Bound.LOWER, Bound.UPPER):
            continuations = self.upper if bound is Bound.UPPER else self.lower
            payoffs = self.oracle.payoffs(rounds, continuations)
            respond = functools.partial(_respond, graph, payoffs, bound)
            as_other, as_roller = best_in_cycle(respond, 2, self.oracle.race.chance)
            # After a round that it did not roll, the responder is the roller.
            continuations[:, *spaces] = (as_roller, as_other)
        return graph.num_nodes


def _respond(graph: RoundGraph, payoffs: Array, bound: Bound, both_bust: Array) -> Response:
    payoffs[:, BOTH_BUST] = both_bust
    return graph.solve(payoffs, bound)


class BestResponse:
    """The policy that wins at least the lower bound of a `ResponseValues`.

    Off its graph, or where that was cut off, it plays as `optimal` does.
    """

    name = "best response"

    def __init__(self, response: ResponseValues) -> None:
        """`response` is solved."""
        self._response = response
        self._race = response.oracle.race
        self._sides = response.oracle.sides
        self._reader = ObservationReader(response.oracle.solved.reader.layout, self.name)
        self._move_table = functools.lru_cache(MAX_MOVE_TABLES)(self._make_move_table)

    def __reduce__(self) -> tuple[type, tuple[ResponseValues]]:
        return type(self), (self._response,)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""
        observations, masks = self._reader.check(observations, masks)
        max_score = 2 * self._sides.max_points
        positions = read_positions(self._reader, self._race, self._sides, observations, max_score)
        probabilities = policy_at(self._race, self._response.lower, positions, self._moves)
        unknown = ~probabilities.any(axis=1)
        if unknown.any():
            optimal = Optimal(self._response.oracle.solved)
            probabilities[unknown] = optimal.probabilities(observations[unknown], masks[unknown])
        return probabilities

    def _moves(self, positions: Positions) -> Array:
        """(n, 3): 1 for its move at positions where it is drawing, if it knows one."""
        rounds = positions.rolling * len(self._race.rolls) + positions.roll
        keys = self._keys(rounds, positions.sides[:, OWN], positions.sides[:, RIVAL])
        moves = np.zeros((len(keys), NUM_MOVES))
        kennel = self._race.kennel
        pairs = positions.spaces[:, OWN] * kennel + positions.spaces[:, RIVAL]
        for pair in np.unique(pairs).tolist():
            rows = np.flatnonzero(pairs == pair)
            known_keys, known_moves = self._move_table(divmod(pair, kennel))
            nearest = np.minimum(np.searchsorted(known_keys, keys[rows]), len(known_keys) - 1)
            moves[rows, known_moves[nearest]] = known_keys[nearest] == keys[rows]
        moves[positions.lowered] = 0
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


# Cut-offs, as shares of the mean weight of a round.
COARSE_CUTOFF = 0.03  # a pass of some seconds on a preset
LAST_CUTOFF = 1e-12  # below this, rounding error is all that is left

NEW_STAKES_WEIGHT = 3  # of what a pass found at stake, against 1 for what was thought before

# The games of `optimal` against the agent.
DEALS = 10_000  # each is played from both seats
FEWEST_DEALS = 1000  # for their mean to be taken as normal
PLAYING_SHARE = 0.3  # of the time left, at the most
STANDARD_ERRORS = 5
PROVEN_CONFIDENCE = float(ndtr(STANDARD_ERRORS))  # all but 3 in 10 million


def proven_findings(
    oracle: OpenOracle, gap: float, seed: int, budget: Budget
) -> Iterator[Findings]:
    """Bounds with refill, until they are `gap` apart. `seed` is of the games that are played."""
    passes = proven_passes(oracle, budget)
    findings = next(passes)
    yield findings
    if played := _play_optimal(oracle, seed, budget):
        findings = findings.narrowed_by(played)
        yield findings
    while findings.gap > gap and (narrower := next(passes, None)):
        findings = findings.narrowed_by(narrower)
        yield findings


def proven_passes(oracle: OpenOracle, budget: Budget) -> Iterator[Findings]:
    """Yield each pass's own bounds, for as long as another is expected to fit in the time."""
    oracle = Oracle(oracle.solved, oracle.agent, oracle.name, all_sides=True)
    race = oracle.race
    stakes = stakes_of(round_payoffs(race, oracle.solved.continuations))
    cutoff = COARSE_CUTOFF
    label = "First proven bounds"
    previous_nodes = 0
    while True:
        began = time.monotonic()
        values = ResponseValues(oracle, round_weights(race, stakes), cutoff)
        values.solve(label, budget)
        seconds = time.monotonic() - began
        # From the start, as the mean over who rolls first.
        lower, upper = (
            float(each[:, 0, 0].mean()) - GAME_VALUE for each in (values.lower, values.upper)
        )
        yield Findings(lower, upper, BestResponse(values), gain=lower)

        if cutoff < LAST_CUTOFF or values.num_nodes == previous_nodes:
            return
        if not (growth := budget.growth(seconds)):
            return
        cutoff /= growth  # the work grows more slowly than that, so a final pass fits in the time
        label = f"Narrowing proven bounds {upper - lower:.4f} apart"
        previous_nodes = values.num_nodes
        found_stakes = np.ptp(round_payoffs(race, values.upper), axis=-1)
        stakes = (stakes + NEW_STAKES_WEIGHT * found_stakes) / (1 + NEW_STAKES_WEIGHT)


def _play_optimal(oracle: OpenOracle, seed: int, budget: Budget) -> Findings | None:
    """What `optimal` gains against the agent. None if there is time for too few games."""
    if not budget.seconds_left():
        return None
    rules = dataclasses.replace(oracle.solved.rules, max_rounds=MAX_ROUNDS)
    optimal = Optimal(oracle.solved)
    line_up = LineUp(rules, [optimal, oracle.agent], ["optimal", oracle.name], luck=oracle.solved)
    report = functools.partial(budget, "Playing optimal against it")
    tally = line_up.play_until(budget.moment_after(PLAYING_SHARE), seed, 0, (1, DEALS), report)
    if tally.deals < FEWEST_DEALS:
        return None
    win_rate, error = mean_score(tally, 0, luck_free=True)
    gain = win_rate - GAME_VALUE
    return Findings(gain - STANDARD_ERRORS * error, 1 - GAME_VALUE, optimal, gain, error)
