"""An equilibrium at three or four players with hidden coins, by CFR+ (Tammelin, 2014).

One strategy serves every seat. The race is solved from the kennel back: an ending is worth what the
strategies that were found for the later rounds earn, and a die pick takes the better of those
values. The rounds of all rollers at a position are solved together, since all going bust passes the
position on to the next roller.

Beyond two players CFR has no guarantee, so the same pass measures the result by best responses.
"""

import dataclasses
import itertools
import lzma
from pathlib import Path

import numpy as np

from hotdog_agents.budget import Budget
from hotdog_agents.solver.exact.profile import Played, Profile, TableStrategy, table_shape
from hotdog_agents.solver.exact.values import RaceValues
from hotdog_agents.solver.hidden.cfr import new_learners, play_turns, whole_strategies
from hotdog_agents.solver.hidden.information_sets import hidden_information_sets
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.race import best_in_cycle
from hotdog_agents.solver.model.transitions import ROLLER
from hotdog_agents.solver.storage import checkpoints, read_arrays, solution_file, write_arrays
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.support.common import Array

TURNS_BETWEEN_MEASURES = 20  # a measure costs about as much as five turns
MAX_TURNS = 1_000_000  # of one hand, which also has a limit on time
MAX_TURNS_IN_A_RACE = 600  # at each position; about a hundred are usual
# A race has millions of decisions, so its chances are kept in so many steps. They then compress.
STEPS = 32
RARE_REACH = 1e-4  # where its own moves lead a seat less often than this, it is made to stop


@dataclasses.dataclass(frozen=True, eq=False)
class Equilibrium:
    """A strategy for all the seats of a game, and how near it is to an equilibrium.

    Attributes:
        rules: The game, which has no limit on rounds.
        num_players: The number of seats.
        win_chances: Each seat's chance when all play it, clockwise from the first roller. It is
            exact for this strategy. Another equilibrium may give others.
        exploitability: What a best response gains against it, exactly: NashConv / n.
        iterations: Of CFR+; in a race, the mean over its positions.
        table: The strategy, which the agent `optimal` plays.
        out_of_time: Whether more minutes would have let CFR+ go on.
    """

    rules: Rules
    num_players: int
    win_chances: tuple[float, ...]
    exploitability: float
    iterations: int
    table: Array = dataclasses.field(repr=False)
    out_of_time: bool = False

    @property
    def value(self) -> float:
        """The first roller's chance to win."""
        return self.win_chances[ROLLER]

    @property
    def nash_conv(self) -> float:
        """The sum of what each seat gains by deviating."""
        return self.num_players * self.exploitability


def find_equilibrium(
    rules: Rules, num_players: int, gap: float, budget: Budget, cache: bool
) -> Equilibrium:
    """Solve a game with hidden coins and no refill, until deviating at a position gains `gap`.

    One hand also stops when the budget is spent, but a race is always finished. With `cache`, the
    work of an interrupted race is kept, and gone on from.
    """
    solver = _RaceSolver(rules, num_players, gap, budget)
    values = solver.values
    arrays = values.tables._asdict() | {"table": solver.table, "turns": solver.turns}
    key = ["equilibrium", as_dict(rules), num_players, gap] if cache and solver.is_race else None
    with checkpoints(key, arrays, budget.progress) as progress:
        values.solve("Solving by CFR+", progress, solver.solve_position)

    by_roller = values.tables.own[0][(0,) * num_players]
    return Equilibrium(
        rules=rules,
        num_players=num_players,
        win_chances=tuple(by_roller[-np.arange(num_players)].tolist()),
        exploitability=values.from_the_start(values.tables.best)[0] - 1 / num_players,
        iterations=round(solver.turns[solver.turns > 0].mean()),
        table=solver.table,
        out_of_time=budget.ran_out,
    )


