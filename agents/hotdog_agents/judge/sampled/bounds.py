"""The method `sampled`: bounds from repeated samples of the game (`sampled_race.py`).

A small first sample finds where the samples must be denser. Then the work goes in *stages*, each
with a larger sample than the last. A stage begins with a training pass, which finds a response.
Then come independent repeats, each with a high estimate of the best response, and a low one, which
is that of the training pass's response. The bounds are the ends of Student's intervals for their
means.

The chance of a wrong bound is shared out, so that it stays within `CONFIDENCE` at whichever stage
the work ends: half goes to the first stage, a quarter to the second, and so on.

Sampling is at its worst against an agent that stops early and loses heavily, because the solver's
values say little about such games. They have few positions, though, so proven passes bound them
well. With refill, those are therefore tried too.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import stdtrit

from hotdog_agents.budget import Budget
from hotdog_agents.judge.findings import CONFIDENCE, GAME_VALUE, Findings
from hotdog_agents.judge.sampled.oracle import OpenOracle
from hotdog_agents.judge.sampled.proven import proven_passes
from hotdog_agents.judge.sampled.sampled_race import RaceSampler, Repeat
from hotdog_agents.judge.sampled.sampled_response import SampledResponse

# With fewer, Student's interval is much wider; with more, each is smaller and more biased.
REPEATS = 8
FEWEST_REPEATS = 3  # of a stage that is cut short

# A stage's size is the mean weight of a round.
FIRST_WEIGHT = 4.0
LAST_WEIGHT = 1e5  # beyond this, memory limits the sample

HEAVY_LOSS = 0.2  # an agent that gives away this much gets proven passes
QUICK_SHARE = 0.03  # so does any other, for as long as they take less than this share of the time
PASS_GROWTH = 3  # about how much longer each proven pass makes the whole


def sampled_findings(
    oracle: OpenOracle, gap: float, seed: int, budget: Budget
) -> Iterator[Findings]:
    """Yield ever narrower bounds, until they are `gap` apart or no more would fit in the time."""
    sampler = RaceSampler(oracle)
    findings = settled = Findings.trivial(oracle.agent, 2)
    weight = FIRST_WEIGHT
    sampler.choose_densities((seed, 0, 0), _part_of(budget, "A first sample", 0, 1))
    for stage in itertools.count(1):
        label = "First bounds" if stage == 1 else f"Narrowing bounds {settled.gap:.4f} apart"
        reports = [_part_of(budget, label, index, REPEATS + 1) for index in range(REPEATS + 1)]
        began = time.monotonic()
        response = sampler.fit_response(weight, (seed, stage, 0), reports[0])

        repeats = []
        for repeat in range(1, REPEATS + 1):
            repeats.append(sampler.repeat(weight, (seed, stage, repeat), response, reports[repeat]))
            if repeat >= FEWEST_REPEATS:
                risk = (1 - CONFIDENCE) / 2**stage
                findings = settled.narrowed_by(_bounds(repeats, response, risk))
                yield findings
        seconds = time.monotonic() - began

        settled = findings
        if stage == 1 and not oracle.solved.exact and settled.gap > gap and budget.seconds:
            allowed = budget.seconds if settled.gain > HEAVY_LOSS else QUICK_SHARE * budget.seconds
            for proven in _proven_passes_within(allowed - seconds, oracle, budget):
                settled = settled.narrowed_by(proven)
                yield settled
                if settled.gap <= gap:
                    break

        if settled.gap <= gap or weight >= LAST_WEIGHT:
            return
        if not (growth := budget.growth(seconds)):
            return
        weight *= growth  # the work grows more slowly than that, so a final stage fits in the time


def _bounds(repeats: Sequence[Repeat], response: SampledResponse, risk: float) -> Findings:
    """Bounds from a stage's repeats, of which one or both are wrong with the chance `risk`."""
    count = len(repeats)
    gains = np.array([(each.low, each.high) for each in repeats]) - GAME_VALUE
    low, high = gains.mean(axis=0).tolist()
    low_error, high_error = (gains.std(axis=0, ddof=1) / math.sqrt(count)).tolist()
    quantile = float(stdtrit(count - 1, 1 - risk / 2))
    # Positions so rare that no repeat met one leave no trace in the spread. If n of them were to be
    # expected in all, none comes with the chance exp(-n), which says how much they can weigh.
    unseen = repeats[0].resolution * math.log(2 / risk) / count
    lower = low - quantile * low_error - unseen
    upper = high + quantile * high_error + unseen
    return Findings(lower, upper, response, low, low_error)


def _proven_passes_within(seconds: float, oracle: OpenOracle, budget: Budget) -> Iterator[Findings]:
    """Proven passes, for as long as the next is expected to end within these seconds."""
    if seconds <= 0:
        return
    began = time.monotonic()
    for findings in proven_passes(oracle, budget):
        yield findings
        if (time.monotonic() - began) * PASS_GROWTH > seconds:
            return


def _part_of(budget: Budget, label: str, index: int, parts: int) -> Callable[[float], None]:
    """Tells the share of one pass that is done as progress of the whole stage."""
    return lambda done: budget(label, index + done, parts)
