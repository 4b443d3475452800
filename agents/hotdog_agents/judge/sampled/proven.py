"""The method `proven`: the best response from every position that matters.

A round with refill has too many positions to ask about them all. So those that weigh less
than a cut-off count as their worst ending for the lower bound, and their best for the upper. The
race is solved again and again, in *passes* with ever lower cut-offs. Each pass weighs the rounds by
what the last one found to be at stake in them against this very agent.

Against a strong agent the proven lower bound rises slowly. So `optimal` also plays the agent: the
best response wins at least as often as any one opponent does.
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
from hotdog_agents.judge.sampled.importance import round_payoffs, round_weights
from hotdog_agents.judge.sampled.oracle import Oracle
from hotdog_agents.judge.sampled.proven_race import BestResponse, ResponseValues
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver.model.endings import stakes_of
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.game.rules import MAX_ROUNDS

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