class _RaceSolver:
    """Fills in a strategy's `table`, and the `values` of the profile in which all seats play it."""

    def __init__(self, rules: Rules, seats: int, gap: float, budget: Budget) -> None:
        self.is_race = rules.kennel > 1
        self.table = np.zeros(table_shape(rules, seats), np.float16 if self.is_race else np.float64)
        self.turns = np.zeros((rules.kennel,) * seats, np.int64)
        self._profile = Profile([TableStrategy(self.table)] * seats, rules)
        self.values = RaceValues(self._profile, responses=True)
        # The same table of values without the responses, for measuring while CFR+ goes on.
        self._quick_values = RaceValues(self._profile)
        self._quick_values.tables = self._quick_values.tables._replace(own=self.values.tables.own)
        self._sets = hidden_information_sets(rules, seats)
        self._gap = gap
        self._budget = budget

    def solve_position(self, spaces: Array) -> None:
        """Run CFR+ on every round at a position, until deviating there gains little."""
        profile, sets = self._profile, self._sets
        seats = profile.num_players
        payoffs = self._payoffs(spaces)
        _, graph = sets.contested

        # Rolls that pay alike share their learners.
        shared: dict[tuple[int, bytes], list[int]] = {}
        for roller, roll in itertools.product(
            profile.distinct_seats(spaces), range(len(profile.race.rolls))
        ):
            index = roller * len(profile.race.rolls) + roll
            shared.setdefault((roller, payoffs[:, index].tobytes()), []).append(index)
        learners = {key: new_learners(graph, seats, sets.outcomes_shape) for key in shared}

        for done in range(
            0, MAX_TURNS_IN_A_RACE if self.is_race else MAX_TURNS, TURNS_BETWEEN_MEASURES
        ):
            turns = (done + 1, done + TURNS_BETWEEN_MEASURES + 1)
            for key, rounds in shared.items():
                rollers = _from_the_roller(payoffs[:, rounds[0]], roller=key[0])
                average = play_turns(graph, sets.histories, rollers, learners[key], turns, True)
                self._keep(spaces, rounds, whole_strategies(sets, average))
            self.turns[*spaces] = done + TURNS_BETWEEN_MEASURES

            played = self._quick_values.enter(spaces)
            for seat in range(seats):
                all_bust = self.values.all_bust_payoffs(self.values.tables.own, spaces, seat)
                payoffs[seat, :, NO_SEAT, NO_SEAT] = all_bust
            if self._is_solved(played, payoffs):
                break

        if self.is_race:
            self._round_off(played)
        self.values.enter(spaces)

    def _payoffs(self, spaces: Array) -> Array:
        """Choose the die picks, and give the (seats, rounds, seats + 1, seats + 1) payoffs."""
        profile = self._profile
        seats = range(profile.num_players)
        played = profile.play(spaces)
        pick_values = [played.pick_values(self.values.tables.own[0], seat) for seat in seats]
        for seat in profile.distinct_seats(spaces):
            by_die = pick_values[seat][profile.rounds_of(seat), seat][
                :, profile.second_places(seat)
            ]
            self._decisions(spaces, seat)[:, len(self._sets) :] = by_die.argmax(axis=-1)

        played = profile.play(spaces)
        payoffs = np.stack([played.payoffs(each) for each in pick_values])
        # Until it has been measured, all going bust is taken to pay as any one seat's moving alone.
        payoffs[..., NO_SEAT, NO_SEAT] = payoffs[..., :NO_SEAT, NO_SEAT].mean(axis=-1)
        return payoffs

    def _decisions(self, spaces: Array, seat: int) -> Array:
        """(rounds, decisions): the part of the table that a seat plays at a position, as a view."""
        decisions: Array = self.table[*np.roll(spaces, -seat)].reshape(-1, self.table.shape[-1])
        return decisions

    def _keep(self, spaces: Array, rounds: list[int], strategies: Array) -> None:
        """Put (seats, sets) strategies, clockwise from the roller, into one roller's rounds."""
        seats = self._profile.num_players
        rollers, rolls = np.divmod(rounds, len(self._profile.race.rolls))
        for step, strategy in enumerate(strategies):
            own_spaces = np.roll(spaces, -(rollers[0] + step))
            self.table[*own_spaces, -step % seats, rolls, : len(self._sets)] = strategy

    def _is_solved(self, played: Played, payoffs: Array) -> bool:
        """Whether a response at this position alone gains within the gap, or the time is spent."""
        profile, budget = self._profile, self._budget
        gains = []
        for seat in profile.distinct_seats(played.spaces):
            respond = played.rounds.responder(seat, payoffs[seat])
            best = best_in_cycle(respond, profile.num_players, profile.race.chance)
            own = self.values.tables.own[0][*np.roll(played.spaces, -seat)]
            gains.append(best.mean() - own.mean())
        gain = float(np.mean(gains))

        if not self.is_race:
            spent = budget.seconds_spent()
            budget.progress(
                f"CFR+, at an exploitability of {gain:.1e}", spent, max(budget.seconds, spent)
            )
            budget.ran_out = gain > self._gap and not budget.seconds_left()
        return gain <= self._gap or budget.ran_out

    def _round_off(self, played: Played) -> None:
        """Bring the chances at a position to whole `STEPS`, and drop those that hardly matter."""
        may_stop = self._sets.graph.may_stop
        always_drawing = np.zeros((1, self._profile.num_players, len(self._sets)))
        hand_chances = HiddenRounds(self._sets, always_drawing, np.array([ROLLER])).reach(ROLLER)
        for seat in self._profile.distinct_seats(played.spaces):
            own_rounds = self._profile.rounds_of(seat)
            is_rare = played.rounds.reach(seat)[own_rounds] < RARE_REACH * hand_chances
            stops = np.rint(played.strategies[own_rounds, seat] * STEPS) / STEPS
            self._decisions(played.spaces, seat)[:, : len(self._sets)] = np.where(
                is_rare, may_stop, stops
            )


