"""Which actions the coach calls best, and what any other costs.

The marks on the choices and the charges in a review both come from here, so they cannot disagree.
"""

from collections.abc import Collection
from typing import NamedTuple

from hotdog_agents import Explanation
from hotdog_env import Action, Table

PUPIL = 0  # the seat that is coached
RIVAL = 1
EQUALLY_GOOD = 1e-5  # chances that are this close differ only by the solver's own error
MOST_DECIMALS = 3  # of a percentage; enough to show any difference above `EQUALLY_GOOD`
LEAST_ADVISED_SHARE = 0.005  # of perfect play's moves; anything less is shown as 0%


def best_actions(explanation: Explanation) -> list[Action]:
    """The legal actions with the best chance. Where perfect play mixes, there are several."""
    highest = max(explanation.chances.values())
    return [
        action for action, chance in explanation.chances.items() if chance >= highest - EQUALLY_GOOD
    ]


def decimals_for(chances: Collection[float]) -> int:
    """How many decimals these need as percentages, so that no worse one reads like the best."""
    highest = max(chances)
    worse = [chance for chance in chances if chance < highest - EQUALLY_GOOD]
    for decimals in range(1, MOST_DECIMALS):
        if all(f"{chance:.{decimals}%}" != f"{highest:.{decimals}%}" for chance in worse):
            return decimals
    return MOST_DECIMALS


class Decision(NamedTuple):
    """One seat's action in a turn, beside the others that it had.

    Attributes:
        turn: The number of steps that had been played.
        table: Before the action.
        seat: Whose decision it was.
        action: What it did.
        explanation: The position, from that seat.
    """

    turn: int
    table: Table
    seat: int
    action: Action
    explanation: Explanation

    @property
    def chances(self) -> dict[Action, float]:
        """The seat's chance to win after each legal action, with perfect play from there on."""
        return self.explanation.chances

    @property
    def best(self) -> Action:
        """The action with the best chance."""
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def cost(self) -> float:
        """The chance to win that the action gave away: none, if the coach advised it."""
        is_best = self.action in best_actions(self.explanation)
        is_played_by_the_solver = self.explanation.mix[self.action] >= LEAST_ADVISED_SHARE
        if is_best or is_played_by_the_solver:
            return 0.0
        return self.chances[self.best] - self.chances[self.action]
