"""The method `learned`: a lower bound, from a response that is trained against the agent.

One seat deviates while the rest play the agent. What it gains over its share, 1/n, is at most what
a best response gains, which is NashConv / n. A response that is trained from scratch can fall short
of a merely good player, and so make a weak agent look like an equilibrium. Hence these steps:

1. The built-in agents are tried as responses.
2. One response is trained from the agent itself, and one from the best built-in agent.
3. The best so far is trained on, for most of the time.
4. The best of all is measured on deals that played no part in training or choosing it.
"""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from scipy.special import ndtri

from hotdog_agents import load_agent
from hotdog_agents.budget import Budget
from hotdog_agents.judge import CONFIDENCE, Findings
from hotdog_env.rollout import AnyPolicy, name_of
from hotdog_env.support import HotDogError
from hotdog_train.responses.deviation import Deviation
from hotdog_train.responses.training import learn_response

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
CANDIDATES_FROM_SECONDS = 90  # in less time, cloning the agent would take too much of it

CHOOSING_EPISODE = 0  # all candidates meet the same deals; each measurement has an episode after it


class _Candidate(NamedTuple):
    gain: float  # on the deals for choosing
    policy: AnyPolicy


def learned_findings(table: Deviation, budget: Budget) -> Iterator[Findings]:
    """Yield a lower bound within seconds, another after a little training, and then the best."""
    episodes = itertools.count(CHOOSING_EPISODE + 1)
    seeds = itertools.count(table.seed)

    def tried(policy: AnyPolicy, share: float) -> _Candidate:
        label = f"Trying {name_of(policy)} against it"
        gain = table.gain(policy, CHOOSING_EPISODE, budget.moment_after(share), label)
        return _Candidate(gain.mean, policy)

    def trained(start: AnyPolicy, share: float) -> AnyPolicy:
        game = table.rules, table.num_players
        deadline = budget.moment_after(share)
        return learn_response(
            table.agent, start, *game, deadline, budget.seconds / 60, next(seeds), budget
        )

    def measured(response: AnyPolicy, share: float) -> Findings:
        label = "Measuring the response on new games"
        gain = table.gain(response, next(episodes), budget.moment_after(share), label)
        lower = gain.mean - float(ndtri(CONFIDENCE)) * gain.standard_error
        trivial = Findings.trivial(table.agent, table.num_players)
        found = Findings(lower, trivial.upper, response, gain.mean, gain.standard_error)
        return trivial.narrowed_by(found)

    built_in = _best([tried(policy, TRIAL_SHARE) for policy in _built_in_responses(table)])
    yield measured(built_in.policy, FIRST_MEASURE_SHARE)
    if not budget.seconds:
        return

    best = _best([built_in, _Candidate(0.0, table.agent)])
    if budget.seconds_left() >= CANDIDATES_FROM_SECONDS:
        candidates = [trained(start, CANDIDATE_SHARE) for start in (table.agent, built_in.policy)]
        best = _best([tried(response, 2 * TRIAL_SHARE) for response in candidates])
        yield measured(_best([best, built_in]).policy, FIRST_MEASURE_SHARE)

    finalists = [trained(best.policy, TRAINING_SHARE), built_in.policy]
    if best.policy is not table.agent and best is not built_in:
        finalists.append(best.policy)
    winner = _best([tried(response, LAST_TRIAL_SHARE) for response in finalists])
    yield measured(winner.policy, LAST_MEASURE_SHARE)


def _built_in_responses(table: Deviation) -> list[AnyPolicy]:
    policies = []
    for names in BUILT_IN_RESPONSES:
        for name in names:
            with contextlib.suppress(HotDogError):  # no such network fits these rules
                policies.append(load_agent(name, table.rules, table.num_players))
                break
    return policies


def _best(candidates: list[_Candidate]) -> _Candidate:
    return max(candidates, key=lambda candidate: candidate.gain)