def _from_the_roller(payoffs: Array, roller: int) -> Array:
    """(seats, seats + 1, seats + 1) payoffs, with the seats counted from the roller."""
    seats = np.roll(np.arange(len(payoffs)), -roller)
    places = np.append(seats, NO_SEAT)
    return np.ascontiguousarray(payoffs[np.ix_(seats, places, places)])


def write_equilibrium(folder: Path, found: Equilibrium) -> None:
    """Store an equilibrium. Raises `HotDogError` if the file cannot be written."""
    table = found.table if found.rules.kennel == 1 else (found.table * STEPS).astype(np.uint8)
    # One decision's chances are much alike from round to round, so they are laid side by side.
    compressed = lzma.compress(np.moveaxis(table, -1, 0).tobytes())
    figures = np.array([found.iterations, found.exploitability, *found.win_chances])
    arrays = {"table": np.frombuffer(compressed, np.uint8), "figures": figures}
    write_arrays(*solution_file(folder, found.rules, f"equilibrium-{found.num_players}"), arrays)


def read_equilibrium(folder: Path, rules: Rules, num_players: int) -> Equilibrium | None:
    """What `write_equilibrium` stored in this folder, if anything."""
    stored = read_arrays(*solution_file(folder, rules, f"equilibrium-{num_players}"))
    if stored is None:
        return None

    *rounds, decisions = table_shape(rules, num_players)
    data = lzma.decompress(stored["table"].tobytes())
    table: Array = np.frombuffer(data, np.float64 if rules.kennel == 1 else np.uint8)
    table = np.ascontiguousarray(np.moveaxis(table.reshape(decisions, *rounds), 0, -1))
    if rules.kennel > 1:
        table = (np.arange(STEPS + 1, dtype=np.float16) / STEPS)[table]
    iterations, exploitability, *chances = stored["figures"].tolist()
    return Equilibrium(rules, num_players, tuple(chances), exploitability, int(iterations), table)
