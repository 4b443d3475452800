"""Intervals and ratings.

Games of one deal share their dice and coins, so the independent unit is the deal, and an agent's
*score* in a deal is the share of its games that it won. A win rate is the mean score. Its interval
is the normal one from the scores' variance, after adding z^2/2 made-up deals that score 0 and as
many that score 1. For single games that is the Agresti-Coull interval; it keeps its width when all
deals score alike, as at 0 and 100%.

Ratings fit Bradley-Terry strengths s, by which agent i wins a game with chance s_i over the sum of
s at its table (Luce's form, for more than two seats). Their covariance is the sandwich estimate
over deals, which holds with pairing, and when no single ranking fits the results.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, softmax

from hotdog_agents.arena.tally import UNIT, Tally
from hotdog_env.engine.state import Array
from hotdog_env.errors import HotDogError

Z = float(ndtri(0.975))
ELO = 400 / math.log(10)
PRIOR_WINS = 0.5  # for each agent in each line-up, so that a clean sweep has a finite rating
RESAMPLES = 10_000


class Interval(NamedTuple):
    """An estimate, and its 95% interval."""

    value: float
    low: float
    high: float


class Scores(NamedTuple):
    """One agent's scores in one line-up."""

    deals: int
    total: float
    spread: float  # the sum of squared deviations from their mean


def scores(tally: Tally, agent: int, luck_free: bool) -> Scores:
    orders = tally.games // tally.deals
    total, squares = tally.wins[agent], tally.products[agent, agent]
    if luck_free:
        total, squares = (part / UNIT for part in tally.luck_free[:, agent])
    return Scores(tally.deals, total / orders, max(squares - total**2 / tally.deals, 0) / orders**2)


def variance(parts: Sequence[Scores]) -> float:
    """Of the mean score over these line-ups, which are played on different deals."""
    return sum(part.spread for part in parts) / sum(part.deals for part in parts) ** 2


def win_rate(parts: Sequence[Scores]) -> Interval:
    deals, total = sum(part.deals for part in parts), sum(part.total for part in parts)
    mean, added = total / deals, Z**2 / 2
    centre = (total + added) / (deals + 2 * added)
    spread = sum(part.spread for part in parts) + deals * (mean - centre) ** 2
    spread += added * (centre**2 + (1 - centre) ** 2)
    half = Z * math.sqrt(spread) / (deals + 2 * added)
    mean, low, high = np.clip([mean, min(centre - half, mean), max(centre + half, mean)], 0, 1)
    return Interval(float(mean), float(low), float(high))


def luck_free_mean(tally: Tally, agent: int) -> tuple[float, float]:
    """The mean, and its standard error."""
    part = scores(tally, agent, luck_free=True)
    return part.total / part.deals, math.sqrt(variance([part]))


def ratings(count: int, line_ups: dict[tuple[int, ...], Tally]) -> list[Interval]:
    """Elo-scale ratings with mean zero."""
    strengths = np.zeros(count)
    for _ in range(200):
        slope, curvature, noise = (
            np.zeros(count),
            np.zeros((count, count)),
            np.zeros((count, count)),
        )
        for members, tally in line_ups.items():
            seated, block = list(members), np.ix_(members, members)
            chances, counted = softmax(strengths[seated]), tally.wins.astype(float)
            wins = counted + PRIOR_WINS
            slope[seated] += wins - wins.sum() * chances
            per_game = np.diag(chances) - np.outer(chances, chances)
            curvature[block] += wins.sum() * per_game
            spread = tally.products.astype(float) - np.outer(counted, counted) / tally.deals
            residual = np.eye(len(members)) - chances[:, None]
            orders = tally.games // tally.deals
            noise[block] += (
                residual @ (spread + PRIOR_WINS * orders * np.eye(len(members))) @ residual.T
            )
        # Adding a constant fixes the one free direction, the common offset.
        inverse = np.linalg.inv(curvature + 1 / count) - 1 / count
        step = inverse @ slope
        strengths += step / max(1.0, float(np.abs(step).max()))
        if np.abs(step).max() < 1e-10:
            break
    halves = Z * np.sqrt(np.maximum(np.diag(inverse @ noise @ inverse), 0))
    return [
        Interval(ELO * mean, ELO * (mean - half), ELO * (mean + half))
        for mean, half in zip(strengths.tolist(), halves.tolist(), strict=True)
    ]


def interquartile_mean(values: ArrayLike, seed: int = 0) -> Interval:
    """The mean of the middle half of one score a training run, with a bootstrap interval.

    Runs are resampled, as by Agarwal et al. (2021). With fewer than about ten, the interval is
    narrower than it should be.
    """
    try:
        runs = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        runs = np.empty(0)
    if runs.ndim != 1 or not 2 <= len(runs) <= 1000 or not np.isfinite(runs).all():
        raise HotDogError("the interquartile mean needs a list of 2 to 1,000 finite scores")

    def middle(samples: Array) -> Array:
        cut = len(runs) // 4
        means: Array = np.sort(samples)[..., cut : len(runs) - cut].mean(axis=-1)
        return means

    resampled = np.random.default_rng(seed).choice(runs, (RESAMPLES, len(runs)))
    low, high = np.quantile(middle(resampled), [0.025, 0.975])
    return Interval(float(middle(runs)), float(low), float(high))
