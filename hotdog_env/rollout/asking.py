"""Asking a policy, and making sure of its answer before a kernel sees it."""

from collections.abc import Callable

import numpy as np

from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import allows, legal_actions
from hotdog_env.engine.viewing import view_table
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.views import seen_by
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats
from hotdog_env.render.text import one_line
from hotdog_env.support.common import Array
from hotdog_env.support.errors import AgentUnavailableError, HotDogError, brief

# Room for a float32 or float16 softmax with a large negative logit on the masked actions.
MASKED_TOLERANCE = 1e-6
SUM_TOLERANCE = 2e-3

FAULTS = (
    None,
    "NaN or infinity",
    "a negative probability",
    "weight on a masked action",
    "probabilities that do not add up to 1",
)
SOUND, _NOT_FINITE, _NEGATIVE, _ON_MASKED, _BAD_SUM = range(len(FAULTS))

# (observations, masks, the part of the rows that they are for) -> the policy's answer
PolicyCall = Callable[[Array, Array, slice], object]


class BadAgentError(HotDogError):
    """An agent raised, or returned something other than a distribution over legal actions."""


def ask(
    name: str, call: PolicyCall, layout: Layout, tables: Array, rows: Array, seats: Array
) -> Array:
    """(n, 5) float64: what `call` answers for the (n,) `seats` at the (n,) `rows` of the tables.

    The arrays that `call` gets are its own, and its answer is checked against the tables, so
    writing into them harms nobody.

    Raises:
        BadAgentError: If it raises or answers anything else. The message gives the position, as
            that seat sees it.
    """

    def attempt(part: slice) -> object:
        observations, masks = observe_seats(layout, tables, rows[part], seats[part])
        return call(observations, masks, part)

    def blame(index: int, problem: str) -> BadAgentError:
        table = view_table(layout.games[0], tables[rows[index]])
        where = one_line(seen_by(table, layout.rules, int(seats[index])))
        return BadAgentError(f"agent {name} {problem}, at seat {seats[index]} in {where}")

    try:
        answer = attempt(slice(None))
    except AgentUnavailableError:
        raise
    except Exception as error:
        index = _find_raising_row(attempt, len(rows))
        raise blame(index, f"raised {type(error).__name__}: {error}") from error
    try:
        probabilities = np.ascontiguousarray(answer, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise blame(0, f"returned {brief(answer)}, which is no array of numbers") from None
    wanted = (len(rows), NUM_ACTIONS)
    if probabilities.shape != wanted:
        raise blame(0, f"returned the shape {probabilities.shape} instead of {wanted}")
    index, fault = _first_fault(layout.games, tables, rows, seats, probabilities)
    if fault != SOUND:
        raise blame(index, f"returned {FAULTS[fault]} ({probabilities[index].tolist()})")
    return probabilities


def distribution_fault(probabilities: Array, legal: Array) -> str | None:
    """What `ask` would object to in a (1, 5) answer, given the legal actions' numbers; or None."""
    if probabilities.shape != (1, NUM_ACTIONS):
        return f"the shape {probabilities.shape} instead of {(1, NUM_ACTIONS)}"
    fault = fault_in(np.array(probabilities[0]), int((2**legal).sum()), SUM_TOLERANCE)
    return None if fault == SOUND else f"{FAULTS[fault]} ({probabilities[0].tolist()})"


def _find_raising_row(attempt: Callable[[slice], object], count: int) -> int:
    """Halve a batch that raised until one row is left."""
    low = 0
    high = count
    while high - low > 1:
        middle = (low + high) // 2
        try:
            attempt(slice(low, middle))
            low = middle
        except Exception:
            high = middle
    return low


@inlined
def fault_in(probabilities: Array, legal: int, sum_tolerance: float) -> int:
    """Which of `FAULTS` five probabilities have, given the bits of the legal actions."""
    total = masked = lowest = 0.0
    for action in range(NUM_ACTIONS):
        total += probabilities[action]
        masked += probabilities[action] * (not allows(legal, action))
        lowest = min(lowest, probabilities[action])
    if not np.isfinite(total):
        return _NOT_FINITE
    if lowest < 0:
        return _NEGATIVE
    if masked > MASKED_TOLERANCE:
        return _ON_MASKED
    return _BAD_SUM if abs(total - 1) > sum_tolerance else SOUND


@kernel
def _first_fault(
    games: Array, tables: Array, rows: Array, seats: Array, probabilities: Array
) -> tuple[int, int]:
    """The first row that is no distribution over the legal actions, and what is wrong."""
    for index in range(len(rows)):
        legal = legal_actions(games[0], tables[rows[index]], seats[index])
        fault = fault_in(probabilities[index], legal, SUM_TOLERANCE)
        if fault != SOUND:
            return index, fault
    return 0, SOUND
