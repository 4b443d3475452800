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


def ledger_of(
    decisions: Sequence[Decision], start: float, end: float, lost_to_limit: float | None
) -> Ledger:
    """Split the change in the pupil's chance into mistakes and luck.

    Args:
        decisions: Of both seats.
        start: The pupil's chance before the first roller is drawn: one half, from level dogs.
        end: The same where the game ended or was left.
        lost_to_limit: If the limit on rounds ended the game, the chance that the pupil still had.
    """
    accounts = [_account(decisions, seat) for seat in (PUPIL, RIVAL)]
    limit = None if lost_to_limit is None else _points(-lost_to_limit)
    explained = sum(account.total for account in accounts) + (limit or 0)
    luck = _tenths(_points(end) - _points(start) - explained)
    return Ledger(_points(start), accounts, luck, limit, _points(end))


def _account(decisions: Sequence[Decision], seat: int) -> Account:
    sign = -1 if seat == PUPIL else 1
    own = sorted((each for each in decisions if each.seat == seat), key=lambda each: -each.cost)
    costliest = [each for each in own[:LISTED_MISTAKES] if each.cost >= NOTICEABLE_COST]
    listed = [(each, _points(sign * each.cost)) for each in costliest]
    others = _points(sign * sum(each.cost for each in own[len(listed) :]))
    return Account(seat, _tenths(sum(points for _, points in listed) + others), listed, others)


def _points(chance: float) -> float:
    return _tenths(float(percentage(chance, 1)))


def _tenths(points: float) -> float:
    return round(points, 1) or 0.0  # never -0.0
