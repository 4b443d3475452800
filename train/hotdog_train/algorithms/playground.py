"""Tables at which the learner may hold any number of seats."""

from typing import NamedTuple

import numpy as np

from hotdog_env.observation import Layout
from hotdog_env.rollout import EXTERNAL, Runner, TableBatch
from hotdog_env.support import Array
from hotdog_train.algorithms.rivals import Rivals
from hotdog_train.settings import TrainSettings


class Asked(NamedTuple):
    """The learner's decisions of one step."""

    rows: Array
    seats: Array
    observations: Array
    masks: Array


class Playground:
    """Seat 0 is always the learner's. The first roller is random, so no seat is special."""

    def __init__(self, settings: TrainSettings, rivals: Rivals) -> None:
        self.layout = Layout(settings.rules, settings.num_players)
        self._tables = TableBatch(settings.tables, self.layout, settings.shaping, "tables")
        self._rivals = rivals
        self._runner = Runner(self._tables, [rivals], [rivals.name])

    def reset(self, seed: int) -> None:
        self._tables.seed(seed)
        self._restart(self._tables.rows)

    def overview(self) -> Array:
        """Each table's state, for the critic."""
        return self._tables.states()

    def asked(self) -> Asked:
        rows, seats = self._runner.external_decisions(self._tables.rows)
        return Asked(rows, seats, *self._tables.observe(rows, seats))

    def step(self, asked: Asked, probabilities: Array) -> tuple[Array, Array, Array]:
        """Sample the learner's moves and play. Returns them, all rewards, and which games ended."""
        tables = self._tables
        runner = self._runner
        runner.submit_probabilities(asked.rows, asked.seats, probabilities.astype(np.float64))
        runner.step(tables.rows)
        rewards = runner.claim_rewards(tables.rows).astype(np.float32)
        ended = tables.terminated | tables.truncated
        self._restart(np.flatnonzero(ended))
        return runner.played(asked.rows, asked.seats), rewards, ended

    def _restart(self, rows: Array) -> None:
        self._runner.restart(rows)
        draws = self._rivals.random.random((len(rows), self.layout.num_players - 1))
        seating = np.full((len(rows), self.layout.num_players), EXTERNAL)
        seating[:, 1:] = np.where(draws < self._rivals.learner_share, EXTERNAL, 0)
        self._runner.seat(rows, seating)
