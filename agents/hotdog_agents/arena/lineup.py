"""Playing a batch of deals between as many agents as there are seats."""

import itertools
import time
from collections.abc import Sequence

import numpy as np

from hotdog_agents.arena.luck import Luck
from hotdog_agents.arena.tally import DECISIONS, REFILLS, STOP_SCORES, STOPS, UNIT, Tally, exact
from hotdog_agents.records.writing import game_line
from hotdog_agents.solver import ValueFunction
from hotdog_env.engine import choosing, state
from hotdog_env.engine.game import is_asked, is_deciding, score
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.state import NUM_ACTIONS, REFILL, STOP, Array
from hotdog_env.engine.tables import Tables
from hotdog_env.policy import AnyPolicy
from hotdog_env.rules import Rules
from hotdog_env.seating import Seating
from hotdog_env.settings import Settings, seed_bits


@kernel
def _count_style(tables: Array, rows: Array, cast: Array, actions: Array, style: Array) -> None:
    for row in rows:
        for seat in range(cast.shape[1]):
            counts, action = style[cast[row, seat]], actions[row, seat]
            deciding = is_deciding(tables[row], seat)
            stops = deciding & (action == STOP)
            counts[DECISIONS] += is_asked(tables[row], seat)
            counts[STOPS] += stops
            counts[STOP_SCORES] += stops * score(tables[row].seats[seat])
            counts[REFILLS] += deciding & (action == REFILL)


def seat_orders(players: int, fixed_seats: bool) -> Array:
    """(orders, seats): which agent sits where."""
    orders = list(itertools.permutations(range(players)))
    return np.array(orders[:1] if fixed_seats else orders, np.int8)


class LineUp:
    def __init__(
        self,
        rules: Rules,
        policies: Sequence[AnyPolicy],
        names: Sequence[str],
        fixed_seats: bool = False,
        luck: ValueFunction | None = None,
        record: bool = False,
    ) -> None:
        self._settings, self._policies, self._names = Settings(len(names), rules), policies, names
        self._orders, self._luck, self._record = seat_orders(len(names), fixed_seats), luck, record

    def play(self, seed: int, episode: int, deals: range) -> tuple[Tally, str]:
        """The games' tally and, if asked for, their record. Deal k is table k under the seed."""
        players, orders = self._settings.players, len(self._orders)
        tables = Tables(len(deals) * orders, self._settings, "batch_size")
        tables.seed_as(seed_bits(seed), np.repeat(np.asarray(deals), orders))
        tables.state["episode"] = episode - 1
        starts = tables.state.copy() if self._record else None
        seating = Seating(tables, self._policies, self._names)
        seating.cast[:] = np.tile(self._orders, (len(deals), 1))
        seating.restart(tables.rows)
        luck = Luck(tables, self._luck) if self._luck else None
        mixes = np.zeros((tables.count if luck else 0, players, NUM_ACTIONS))
        style, nanoseconds = np.zeros((players, 4), np.int64), np.zeros(players, np.int64)
        rows, history = tables.rows, []
        while len(rows):
            if luck:
                mixes[rows] = np.eye(NUM_ACTIONS)[STOP]
            for who in range(players):
                asked = seating.asked(who, rows)
                if len(asked[0]):
                    began = time.perf_counter_ns()
                    weights = seating.consult(who, *asked)
                    nanoseconds[who] += time.perf_counter_ns() - began
                    if luck:
                        mixes[asked] = weights / weights.sum(axis=1, keepdims=True)
            _count_style(tables.state, rows, seating.cast, seating.actions, style)
            if luck:
                luck.before_step(rows, mixes, seating.actions)
            seating.step(rows)
            if luck:
                luck.after_step(rows)
            if self._record:
                history.append((rows, seating.actions[rows]))
            rows = choosing.running(tables.state, rows)
        lines = "" if starts is None else self._lines(starts, seating.cast, history)
        return self._tally(tables.state, seating.cast, luck, style, nanoseconds), lines

    def _tally(
        self, tables: Array, cast: Array, luck: Luck | None, style: Array, nanoseconds: Array
    ) -> Tally:
        players, orders = self._settings.players, len(self._orders)
        seat_of = cast.argsort(axis=1)
        won = seat_of == tables["winner"][:, None]
        wins = won.reshape(-1, orders, players).sum(axis=1)
        scores = won - np.where(seat_of == 0, 1, -1) * luck.total[:, None] if luck else 0 * won
        scores = scores.reshape(-1, orders, players).sum(axis=1)
        sums = [np.rint(part * UNIT).astype(np.int64).sum(axis=0) for part in (scores, scores**2)]
        return Tally(
            deals=len(wins),
            games=len(tables),
            truncated=int(np.sum(tables["phase"] == state.TRUNCATED)),
            rounds=int(tables["round"].sum()),
            wins=exact(wins.sum(axis=0)),
            products=exact(wins.T @ wins),
            luck_free=exact(sums),
            style=exact(style),
            nanoseconds=exact(nanoseconds),
        )

    def _lines(self, starts: Array, cast: Array, history: list[tuple[Array, Array]]) -> str:
        rows, actions = (np.concatenate(part) for part in zip(*history, strict=True))
        games = np.split(actions[rows.argsort(kind="stable")], np.cumsum(np.bincount(rows))[:-1])
        return "".join(
            game_line(self._settings, starts[row : row + 1], played, [self._names[w] for w in who])
            for row, (who, played) in enumerate(zip(cast, games, strict=True))
        )
