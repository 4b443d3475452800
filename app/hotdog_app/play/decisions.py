"""Which actions the coach calls best, and a decision as a review lists it.

The marks on the choices and the charges in a review both come from here, so they cannot disagree.
"""

from collections.abc import Collection
from typing import NamedTuple

from hotdog_agents import Explanation
from hotdog_env import Action, Table
from hotdog_env.render.text import percentage

PUPIL = 0  # the seat that is coached
RIVAL = 1
EQUALLY_GOOD = 1e-5  # chances that are this close differ only by the solver's own error
MOST_DECIMALS = 3  # of a percentage; enough to show any difference above `EQUALLY_GOOD`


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
        if all(percentage(chance, decimals) != percentage(highest, decimals) for chance in worse):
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
        cost: The chance to win that it gave away: none, if it is best or perfect play takes it.
    """

    turn: int
    table: Table
    seat: int
    action: Action
    explanation: Explanation
    cost: float

    @property
    def chances(self) -> dict[Action, float]:
        """The seat's chance to win after each legal action, with perfect play from there on."""
        return self.explanation.chances

    @property
    def best(self) -> Action:
        """The action with the best chance."""
        return max(self.chances, key=self.chances.__getitem__)


def chance_words(chance: float, decimals: int) -> str:
    """A chance to win as a percentage, which reads as certain only if it is."""
    least = 10.0 ** -(decimals + 2)
    if 0 < chance < least:
        return f"under {percentage(least, decimals)}%"
    if 1 - least < chance < 1:
        return f"over {percentage(1 - least, decimals)}%"
    return f"{percentage(chance, decimals)}%"
