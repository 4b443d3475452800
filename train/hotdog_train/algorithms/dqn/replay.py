"""The memories of the value-based learners, and the making of transitions to put in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.support.common import Array
from hotdog_train.algorithms.common.games import Decisions, Outcome


class Transitions(NamedTuple):
    """n decisions, each with all that followed up to the same seat's next, or the game's end."""

    observations: Array  # (n, width)
    actions: Array  # (n,)
    rewards: Array  # (n,)
    next_observations: Array  # (n, width); zeros at the end
    next_masks: Array  # (n, 5); zeros at the end


class Memory:
    """Up to `capacity` rows of some columns. When full, it drops the oldest rows.

    As a `reservoir` it drops rows at random instead, so that it stays an even sample of all.
    """

    def __init__(self, capacity: int, reservoir: bool = False) -> None:
        self.columns: list[Array] = []
        self.offered = 0
        self._capacity = capacity
        self._reservoir = reservoir

    def __len__(self) -> int:
        return min(self.offered, self._capacity)

    def add(self, columns: Sequence[Array], random: np.random.Generator) -> None:
        """Offer rows."""
        if not self.columns:
            self.columns = [
                np.zeros((self._capacity, *new.shape[1:]), new.dtype) for new in columns
            ]
        numbers = self.offered + np.arange(len(columns[0]))
        self.offered += len(numbers)
        if self._reservoir:
            places = np.where(numbers < self._capacity, numbers, random.integers(numbers + 1))
        else:
            places = numbers % self._capacity
        kept = places < self._capacity
        for column, new in zip(self.columns, columns, strict=True):
            column[places[kept]] = new[kept]

    def sample(self, count: int, random: np.random.Generator) -> list[Array]:
        """That many rows at random, by column."""
        rows = random.integers(len(self), size=count)
        return [column.take(rows, axis=0) for column in self.columns]


class TransitionMaker:
    """Holds each seat's last decision until it knows what came of it."""

    def __init__(self, tables: int, seats: int, width: int) -> None:
        self._waiting = np.zeros((tables, seats), np.bool_)
        self._observations = np.zeros((tables, seats, width), np.float32)
        self._actions = np.zeros((tables, seats), np.int64)
        self._rewards = np.zeros((tables, seats), np.float32)

    def forget(self) -> None:
        """Drop the decisions that are waiting, since the tables now hold other games."""
        self._waiting[:] = False

    def step(self, decisions: Decisions, outcome: Outcome) -> Transitions:
        """Take in a step, and return the transitions that it completes."""
        asked = decisions.rows, decisions.seats
        again = self._waiting[asked]
        continued = self._complete(
            (decisions.rows[again], decisions.seats[again]),
            decisions.observations[again],
            decisions.masks[again],
        )
        self._waiting[asked] = True
        self._observations[asked] = decisions.observations
        self._actions[asked] = outcome.actions
        self._rewards[asked] = 0
        self._rewards += outcome.rewards

        over = np.nonzero(self._waiting & outcome.ended[:, None])
        self._waiting[over] = False
        no_masks = np.zeros((len(over[0]), NUM_ACTIONS), np.int8)
        finished = self._complete(over, np.zeros_like(self._observations[over]), no_masks)
        return Transitions(*map(np.concatenate, zip(continued, finished, strict=True)))

    def _complete(self, where: tuple[Array, ...], observations: Array, masks: Array) -> Transitions:
        held = self._observations[where], self._actions[where], self._rewards[where]
        return Transitions(*held, observations, masks)
