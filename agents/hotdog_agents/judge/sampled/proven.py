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
import operator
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
from hotdog_agents.judge.sampled.oracle import Oracle, describe_rounds
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver.model.endings import BOTH_BUST, Bound, Response, stakes_of
from hotdog_agents.solver.model.positions import Positions, read_positions, values_of_picks
from hotdog_agents.solver.model.race import IMPATIENCE, Spaces, best_in_cycle
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_agents.solver.model.transitions import OWN, RIVAL
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.game.actions import STOP, TAKE_DIE_0
from hotdog_env.game.rules import MAX_ROUNDS
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array, Progress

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
            as_other, as_roller = best_in_cycle(respond, 2, self.oracle.race.chance)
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


# Cut-offs, as shares of the mean weight of a round.
COARSE_CUTOFF = 0.03  # a pass of some seconds on a preset
LAST_CUTOFF = 1e-12  # below this, rounding error is all that is left

NEW_STAKES_WEIGHT = 3  # of what a pass found at stake, against 1 for what was thought before

# The games of `optimal` against the agent.
DEALS = 10_000  # each is played from both seats
FIRST_DEALS = 32
MAX_DEALS_AT_ONCE = 1000
FEWEST_DEALS = 1000  # for their mean to be taken as normal
PLAYING_SHARE = 0.3  # of the time left, at the most
STANDARD_ERRORS = 5
PROVEN_CONFIDENCE = float(ndtr(STANDARD_ERRORS))  # all but 3 in 10 million


def proven_findings(
    oracle: Oracle, value_function: ValueFunction, gap: float, seed: int, budget: Budget
) -> Iterator[Findings]:
    """Bounds with refill, until they are `gap` apart. `seed` is of the games that are played."""
    passes = proven_passes(oracle, value_function, budget)
    findings = next(passes)
    yield findings
    if played := _play_optimal(oracle, value_function, seed, budget):
        findings = findings.narrowed_by(played)
        yield findings
    while findings.gap > gap and (narrower := next(passes, None)):
        findings = findings.narrowed_by(narrower)
        yield findings


def proven_passes(
    oracle: Oracle, value_function: ValueFunction, budget: Budget
) -> Iterator[Findings]:
    """Yield each pass's own bounds, for as long as another is expected to fit in the time."""
    race = oracle.race
    stakes = stakes_of(round_payoffs(race, value_function.continuations))
    cutoff = COARSE_CUTOFF
    label = "First proven bounds"
    previous_nodes = 0
    while True:
        began = time.monotonic()
        values = ResponseValues(oracle, round_weights(race, stakes), cutoff)
        values.solve(label, budget)
        seconds = time.monotonic() - began
        lower, upper = (win_rate - GAME_VALUE for win_rate in values.win_rate_bounds())
        yield Findings(lower, upper, BestResponse(values, value_function), gain=lower)

        if cutoff < LAST_CUTOFF or values.num_nodes == previous_nodes:
            return
        if not (growth := budget.growth(seconds)):
            return
        cutoff /= growth  # the work grows more slowly than that, so a final pass fits in the time
        label = f"Narrowing proven bounds {upper - lower:.4f} apart"
        previous_nodes = values.num_nodes
        found_stakes = np.ptp(round_payoffs(race, values.upper), axis=-1)
        stakes = (stakes + NEW_STAKES_WEIGHT * found_stakes) / (1 + NEW_STAKES_WEIGHT)


def _play_optimal(
    oracle: Oracle, value_function: ValueFunction, seed: int, budget: Budget
) -> Findings | None:
    """What `optimal` gains against the agent. None if there is time for too few games."""
    rules = dataclasses.replace(value_function.rules, max_rounds=MAX_ROUNDS)
    optimal = Optimal(value_function)
    line_up = LineUp(rules, [optimal, oracle.agent], ["optimal", oracle.name], luck=value_function)
    deadline = budget.moment_after(PLAYING_SHARE)
    tallies = []
    played = 0
    while played < DEALS and time.monotonic() < deadline:
        budget("Playing optimal against it", played, DEALS)
        # The first games are slow, while `optimal` solves the rounds, so batches start small.
        count = min(max(played, FIRST_DEALS), MAX_DEALS_AT_ONCE, DEALS - played)
        tallies.append(line_up.play(seed, episode=0, deals=range(played, played + count))[0])
        played += count
    if played < FEWEST_DEALS:
        return None
    win_rate, error = mean_score(functools.reduce(operator.add, tallies), 0, luck_free=True)
    gain = win_rate - GAME_VALUE
    return Findings(gain - STANDARD_ERRORS * error, 1 - GAME_VALUE, optimal, gain, error)
