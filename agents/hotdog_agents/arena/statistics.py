"""The totals of games, and from them win rates, ratings and their intervals.

Games of one deal share their dice and coins, so the independent unit is the deal, and an agent's
*score* in a deal is the share of its games that it won. A win rate is the mean score. Its interval
is the normal one from the scores' variance, after adding z^2/2 made-up deals that score 0 and as
many that score 1. For single games that is the Agresti-Coull interval; it keeps its width when all
deals score alike, as at 0 and 100%.

Ratings fit Bradley-Terry strengths s, by which agent i wins a game with chance s_i over the sum of
s at its table (Luce's form, for more than two seats). Their covariance is the sandwich estimate
over deals, which holds with pairing, and when no single ranking fits the results.

The sums are whole numbers. Adding them up in any order gives the same result, which is why the
batch size and the number of workers cannot change it.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, softmax

from hotdog_env import HotDogError
from hotdog_env.support.common import Array

UNIT = 2**32  # luck-free wins are fractions, and are counted in these parts of a win
# The columns of `Tally.style`. STOP_SCORES sums the scores at which the agent stopped.
DECISIONS, STOPS, STOP_SCORES, REFILLS = range(4)
STYLE_COLUMNS = 4


@dataclasses.dataclass(frozen=True)
class Tally:
    """Sums over some deals of one line-up. Tallies of the same line-up add with `+`.

    The arrays hold Python integers (see `exact`), and index the agents by their place in the
    line-up, whatever their seats.

    Attributes:
        deals: How many. A deal is one seed, played once in each order of the seats.
        games: The deals times the orders.
        truncated: The games that reached the limit on rounds, and so had no winner.
        rounds: Of all the games.
        wins: (agents,).
        products: (agents, agents): two agents' wins in a deal, multiplied, and summed over deals.
        luck_free: (2, agents): the sum of each deal's luck-free wins, and of their squares, in
            `UNIT`s. Zeros if the luck was not taken out.
        style: (agents, 4), with the columns above.
        nanoseconds: (agents,): the time that each took to answer.
    """

    deals: int
    games: int
    truncated: int
    rounds: int
    wins: Array
    products: Array
    luck_free: Array
    style: Array
    nanoseconds: Array

    @property
    def games_per_deal(self) -> int:
        """The number of seat orders."""
        return self.games // self.deals

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def to_json(self) -> dict[str, Any]:
        """The fields as integers and lists."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        """The tally that `to_json` stored."""
        fields: dict[str, Any] = {
            name: exact(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**fields)


Tallies = dict[tuple[int, ...], Tally]  # by the line-up's members


def exact(values: Any) -> Array:
    """The values as an array of Python's own integers, which cannot overflow."""
    return np.array(np.asarray(values).tolist(), object)


QUANTILES = (0.025, 0.975)  # the ends of a 95% interval
Z = float(ndtri(QUANTILES[1]))
ELO = 400 / math.log(10)  # rating points for each unit of log strength
PRIOR_WINS = 0.5  # for each agent in each line-up, so that a clean sweep has a finite rating
MAX_NEWTON_STEPS = 200  # far more than are needed: a step moves a rating by up to `ELO`
NEWTON_TOLERANCE = 1e-10  # in log strength
RESAMPLES = 10_000
MAX_RUNS = 1000  # of an interquartile mean, which holds all its resamples in memory


class Interval(NamedTuple):
    """An estimate, and its 95% interval.

    Attributes:
        value: The estimate.
        low: The lower end of the interval.
        high: The upper end.
    """

    value: float
    low: float
    high: float


class Scores(NamedTuple):
    """One agent's scores in one line-up."""

    deals: int
    total: float
    squared_deviations: float  # from their mean, added up


def scores(tally: Tally, place: int, luck_free: bool) -> Scores:
    """Those of the agent in this place of a line-up: as they fell, or with the luck taken out."""
    if luck_free:
        wins, squares = tally.luck_free[:, place] / UNIT
    else:
        wins = tally.wins[place]
        squares = tally.products[place, place]
    squared_deviations = max(squares - wins**2 / tally.deals, 0)
    orders = tally.games_per_deal
    return Scores(tally.deals, wins / orders, squared_deviations / orders**2)


def scores_of(
    tallies: Tallies, agent: int, luck_free: bool, beside: int | None = None
) -> list[Scores]:
    """An agent's `scores` in each of its line-ups, or in those that have `beside` too."""
    return [
        scores(tally, members.index(agent), luck_free)
        for members, tally in tallies.items()
        if agent in members and (beside is None or beside in members)
    ]


def variance(parts: Sequence[Scores]) -> float:
    """The variance of the mean score over these line-ups, which are played on different deals."""
    deals = sum(part.deals for part in parts)
    return sum(part.squared_deviations for part in parts) / deals**2


