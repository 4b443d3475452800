"""Policies seated at a batch of tables: opponents of a learner, or a line-up in the arena."""

from collections.abc import Sequence

import numpy as np

from hotdog_env.engine import choosing, steps
from hotdog_env.engine.state import Array
from hotdog_env.engine.tables import Tables
from hotdog_env.policy import AnyPolicy, ask, has_memory

OUTSIDER = -1  # in `cast`: a seat that is played from outside


class Seating:
    """`cast[table, seat]` says which of `policies` sits there."""

    def __init__(
        self, tables: Tables, policies: Sequence[AnyPolicy], names: Sequence[str], first: int = 0
    ) -> None:
        """`first` is the number by which an agent with memory knows the first table."""
        self._first = first
        self.tables, self.policies, self.names = tables, list(policies), list(names)
        shape = tables.count, tables.settings.players
        self.cast = np.full(shape, OUTSIDER, np.int8)
        self.actions = np.zeros(shape, np.uint8)
        self.rewards = np.zeros(shape, np.float64)
        self.replaced = np.zeros(shape, np.bool_)
        self._unasked = np.ones(shape, np.bool_)

    def restart(self, rows: Array) -> None:
        self.tables.restart(rows)
        self._unasked[rows], self.rewards[rows] = True, 0

    def asked(self, who: int, rows: Array) -> tuple[Array, Array]:
        """The (table, seat) pairs among `rows` at which `who` has a decision."""
        return choosing.asked_of(self.tables.state, rows, self.cast, who)

    def consult(self, who: int, rows: Array, seats: Array) -> Array:
        """Sample the policy's moves into `actions`, and return its probabilities."""
        policy, tables = self.policies[who], self.tables

        def call(observations: Array, masks: Array, part: slice) -> object:
            if not has_memory(policy):
                return policy.probabilities(observations, masks)  # type: ignore[union-attr]
            at = rows[part], seats[part].copy()
            return policy.probabilities_at(  # type: ignore[union-attr]
                observations,
                masks,
                tables=at[0] + self._first,
                seats=at[1],
                starts=self._unasked[at],
            )

        weights = ask(self.names[who], call, tables.settings, tables.state, rows, seats)
        if has_memory(policy):
            self._unasked[rows, seats] = False
        choosing.choose(tables.games, tables.state, rows, seats, weights, self.actions)
        return weights

    def consult_all(self, rows: Array) -> None:
        for who in range(len(self.policies)):
            at_rows, at_seats = self.asked(who, rows)
            if len(at_rows):
                self.consult(who, at_rows, at_seats)

    def step(self, rows: Array) -> None:
        """Play `actions` at these tables. What an idle seat's entry holds does not matter."""
        tables = self.tables
        steps.step_rows(tables.games, tables.state, rows, self.actions, self.rewards, self.replaced)
