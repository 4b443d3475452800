"""The parts of a comparison."""

import dataclasses

from hotdog_env.support.text import printable
from hotdog_train.algorithms.choosing import BEST_REPLIES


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
