"""What took the pupil's chance of winning from where it began to where it ended.

From one position to the next, the chance changes by what each seat's action gave away against
perfect play. The rest is luck: the coins, the dice, and how two mixed choices happened to meet.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hotdog_app.play.decisions import PUPIL, RIVAL, Decision
from hotdog_env.render.text import percentage

NOTICEABLE_COST = 5e-4  # anything less would be shown as 0.0 points
LISTED_MISTAKES = 3  # for each seat


class Account(NamedTuple):
    """What one seat's mistakes did to the pupil's chance, in points.

    Attributes:
        seat: Who made them.
        total: The sum of what follows.
        listed: The costliest, each with its points.
        others: All the smaller ones together.
    """

    seat: int
    total: float
    listed: list[tuple[Decision, float]]
    others: float


class Ledger(NamedTuple):
    """A review as it is shown: in points, rounded to tenths in such a way that they add up.

    Attributes:
        start: The pupil's chance before the game.
        accounts: The pupil's and the rival's.
        luck: All that is on no other line.
        limit: What the limit on rounds took, if it ended the game.
        end: The sum of all those, which is the pupil's chance at the end.
    """

    start: float
    accounts: list[Account]
    luck: float
    limit: float | None
    end: float


class Review(NamedTuple):
    """A game's outcome as mistakes and luck. `own`, `rival` and `luck` add up to its change.

    Attributes:
        decisions: Of both seats.
        start_chance: The pupil's, before the first roller is drawn: one half, from level dogs.
        final_chance: The pupil's, where the game ended or was left.
        lost_to_limit: If the limit on rounds ended the game, the chance that the pupil still had.
    """

    decisions: Sequence[Decision]
    start_chance: float
    final_chance: float
    lost_to_limit: float | None = None

    @property
    def own(self) -> float:
        """The change by the pupil's own mistakes: zero or less."""
        return -self._cost(PUPIL)

    @property
    def rival(self) -> float:
        """The change by the rival's mistakes: zero or more."""
        return self._cost(RIVAL)

    @property
    def luck(self) -> float:
        """The change by all else."""
        return self.final_chance - self.start_chance - self.own - self.rival

    def costliest(self, seat: int) -> list[Decision]:
        """A seat's few worst decisions that cost a noticeable chance, the worst first."""
        own = [decision for decision in self.decisions if decision.seat == seat]
        costly = [decision for decision in own if decision.cost >= NOTICEABLE_COST]
        return sorted(costly, key=lambda decision: decision.cost, reverse=True)[:LISTED_MISTAKES]

    def ledger(self) -> Ledger:
        """The lines to show."""
        start = _points(self.start_chance)
        end = _points(self.final_chance)
        accounts = [self._account(PUPIL), self._account(RIVAL)]
        limit = None if self.lost_to_limit is None else _points(-self.lost_to_limit)
        explained = sum(account.total for account in accounts) + (limit or 0)
        return Ledger(start, accounts, _tenths(end - start - explained), limit, end)

    def _cost(self, seat: int) -> float:
        return sum(decision.cost for decision in self.decisions if decision.seat == seat)

    def _account(self, seat: int) -> Account:
        sign = -1 if seat == PUPIL else 1
        costliest = self.costliest(seat)
        listed = [(decision, _points(sign * decision.cost)) for decision in costliest]
        unlisted_cost = self._cost(seat) - sum(decision.cost for decision in costliest)
        others = _points(sign * unlisted_cost)
        total = _tenths(sum(points for _, points in listed) + others)
        return Account(seat, total, listed, others)


def _points(chance: float) -> float:
    return _tenths(float(percentage(chance, 1)))


def _tenths(points: float) -> float:
    return round(points, 1) or 0.0  # never -0.0
