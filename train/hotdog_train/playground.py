"""Tables at which the learner may hold any number of seats."""

from typing import NamedTuple

import numpy as np

from hotdog_env.engine import choosing
from hotdog_env.engine.state import WON, Array
from hotdog_env.engine.tables import Tables, show
from hotdog_env.seating import OUTSIDER, Seating
from hotdog_env.settings import Settings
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
        self.settings = Settings(settings.num_players, settings.rules, shaping=settings.shaping)
        self._tables, self._rivals = Tables(settings.tables, self.settings, "tables"), rivals
        self._seating = Seating(self._tables, [rivals], [rivals.name])

    def reset(self, seed: int) -> None:
        self._tables.seed(seed)
        self._restart(self._tables.rows)

    def overview(self) -> Array:
        """Each table from seat 0, whether or not that seat is asked."""
        rows = self._tables.rows
        return show(self.settings, self._tables.state, rows, np.zeros_like(rows))[0]

    def asked(self) -> Asked:
        rows, seats = self._seating.asked(OUTSIDER, self._tables.rows)
        return Asked(rows, seats, *show(self.settings, self._tables.state, rows, seats))

    def step(self, asked: Asked, probabilities: Array) -> tuple[Array, Array, Array]:
        """Sample the learner's moves and play. Returns them, all rewards, and which games ended."""
        tables, seating = self._tables, self._seating
        where, weights = (asked.rows, asked.seats), probabilities.astype(np.float64)
        choosing.choose(tables.games, tables.state, *where, weights, seating.actions)
        seating.consult_all(tables.rows)
        seating.step(tables.rows)
        rewards, ended = seating.rewards.astype(np.float32), tables.state["phase"] >= WON
        self._restart(np.flatnonzero(ended))
        return seating.actions[where], rewards, ended

    def _restart(self, rows: Array) -> None:
        self._seating.restart(rows)
        draws = self._rivals.random.random((len(rows), self.settings.players - 1))
        self._seating.cast[rows, 1:] = np.where(draws < self._rivals.learner_share, OUTSIDER, 0)
