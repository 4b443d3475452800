"""Taking the luck out at any table, with a learned value function as the control variate.

As in `luck.py`, a step's luck is V after it, less the mean of V over all that might have happened.
With three or four players too much might have, so the mean is sampled: the step is played again
from the same table, several times, with other chance and with actions drawn anew from the same
probabilities. Each replay has the very distribution of the real step, so the luck has mean zero
whatever V is. The sampling leaves 1/k of the variance that was there, for k replays.
The games of a deal share their replays' chance as they share the real one, so that what pairing
cancels of the one, it cancels of the other.
"""

import numpy as np

from hotdog_agents.policies.networks.value_network import ValueNetwork
from hotdog_env.engine.chance import seed_tables
from hotdog_env.engine.steps import restart_rows, step_rows
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.rollout.kernels import sample_actions
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.arrays import Array

REPLAYS_PER_SEAT = 6  # V is rougher at a larger table, which leaves less room for their noise
_TABLES_AT_ONCE = 1024  # whose replays are held in memory


class ResampledLuck:
    """A `StepListener` that adds up every seat's luck.

    Attributes:
        by_seat: (tables, seats) the luck so far, as a chance to win.
    """

    def __init__(self, tables: TableBatch, network: ValueNetwork) -> None:
        """Begin to count, at tables that wait for their games' first decision."""
        self._tables = tables
        self._network = network
        self._replays = REPLAYS_PER_SEAT * tables.layout.num_players
        self.by_seat = network.chances(tables.records)
        for rows in _chunks(tables.rows):
            replays = self._replays_of(rows)
            restart_rows(tables.games, replays, np.arange(len(replays)))
            self._take_off_mean(rows, replays)

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """Take off the mean of V after the step.

        Args:
            rows: (n,) the tables that are about to step.
            probabilities: (tables, seats, 5) what each seat's action was sampled from.
            actions: (tables, seats) those actions.
        """
        for chunk in _chunks(rows):
            replays = self._replays_of(chunk)
            self._step(replays, np.repeat(probabilities[chunk], self._replays, axis=0))
            self._take_off_mean(chunk, replays)

    def after_step(self, rows: Array) -> None:
        """Add V after the step."""
        self.by_seat[rows] += self._network.chances(self._tables.records.take(rows))

    def _replays_of(self, rows: Array) -> Array:
        """(n * replays,) copies of these tables, each with chance of its own."""
        replays = self._tables.records.take(np.repeat(rows, self._replays))
        numbers = np.tile(np.arange(self._replays), len(rows))
        seed_tables(replays, replays["key"].copy(), numbers, 0)
        replays["key"] = replays["stream"]  # for the rest of the game under way
        return replays

    def _step(self, replays: Array, probabilities: Array) -> None:
        """Play one step at each, from (n, seats, 5) probabilities."""
        games = self._tables.games
        shape = probabilities.shape[:2]
        rows, seats = np.indices(shape).reshape(2, -1)
        actions = np.zeros(shape, np.uint8)
        sample_actions(games, replays, rows, seats, probabilities.reshape(-1, NUM_ACTIONS), actions)
        rewards = np.zeros(shape)
        replaced = np.zeros(shape, np.bool_)
        step_rows(games, replays, np.arange(len(replays)), actions, rewards, replaced)

    def _take_off_mean(self, rows: Array, replays: Array) -> None:
        chances = self._network.chances(replays)
        self.by_seat[rows] -= chances.reshape(len(rows), self._replays, -1).mean(axis=1)


def _chunks(rows: Array) -> list[Array]:
    return [rows[start : start + _TABLES_AT_ONCE] for start in range(0, len(rows), _TABLES_AT_ONCE)]
