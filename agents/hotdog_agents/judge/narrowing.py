"""Bounds on the best response with refill, where a round has too many positions to ask about.

The race is solved again and again, in *passes* with ever lower cut-offs, until the bounds are close
enough or the time is spent. Each pass weighs the rounds by what the last one found to be at stake
in them against this very agent.

Against a strong agent the proven lower bound rises slowly. So `optimal` also plays the agent: the
best response wins at least as often as any one opponent does.
"""

import dataclasses
import functools
import operator
import time
from collections.abc import Callable

import numpy as np

from hotdog_agents.arena import LineUp, luck_free_mean
from hotdog_agents.judge.importance import round_payoffs, round_visits
from hotdog_agents.judge.oracle import Oracle
from hotdog_agents.judge.response import ResponseValues
from hotdog_agents.policies import Optimal
from hotdog_agents.solver import VISITS_FLOOR, ValueFunction, stakes_of
from hotdog_env.game import MAX_ROUNDS
from hotdog_env.rollout import Policy
from hotdog_env.support import Progress

# Cut-offs, as shares of the mean weight of a round.
FIRST_CUTOFF = 1e-3  # coarse enough for a first pass of a minute or so on a preset
LAST_CUTOFF = 1e-12  # below this, rounding error is all that is left
CUTOFF_STEP = 6  # it falls by this factor from pass to pass, while there is plenty of time
# With time for less than this many times the last pass, the next is the last, and takes it all.
FINAL_PASS_BELOW = 24
MIN_PASS_GROWTH = 1.5  # a pass that is hardly larger than the last would gain nothing
PASS_TIME_SAFETY = 0.8  # the share of the time left that is planned for

STAKES_FLOOR = 0.01  # of the mean, added to every round's stakes, so that none is left out
NEW_STAKES_WEIGHT = 3  # of what a pass found at stake, against 1 for what was thought before

SAMPLED_DEALS = 10_000  # each is played from both seats
FIRST_DEALS = 32
MAX_DEALS_AT_ONCE = 2000
FEWEST_DEALS = 1000  # for their mean to be taken as normal
SAMPLED_STANDARD_ERRORS = 5  # a normal mean is so far too high 3 times in 10 million


def sampled_lower_bound(
    agent: Policy, name: str, value_function: ValueFunction, deadline: float, progress: Progress
) -> float:
    """A win rate that `optimal` exceeds against the agent, but for a chance of 3 in 10 million.

    It plays until the deadline at the most, and gives 0 if that leaves too few games.
    """
    rules = dataclasses.replace(value_function.rules, max_rounds=MAX_ROUNDS)
    policies = [Optimal(value_function), agent]
    line_up = LineUp(rules, policies, ["optimal", name], luck=value_function)
    tallies = []
    played = 0
    while played < SAMPLED_DEALS and time.monotonic() < deadline:
        progress("Playing optimal against it", played, SAMPLED_DEALS)
        # The first games are slow, while `optimal` solves the rounds, so batches start small.
        count = min(max(played, FIRST_DEALS), MAX_DEALS_AT_ONCE, SAMPLED_DEALS - played)
        tallies.append(line_up.play(seed=0, episode=0, deals=range(played, played + count))[0])
        played += count
    if played < FEWEST_DEALS:
        return 0.0
    mean, standard_error = luck_free_mean(functools.reduce(operator.add, tallies), 0)
    return mean - SAMPLED_STANDARD_ERRORS * standard_error


def narrow_response(
    oracle: Oracle,
    value_function: ValueFunction,
    sample: Callable[[], float],
    gap: float,
    deadline: float,
    progress: Progress,
) -> tuple[ResponseValues, float]:
    """Solve for the best response in passes.

    Args:
        oracle: Asks the agent.
        value_function: Gives the first guess at what is at stake in each round.
        sample: Gives another lower bound on the response's win rate. It is called once, after the
            first pass, since it can be cut short and that cannot.
        gap: Stop once the bounds on that win rate are this close.
        deadline: Or when another pass would not end by this `time.monotonic()`.
        progress: Told how each pass goes.

    Returns:
        The last pass, and what `sample` gave.
    """
    race = oracle.race
    visits = round_visits(race)
    visits = visits + VISITS_FLOOR * visits.mean() * race.chance / race.chance.mean()
    stakes = stakes_of(round_payoffs(race, value_function.continuations))
    cutoff = FIRST_CUTOFF
    label = "First bounds"
    previous_nodes = 0
    sampled = None
    while True:
        began = time.monotonic()
        weights = visits * (stakes + STAKES_FLOOR * stakes.mean())
        response = ResponseValues(oracle, weights / weights.mean(), cutoff)
        response.solve(label, progress)
        seconds = time.monotonic() - began
        if sampled is None:
            sampled = sample()

        lower, upper = response.win_rate_bounds()
        apart = upper - max(lower, sampled)
        affordable_growth = PASS_TIME_SAFETY * (deadline - time.monotonic()) / seconds
        nothing_left = cutoff < LAST_CUTOFF or response.num_nodes == previous_nodes
        if apart <= gap or affordable_growth < MIN_PASS_GROWTH or nothing_left:
            return response, sampled

        # The work grows more slowly than the cut-off falls, so a final pass fits in the time.
        cutoff /= affordable_growth if affordable_growth < FINAL_PASS_BELOW else CUTOFF_STEP
        label = f"Narrowing bounds {apart:.4f} apart"
        previous_nodes = response.num_nodes
        found_stakes = np.ptp(round_payoffs(race, response.upper), axis=-1)
        stakes = (stakes + NEW_STAKES_WEIGHT * found_stakes) / (1 + NEW_STAKES_WEIGHT)
