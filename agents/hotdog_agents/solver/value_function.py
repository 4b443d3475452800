"""The solution, opened at any position: what `optimal`, hints and luck correction all consult."""

import threading
from collections.abc import Callable

import numpy as np

from hotdog_agents.solver import lookahead, rounds
from hotdog_agents.solver.positions import Positions, part_of, read_positions
from hotdog_agents.solver.race import Race, in_order
from hotdog_agents.solver.rounds import ALONE, BEATEN, FIRST, MIDDLE, SECOND, RoundSolver
from hotdog_agents.solver.sides import MOVES
from hotdog_agents.solver.size import GameSize
from hotdog_agents.solver.solution import values_to_play_by
from hotdog_env.game import (
    DRAW,
    NUM_ACTIONS,
    SCORE_CAP,
    STOP,
    TAKE_DIE_0,
    Rules,
    without_round_limit,
)
from hotdog_env.observation import Layout, ObservationReader
from hotdog_env.support import Array, Progress, silent

ROWS_BYTES = 256 * 2**20  # solved rounds are kept up to this; the presets' all fit
EXTRA_DRAWS = 3  # how far past the first refill a round is solved for play
_MAX_PAIRS = 1e6


class ValueFunction:
    """Rounds are solved when first met, and then kept. Values are the roller's chance to win."""

    def __init__(self, rules: Rules, values: Array) -> None:
        self.rules = rules
        size = GameSize.of(rules)
        size.check_solvable()
        self.exact, self.race = size.finite, Race(rules)
        self.reader = ObservationReader(Layout(rules, 2), "the solver")
        self.values = values
        # `Race.after` tables: for this round's roller, and for the player who rolls next.
        self.after, self.after_waiting = self.race.after_rolling(self.values), self.race.blank(0)
        self.after_waiting[:-1, :-1] = self.values
        outcomes = self.race.outcomes(self.after, *self.race.everywhere())
        self.outcomes = outcomes = in_order(outcomes, upper=False).reshape(-1, 5)
        # Each round is scaled to 0..1, so that float32 keeps its precision in lopsided games.
        self._floor, self._span = outcomes.min(axis=1), np.ptp(outcomes, axis=1)
        self._outcomes = (outcomes - self._floor[:, None]) / np.maximum(self._span, 1e-300)[:, None]

        reach = size.top + 1 if size.finite else min(size.top + EXTRA_DRAWS, size.deepest)
        self._solver = solver = RoundSolver(size, reach)
        fitting = int(np.sum(np.diff(solver.layers.first) ** 2 <= _MAX_PAIRS)) - 1
        self._horizon = solver.deepest if size.finite else max(solver.top, fitting)
        self.sides = solver.sides
        # Leave room to look three draws ahead.
        room = self.sides.cap - 3 * max(rules.coins)
        self._most = max(room, 2 * sum(rules.coins) if size.finite else 2)
        self._book, length = self._index()
        capacity = int(np.clip(ROWS_BYTES // (4 * length), 1, len(outcomes)))
        self._rows = np.empty((capacity, length), np.float32)
        self._slot, self._used = np.full(len(outcomes), -1), 0
        self._memo = np.zeros(2**18, lookahead.MEMO)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Rules, Array]]:
        return ValueFunction, (self.rules, self.values)

    def policy(self, at: Positions) -> Array:
        """(n, 5): how often perfect play takes each action, for the observer."""
        out = np.zeros((len(at.roll), NUM_ACTIONS))
        drawing, picking = at.sides[:, 0] >= self.sides.first_hand, at.first[:, 0]
        out[~drawing & ~picking, STOP] = 1
        if drawing.any():
            hands = part_of(at, drawing)
            out[drawing, :MOVES] = self.mixes(self.asked(hands), hands.rolling)
        if picking.any():
            out[picking, TAKE_DIE_0 + self.picks(part_of(at, picking)).argmax(axis=1)] = 1
        return out

    def read(self, observations: Array, lowered: bool = True) -> Positions:
        """Without `lowered`, the positions must lie within one draw of an exact one."""
        most = self._most if lowered else SCORE_CAP
        return read_positions(self.reader, self.race, self.sides, observations, most)

    def asked(self, at: Positions) -> Array:
        """(n, 3): the round, the roller's side and the other's."""
        order = np.where(at.rolling[:, None], [0, 1], [1, 0])
        spaces, sides = (np.take_along_axis(pair, order, axis=1) for pair in (at.spaces, at.sides))
        return np.column_stack([self.round_at(spaces[:, 0], spaces[:, 1], at.roll), sides])

    def round_at(self, roller: int | Array, other: int | Array, roll: Array) -> Array:
        number: Array = (roller * self.race.kennel + other) * len(self.race.chance) + roll
        return number

    def worths(self, asked: Array) -> Array:
        return self._unscaled(asked, self._consult(lookahead.worths, asked, ()))

    def openings(self, numbers: Array) -> Array:
        """The value of each round once its dice are thrown."""
        empty = np.full_like(numbers, self.sides.first_hand)
        return self.matrices(np.column_stack([numbers, empty, empty]))[:, DRAW, DRAW]

    def matrices(self, asked: Array) -> Array:
        """(n, 3, 3) by the roller's move and the other's; NaN where either is illegal."""
        return self._unscaled(asked, self._consult(lookahead.matrices, asked, (3, 3)))

    def mixes(self, asked: Array, rolling: Array) -> Array:
        """(n, 3): the equilibrium mix of the roller, or of the other where not `rolling`."""
        return lookahead.equilibria(self._consult(lookahead.matrices, asked, (3, 3)), ~rolling)

    def picks(self, at: Positions) -> Array:
        """(n, 2): the observer's chance to win after the picker takes each die."""
        own, other = at.spaces.T
        alone = ~at.second.any(axis=1)
        ending = np.where(at.first[:, 0], np.where(alone, ALONE, FIRST), SECOND)
        ending = np.where(at.first[:, 1] & alone, BEATEN, ending)
        chances = np.empty((len(own), 2))
        for part, after in ((at.rolling, self.after), (~at.rolling, self.after_waiting)):
            every = self.race.picks(after, own[part], other[part], at.roll[part])
            chances[part] = every[np.arange(len(every)), ending[part]]
        return chances

    def _unscaled(self, asked: Array, scaled: Array) -> Array:
        values: Array = (self._floor[asked[:, 0]] + self._span[asked[:, 0]] * scaled.T).T
        return values

    def _consult(self, kernel: Callable[..., Array], asked: Array, shape: tuple[int, ...]) -> Array:
        out, capacity = np.empty((len(asked), *shape)), len(self._rows)
        order = np.argsort(asked[:, 0], kind="stable")
        numbers, starts = np.unique(asked[order, 0], return_index=True)
        edges = [*starts[::capacity], len(asked)]
        with self._lock:
            for group in range(len(edges) - 1):
                self._load(numbers[group * capacity : (group + 1) * capacity])
                part = order[edges[group] : edges[group + 1]]
                slotted = np.column_stack([self._slot[asked[part, 0]], asked[part]])
                moves = self.sides.moves
                out[part] = kernel(
                    moves, self._book, self._rows, self._outcomes, slotted, self._memo
                )
        return out

    def _load(self, numbers: Array) -> None:
        if self._used + np.sum(self._slot[numbers] < 0) > len(self._rows):
            self._slot[:], self._used = -1, 0
        for number in numbers[self._slot[numbers] < 0]:
            row, outcomes = self._rows[self._used], self._outcomes[number]
            tail = self._solver.tail(outcomes, self._horizon, MIDDLE)
            self._solver.head(tail, outcomes, row)
            row[self._book.chases :] = np.concatenate([tail.rollers, tail.others], axis=None)
            self._slot[number], self._used = self._used, self._used + 1

    def _index(self) -> tuple[lookahead.Book, int]:
        layers, moves = self._solver.layers, self.sides.moves
        sizes = np.diff(layers.first[: self._solver.top + 2])
        depth = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(len(depth)) - layers.first[depth]
        offsets = np.cumsum(sizes[::-1] ** 2)[::-1] - sizes**2  # the deepest layer is kept first
        node = np.full(len(moves.level), -1)
        node[layers.side[: len(depth)]] = np.arange(len(depth))
        passing = np.zeros((len(moves.level), moves.first_hand), np.float32)
        rounds.chase(moves, 0.0, len(passing), passing)
        chases, levels = int(np.sum(sizes**2)), int(layers.level[: len(depth)].max()) + 1
        pair_row = offsets[depth] + place * sizes[depth]
        book = lookahead.Book(node, depth, place, pair_row, chases, levels, passing)
        return book, chases + 2 * len(depth) * levels


_MAX_RECENT = 4
_recent: dict[Rules, ValueFunction] = {}
_recent_lock = threading.Lock()


def load_value_function(rules: Rules, progress: Progress = silent) -> ValueFunction:
    """The value function of these rules, from the shipped or cached values, or by solving."""
    rules = without_round_limit(rules)
    found = _recent.get(rules)
    if found is None:
        GameSize.of(rules).check_solvable()
        found = ValueFunction(rules, values_to_play_by(rules, progress))
    with _recent_lock:
        _recent[rules] = found = _recent.pop(rules, found)
        if len(_recent) > _MAX_RECENT:
            del _recent[next(iter(_recent))]
    return found
