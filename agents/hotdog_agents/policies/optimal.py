"""The agent `optimal`: the solver's equilibrium, as a policy."""

from hotdog_agents.policies.identity import digest
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.support.common import Array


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
        """(n, features), (n, 5) -> (n, 5): how often perfect play takes each action."""
        observations, _ = self._value_function.reader.check(observations, masks)
        return self._value_function.policy(self._value_function.read(observations))
