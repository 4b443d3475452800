"""`BatchEnv`: many tables, stepped at once."""

import itertools
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hotdog_env.engine.chance import seed_bits
from hotdog_env.engine.jit import inlined, kernel, unaliased
from hotdog_env.engine.rules import allows, is_over, legal_actions, seats
from hotdog_env.engine.state import TABLE_DTYPE, TRUNCATED, WON, Record
from hotdog_env.engine.steps import restart_table, step_table
from hotdog_env.game.actions import NUM_ACTIONS, check_actions, illegal_action
from hotdog_env.game.rules import RulesLike
from hotdog_env.observation.batch_writer import observe_tables, write_tables
from hotdog_env.observation.layout import PORTABLE, VERSION, Layout, check_version, layouts_for
from hotdog_env.observation.transposing import prefetch
from hotdog_env.observation.writer import observe_table
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array
from hotdog_env.support.errors import (
    NOT_RESET,
    HotDogError,
    OutOfOrderError,
    check_seed,
    raises_on_illegal,
    whole_number,
)
from hotdog_env.support.memory import ArrayPool

MAX_THREADS = 256


class BatchStep:
    """What `BatchEnv.reset` and `BatchEnv.step` return.

    Attributes:
        observations: (tables, seats, features) float32. A table that finished in this step
            already shows the start of its next game.
        masks: (tables, seats, 5) int8: 1 for each legal action.
        rewards: (tables, seats) float32.
        replaced: (tables, seats) bool: whose action was masked, and so replaced.
        terminated: (tables,) bool: where the game was won in this step.
        truncated: (tables,) bool: where it ran out of rounds.
        info: With portable features, `"rules"` is (tables,): each one's index in the list of rules.
    """

    def __init__(self, observations: NDArray[np.float32]) -> None:
        """A `BatchEnv` makes these, around the array that it writes `observations` into."""
        num_tables, num_players, _ = observations.shape
        self.observations = observations
        self.masks = np.empty((num_tables, num_players, NUM_ACTIONS), np.int8)
        self.rewards = np.zeros((num_tables, num_players), np.float32)
        self.replaced = np.zeros((num_tables, num_players), np.bool_)
        self.terminated = np.zeros(num_tables, np.bool_)
        self.truncated = np.zeros(num_tables, np.bool_)
        self.info: dict[str, Array] = {}
        # The tables that finished, as they ended. They are observed only if someone asks.
        self._ended: list[Array] = []
        self._layout: Layout | None = None
        self._finals_buffer: Array | None = None  # where those lie, once this result is reused
        self._finals: NDArray[np.float32] | None = None

    @property
    def final_observations(self) -> NDArray[np.float32]:
        """Shaped like `observations`: the end of the game at tables that finished, else zeros."""
        if self._finals is None:
            self._finals = np.zeros(self.observations.shape, np.float32)
            if self._layout is not None:
                seen = [observe_tables(self._layout, tables)[0] for tables in self._ended]
                self._finals[self.terminated | self.truncated] = np.concatenate(seen)
        return self._finals


