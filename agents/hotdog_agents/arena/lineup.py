"""Playing a batch of deals between as many agents as there are seats: the job of one worker."""

import dataclasses
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hotdog_agents.arena.luck import Luck, ResampledLuck
from hotdog_agents.arena.statistics import (
    DECISIONS,
    REFILLS,
    STOP_SCORES,
    STOPS,
    STYLE_COLUMNS,
    UNIT,
    Tally,
    exact,
)
from hotdog_agents.policies.networks.value_network import ValueNetwork
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env import Rules
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.rules import is_asked, is_deciding, score
from hotdog_env.game.actions import REFILL, STOP
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.rollout.runner import Recorder, Runner, StepListener
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array

FIRST_DEALS = 64  # against the clock, batches start small, as an agent may be slow
MAX_DEALS_AT_ONCE = 2000
SHORTEST_SECONDS = 1e-6
LuckCounter = Luck | ResampledLuck


def seat_orders(policies: Sequence[object], fixed_seats: bool) -> Array:
    """int8 (variants, orders, seats): which agent sits where. With `fixed_seats`, the order given.

    Orders that only swap the copies of one policy would give the same game. So a deal is played in
    one *variant* of each, and the variants take turns from deal to deal, which is fair to the
    copies.
    """
    places = range(len(policies))
    alike: dict[tuple[int, ...], list[Sequence[int]]] = {}
    for order in [places] if fixed_seats else itertools.permutations(places):
        alike.setdefault(tuple(id(policies[place]) for place in order), []).append(order)
    return np.array(list(alike.values()), np.int8).swapaxes(0, 1)


@kernel
def _count_style(tables: Array, rows: Array, seating: Array, actions: Array, style: Array) -> None:
    """Add one step's choices to `style`, by agent. Flags count as 0 or 1, to spare branches."""
    for row in rows:
        for seat in range(seating.shape[1]):
            counts = style[seating[row, seat]]
            deciding = is_deciding(tables[row], seat)
            stops = deciding & (actions[row, seat] == STOP)
            counts[DECISIONS] += is_asked(tables[row], seat)
            counts[STOPS] += stops
            counts[STOP_SCORES] += stops * score(tables[row].players[seat])
            counts[REFILLS] += deciding & (actions[row, seat] == REFILL)


class _StyleCounter(StepListener):
    """Its `counts` are a `Tally.style`."""

    def __init__(self, tables: TableBatch, seating: Array) -> None:
        self._tables = tables
        self._seating = seating
        self.counts = np.zeros((seating.shape[1], STYLE_COLUMNS), np.int64)

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        _count_style(self._tables.records, rows, self._seating, actions, self.counts)


