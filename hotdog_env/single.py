"""One table, as a batch of one: what both PettingZoo forms are built on."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from hotdog_env.engine import chance, steps
from hotdog_env.engine.state import NUM_ACTIONS, TABLE, TRUNCATED, WON, Array
from hotdog_env.engine.steps import BEFORE, NOW
from hotdog_env.engine.tables import Tables
from hotdog_env.errors import NOT_RESET, HotDogError, OutOfOrderError, brief, whole_number
from hotdog_env.rules import Rules, label
from hotdog_env.settings import Settings, seed_bits
from hotdog_env.story import Story
from hotdog_env.table import Table, view


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """A table between two steps. Give it to `restore`; its fields are private."""

    _rules: Rules
    _players: int
    _table: bytes = dataclasses.field(repr=False)
    _retelling: tuple[bytes, tuple[int, ...]] = dataclasses.field(repr=False)
    _steps: int


class SingleGame:
    """The arrays are overwritten by each step: copy what is handed out."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        players = settings.players
        self._tables = Tables(1, settings)
        self._state = np.zeros(2, TABLE)
        self.actions = np.zeros(players, np.uint8)
        self.observations = np.zeros((players, settings.width), np.float32)
        self.masks = np.zeros((players, NUM_ACTIONS), np.int8)
        self.rewards = np.zeros(players, np.float64)
        self.replaced = np.zeros(players, np.bool_)
        self.summary = 0  # a bit for each seat that is asked; negative once the game is over
        self.steps = 0

    @property
    def terminated(self) -> bool:
        return self.summary == -WON

    @property
    def truncated(self) -> bool:
        return self.summary == -TRUNCATED

    def require_started(self) -> None:
        if not self.summary:
            raise OutOfOrderError(NOT_RESET)

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        if seed is not None:
            whole_number("seed", seed, 0)
        if options is not None or self.settings.has_start:
            self.settings.set_start(options)
        self._tables.seed(seed)
        steps.begin_one(self.settings.games, self._tables.state, self._state)
        self.steps = 0
        self._show()

    def step(self) -> None:
        """Play `actions`, in which masked ones are replaced."""
        self.steps += 1
        self.summary = steps.step_one(
            self.settings.games,
            self._state,
            self.actions,
            self.observations,
            self.masks,
            self.rewards,
            self.replaced,
        )

    def raw_table(self) -> Array:
        return self._state[NOW : NOW + 1].copy()

    def table(self) -> Table:
        self.require_started()
        story = Story(self.settings, self._state[BEFORE : BEFORE + 1])
        if self.steps:
            story.answer(self.actions.tolist())
        story.settle()
        return view(self.settings.games[0], self._state[NOW], story.events)

    def snapshot(self) -> Snapshot:
        self.require_started()
        now, before = self._state[NOW].tobytes(), self._state[BEFORE].tobytes()
        retelling = before, tuple(self.actions.tolist())
        return Snapshot(self.settings.rules, self.settings.players, now, retelling, self.steps)

    def restore(self, saved: Snapshot, seed: int | None) -> None:
        if not isinstance(saved, Snapshot) or len(saved._table) != TABLE.itemsize:
            raise HotDogError(f"restore takes what snapshot() returned, not {brief(saved)}")
        rules, players = self.settings.rules, self.settings.players
        if (saved._rules, saved._players) != (rules, players):
            raise HotDogError(
                f"the snapshot is of {saved._players} players under the rules "
                f"{label(saved._rules)}, but this table has {players} under {label(rules)}"
            )
        bits = None if seed is None else seed_bits(seed)
        before, self.actions[:] = saved._retelling
        self._state[:] = np.frombuffer(saved._table + before, TABLE)
        if bits is not None:
            steps.seed_tables(self._state[:1], np.array([bits], np.uint64), self._tables.rows)
            chance.rekey(self._state[NOW], 0)
        self._tables.adopt(self._state[:1], seeded=bits is not None)
        self.steps = saved._steps
        self._show()

    def _show(self) -> None:
        self.rewards[:] = self.replaced[:] = 0
        self.summary = steps.show_one(
            self.settings.games, self._state, self.observations, self.masks
        )
