"""One table, stepped with one compiled call: what both PettingZoo forms are built on."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_env.engine.chance import redeal, seed_bits, seed_tables, set_episode
from hotdog_env.engine.compose import new_tables
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.narrator import Narrator, events_of, retell
from hotdog_env.engine.rules import is_asked, is_over
from hotdog_env.engine.state import DECIDING, TABLE_DTYPE, TRUNCATED, WON
from hotdog_env.engine.steps import restart_table, step_table
from hotdog_env.engine.viewing import view_table
from hotdog_env.game.actions import NUM_ACTIONS, REFILL
from hotdog_env.game.rules import Rules, label
from hotdog_env.game.start import FirstRound
from hotdog_env.game.views import Event, Table, seen_by
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_states, write_seat
from hotdog_env.records.writing import append_game, game_line
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array
from hotdog_env.support.errors import (
    NOT_RESET,
    HotDogError,
    OutOfOrderError,
    brief,
    check_seat,
    check_seed,
)
from hotdog_env.support.files import StrPath

# The table is kept twice: as it is, and as it was before the last step, from which that step's
# events can be told if anyone asks.
NOW, BEFORE = range(2)
# What `_advance` does before it shows the table.
_NOTHING, _STEP, _RESTART = range(3)


@kernel
def _advance(
    task: int,
    games: Array,
    layouts: Array,
    tables: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    observations: Array,
    masks: Array,
) -> tuple[int, bool]:
    """Do the task, and write what the seats see. One kernel compiles sooner than three.

    Returns:
        The `summary` and `quiet` of `SingleTable`.
    """
    game = games[0]
    table = tables[NOW]
    if task != _NOTHING:
        tables[BEFORE] = table
    if task == _STEP:
        step_table(game, table, actions, rewards, replaced)
    elif task == _RESTART:
        restart_table(game, table)
    asked = 0
    quiet = True
    for seat in range(game.num_players):
        write_seat(game, layouts[0], table, seat, observations[seat], masks[seat])
        asked |= is_asked(table, seat) << seat
        quiet &= (rewards[seat] == 0) & (not replaced[seat])
    return (-int(np.int64(table.phase)) if is_over(table) else asked), quiet


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """A table between two steps. Give it to `restore`; its fields are private."""

    _rules: Rules
    _num_players: int
    _tables: bytes = dataclasses.field(repr=False)
    _last_actions: tuple[int, ...] = dataclasses.field(repr=False)
    _steps: int
    _refills: tuple[tuple[int, ...], ...] = dataclasses.field(repr=False)
    _known_events: tuple[Event, ...] | None = dataclasses.field(repr=False)


class SingleTable:
    """One game. Each step overwrites the arrays, so copy what is handed out.

    Attributes:
        actions: (seats,) uint8: what was played in the last step.
        observations: (seats, width) float32.
        masks: (seats, 5) int8.
        seen: For each seat, its rows of those two.
        rewards: (seats,) float64, of the last step.
        replaced: (seats,) bool: whose last action was masked.
        summary: 0 before the first reset; then a bit for each seat that is asked; and once the
            game is over, its phase negated.
        quiet: Whether the last step paid nothing, and replaced no action.
        steps: How many have been played in this game.
    """

    def __init__(self, layout: Layout, shaping: float) -> None:
        self.layout = layout
        self._dealer = TableBatch(1, layout, shaping)  # knows the seed, and starts each game
        self._games = self._dealer.games
        self._tables = new_tables(2)
        self._has_start = False
        # What dealing hidden coins again needs. By seat, the coins that were out at each refill
        # of this round; and the events, after a new deal or stated draws, which chance cannot tell.
        self._notes_refills = layout.rules.hidden and layout.rules.refill
        self._refills = self._no_refills()
        self._known_events: tuple[Event, ...] | None = None
        # What a record needs: the table before the game, and the actions since. `restore` ends it.
        self._before_game = b""
        self._history: bytearray | None = None
        self.actions = np.zeros(layout.num_players, np.uint8)
        self.observations = np.zeros((layout.num_players, layout.written.width), np.float32)
        self.masks = np.zeros((layout.num_players, NUM_ACTIONS), np.int8)
        self.rewards = np.zeros(layout.num_players, np.float64)
        self.replaced = np.zeros(layout.num_players, np.bool_)
        self.summary = 0
        self.quiet = True
        self.steps = 0
        self._make_views()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_action_bytes"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_views()  # a copy of a view no longer shares its array's memory

    @property
    def terminated(self) -> bool:
        """Whether the game is won."""
        return self.summary == -WON

    @property
    def truncated(self) -> bool:
        """Whether the game has run out of rounds."""
        return self.summary == -TRUNCATED

    def require_started(self) -> None:
        """Refuse a call that comes before the first `reset`."""
        if not self.summary:
            raise OutOfOrderError(NOT_RESET)

    def reset(self, seed: object, options: object) -> None:
        """Start a game."""
        checked_seed = check_seed(seed)
        if options is not None or self._has_start:  # the usual reset has nothing to set or undo
            self._dealer.set_position(options)
            self._has_start = options is not None
        dealer = self._dealer
        dealer.seed(checked_seed)
        self._before_game = dealer.records.tobytes()
        self.steps = 0
        self._history = bytearray()
        self._refills = self._no_refills()
        self._known_events = None
        if dealer.first_round is not None:
            self._start_as_stated(dealer.first_round)
            return
        self._table_bytes[NOW] = self._dealer_bytes
        self._take_up(_RESTART)
        self._dealer_bytes[:] = self._table_bytes[NOW]

    def step(self, answers: bytearray) -> None:
        """Play an action for each seat. Masked ones are replaced."""
        self.steps += 1
        self._known_events = None
        self._action_bytes[:] = answers
        self.summary, self.quiet = _advance(_STEP, *self._arrays)
        if self._history is not None:
            self._history += self._action_bytes
        if self._notes_refills:
            self._note_refills()

    def state(self) -> Array:
        """(width,) all there is to know of the table."""
        self.require_started()
        state: Array = observe_states(self.layout, self._tables[NOW : NOW + 1])[0]
        return state

    def table(self, seat: object = None) -> Table:
        """Everything, or what one seat may know, with the events of the last step."""
        self.require_started()
        looking = check_seat(seat, self.layout.num_players)
        table = view_table(self._games[0], self._tables[NOW], self._events())
        return table if looking is None else seen_by(table, self.layout.rules, looking)

    def record(self, path: StrPath, names: Sequence[str]) -> None:
        """Add the game so far to a record file, with these names for its seats."""
        self.require_started()
        if self._history is None:
            raise HotDogError("a game that has gone on from a snapshot cannot be recorded")
        actions = np.array(self._history, np.uint8).reshape(-1, len(names))
        stated = self._dealer.first_round
        before = np.frombuffer(self._before_game, TABLE_DTYPE)
        line = game_line(self._games, before, actions, names, stated=stated)
        append_game(path, self.layout.rules, len(names), line)

    def snapshot(self) -> Snapshot:
        """A frozen copy of the table."""
        self.require_started()
        return Snapshot(
            self.layout.rules,
            self.layout.num_players,
            self._tables.tobytes(),
            tuple(self.actions.tolist()),
            self.steps,
            tuple(map(tuple, self._refills)),
            self._known_events,
        )

    def restore(self, saved: Snapshot, seed: object, seat: object) -> None:
        """Go back to a snapshot. A seed deals anew what is to come, and what `seat` cannot see."""
        self._check_snapshot(saved)
        searcher = check_seat(seat, self.layout.num_players)
        if searcher is not None and seed is None:
            raise HotDogError("to deal again what a seat cannot see, restore needs a seed")
        bits = None if seed is None else seed_bits(seed)
        self._tables[:] = np.frombuffer(saved._tables, TABLE_DTYPE)
        self.actions[:] = saved._last_actions
        self.steps = saved._steps
        self._history = None
        self._refills = [list(counts) for counts in saved._refills]
        self._known_events = saved._known_events
        now = self._tables[NOW : NOW + 1]
        if bits is not None:
            seed_tables(now, np.array([bits], np.uint64), self._dealer.rows, 0)
            set_episode(now[0], 0)
        if searcher is not None and self.layout.rules.hidden:
            self._redeal_rivals(searcher, np.random.default_rng(bits))
        self._dealer.continue_from(now, seeded=bits is not None)
        self._take_up(_NOTHING)

    def _make_views(self) -> None:
        """Make once what would take much of a step's time. Bytes copy faster than records."""
        self.seen = list(zip(self.observations, self.masks, strict=True))
        self._action_bytes = self.actions.data
        self._table_bytes = self._tables.view(np.uint8).reshape(len(self._tables), -1)
        self._dealer_bytes = self._dealer.records.view(np.uint8)
        self._arrays = (
            self._games,
            self.layout.written.packed,
            self._tables,
            self.actions,
            self.rewards,
            self.replaced,
            self.observations,
            self.masks,
        )

    def _start_as_stated(self, first_round: FirstRound) -> None:
        dealer = self._dealer
        narrator = Narrator(self._games, dealer.records)
        narrator.begin_next_game(first_round)
        self._known_events = events_of(retell(narrator, []))
        self._table_bytes[BEFORE] = self._dealer_bytes
        dealer.restart(dealer.rows)
        self._table_bytes[NOW] = self._dealer_bytes
        if self._tables[NOW]["round"] == 1:
            self._refills = [_refills_among(each) for each in first_round.draws]
        self._take_up(_NOTHING)

    def _events(self) -> tuple[Event, ...]:
        if self._known_events is not None:
            return self._known_events
        narrator = Narrator(self._games, self._tables[BEFORE : BEFORE + 1])
        if not self.steps:
            narrator.begin_next_game(None)
        return events_of(retell(narrator, [self.actions] if self.steps else []))

    def _no_refills(self) -> list[list[int]]:
        return [[] for _ in range(self.layout.num_players)]

    def _note_refills(self) -> None:
        now, before = self._tables
        if now["round"] != before["round"]:
            self._refills = self._no_refills()
            return
        for seat in np.flatnonzero(self.actions == REFILL):
            self._refills[seat].append(int(before["players"][seat]["on_table"]))

    def _redeal_rivals(self, searcher: int, random: np.random.Generator) -> None:
        game = self._games[0]
        table = self._tables[NOW]
        as_it_was = view_table(game, table, self._events())
        self._known_events = seen_by(as_it_was, self.layout.rules, searcher).events
        if table["phase"] != DECIDING:  # the coins have been turned up
            return
        for seat in range(self.layout.num_players):
            if seat != searcher:
                redeal(game, table["players"][seat], self._refills[seat], random)

    def _check_snapshot(self, saved: object) -> None:
        if not isinstance(saved, Snapshot) or len(saved._tables) != self._tables.nbytes:
            raise HotDogError(f"restore takes what snapshot() returned, not {brief(saved)}")
        rules = self.layout.rules
        num_players = self.layout.num_players
        if saved._rules != rules or saved._num_players != num_players:
            raise HotDogError(
                f"the snapshot is of {saved._num_players} players under the rules "
                f"{label(saved._rules)}, but this table has {num_players} under {label(rules)}"
            )

    def _take_up(self, task: int) -> None:
        """Show a table that no step has led to."""
        self.rewards.fill(0)
        self.replaced.fill(False)
        self.summary, self.quiet = _advance(task, *self._arrays)


def _refills_among(draws: list[Any]) -> list[int]:
    """How many coins a seat had on the table at each refill in its stated draws."""
    refills = [index for index, entry in enumerate(draws) if entry == "refill"]
    return [index - last - 1 for last, index in zip([-1, *refills], refills, strict=False)]
