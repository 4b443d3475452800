"""`TrainingGames`: tables under one or many rules, where the learner holds any seats."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats, observe_states
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.runner import Runner
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array
from hotdog_train.algorithms.common.opponents import OpponentPool
from hotdog_train.algorithms.settings import LearnerSettings

RULES_AT_ONCE = 8  # each costs a few calls at every step


class Decisions(NamedTuple):
    """The n decisions that the learner has at one step."""

    rows: Array  # (n,) tables
    seats: Array  # (n,)
    observations: Array  # (n, width) float32
    masks: Array  # (n, 5) int8


class Outcome(NamedTuple):
    """What came of a step."""

    actions: Array  # (n,) int64: the learner's
    rewards: Array  # (tables, seats) float32
    ended: Array  # (tables,) bool: the game is over, and the next has begun


class Group:
    """The tables of one set of rules. Seat 0 is always the learner's."""

    def __init__(
        self,
        settings: LearnerSettings,
        layout: Layout,
        count: int,
        opponents: OpponentPool,
        keep_probabilities: bool,
    ) -> None:
        self.layout = layout
        self.tables = TableBatch(count, layout.written, settings.shaping, "tables")
        self.tables.set_start(settings.start_options())
        self.listeners: list[Any] = []
        self._opponents = opponents
        self._runner = Runner(
            self.tables, [opponents], [opponents.name], keep_probabilities=keep_probabilities
        )

    def reset(self, seed: int) -> None:
        """Start a game at every table."""
        self.tables.seed(seed)
        self._restart(self.tables.rows)

    def decisions(self) -> Decisions:
        """Where the learner is asked now, and what it sees there."""
        rows, seats = self._runner.external_decisions(self.tables.rows)
        return Decisions(rows, seats, *observe_seats(self.layout, self.tables.records, rows, seats))

    def step(self, decisions: Decisions, probabilities: Array) -> Outcome:
        """Sample the learner's actions from (n, 5) probabilities, and step every table once."""
        runner = self._runner
        probabilities = np.ascontiguousarray(probabilities, np.float64)
        runner.submit_probabilities(decisions.rows, decisions.seats, probabilities)
        runner.step(self.tables.rows, self.listeners)

        actions = runner.played(decisions.rows, decisions.seats).astype(np.int64)
        rewards = runner.claim_rewards(self.tables.rows).astype(np.float32)
        ended = self.tables.terminated | self.tables.truncated
        self._restart(np.flatnonzero(ended))
        return Outcome(actions, rewards, ended)

    def _restart(self, rows: Array) -> None:
        self._runner.restart(rows)
        draws = self._opponents.random.random((len(rows), self.layout.num_players))
        learners = draws < self._opponents.learner_share
        learners[:, 0] = True
        self._runner.seat(rows, np.where(learners, EXTERNAL, 0))


class TrainingGames:
    """All of a learner's tables, as one batch.

    With many rules, a few take the tables for each rollout, and the games of the others wait. The
    `listener` makes a `StepListener` for each of the `groups`, which are those playing now.
    """

    def __init__(
        self,
        settings: LearnerSettings,
        opponents: OpponentPool,
        listener: Callable[[Layout, TableBatch], Any] | None = None,
    ) -> None:
        layouts = settings.layouts()
        self._opponents = opponents
        self._pools = [
            opponents,
            *(OpponentPool(settings, rules=each.rules) for each in layouts[1:]),
        ]
        self._at_once = max(
            each
            for each in range(1, min(RULES_AT_ONCE, len(layouts)) + 1)
            if settings.tables % each == 0
        )
        self._count = settings.tables // self._at_once
        self._all = [
            Group(settings, layout, self._count, pool, listener is not None)
            for layout, pool in zip(layouts, self._pools, strict=True)
        ]
        for group in self._all if listener else ():
            group.listeners.append(listener(group.layout, group.tables))  # type: ignore[misc]
        self.groups = self._all[: self._at_once]

    def reset(self, seed: int) -> None:
        """Start a game at every table."""
        for index, (group, pool) in enumerate(zip(self._all, self._pools, strict=True)):
            pool.random, pool.past = self._opponents.random, self._opponents.past
            group.reset(seed + index)

    def change_rules(self) -> bool:
        """Draw the rules for the next rollout. Returns whether the tables' games may change."""
        if len(self._all) == self._at_once:
            return False
        drawn = self._opponents.random.choice(len(self._all), self._at_once, replace=False)
        self.groups = [self._all[index] for index in drawn]
        return True

    def states(self) -> Array:
        """(tables, width): all there is to know of each table."""
        return joined([observe_states(group.layout, group.tables.records) for group in self.groups])

    def decisions(self) -> Decisions:
        """Where the learner is asked now, and what it sees there."""
        self._asked = [group.decisions() for group in self.groups]
        numbered = (
            each._replace(rows=each.rows + place * self._count)
            for place, each in enumerate(self._asked)
        )
        return Decisions(*map(joined, zip(*numbered, strict=True)))

    def step(self, probabilities: Array) -> Outcome:
        """Sample the actions of those decisions from (n, 5) probabilities, and step every table."""
        parts = np.split(
            probabilities, np.cumsum([len(each.rows) for each in self._asked[:-1]], dtype=int)
        )
        outcomes = map(Group.step, self.groups, self._asked, parts)
        return Outcome(*map(joined, zip(*outcomes, strict=True)))


def joined(parts: Sequence[Array]) -> Array:
    """The groups' arrays as one, which for a single group is no copy."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
