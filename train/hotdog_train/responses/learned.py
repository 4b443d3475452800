"""The method `learned`: a lower bound, from a response that is trained against the agent.

One seat deviates while the rest keep to their agents. What it gains is at most what a best response
gains. A profile's seats are taken in turn. A response that is trained from scratch can fall short
of a merely good player, and so make a weak agent look like an equilibrium. Hence these steps:

1. The built-in agents are tried as responses.
2. One response is trained from the agent itself, and one from the best built-in agent.
3. The best so far is trained on, for most of the time.
4. The best of all is measured on deals that played no part in training or choosing it.

Each deal is played with the table turned, so that the response has every seat in turn. Against one
agent, a response that plays as that does then wins exactly its share of each deal, and the closer
it is to that, the less noise is left.
"""

import contextlib
import dataclasses
import functools
import itertools
import math
import statistics
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from hotdog_agents import load_agent
from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.statistics import mean_score
from hotdog_agents.budget import Budget, OutOfTimeError
from hotdog_agents.judge.findings import CONFIDENCE, Findings
from hotdog_agents.judge.methods import Seating
from hotdog_env import HotDogError, Rules
from hotdog_env.rollout.policy import AnyPolicy, name_of
from hotdog_env.support.common import Progress
from hotdog_train.responses.training import learn_response

FEWEST_DEALS = 256  # played however late it is
MAX_DEALS = 2_000_000  # they give a standard error of 0.0003 or less
MOST_UNFINISHED = 0.001  # a larger share of games at the limit on rounds bears on a figure


class Rate(NamedTuple):
    """A win rate, or the difference between two, as measured."""

    mean: float
    standard_error: float


@dataclasses.dataclass(frozen=True)
class Deviation:
    """The table at which responses are tried.

    Attributes:
        agents: Clockwise from the one whose seat a response takes.
        names: What an error calls them.
        rules: The game.
        seed: Of the deals.
        progress: Told how the games go.
    """

    agents: Sequence[AnyPolicy]
    names: Sequence[str]
    rules: Rules
    seed: int
    progress: Progress

    def win_rate(self, response: AnyPolicy, episode: int, deadline: float, label: str) -> Rate:
        """Play a response in the one seat, on the deals of an episode, until a deadline."""
        seats = np.arange(len(self.agents), dtype=np.int8)
        line_up = LineUp(
            self.rules,
            [response, *self.agents[1:]],
            [name_of(response), *self.names[1:]],
            orders=np.stack([np.roll(seats, turn) for turn in seats]),
        )
        report = functools.partial(self.progress, label)
        tally = line_up.play_until(deadline, self.seed, episode, (FEWEST_DEALS, MAX_DEALS), report)
        if tally.truncated > MOST_UNFINISHED * tally.games:
            warnings.warn(
                f"games reach max_rounds = {self.rules.max_rounds} without a winner, and nobody "
                "gains in those, so the figure may be far too low. Raise max_rounds",
                stacklevel=1,
            )
        win_rate, error = mean_score(tally, 0, luck_free=False)
        # A deal's score varies by 1 at the most, and one more deal might have shown that.
        return Rate(win_rate, math.hypot(error, 1 / tally.deals))


# Of each tuple, the first that fits the rules is tried. `optimal` is not, so that what the method
# recovers at two players says something about the tables at which there is no solver.
BUILT_IN_RESPONSES = (
    ("trained", "trained:standard", "trained:poker"),
    ("odds",),
    ("threshold:6",),
    ("threshold:14",),
)

# Shares of the time that is left when a step begins.
TRIAL_SHARE = 0.01  # for each response, to choose between them
FIRST_MEASURE_SHARE = 0.02
CANDIDATE_SHARE = 0.1  # for training each of the two candidates
TRAINING_SHARE = 0.75
LAST_TRIAL_SHARE = 0.08
LAST_MEASURE_SHARE = 0.9
PROFILE_SHARE = 0.03  # for measuring what a seat of a profile wins without deviating
CANDIDATES_FROM_SECONDS = 90  # in less time, cloning the agent would take too much of it

PROFILE_EPISODE = 2**30  # so that its deals are independent of the responses'
CHOOSING_EPISODE = 0  # all candidates meet the same deals; each measurement has an episode after it


class _Candidate(NamedTuple):
    gain: float  # on the deals for choosing
    policy: AnyPolicy


