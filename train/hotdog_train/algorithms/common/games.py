"""`TrainingGames`: tables at which the learner may hold any number of seats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.runner import Runner, StepListener
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.arrays import Array
from hotdog_train.algorithms.common.opponents import OpponentPool
from hotdog_train.algorithms.settings import LearnerSettings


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


class TrainingGames:
    """Seat 0 is always the learner's. Unless the first roller is set, no seat is special.

    Attributes:
        tables: The tables, to read.
    """

    def __init__(
        self, settings: LearnerSettings, opponents: OpponentPool, keep_probabilities: bool = False
    ) -> None:
        """`keep_probabilities` is for a listener that needs what each seat sampled from."""
        layout = Layout(settings.rules, settings.num_players)
        self.tables = TableBatch(settings.tables, layout, settings.shaping, "tables")
        self.tables.set_start(settings.start_options())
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
        return Decisions(rows, seats, *self.tables.observe(rows, seats))

    def step(
        self, decisions: Decisions, probabilities: Array, listeners: Sequence[StepListener] = ()
    ) -> Outcome:
        """Sample the learner's actions from (n, 5) probabilities, and step every table once."""
        runner = self._runner
        probabilities = np.ascontiguousarray(probabilities, np.float64)
        runner.submit_probabilities(decisions.rows, decisions.seats, probabilities)
        runner.step(self.tables.rows, listeners)
        actions = runner.played(decisions.rows, decisions.seats).astype(np.int64)
        rewards = runner.claim_rewards(self.tables.rows).astype(np.float32)
        ended = self.tables.terminated | self.tables.truncated
        self._restart(np.flatnonzero(ended))
        return Outcome(actions, rewards, ended)

    def _restart(self, rows: Array) -> None:
        self._runner.restart(rows)
        draws = self._opponents.random.random((len(rows), self.tables.layout.num_players))
        learners = draws < self._opponents.learner_share
        learners[:, 0] = True
        self._runner.seat(rows, np.where(learners, EXTERNAL, 0))