def win_rate(parts: Sequence[Scores]) -> Interval:
    """The mean score over these line-ups, with the interval that is described above."""
    deals = sum(part.deals for part in parts)
    total = sum(part.total for part in parts)
    mean = total / deals

    made_up = Z**2 / 2  # deals that score 0, and as many that score 1
    all_deals = deals + 2 * made_up
    centre = (total + made_up) / all_deals
    deviations = sum(part.squared_deviations for part in parts) + deals * (mean - centre) ** 2
    deviations += made_up * (centre**2 + (1 - centre) ** 2)
    margin = Z * math.sqrt(deviations) / all_deals

    # A mean of luck-free scores can stray outside 0 to 1, and outside its own interval.
    low = min(centre - margin, mean)
    high = max(centre + margin, mean)
    return Interval(*np.clip([mean, low, high], 0, 1).tolist())


def mean_score(tally: Tally, place: int, luck_free: bool) -> tuple[float, float]:
    """The mean of those `scores`, and its standard error."""
    own = scores(tally, place, luck_free)
    return own.total / own.deals, math.sqrt(variance([own]))


def ratings(num_agents: int, tallies: Tallies) -> list[Interval]:
    """Each agent's rating on the Elo scale, by maximum likelihood and Newton's method.

    The games count as they fell, with their luck. The mean rating is zero.
    """
    log_strengths = np.zeros(num_agents)
    for _ in range(MAX_NEWTON_STEPS):
        gradient, information, gradient_covariance = _likelihood_terms(log_strengths, tallies)
        # A common offset changes no chance, so the matrix is singular. This is its pseudo-inverse.
        inverse = np.linalg.inv(information + 1 / num_agents) - 1 / num_agents
        step = inverse @ gradient
        longest = float(np.abs(step).max())
        log_strengths += step / max(1.0, longest)  # far from the optimum, a whole step overshoots
        if longest < NEWTON_TOLERANCE:
            break
    variances = np.diag(inverse @ gradient_covariance @ inverse)
    margins = Z * np.sqrt(np.maximum(variances, 0))
    return [
        Interval(ELO * mean, ELO * (mean - margin), ELO * (mean + margin))
        for mean, margin in zip(log_strengths.tolist(), margins.tolist(), strict=True)
    ]


def _likelihood_terms(log_strengths: Array, tallies: Tallies) -> tuple[Array, Array, Array]:
    """The log-likelihood's gradient, its negative Hessian, and the gradient's covariance.

    They are shaped (agents,), (agents, agents) and (agents, agents).
    """
    num_agents = len(log_strengths)
    gradient = np.zeros(num_agents)
    information = np.zeros((num_agents, num_agents))
    gradient_covariance = np.zeros((num_agents, num_agents))
    for members, tally in tallies.items():
        seated = list(members)
        to_agents = np.eye(num_agents)[:, seated]  # from places; one agent may hold several
        identity = np.eye(len(members))
        chances = softmax(log_strengths[seated])
        counted_wins = tally.wins.astype(float)
        wins = counted_wins + PRIOR_WINS

        gradient += to_agents @ (wins - wins.sum() * chances)
        curvature = wins.sum() * (np.diag(chances) - np.outer(chances, chances))
        information += to_agents @ curvature @ to_agents.T

        # The gradient is `to_gradient @ wins`, so its covariance follows from that of the wins.
        to_gradient = to_agents @ (identity - chances[:, None])
        wins_covariance = tally.products.astype(float)
        wins_covariance -= np.outer(counted_wins, counted_wins) / tally.deals
        wins_covariance += PRIOR_WINS * tally.games_per_deal * identity
        gradient_covariance += to_gradient @ wins_covariance @ to_gradient.T
    return gradient, information, gradient_covariance


def interquartile_mean(values: ArrayLike, seed: int = 0) -> Interval:
    """Sum up several training runs by the mean of the middle half of their scores.

    The interval is a bootstrap over the runs, as by Agarwal et al. (2021). With fewer than about
    ten, it is narrower than it should be.

    Args:
        values: One score for each run, such as its win rate: 2 to 1,000 finite numbers.
        seed: Of the resampling.

    Returns:
        The mean, and its 95% interval.

    Raises:
        HotDogError: `values` is no such list.
    """
    try:
        runs = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        runs = np.empty(0)
    if runs.ndim != 1 or not 2 <= len(runs) <= MAX_RUNS or not np.isfinite(runs).all():
        raise HotDogError(f"the interquartile mean needs a list of 2 to {MAX_RUNS:,} finite scores")
    resampled = np.random.default_rng(seed).choice(runs, (RESAMPLES, len(runs)))
    low, high = np.quantile(_mean_of_middle_half(resampled), QUANTILES)
    return Interval(float(_mean_of_middle_half(runs)), float(low), float(high))


def _mean_of_middle_half(samples: Array) -> Array:
    """Along the last axis."""
    count = samples.shape[-1]
    quarter = count // 4
    means: Array = np.sort(samples)[..., quarter : count - quarter].mean(axis=-1)
    return means