@dataclasses.dataclass
class LineUp:
    """As many agents as there are seats, who play each deal in every order of the seats.

    Attributes:
        rules: The game.
        policies: One for each seat.
        names: What records and errors call each.
        fixed_seats: Whether to play only the order given.
        luck: If given, the values by which to take the luck out.
        record: Whether `play` writes the games down.
        orders: int8 (orders, seats), to play just these: which agent sits where.
    """

    rules: Rules
    policies: Sequence[AnyPolicy]
    names: Sequence[str]
    fixed_seats: bool = False
    luck: ValueFunction | ValueNetwork | None = None
    record: bool = False
    orders: Array | None = None

    def __post_init__(self) -> None:
        self._layout = Layout(self.rules, len(self.names))
        variants = seat_orders(self.policies, self.fixed_seats)
        self._variants = variants if self.orders is None else self.orders[None]
        self._num_orders = self._variants.shape[1]

    def play(self, seed: int, episode: int, deals: range) -> tuple[Tally, str]:
        """Play some deals at once: their tally, and their lines of a record if one is kept.

        Deal k has the chance of an environment's table k, under this seed and in this episode.
        """
        tables = TableBatch(len(deals) * self._num_orders, self._layout, count_name="batch_size")
        deal_of_game = np.repeat(np.asarray(deals), self._num_orders)
        tables.seed_deals(seed, deal_of_game, episode)
        seating = self._variants[np.asarray(deals) % len(self._variants)].reshape(tables.count, -1)
        runner = Runner(tables, self.policies, self.names, keep_probabilities=self.luck is not None)
        runner.seat(tables.rows, seating)
        recorder = Recorder(runner, new_games=True) if self.record else None
        runner.restart(tables.rows)
        luck = self._luck_counter(tables)
        style = _StyleCounter(tables, seating)
        listeners: list[StepListener | None] = [style, luck, recorder]
        runner.play_on(tables.rows, [each for each in listeners if each is not None])

        lines = ""
        if recorder is not None:
            names = [[self.names[agent] for agent in row] for row in seating]
            lines = recorder.game_lines(names, deal_of_game.tolist())
        seat_of_agent = seating.argsort(axis=1)
        won = seat_of_agent == tables.winners[:, None]  # (games, agents)
        wins = self._by_deal(won)
        tally = Tally(
            deals=len(deals),
            games=tables.count,
            truncated=int(tables.truncated.sum()),
            rounds=int(tables.rounds.sum()),
            wins=exact(wins.sum(axis=0)),
            products=exact(wins.T @ wins),
            luck_free=exact(self._luck_free_sums(won, seat_of_agent, luck)),
            style=exact(style.counts),
            nanoseconds=exact(runner.nanoseconds),
        )
        return tally, lines

    def play_until(
        self,
        deadline: float,
        seed: int,
        episode: int,
        limits: tuple[int, int],
        report: Callable[[float, float], None],
    ) -> Tally:
        """Play deals from the first on, until a moment of `time.monotonic()`.

        `limits` are the fewest and the most. `report` is told how many are played, and of how many.
        """
        fewest, most = limits
        began = time.monotonic()
        tally = self.play(seed, episode, range(min(FIRST_DEALS, most)))[0]
        while True:
            now = time.monotonic()
            affordable = int(tally.deals * (deadline - began) / max(now - began, SHORTEST_SECONDS))
            wanted = min(max(affordable, fewest), most)
            report(min(tally.deals, wanted), wanted)
            if wanted <= tally.deals:
                return tally
            end = min(wanted, tally.deals + min(tally.deals, MAX_DEALS_AT_ONCE))
            tally += self.play(seed, episode, range(tally.deals, end))[0]

    def _luck_counter(self, tables: TableBatch) -> LuckCounter | None:
        if isinstance(self.luck, ValueNetwork):
            return ResampledLuck(tables, self.luck)
        return None if self.luck is None else Luck(tables, self.luck)

    def _by_deal(self, by_game: Array) -> Array:
        """(games, agents) summed to (deals, agents)."""
        sums: Array = by_game.reshape(-1, self._num_orders, len(self.names)).sum(axis=1)
        return sums

    def _luck_free_sums(self, won: Array, seat_of_agent: Array, luck: LuckCounter | None) -> Array:
        """(2, agents): a `Tally.luck_free`, which is zero if the luck is left in."""
        if luck is None:
            return np.zeros((2, len(self.names)), np.int64)
        own_luck = np.take_along_axis(luck.by_seat, seat_of_agent, axis=1)
        scores = self._by_deal(won - own_luck)
        in_units = np.rint(np.stack([scores, scores**2]) * UNIT).astype(np.int64)
        sums: Array = in_units.sum(axis=1)
        return sums


class Job(NamedTuple):
    """Some deals of one line-up."""

    members: tuple[int, ...]  # as indices into the contest's agents
    episode: int  # the line-up's own, so that its deals are independent of others'
    deals: range


JobResult = tuple[Tally, str]  # the games' tally, and their lines of the record if one is kept
PlayJobs = Callable[[Iterable[Job]], Iterator[JobResult]]  # the results come in the jobs' order


@dataclasses.dataclass
class Contest:
    """All that decides a job's result. The fields are `bench`'s arguments, checked, except:

    Attributes:
        policies: The runs and then the other agents, loaded.
        names: What results call each.
        record: Whether the games are written down.
        luck: The values by which to take the luck out, if that is to be done.
    """

    policies: Sequence[AnyPolicy]
    names: Sequence[str]
    rules: Rules
    players: int
    seed: int
    fixed_seats: bool
    record: bool
    luck: ValueFunction | ValueNetwork | None

    def play(self, job: Job) -> JobResult:
        """Play a job in this process."""
        policies = [self.policies[member] for member in job.members]
        names = [self.names[member] for member in job.members]
        line_up = LineUp(self.rules, policies, names, self.fixed_seats, self.luck, self.record)
        return line_up.play(self.seed, job.episode, job.deals)
