"""A batch of tables with their chance: what the batched interfaces share."""

from collections.abc import Sequence

import numpy as np

from hotdog_env.engine import steps
from hotdog_env.engine.state import NUM_ACTIONS, TABLE, Array
from hotdog_env.errors import HotDogError, whole_number
from hotdog_env.memory import check_fits
from hotdog_env.settings import Settings, seed_bits

MAX_TABLES = 10**15  # memory refuses far fewer


class Tables:
    """`count` tables of one game, in `state`."""

    def __init__(self, count: int, settings: Settings, name: str = "num_tables") -> None:
        self.count = whole_number(name, count, 1, MAX_TABLES)
        # A caller holds one step's observations while the next are written.
        outputs = 2 * settings.players * (4 * settings.width + 16)
        check_fits(self.count * (TABLE.itemsize + outputs + 32), f"{self.count:,} tables")
        self.settings = settings
        self.games = settings.games
        self.state = np.zeros(self.count, TABLE)
        self.rows = np.arange(self.count)
        self._seeded = False

    def seed(self, seed: int | Sequence[int | None] | None) -> None:
        """Ready the tables for a reset.

        A seed starts each table's episodes from 0. No seed goes on to the next episode if there
        has been a seed, and otherwise takes new entropy, each time. A list gives each table the
        games of a single environment with that seed.
        """
        if seed is None and self._seeded:
            return
        if isinstance(seed, list | tuple):
            if len(seed) != self.count:
                raise HotDogError(f"expected one seed or {self.count}, not {len(seed)}")
            seeds = np.array([seed_bits(each) for each in seed], np.uint64)
            steps.seed_tables(self.state, seeds, np.zeros_like(self.rows))
        else:
            self.seed_as(seed_bits(seed), self.rows)
        self._seeded = seed is not None

    def seed_as(self, bits: int, numbers: Array) -> None:
        """Make the tables those with these numbers under a seed."""
        steps.seed_tables(self.state, np.full(self.count, bits, np.uint64), numbers)

    def restart(self, rows: Array) -> None:
        steps.restart_rows(self.games, self.state, rows)

    def adopt(self, state: Array, seeded: bool) -> None:
        """Go on from these tables' episodes at the next reset."""
        self.state[:] = state
        self._seeded |= seeded


def show(settings: Settings, state: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
    """Fresh observations and masks, one for each (table, seat)."""
    observations = np.empty((len(rows), settings.width), np.float32)
    masks = np.empty((len(rows), NUM_ACTIONS), np.int8)
    steps.show_seats(settings.games, state, rows, seats, observations, masks)
    return observations, masks
