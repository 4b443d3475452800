"""The agent `optimal`."""

from hotdog_agents.solver import ValueFunction
from hotdog_env.support import Array


class Optimal:
    """Plays the equilibrium: exactly without refill, and nearly with it."""

    name = "optimal"
    thread_safe = True

    def __init__(self, value_function: ValueFunction) -> None:
        self._value_function = value_function

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, _ = self._value_function.reader.check(observations, masks)
        return self._value_function.policy(self._value_function.read(observations))