class BatchEnv:
    """Tables that step together, with every seat played from outside. It is the fastest interface.

    A step is one opening of fists, or one die pick, at each table. A table whose game ends starts
    its next at once. `help(hotdog_v1)` describes the observations, actions and rewards.

    Attributes:
        num_tables: How many games are played side by side.
        num_players: The seats at each.
        rules: Their `Rules`.
        state_space: The bounds of a row of `state()`.
    """

    def __new__(cls, *arguments: Any, **keywords: Any) -> "BatchEnv":
        """Portable features have a class of their own, which keeps this one's step lean."""
        is_portable = PORTABLE in (keywords.get("features"), *arguments[4:5])
        return super().__new__(_PortableBatch if is_portable and cls is BatchEnv else cls)

    def __init__(
        self,
        num_tables: int = 4096,
        num_players: int = 2,
        rules: RulesLike | Sequence[RulesLike] = "standard",
        threads: int = 1,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        version: str = VERSION,
    ) -> None:
        """Make the tables. Call `reset` to start their games.

        Args:
            num_tables: How many games to play side by side.
            num_players: 2 to 4.
            rules: A preset, the path of a rules file, or a `Rules`. With portable features it
                may be a list, which each `reset` deals out evenly among the tables.
            threads: How many share a step: 1 to 256. The games do not depend on it.
            features: `"full"`; `"basic"`, without the fields that follow from the others; or
                `"portable"`, which has one width for many rules.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.
            on_illegal: `"replace"` plays a legal action for a masked one; `"raise"` refuses it.
            version: Of the environment. There is only `"v1"`.

        Raises:
            HotDogError: If an argument is not valid, or the tables would not fit in memory.
        """
        check_version(version)
        self._layouts = layouts_for(rules, num_players, features)
        layout = self._layouts[0]
        self._strict = raises_on_illegal(on_illegal)
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._tables = TableBatch(num_tables, layout, shaping)
        self.num_tables = self._tables.count
        self.num_players = layout.num_players
        self.rules = layout.rules
        self.state_space = layout.state_layout.vector_space()
        self._options: dict[str, Any] = {"threads": threads, "shaping": shaping}
        threads = min(threads, self.num_tables)
        edges = [self.num_tables * part // threads for part in range(threads + 1)]
        self._spans = list(itertools.pairwise(edges))  # each thread's tables
        self._shape = (self.num_tables, self.num_players, layout.width)
        self._actions = np.zeros(self._shape[:2], np.uint8)
        self._finals_buffer = np.empty(self.num_tables, TABLE_DTYPE)
        self._observation_pool = ArrayPool(self._shape)
        self._started = False
        self._executor: ThreadPoolExecutor | None = None
        self._executor_process = 0

    def reset(
        self,
        seed: int | None = None,
        options: Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None = None,
    ) -> BatchStep:
        """Start a game at every table.

        Args:
            seed: Decides all dice and coins. None goes on from the last seed, if there was one.
            options: `first_roller` (a seat) and `positions` (a space for each seat). Either may
                instead be a list with an entry for each table, and so may `options` itself. They
                hold for every restart until the next `reset`.

        Returns:
            The first observations and masks.

        Raises:
            HotDogError: If the seed or an option is not valid.
        """
        seed = check_seed(seed)
        tables = self._tables
        tables.set_start(options)
        tables.seed(seed)
        tables.restart(tables.rows)
        step = BatchStep(self._observation_pool.empty())
        layout = tables.layout
        write_tables(layout.games, layout.packed, tables.records, step.observations, step.masks)
        self._started = True
        return step

    def step(self, actions: ArrayLike, out: BatchStep | None = None) -> BatchStep:
        """Play one action for each seat at each table.

        Args:
            actions: (tables, seats) integers. A seat with nothing to decide passes with `STOP`.
            out: An earlier result to overwrite, so that no array is allocated.

        Returns:
            `out`, or else a result with fresh arrays.

        Raises:
            HotDogError: If `actions` or `out` does not fit, an action is masked under
                `on_illegal="raise"`, or `reset` has not been called. The games are then unchanged.
        """
        if not self._started:
            raise OutOfOrderError(NOT_RESET)
        if out is None:
            step = BatchStep(self._observation_pool.empty())
            finals_buffer = self._finals_buffer
        else:
            step = out
            finals_buffer = self._check_reusable(out)
        np.copyto(self._actions, check_actions(actions, self._actions.shape), casting="unsafe")
        if self._strict:
            self._refuse_illegal()
        observations = np.ascontiguousarray(step.observations)  # a copy only if `out` has gaps

        def play(span: tuple[int, int]) -> Array:
            start, stop = span
            finished = step_and_observe(
                self._tables.games,
                self._tables.layout.packed,
                self._tables.records,
                start,
                stop,
                self._actions,
                observations,
                step.masks,
                step.rewards,
                step.replaced,
                step.terminated,
                step.truncated,
                finals_buffer,
            )
            finals = finals_buffer[start : start + finished]
            # NumPy would copy records field by field, which takes many times as long as bytes do.
            return finals.view(np.uint8).copy().view(TABLE_DTYPE) if out is None else finals

        others = [self._workers().submit(play, span) for span in self._spans[1:]]
        step._ended = [play(self._spans[0]), *(other.result() for other in others)]
        step._layout = self._tables.layout
        step._finals = None
        if observations is not step.observations:
            step.observations[:] = observations
        return step

    def state(self) -> NDArray[np.float32]:
        """Show everything, hidden coins too, for a central critic.

        Returns:
            A row for each table, in `state_space`. Its entries by seat start with seat 0.

        Raises:
            HotDogError: If `reset` has not been called.
        """
        if not self._started:
            raise OutOfOrderError(NOT_RESET)
        return self._tables.states()

    def _check_reusable(self, out: BatchStep) -> Array:
        """Make sure that a kernel can write into `out`, and return its buffer for finals."""
        by_seat = (self.num_tables, self.num_players)
        wanted = {
            "observations": (self._shape, np.float32),
            "masks": ((*by_seat, NUM_ACTIONS), np.int8),
            "rewards": (by_seat, np.float32),
            "replaced": (by_seat, np.bool_),
            "terminated": ((self.num_tables,), np.bool_),
            "truncated": ((self.num_tables,), np.bool_),
        }
        for name, (shape, dtype) in wanted.items():
            array = getattr(out, name, None) if isinstance(out, BatchStep) else None
            if not isinstance(array, np.ndarray) or array.shape != shape:
                raise HotDogError(f"out must be a result of this batch, with {name} of {shape}")
            if array.dtype != dtype:
                raise HotDogError(f"out.{name} must be {np.dtype(dtype)}, not {array.dtype}")
            if not array.flags.writeable:
                raise HotDogError(f"out.{name} is read-only, so a step cannot be written into it")
        if out._finals_buffer is None:
            out._finals_buffer = np.empty(self.num_tables, TABLE_DTYPE)
        return out._finals_buffer

    def _refuse_illegal(self) -> None:
        tables = self._tables
        row, seat = first_illegal(tables.games, tables.records, self._actions)
        if row >= 0:
            _, masks = observe_table(tables.layout, tables.records, row)
            action = int(self._actions[row, seat])
            raise illegal_action(f"seat {seat} at table {row}", action, masks[seat])

    def _workers(self) -> ThreadPoolExecutor:
        if self._executor is None or self._executor_process != os.getpid():  # a fork has no threads
            self._executor = ThreadPoolExecutor(len(self._spans) - 1)
            self._executor_process = os.getpid()
        return self._executor

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_executor": None}


class _PortableBatch(BatchEnv):
    """A `BatchEnv` with portable features: one with full features for each of its rules."""

    _parts: Sequence[tuple[int, slice, BatchEnv]] = ()  # the rules' index, the tables, their batch

    def reset(self, seed: int | None = None, options: Any = None) -> BatchStep:
        """Start a game at every table. A seed also deals the rules out anew."""
        seeds = [check_seed(seed)] * len(self._layouts)
        if seed is not None or not self._parts:
            random = np.random.default_rng(None if seed is None else seed_bits(seed))
            dealt = np.sort(np.resize(random.permutation(len(self._layouts)), self.num_tables))
            edges = np.searchsorted(dealt, np.arange(len(self._layouts) + 1))
            self._parts = []
            for index in np.unique(dealt):
                first, end = edges[index : index + 2]
                rules = self._layouts[index].rules
                batch = BatchEnv(end - first, self.num_players, rules, **self._options)
                self._parts.append((index, slice(first, end), batch))
            if seed is not None:
                seeds[1:] = random.integers(2**63, size=len(seeds) - 1).tolist()
        steps = [batch.reset(seeds[index], options) for index, _, batch in self._parts]
        self._started = True
        return self._joined(steps, None)

    def step(self, actions: ArrayLike, out: BatchStep | None = None) -> BatchStep:
        """Play (tables, seats) actions. `out` is an earlier result to overwrite."""
        if not self._started:
            raise OutOfOrderError(NOT_RESET)
        if out is not None:
            self._check_reusable(out)
        actions = check_actions(actions, self._actions.shape)
        for _, tables, batch in self._parts if self._strict else ():
            batch._actions[:] = actions[tables]
            batch._refuse_illegal()
        return self._joined([batch.step(actions[tables]) for _, tables, batch in self._parts], out)

    def state(self) -> NDArray[np.float32]:
        """Show everything, hidden coins too, for a central critic."""
        if not self._started:
            raise OutOfOrderError(NOT_RESET)
        parts = ((self._layouts[index].state_layout, batch) for index, _, batch in self._parts)
        return np.concatenate([layout.shown(batch.state()) for layout, batch in parts])

    def _joined(self, steps: list[BatchStep], out: BatchStep | None) -> BatchStep:
        joined = out or BatchStep(self._observation_pool.empty())
        joined._finals = np.zeros(self._shape, np.float32)
        joined.info = {"rules": np.empty(self.num_tables, np.int64)}
        for (index, tables, _), step in zip(self._parts, steps, strict=True):
            shown = self._layouts[index].shown
            for name in ("masks", "rewards", "replaced", "terminated", "truncated"):
                getattr(joined, name)[tables] = getattr(step, name)
            joined.observations[tables] = shown(step.observations)
            joined.info["rules"][tables] = index
            if (ended := step.terminated | step.truncated).any():
                joined._finals[tables][ended] = shown(step.final_observations[ended])
        return joined


BLOCK = 128  # tables that are stepped and then observed, while they are still in cache


@inlined
def _step_each(
    game: Record,
    tables: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    observations: Array,
) -> None:
    for row in range(len(tables)):
        step_table(game, tables[row], actions[row], rewards[row], replaced[row])
        prefetch(observations[row])  # memory is fetched for the writer while the rules are played


@unaliased
def _step_block(
    game: Record,
    tables: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    observations: Array,
) -> None:
    """Step these tables. In each branch the compiler knows the seats, and unrolls over them."""
    if game.num_players == 2 and game.shaping == 0:  # noqa: SIM114
        _step_each(game, tables, actions, rewards, replaced, observations)
    elif game.num_players == 3 and game.shaping == 0:  # noqa: SIM114
        _step_each(game, tables, actions, rewards, replaced, observations)
    elif game.num_players == 4 and game.shaping == 0:
        _step_each(game, tables, actions, rewards, replaced, observations)
    else:
        _step_each(game, tables, actions, rewards, replaced, observations)


@kernel
def step_and_observe(
    games: Array,
    layouts: Array,
    tables: Array,
    start: int,
    stop: int,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    replaced: Array,
    terminated: Array,
    truncated: Array,
    finals: Array,
) -> int:
    """Step the tables from `start` to `stop`, restart those that finish, and return how many did.

    Those are copied as they ended into `finals`, one after the other from `start` on, which keeps
    the memory that is touched small.
    """
    game = games[0]
    finished = 0
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        block = slice(first, last)
        _step_block(
            game,
            tables[block],
            actions[block],
            rewards[block],
            replaced[block],
            observations[block],
        )
        for row in range(np.uint64(first), np.uint64(last)):
            table = tables[row]
            terminated[row] = table.phase == WON
            truncated[row] = table.phase == TRUNCATED
            if is_over(table):
                finals[start + finished] = table
                finished += 1
                restart_table(game, table)
        write_tables(games, layouts, tables[block], observations[block], masks[block])
    return finished


@kernel
def first_illegal(games: Array, tables: Array, actions: Array) -> tuple[int, int]:
    """The table and the seat of the first masked action, or (-1, -1)."""
    for row in range(len(tables)):
        for seat in seats(games[0]):
            if not allows(legal_actions(games[0], tables[row], seat), actions[row, seat]):
                return row, seat
    return -1, -1