def learned_findings(seating: Seating, seed: int, budget: Budget) -> Iterator[Findings]:
    """Yield ever better lower bounds on the exploitability of one agent, or of a profile."""
    seats = seating.num_players
    tables = []
    for seat in range(seats):
        agents, names = ([*each[seat:], *each[:seat]] for each in (seating.agents, seating.names))
        tables.append(Deviation(agents, names, seating.rules, seed + seat, budget))
    if seating.symmetric:
        yield from _seat_findings(tables[0], Rate(1 / seats, 0.0), CONFIDENCE, budget)
        return

    label = "Playing the profile"
    own_rates = [
        table.win_rate(table.agents[0], PROFILE_EPISODE, budget.moment_after(PROFILE_SHARE), label)
        for table in tables
    ]
    by_seat = [Findings.trivial(agent, seats) for agent in seating.agents]
    confidence = 1 - (1 - CONFIDENCE) / seats  # so that all the seats' bounds hold together
    for seat, table in enumerate(tables):
        share = Budget(budget.seconds_left() / 60 / (seats - seat), budget)
        with contextlib.suppress(OutOfTimeError):
            table = dataclasses.replace(table, progress=share)
            for found in _seat_findings(table, own_rates[seat], confidence, share):
                by_seat[seat] = found
                share.has_result = True
                yield _mean_findings(by_seat, own_rates)


def _mean_findings(by_seat: list[Findings], own_rates: list[Rate]) -> Findings:
    return Findings(
        lower=statistics.fmean(each.lower for each in by_seat),
        upper=by_seat[0].upper,
        response=max(by_seat, key=lambda each: each.gain).response,
        gain=statistics.fmean(each.gain for each in by_seat),
        standard_error=math.hypot(*(each.standard_error for each in by_seat)) / len(by_seat),
        seats=tuple(by_seat),
        win_chances=tuple(rate.mean for rate in own_rates),
    )


def _seat_findings(
    table: Deviation, own: Rate, confidence: float, budget: Budget
) -> Iterator[Findings]:
    """Yield a lower bound within seconds, another after a little training, and then the best."""
    agent, *rivals = table.agents
    episodes = itertools.count(CHOOSING_EPISODE + 1)
    seeds = itertools.count(table.seed)

    def tried(policy: AnyPolicy, share: float) -> _Candidate:
        label = f"Trying {name_of(policy)} against it"
        rate = table.win_rate(policy, CHOOSING_EPISODE, budget.moment_after(share), label)
        return _Candidate(rate.mean - own.mean, policy)

    def trained(start: AnyPolicy, share: float) -> AnyPolicy:
        game = table.rules, len(table.agents)
        deadline = budget.moment_after(share)
        return learn_response(
            rivals, start, *game, deadline, budget.seconds / 60, next(seeds), budget
        )

    def measured(response: AnyPolicy, share: float) -> Findings:
        label = "Measuring the response on new games"
        rate = table.win_rate(response, next(episodes), budget.moment_after(share), label)
        gain = rate.mean - own.mean
        error = math.hypot(rate.standard_error, own.standard_error)
        lower = gain - float(ndtri(confidence)) * error
        trivial = Findings.trivial(agent, len(table.agents))
        found = Findings(lower, trivial.upper, response, gain, error)
        return trivial.narrowed_by(found)

    built_in = _best([tried(policy, TRIAL_SHARE) for policy in _built_in_responses(table)])
    yield measured(built_in.policy, FIRST_MEASURE_SHARE)
    if not budget.seconds:
        return

    best = _best([built_in, _Candidate(0.0, agent)])
    if budget.seconds_left() >= CANDIDATES_FROM_SECONDS:
        candidates = [trained(start, CANDIDATE_SHARE) for start in (agent, built_in.policy)]
        best = _best([tried(response, 2 * TRIAL_SHARE) for response in candidates])
        yield measured(_best([best, built_in]).policy, FIRST_MEASURE_SHARE)

    finalists = [trained(best.policy, TRAINING_SHARE), built_in.policy]
    if best.policy is not agent and best is not built_in:
        finalists.append(best.policy)
    winner = _best([tried(response, LAST_TRIAL_SHARE) for response in finalists])
    yield measured(winner.policy, LAST_MEASURE_SHARE)


def _built_in_responses(table: Deviation) -> list[AnyPolicy]:
    policies = []
    for names in BUILT_IN_RESPONSES:
        for name in names:
            with contextlib.suppress(HotDogError):  # no such network fits these rules
                policies.append(load_agent(name, table.rules, len(table.agents)))
                break
    return policies


def _best(candidates: list[_Candidate]) -> _Candidate:
    return max(candidates, key=lambda candidate: candidate.gain)
