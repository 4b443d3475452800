"""Asking an agent about tables that no game has reached.

The judge treats an agent as a black box. It has the engine compose tables with the agent in seat 0.
The agent sees the observations that a real game would show it, in batches, and its answers are
checked as a real game checks them.

Every figure rests on the agent giving the same probabilities whenever it sees the same observation.
So some positions are asked about twice, in another order.
"""

import contextlib
import threading

import numpy as np

from hotdog_env import HotDogError, Policy
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.asking import ask
from hotdog_env.support.common import Array

MAX_QUESTIONS = 8192  # in one call to the agent: enough to hide its overhead, in a few megabytes

ALL_REPEATED = 20_000  # so many of the first questions are all asked twice
REPEAT_ONE_IN = 64  # of the later ones
SAME_ANSWER = 2e-3  # room for the rounding of float16, which can depend on the batch
# Rounding can also tip a greedy agent's near tie, but that is rare, and alike for copies of a row.
MOST_TIPPED = 0.01
COPIES = 64

# One lock for all agents that are not `thread_safe`, since one may be a part of another.
_ONE_AT_A_TIME = threading.RLock()


class Asker:
    """Asks one agent about tables of one game. Several threads may use it at once."""

    def __init__(self, agent: Policy, name: str, layout: Layout) -> None:
        self.agent = agent
        self.name = name
        self.layout = layout
        self._asked = 0

    def ask(self, tables: Array) -> Array:
        """(n, 5): the agent's probabilities in seat 0 of (n,) tables.

        Raises:
            HotDogError: If it raises, gives no distribution, or gives another when asked again.
        """
        answers = self._ask_once(tables, np.arange(len(tables)))
        before = self._asked
        self._asked += len(tables)
        # Repeats come a whole batch at a time, since a small call costs nearly as much as a large.
        stretch = REPEAT_ONE_IN * len(tables)
        if before < ALL_REPEATED or before // stretch != self._asked // stretch:
            self._ask_again(tables, answers)
        return answers

    def _ask_again(self, tables: Array, answers: Array) -> None:
        rows = np.random.default_rng(self._asked).permutation(len(tables))
        changed = rows[_differ(self._ask_once(tables, rows), answers[rows])]
        if not len(changed):
            return
        copies = self._ask_once(tables, changed[:1].repeat(COPIES))
        if len(changed) > MOST_TIPPED * len(rows) or _differ(copies, copies[0]).any():
            raise HotDogError(
                f"the agent {self.name} gave different answers when asked twice about the same "
                "observation, so any figure would be wrong. If it samples its move, have it return "
                "the probabilities that it samples from (and put a torch module in eval mode). If "
                "it keeps state, make it a MemoryPolicy. As it is, only the method learned applies"
            )

    def _ask_once(self, tables: Array, rows: Array) -> Array:
        def call(observations: Array, masks: Array, _: slice) -> object:
            thread_safe = getattr(self.agent, "thread_safe", False)
            with contextlib.nullcontext() if thread_safe else _ONE_AT_A_TIME:
                # A copy, since the agent may reuse its array for another thread's answer.
                return np.array(self.agent.probabilities(observations, masks))

        return ask(self.name, call, self.layout, tables, rows, np.zeros_like(rows))


def _differ(answers: Array, others: Array) -> Array:
    """(n,) bool: which rows of probabilities are not the same."""
    differ: Array = np.abs(answers - others).max(axis=-1) > SAME_ANSWER
    return differ
