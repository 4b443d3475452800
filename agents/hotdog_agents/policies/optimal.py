"""The agent `optimal`: the solver's equilibrium, as a policy."""

import numpy as np

from hotdog_agents.policies.identity import digest
from hotdog_agents.solver.loading import information_sets_of
from hotdog_agents.solver.model.positions import read_positions
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.transitions import OWN
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.game.actions import DRAW, NUM_ACTIONS, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Rules
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.support.arrays import Array


class Optimal:
    """Plays by a value function: perfectly, or nearly so with refill or hidden coins."""

    name = "optimal"
    thread_safe = True

    def __init__(self, value_function: ValueFunction) -> None:
        self.layout = value_function.reader.layout
        self._value_function = value_function

    def identity(self) -> str:
        """A hash of the values that it plays by."""
        return digest(self.name, self._value_function.values)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """How often perfect play takes each action.

        Args:
            observations: (n, features), of two players under the value function's rules.
            masks: (n, 5). Only their shape is used, since an observation shows what is legal.

        Returns:
            (n, 5) float64: a distribution over each row's legal actions.

        Raises:
            HotDogError: If either array has another shape.
        """
        observations, _ = self._value_function.reader.check(observations, masks)
        return self._value_function.policy(self._value_function.read(observations))


class OneHandOptimal:
    """Plays the strategy that CFR+ has found for one hand at three or four players."""

    name = "optimal"
    thread_safe = True

    def __init__(self, rules: Rules, strategies: Array) -> None:
        """`strategies` is (seats, information sets), clockwise from the roller."""
        self._rules = rules
        self._strategies = strategies
        self._race = Race(rules)
        self.layout = Layout(rules, len(strategies))
        self._reader = ObservationReader(self.layout, self.name)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """As `Optimal.probabilities`."""
        observations, _ = self._reader.check(observations, masks)
        sets = information_sets_of(self._rules, len(self._strategies))
        max_score = int(sets.sides.scores[-1])
        positions = read_positions(self._reader, self._race, sets.sides, observations, max_score)
        drawing = positions.sides[:, OWN] >= sets.sides.first_hand
        picks = positions.first == OWN
        stops = self._strategies[-positions.roller, sets.find(positions)]
        probabilities = np.zeros((len(observations), NUM_ACTIONS))
        probabilities[:, STOP] = np.where(drawing, stops, ~picks)
        probabilities[:, DRAW] = drawing * (1 - stops)
        probabilities[:, TAKE_DIE_0] = picks  # either die wins
        return probabilities
