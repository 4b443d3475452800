"""The policy protocols, and finding a policy by its name."""

from importlib.metadata import entry_points
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import StrPath

_CERTAINTIES = np.eye(NUM_ACTIONS)


@runtime_checkable
class Policy(Protocol):
    """An agent: any object with this one batched method. Its `name`, if any, appears in results."""

    def probabilities(
        self, observations: NDArray[np.float32], masks: NDArray[np.int8]
    ) -> NDArray[np.floating[Any]]:
        """Say how likely each action is, for n decisions at once.

        Args:
            observations: (n, features): the full observation vectors. The policy may overwrite
                them.
            masks: (n, 5): 1 for each legal action.

        Returns:
            (n, 5): a distribution over each row's legal actions.
        """


@runtime_checkable
class MemoryPolicy(Protocol):
    """An agent that remembers, such as a recurrent network. It is told whose decision each is.

    It may also have a method `observe_at(observations, *, tables, seats, starts)`. That is called,
    with the same arguments, at each step of its games at which it has no decision: after it has
    stopped or gone bust, and when a rival picks a die. So it sees what its rivals go on to do.
    `starts` is then True at the first call of either method in a game.
    """

    def probabilities_at(
        self,
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        *,
        tables: NDArray[np.int64],
        seats: NDArray[np.int64],
        starts: NDArray[np.bool_],
    ) -> NDArray[np.floating[Any]]:
        """Say how likely each action is, for n decisions at once.

        Args:
            observations: (n, features): the full observation vectors.
            masks: (n, 5): 1 for each legal action.
            tables: (n,): the number of each row's table. Numbers are reused from game to game.
            seats: (n,): each row's seat at that table.
            starts: (n,): True at the seat's first decision of a game, when whatever was
                remembered for that table and seat should be dropped.

        Returns:
            (n, 5): a distribution over each row's legal actions.
        """


AnyPolicy = Policy | MemoryPolicy
AgentLike = AnyPolicy | StrPath  # a policy, or the name or path of one


def has_memory(policy: object) -> bool:
    """Whether it is a `MemoryPolicy`."""
    return callable(getattr(policy, "probabilities_at", None))


def is_policy(thing: object) -> bool:
    """Whether it is a policy of either kind. A class is not, though its instances may be."""
    answers = callable(getattr(thing, "probabilities", None)) or has_memory(thing)
    return answers and not isinstance(thing, type)


def name_of(agent: AgentLike) -> str:
    """What results and errors call an agent."""
    if not is_policy(agent):
        return str(agent)
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) else type(agent).__name__


def one_hot(actions: Array) -> Array:
    """(n, 5) probabilities that put everything on these (n,) actions."""
    probabilities: Array = _CERTAINTIES.take(actions, axis=0)
    return probabilities


def find_policy(agent: AgentLike, rules: Rules, num_players: int) -> AnyPolicy:
    """The policy that a name stands for. An entry point finds it, as this package has no agents."""
    for entry in entry_points(group="hotdog_env.agents", name="load_agent"):
        policy: AnyPolicy = entry.load()(agent, rules=rules, num_players=num_players)
        return policy
    if is_policy(agent):
        return agent  # type: ignore[return-value]
    raise HotDogError(f"cannot find the agent {brief(agent)}: casino-hotdog is not installed")
