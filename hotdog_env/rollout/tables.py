"""`TableBatch`: many tables of one game, with their seeds."""

from collections.abc import Sequence

import numpy as np

from hotdog_env.engine.chance import play_chance, seed_bits, seed_tables
from hotdog_env.engine.compose import new_tables, set_starts
from hotdog_env.engine.narrator import Narrator
from hotdog_env.engine.state import NO_SEAT, TABLE_DTYPE, TRUNCATED, WON, pack_game
from hotdog_env.engine.steps import restart_rows
from hotdog_env.engine.viewing import view_table
from hotdog_env.game.rules import check_shaping
from hotdog_env.game.start import FirstRound, Start, check_first_round, check_start, check_starts
from hotdog_env.game.views import Event, Table
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats, observe_states
from hotdog_env.rollout.kernels import draw_seats
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, whole_number
from hotdog_env.support.memory import check_fits

MAX_TABLES = 10**15  # memory refuses far fewer
_BYTES_BESIDE_OBSERVATION = 16  # for each seat: its mask, reward, action and flags
_BYTES_BESIDE_TABLE = 32  # for each table: its row number, seed and flags


class TableBatch:
    """Tables that share rules, a layout and a seed. `rows` is always (n,) int64, and picks some.

    Attributes:
        layout: What their observations hold; it has the rules and the number of players.
        count: How many there are.
        rows: All their rows.
        games: The packed game, for kernels.
        records: (count,) the engine's tables, for kernels.
        first_round: What is stated of each game's first round. Only a single table has one.
    """

    def __init__(
        self, count: int, layout: Layout, shaping: float = 0.0, count_name: str = "num_tables"
    ) -> None:
        """`shaping` is the reward for a space of lead. An error calls the count `count_name`."""
        shaping = check_shaping(shaping)
        self.count = whole_number(count_name, count, 1, MAX_TABLES)
        check_fits(self.count * _bytes_per_table(layout), f"{self.count:,} tables")
        self.layout = layout
        self.games = pack_game(layout.rules, layout.num_players, shaping)
        self.records = new_tables(self.count)
        self.rows = np.arange(self.count)
        self.first_round: FirstRound | None = None
        self._seeded = False

    def set_start(self, options: object) -> None:
        """Begin the games to come as the options of a `reset` say. A bad value changes nothing."""
        layout = self.layout
        self._place_dogs(check_starts(options, layout.rules, layout.num_players, self.count))

    def set_position(self, options: object) -> None:
        """As `set_start`, for a single table, whose options may also have `dice` and `draws`."""
        layout = self.layout
        start = check_start(options, layout.rules, layout.num_players)
        first_round = check_first_round(options, layout.num_players)
        if first_round is not None:
            Narrator(self.games, self.records).begin_next_game(first_round)  # a trial, on a copy
        self.first_round = first_round
        self._place_dogs([start])

    def _place_dogs(self, starts: Sequence[Start]) -> None:
        rollers = [NO_SEAT if each.first_roller is None else each.first_roller for each in starts]
        set_starts(self.records, rollers, [each.positions for each in starts])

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
            seed_tables(self.records, seeds, np.zeros_like(self.rows), 0)
        else:
            self.seed_deals(seed, self.rows, 0)
        self._seeded = seed is not None

    def seed_deals(self, seed: object, deals: Array, episode: int) -> None:
        """Give each table the chance of table number `deals[row]`, from this episode on."""
        seeds = np.full(self.count, seed_bits(seed), np.uint64)
        seed_tables(self.records, seeds, deals, episode)

    def continue_from(self, tables: Array, seeded: bool) -> None:
        """At the next reset, go on from the episodes of these tables."""
        self.records["stream"] = tables["stream"]
        self.records["episode"] = tables["episode"]
        self._seeded |= seeded

    def restart(self, rows: Array) -> None:
        """Start the next game at these tables, and play up to its first decision."""
        if self.first_round is None:
            restart_rows(self.games, self.records, rows)
            return
        narrator = Narrator(self.games, self.records)
        narrator.begin_next_game(self.first_round)
        self.records[:] = narrator.tables
        play_chance(self.games[0], self.records[0], None)

    def observe(self, rows: Array, seats: Array) -> tuple[Array, Array]:
        """Fresh observations and masks, one for each (table, seat)."""
        return observe_seats(self.layout, self.records, rows, seats)

    def states(self) -> Array:
        """All there is to know of each table: (count, width) in `layout.state_layout`."""
        return observe_states(self.layout, self.records)

    def view(self, row: int, events: tuple[Event, ...] = ()) -> Table:
        """One table as a spectator sees it."""
        return view_table(self.games[0], self.records[row], events)

    def finished(self, rows: Array) -> Array:
        """Those of `rows` whose game is over."""
        finished: Array = rows[self.records["phase"][rows] >= WON]
        return finished

    def random_seats(self, rows: Array) -> Array:
        """A seat at each of these tables, drawn by its own chance for this episode."""
        seats = np.empty_like(rows)
        draw_seats(self.games, self.records, rows, seats)
        return seats

    @property
    def terminated(self) -> Array:
        """(count,) bool: the game is won."""
        won: Array = self.records["phase"] == WON
        return won

    @property
    def truncated(self) -> Array:
        """(count,) bool: the game has run out of rounds."""
        cut: Array = self.records["phase"] == TRUNCATED
        return cut

    @property
    def winners(self) -> Array:
        """(count,) the seat that has won, or `NO_SEAT`."""
        return self.records["winner"].copy()

    @property
    def rounds(self) -> Array:
        """(count,) the round that each game is in, counting from 1."""
        return self.records["round"].copy()


def _bytes_per_table(layout: Layout) -> int:
    per_seat = np.dtype(np.float32).itemsize * layout.width + _BYTES_BESIDE_OBSERVATION
    held_steps = 2  # a caller holds one step's results while the next are written
    return TABLE_DTYPE.itemsize + _BYTES_BESIDE_TABLE + held_steps * layout.num_players * per_seat
