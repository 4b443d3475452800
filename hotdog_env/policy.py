"""The policy protocols, and the guarded way in which a policy is asked."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from hotdog_env.engine import choosing
from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.engine.tables import show
from hotdog_env.errors import HotDogError, brief
from hotdog_env.files import StrPath
from hotdog_env.render.text import one_line
from hotdog_env.rules import Rules
from hotdog_env.settings import Settings
from hotdog_env.table import view


@runtime_checkable
class Policy(Protocol):
    def probabilities(
        self, observations: NDArray[np.float32], masks: NDArray[np.int8]
    ) -> NDArray[np.floating[Any]]:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""


@runtime_checkable
class MemoryPolicy(Protocol):
    def probabilities_at(
        self,
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        *,
        tables: NDArray[np.int64],
        seats: NDArray[np.int64],
        starts: NDArray[np.bool_],
    ) -> NDArray[np.floating[Any]]:
        """As `Policy.probabilities`, for an agent that remembers.

        Row i is seat `seats[i]` at table `tables[i]`. `starts[i]` is True at that seat's first
        decision of a game, when whatever was remembered for it should be dropped.
        """


AnyPolicy = Policy | MemoryPolicy
AgentLike = AnyPolicy | StrPath


class BadAgentError(HotDogError):
    """An agent raised, or returned something other than a distribution over legal actions."""


def has_memory(policy: object) -> bool:
    return callable(getattr(policy, "probabilities_at", None))


def is_policy(thing: object) -> bool:
    answers = callable(getattr(thing, "probabilities", None)) or has_memory(thing)
    return answers and not isinstance(thing, type)


def name_of(agent: AgentLike) -> str:
    if not is_policy(agent):
        return str(agent)
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) else type(agent).__name__


def resolve(agent: AgentLike, rules: Rules, players: int) -> AnyPolicy:
    """The policy that a name stands for. An entry point finds it, as this package has no agents."""
    for entry in entry_points(group="hotdog_env.agents", name="load_agent"):
        policy: AnyPolicy = entry.load()(agent, rules=rules, num_players=players)
        return policy
    if is_policy(agent):
        return agent  # type: ignore[return-value]
    raise HotDogError(f"cannot find the agent {brief(agent)}: casino-hotdog is not installed")


def ask(
    name: str,
    call: Callable[[Array, Array, slice], object],
    settings: Settings,
    state: Array,
    rows: Array,
    seats: Array,
) -> Array:
    """What `call` answers for these seats at these tables, once it is known to be sound.

    `call` is given observations, masks, and the part of `rows` that they are for. The arrays are
    its own, and its answer is checked against the tables, so writing into them harms nobody.
    """

    def blame(index: int, problem: str) -> BadAgentError:
        where = one_line(view(settings.games[0], state[rows[index]]))
        return BadAgentError(f"agent {name} {problem}, at seat {seats[index]} in {where}")

    def attempt(part: slice) -> object:
        return call(*show(settings, state, rows[part], seats[part]), part)

    try:
        answer = attempt(slice(None))
    except Exception as error:
        index = _raising_row(attempt, len(rows))
        raise blame(index, f"raised {type(error).__name__}: {error}") from error
    try:
        probabilities = np.ascontiguousarray(answer, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise blame(0, f"returned {brief(answer)}, which is no array of numbers") from None
    if probabilities.shape != (len(rows), NUM_ACTIONS):
        wanted = (len(rows), NUM_ACTIONS)
        raise blame(0, f"returned the shape {probabilities.shape} instead of {wanted}")
    index, fault = choosing.first_fault(settings.games, state, rows, seats, probabilities)
    if fault != choosing.SOUND:
        raise blame(index, f"returned {choosing.FAULTS[fault]} ({probabilities[index].tolist()})")
    return probabilities


def _raising_row(attempt: Callable[[slice], object], count: int) -> int:
    """Halve a batch that raised until one row is left."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        try:
            attempt(slice(low, middle))
            low = middle
        except Exception:
            high = middle
    return low
