"""`BatchEnv`: many tables, stepped at once."""

import itertools
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hotdog_env.engine import steps
from hotdog_env.engine.state import NUM_ACTIONS
from hotdog_env.engine.tables import Tables, show
from hotdog_env.errors import NOT_RESET, HotDogError, OutOfOrderError, whole_number
from hotdog_env.memory import Recycler
from hotdog_env.rules import RulesLike
from hotdog_env.settings import Settings, check_actions, illegal_action

MAX_THREADS = 256


class BatchStep:
    """What `BatchEnv.reset` and `BatchEnv.step` return.

    `observations`, `masks`, `rewards` and `replaced` are indexed (table, seat, ...), `terminated`
    and `truncated` by table. A table that finished already shows the start of its next game.
    """

    def __init__(self, observations: NDArray[np.float32]) -> None:
        tables, players, _ = observations.shape
        self.observations = observations
        self.masks = np.empty((tables, players, NUM_ACTIONS), np.int8)
        self.rewards = np.zeros((tables, players), np.float32)
        self.replaced = np.zeros((tables, players), np.bool_)
        self.terminated = np.zeros(tables, np.bool_)
        self.truncated = np.zeros(tables, np.bool_)
        self._packed: list[NDArray[np.float32]] = []  # the rows of the finished tables alone
        self._room: NDArray[np.float32] | None = None  # where they lie, in a reused result
        self._finals: NDArray[np.float32] | None = None

    @property
    def final_observations(self) -> NDArray[np.float32]:
        """Shaped like `observations`: the end of the game at tables that finished, else zeros."""
        if self._finals is None:
            self._finals = np.zeros(self.observations.shape, np.float32)
            if self._packed:
                self._finals[self.terminated | self.truncated] = np.concatenate(self._packed)
        return self._finals


class BatchEnv:
    """Tables that step together. A finished table restarts at once."""

    def __init__(
        self,
        num_tables: int = 4096,
        num_players: int = 2,
        rules: RulesLike = "standard",
        threads: int = 1,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
    ) -> None:
        self._settings = Settings(num_players, rules, features, shaping, on_illegal)
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._tables = Tables(num_tables, self._settings)
        self.num_tables = self._tables.count
        self.num_players = self._settings.players
        self.rules = self._settings.rules
        threads = min(threads, self.num_tables)
        edges = [self.num_tables * part // threads for part in range(threads + 1)]
        self._spans = list(itertools.pairwise(edges))
        self._shape = (self.num_tables, self.num_players, self._settings.width)
        self._actions = np.zeros(self._shape[:2], np.uint8)
        self._room = np.empty(self._shape, np.float32)
        self._recycler = Recycler(self._shape)
        self._started = False
        self._pool: tuple[int, ThreadPoolExecutor] | None = None

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> BatchStep:
        """Start a game at every table. `options` also hold for the restarts that follow."""
        if seed is not None:
            whole_number("seed", seed, 0)
        self._settings.set_start(options)
        tables, step = self._tables, BatchStep(self._recycler.empty())
        tables.seed(seed)
        tables.restart(tables.rows)
        steps.show_all(tables.games, tables.state, step.observations, step.masks)
        self._started = True
        return step

    def step(self, actions: ArrayLike, out: BatchStep | None = None) -> BatchStep:
        """Play one action for each (table, seat).

        The result is fresh, unless an earlier result is given as `out`: that is then overwritten
        and returned, and no array is allocated.
        """
        if not self._started:
            raise OutOfOrderError(NOT_RESET)
        if out is None:
            step, room = BatchStep(self._recycler.empty()), self._room
        else:
            step, room = out, self._checked_room(out)
        np.copyto(self._actions, check_actions(actions, self._actions.shape), casting="unsafe")
        if self._settings.strict:
            self._refuse_illegal()

        def play(span: tuple[int, int]) -> NDArray[np.float32]:
            finished = steps.step_all(
                self._tables.games,
                self._tables.state,
                *span,
                self._actions,
                step.observations,
                step.masks,
                step.rewards,
                step.replaced,
                step.terminated,
                step.truncated,
                room,
            )
            finals = room[span[0] : span[0] + finished]
            return finals.copy() if out is None else finals

        others = [self._workers().submit(play, span) for span in self._spans[1:]]
        step._packed = [play(self._spans[0]), *(other.result() for other in others)]
        step._finals = None
        return step

    def _checked_room(self, out: BatchStep) -> NDArray[np.float32]:
        """Kernels do not check bounds, so every array of `out` must be as this batch made it."""
        tables, players, _ = self._shape
        shapes = {
            "observations": self._shape,
            "masks": (tables, players, NUM_ACTIONS),
            "rewards": (tables, players),
            "replaced": (tables, players),
            "terminated": (tables,),
            "truncated": (tables,),
        }
        for name, shape in shapes.items():
            if getattr(getattr(out, name, None), "shape", None) != shape:
                raise HotDogError(f"out must be a result of this batch, with {name} of {shape}")
        if out._room is None:
            out._room = np.empty(self._shape, np.float32)
        return out._room

    def _refuse_illegal(self) -> None:
        index = steps.first_illegal(self._tables.games, self._tables.state, self._actions)
        if index >= 0:
            row, seat = divmod(index, self.num_players)
            _, masks = show(self._settings, self._tables.state, np.array([row]), np.array([seat]))
            action = int(self._actions[row, seat])
            raise illegal_action(f"seat {seat} at table {row}", action, masks[0])

    def _workers(self) -> ThreadPoolExecutor:
        if self._pool is None or self._pool[0] != os.getpid():  # threads do not survive a fork
            self._pool = os.getpid(), ThreadPoolExecutor(len(self._spans) - 1)
        return self._pool[1]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pool": None}
