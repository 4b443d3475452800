"""The parts of a comparison, and the statistics that give them.

The independent unit is the run, and there may be only three. A bootstrap over so few is far too
narrow, so the intervals are Student's t.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from hotdog_env.support.common import Array
from hotdog_env.support.text import printable
from hotdog_train.algorithms.choosing import BEST_REPLIES

UPPER_QUANTILE = 0.975  # of a 95% interval
Z = float(ndtri(UPPER_QUANTILE))
MAX_CURVE_POINTS = 1000
MAX_EXPONENT = 700  # whose power of e a float still holds
CHANCES_TRIED = 10_001  # from 0 to 1, for the ends of an interval


@dataclasses.dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval.

    Attributes:
        value: The figure.
        low: The lower end. None if there is one run, which says nothing of the spread.
        high: The upper end, likewise.
    """

    value: float
    low: float | None
    high: float | None


@dataclasses.dataclass(frozen=True)
class Measure:
    """What the scores are.

    Attributes:
        name: As `metric` names it.
        label: What it is, for a reader.
        logged: Whether the scores are the runs' own, and not measured by `compare`.
        lower_is_better: Its direction.
        geometric: Whether means are geometric, and the axis logarithmic.
        limits: The least and the most that a score can be, if that is known.
    """

    name: str
    label: str
    logged: bool
    lower_is_better: bool
    geometric: bool = False
    limits: tuple[float, float] | None = None


@dataclasses.dataclass(frozen=True)
class RunScores:
    """One run's own curve.

    Attributes:
        folder: The run's.
        steps: Where it was measured, in order.
        scores: One for each of those. The last is its final score.
    """

    folder: str
    steps: list[int]
    scores: list[float]


@dataclasses.dataclass(frozen=True)
class CurvePoint:
    """A method's runs at one number of steps.

    Attributes:
        steps: The learner's decisions.
        mean: Over all the runs.
        least: The lowest run's score.
        most: The highest run's score.
        interpolated: Whether some run was not measured just here.
    """

    steps: int
    mean: Estimate
    least: float
    most: float
    interpolated: bool


@dataclasses.dataclass(frozen=True)
class MethodResult:
    """How one method did.

    Attributes:
        name: Its folder's, unless it was given another.
        final: The mean of its runs' final scores.
        curve: Over the steps that all its runs cover.
        runs: Each run's scores.
        algorithm: What `train` ran. None for another learner's runs, and where they differ.
        lower_bound: Whether its scores are only lower bounds on exploitability.
    """

    name: str
    final: Estimate
    curve: list[CurvePoint]
    runs: list[RunScores]
    algorithm: str | None = None
    lower_bound: bool = False

    def label(self, longest: int | None = None, *more: str) -> str:
        """Its name for tables and charts, with what keeps it from being taken for something else.

        Args:
            longest: The most characters of the name to show, from its end.
            *more: Further remarks for the brackets.
        """
        name = printable(self.name)[-longest:] if longest else printable(self.name)
        remarks = []
        if self.algorithm == BEST_REPLIES and name != BEST_REPLIES:
            remarks.append(BEST_REPLIES)
        if self.lower_bound:
            remarks.append("lower bound")
        remarks += more
        return f"{name} ({', '.join(remarks)})" if remarks else name


# By method and method. None on the diagonal, and where there is nothing to give.
Matrix = list[list[Estimate | None]]


def mean_of_runs(scores: Sequence[float] | Array, measure: Measure) -> Estimate:
    """The mean and its t interval: of the logarithms, if the measure is geometric."""
    runs = len(scores)
    if runs == 1:
        return Estimate(float(scores[0]), None, None)
    values = np.log(scores) if measure.geometric else np.asarray(scores)
    reach = stdtrit(runs - 1, UPPER_QUANTILE) * values.std(ddof=1) / math.sqrt(runs)
    ends = values.mean() + np.array([0, -reach, reach])
    if measure.geometric:
        ends = np.exp(ends.clip(-MAX_EXPONENT, MAX_EXPONENT))
    if measure.limits is not None:
        ends = ends.clip(*measure.limits)
    return Estimate(*ends.tolist())


def mean_curve(runs: Sequence[RunScores], measure: Measure) -> list[CurvePoint]:
    """Average the runs at equal steps, and only where every one of them has got to.

    Between its own measurements a run is taken to follow the straight line of the chart.
    """
    first = max(run.steps[0] for run in runs)
    last = min(run.steps[-1] for run in runs)
    grid = np.unique(np.concatenate([run.steps for run in runs]))
    grid = grid[(first <= grid) & (grid <= last)]
    if len(grid) > MAX_CURVE_POINTS:
        grid = grid[np.linspace(0, len(grid) - 1, MAX_CURVE_POINTS).round().astype(int)]
    scores = np.array([_scores_at(grid, run, measure) for run in runs])  # (runs, points)
    measured = np.all([np.isin(grid, run.steps) for run in runs], axis=0)
    return [
        CurvePoint(
            steps=int(steps),
            mean=mean_of_runs(column, measure),
            least=float(column.min()),
            most=float(column.max()),
            interpolated=not is_measured,
        )
        for steps, column, is_measured in zip(grid, scores.T, measured, strict=True)
    ]


def _scores_at(grid: Array, run: RunScores, measure: Measure) -> Array:
    scores: Array = np.interp(grid, run.steps, run.scores)
    if measure.geometric:
        between = ~np.isin(grid, run.steps)
        scores[between] = np.exp(np.interp(grid[between], run.steps, np.log(run.scores)))
    return scores


def chance_of_beating(own: Sequence[float], other: Sequence[float], measure: Measure) -> Estimate:
    """The chance that a run of one method scores better than a run of another. A tie counts half.

    This is the Mann-Whitney statistic. Its interval is a score interval, with Hanley and McNeil's
    variance made symmetric and a correction for continuity. Unlike a bootstrap it stays wide when
    three runs all beat three others, which between equal methods happens one time in ten.
    """
    margins = np.subtract.outer(own, other)
    if measure.lower_is_better:
        margins = -margins
    found = float(np.mean(np.sign(margins) + 1) / 2)

    pairs = margins.size
    other_runs = (len(own) + len(other)) / 2 - 1
    chances = np.linspace(0, 1, CHANCES_TRIED)
    overlap = (1 - chances) / (2 - chances) + chances / (1 + chances)
    variance = chances * (1 - chances) * (1 + other_runs * overlap) / pairs
    plausible = chances[np.abs(chances - found) - 0.5 / pairs <= Z * np.sqrt(variance)]
    return Estimate(found, float(plausible[0]), float(plausible[-1]))


def mean_of_matches(matches: Array) -> Estimate:
    """One method's win rate against another, from those of every pair of their runs.

    The runs of both methods vary, so the variance is that of the rows' mean plus that of the
    columns', with the degrees of freedom of the smaller method. The interval is never narrower than
    the luck of the games makes it, which is all that is known when each method has one run.
    `matches` is (own runs, other runs, 3): each pair's win rate, and its interval's ends.
    """
    rates, lows, highs = np.moveaxis(matches, -1, 0)
    reach = float(np.linalg.norm((highs - lows) / 2)) / rates.size
    samples = [means for means in (rates.mean(axis=1), rates.mean(axis=0)) if len(means) > 1]
    if samples:
        variance = sum(means.var(ddof=1) / len(means) for means in samples)
        freedom = min(map(len, samples)) - 1
        reach = max(reach, float(stdtrit(freedom, UPPER_QUANTILE)) * math.sqrt(variance))
    mean = float(rates.mean())
    return Estimate(mean, max(mean - reach, 0.0), min(mean + reach, 1.0))
