"""The coach of a two-player game: seat 0's chance of winning, and what has moved it.

From one position to the next, the chance changes by what each seat's action gave away against
perfect play. The rest is luck: the coins, the dice, and how two mixed choices happened to meet.

A chance is worked out from one seat's observation, so with hidden coins it is the chance as far as
that seat can know, against a rival who has played perfectly. Only `review` reads the rival's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hotdog_agents.solver import Explanation, ValueFunction, explain_position
from hotdog_env import Action, Table
from hotdog_env.support import Array

PUPIL = 0  # the seat that is coached
RIVAL = 1
NOTICEABLE_COST = 5e-4  # anything less would be shown as 0.0 points
EVEN_CHANCE = 0.5  # before the first roller is drawn


class Turn(NamedTuple):
    """A step that has been played.

    Attributes:
        table: In the step's round, for telling the person where it was.
        observations: float32 (2, features): what each seat saw before the step.
        actions: What each seat did.
    """

    table: Table
    observations: Array
    actions: Sequence[int]


class Decision(NamedTuple):
    """One seat's action in a turn, beside the others that it had.

    Attributes:
        table: The turn's.
        action: What it did.
        chances: Its chance to win after each legal action, with perfect play from there on.
    """

    table: Table
    action: Action
    chances: dict[Action, float]

    @property
    def best(self) -> Action:
        """The action with the best chance."""
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def cost(self) -> float:
        """The chance to win that the action gave away."""
        return self.chances[self.best] - self.chances[self.action]


class Review(NamedTuple):
    """What took the pupil's chance from one half to where it ended. The three add up to that.

    Attributes:
        own: By its own mistakes: zero or less.
        rival: By the rival's mistakes: zero or more.
        luck: By all else.
    """

    own: float
    rival: float
    luck: float


class Coach:
    """Explains the positions of one game, and reviews its decisions.

    Args:
        value_function: Of the game's rules.
    """

    def __init__(self, value_function: ValueFunction) -> None:
        self._value_function = value_function
        self._explained: dict[bytes, Explanation] = {}  # a page asks again after every move

    def explain(self, observation: Array) -> Explanation:
        """The position that a float32 (features,) observation shows, from the observer's seat."""
        key = observation.tobytes()
        if key not in self._explained:
            self._explained[key] = explain_position(self._value_function, observation)
        return self._explained[key]

    def costliest(self, turns: Sequence[Turn], most: int) -> list[Decision]:
        """Find the pupil's worst decisions.

        Args:
            turns: Those to look at.
            most: How many to give at most.

        Returns:
            Those that cost a noticeable chance, the worst first.
        """
        costly = [each for each in self._decisions(turns, PUPIL) if each.cost >= NOTICEABLE_COST]
        return sorted(costly, key=lambda decision: decision.cost, reverse=True)[:most]

    def review(self, turns: Sequence[Turn], final_chance: float) -> Review:
        """Split a game's outcome into mistakes and luck.

        Args:
            turns: All of the game's.
            final_chance: The pupil's chance at the end: 1 or 0, if the game was won.

        Returns:
            The three parts.
        """
        own_cost = sum(decision.cost for decision in self._decisions(turns, PUPIL))
        rival_cost = sum(decision.cost for decision in self._decisions(turns, RIVAL))
        luck = final_chance - EVEN_CHANCE + own_cost - rival_cost
        return Review(own=-own_cost, rival=rival_cost, luck=luck)

    def _decisions(self, turns: Sequence[Turn], seat: int) -> list[Decision]:
        return [
            Decision(table, Action(actions[seat]), self.explain(observations[seat]).chances)
            for table, observations, actions in turns
        ]
