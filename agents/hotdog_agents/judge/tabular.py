"""`TabularGame`: the exact judge's values at every decision, as arrays.

Rows are in the order of a strategy's table: the dogs' spaces, the roller, the roll, and then the
round's decisions. The round's first set has no row, since the first coin is drawn unasked.
"""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hotdog_agents.judge.methods import check_judgeable
from hotdog_agents.judge.strategies import Decisions, Rounds, strategy_of
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.mixture import checked_usage
from hotdog_agents.policies.table import TablePolicy, as_probabilities, find_decisions
from hotdog_agents.solver.exact.profile import Played, Profile, TableStrategy, table_shape
from hotdog_agents.solver.exact.values import RaceValues, check_within_limit, follow_games, of_seat
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_agents.solver.model.size import MAX_BYTES, GameSize
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.rules import allows
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import DRAW, NUM_ACTIONS, STOP, TAKE_DIE_0, TAKE_DIE_1
from hotdog_env.game.rules import Rules, RulesLike, label
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.rollout.asking import FAULTS, SOUND, fault_in
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.common import Array, Progress, silent
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.memory import check_fits

MAX_ROWS = 40_000_000  # evaluating so many takes about 5 GB, the policy included
SUM_TOLERANCE = 1e-4  # room for rows that were added up in float32
OBSERVED_AT_ONCE = 2**16  # rows; it bounds the engine's tables, which are larger than observations


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluation:
    """The exact values of one seat's policy against its rivals'. All arrays are float64.

    Attributes:
        win_chance: The seat's, with the first roller chosen at random.
        action_values: (rows, 5) its chance to win after each move, if all then keep to their
            policies. The rivals' coins are believed as their policies imply, given that this round
            is played. It is 0 for a masked move, and where the rivals never lead.
        visits: (rows,) how often a game the seat comes there. `visits[:, None] * action_values` is
            the gradient of `win_chance` in the seat's own policy.
        own_reach: (rows,) the chance that its own coins and moves in this round lead there. A die
            pick shows no coins, so it starts afresh, at 1.
        rival_reach: (rows,) the rest of `visits`, which weighs CFR's regrets.
    """

    win_chance: float
    action_values: Array = dataclasses.field(repr=False)
    visits: Array = dataclasses.field(repr=False)
    own_reach: Array = dataclasses.field(repr=False)
    rival_reach: Array = dataclasses.field(repr=False)


class TabularGame:
    """A game in which a policy is an array, with a row for each information set of a seat.

    It covers rules without refill: with hidden coins at any table, and with open coins for two
    players. The limit is 40 million rows.

    Example:
        >>> game = TabularGame("poker-hand", num_players=2)
        >>> timid, bold = game.tabulate("threshold:4"), game.tabulate("threshold:12")
        >>> round(game.evaluate(timid, rivals=bold).win_chance, 4)
        0.4208

    Args:
        rules: A `Rules`, a preset's name, or the path of a rules file.
        num_players: 2 to 4.

    Attributes:
        rules: The game, as a `Rules`.
        num_players: The number of seats.

    Raises:
        HotDogError: If the game is not covered, or is too large.
    """

    def __init__(self, rules: RulesLike = "poker-hand", num_players: int = 2) -> None:
        self._layout = Layout(Rules.load(rules), num_players)
        self.rules = self._layout.rules
        self.num_players = self._layout.num_players
        _check_covered(self.rules, self.num_players)

        self._decisions = Decisions(self._layout)
        self._reader = ObservationReader(self._layout, "TabularGame")
        self._table_shape = table_shape(self.rules, self.num_players)
        *rounds, decisions = self._table_shape
        self._shape = (*rounds, decisions - 1)  # of the rows
        self._round_masks = np.zeros((decisions - 1, NUM_ACTIONS), np.int8)
        choices, picks = np.split(self._round_masks, [len(self._decisions.sets) - 1])
        choices[:, STOP] = self._decisions.sets.graph.may_stop[1:]
        choices[:, DRAW] = 1
        picks[:, TAKE_DIE_0:] = 1

    def __len__(self) -> int:
        """The number of rows. Die picks have rows, and so has a lone doubler's forced draw."""
        return math.prod(self._shape)

    @functools.cached_property
    def masks(self) -> Array:
        """(rows, 5) int8: 1 for each legal move."""
        return np.tile(self._round_masks, (math.prod(self._shape[:-1]), 1))

    def observations(self, rows: ArrayLike | slice | None = None) -> Array:
        """What the seat sees at some rows.

        Args:
            rows: Their numbers, a slice, or a flag for each row. By default, all.

        Returns:
            (n, features) float32, as the environments give them. One number gives one vector.

        Raises:
            HotDogError: If there is no such row, or the observations would not fit in memory.
        """
        numbers = self._row_numbers(rows)
        check_fits(4 * numbers.size * self._layout.width, f"{numbers.size:,} observations")
        observations = np.empty((numbers.size, self._layout.width), np.float32)
        for begin in range(0, numbers.size, OBSERVED_AT_ONCE):
            part = slice(begin, begin + OBSERVED_AT_ONCE)
            places = np.array(np.unravel_index(numbers.ravel()[part], self._shape))
            rounds = Rounds(np.ascontiguousarray(places[:-3].T), places[-3], places[-2])
            index = np.arange(len(rounds.rolls))
            observations[part] = self._decisions.observations(rounds, index, places[-1] + 1)
        return observations.reshape(*numbers.shape, self._layout.width)

    def rows(self, observations: ArrayLike) -> Array:
        """The rows of some observations.

        Args:
            observations: (n, features) with full or basic features, or one vector.

        Returns:
            (n,) int64; or, for one vector, its number.

        Raises:
            HotDogError: If one is no observation of a seat that has a decision in this game.
        """
        batch = np.atleast_2d(observations)
        batch, _ = self._reader.check(batch, np.zeros((len(batch), NUM_ACTIONS)))
        rounds, decisions = find_decisions(self._reader, batch)
        numbers = np.ravel_multi_index((*rounds.T, decisions - 1), self._shape, mode="clip")

        shown = self.observations(numbers)[:, : batch.shape[1]]
        if len(strangers := np.flatnonzero(~np.isclose(shown, batch, atol=1e-4).all(axis=1))):
            raise HotDogError(
                f"observation {strangers[0]} has no row: it is of a seat that has nothing to "
                "decide, or of another game"
            )
        rows: Array = numbers if np.ndim(observations) > 1 else numbers[0]
        return rows

    def tabulate(
        self, agent: AgentLike, *, trust_code: bool = False, progress: Progress = silent
    ) -> Array:
        """Ask an agent about every row.

        Args:
            agent: A policy without memory, or anything else that `load_agent` takes.
            trust_code: Let an agent file run the class that it names.
            progress: Called as `progress(what, done, total)` while the work goes on.

        Returns:
            (rows, 5) float64 probabilities.

        Raises:
            HotDogError: If the agent cannot be loaded, has memory, or gives no distribution.
        """
        policy = load_agent(
            agent, self.rules, self.num_players, trust_code=trust_code, progress=progress
        )
        check_judgeable(policy, name_of(agent), self.rules, self.num_players)
        strategy = strategy_of(policy, name_of(agent), self._layout, least_reach=-1)
        probabilities = np.empty((*self._shape, NUM_ACTIONS))
        masks = np.tile(self._round_masks, (math.prod(self._shape[-3:-1]), 1))

        def fill(spaces: tuple[int, ...]) -> None:
            chances = strategy.at(np.array(spaces))[:, 1:].ravel()
            probabilities[spaces].reshape(masks.shape)[:] = as_probabilities(chances, masks)

        pass_through([list(np.ndindex(self._shape[:-3]))], fill, "Asking the agent", progress)
        checked_usage([policy])
        return probabilities.reshape(-1, NUM_ACTIONS)

    def agent(self, policy: ArrayLike, name: str = "table") -> TablePolicy:
        """Make an agent of a policy, to play, to judge, or to keep by `save_agent`.

        Args:
            policy: (rows, 5) probabilities. They are copied.
            name: What results call it.

        Raises:
            HotDogError: If a row is no distribution over its legal moves.
        """
        return TablePolicy(self.rules, self.num_players, self._table_of(policy, "policy"), name)

    def evaluate(
        self, policy: ArrayLike, rivals: ArrayLike | Sequence[ArrayLike] | None = None
    ) -> Evaluation:
        """Find a policy's exact values at every row.

        Args:
            policy: (rows, 5) probabilities, which one seat plays.
            rivals: The policy of all the other seats, or a list of one for each, clockwise. By
                default they play `policy` too.

        Raises:
            HotDogError: If a policy has the wrong shape, or a row that is no distribution over its
                legal moves; or if `max_rounds` cuts so many games short that it changes the values.
        """
        profile = Profile(self._strategies(policy, rivals), self.rules)
        values = RaceValues(profile, transitions=True)
        action_values = np.zeros((*self._shape, NUM_ACTIONS))
        own_reach, rival_reach = np.empty(self._shape), np.empty(self._shape)

        def visit(spaces: Array) -> None:
            played = values.enter(spaces)
            for seat in profile.distinct_seats(spaces) if profile.symmetric else [0]:
                where = tuple(np.roll(spaces, -seat))
                _fill_rows(
                    values, played, seat, action_values[where], own_reach[where], rival_reach[where]
                )

        values.solve("", silent, visit)
        games = follow_games(values)
        win_chance = values.from_the_start(values.tables.own)[0]
        check_within_limit(games.win_chances[0], win_chance, self.rules, "these policies'")

        rival_reach *= (games.visits[..., None] * profile.race.chance)[..., None]
        return Evaluation(
            win_chance=win_chance,
            action_values=action_values.reshape(-1, NUM_ACTIONS),
            visits=(own_reach * rival_reach).ravel(),
            own_reach=own_reach.ravel(),
            rival_reach=rival_reach.ravel(),
        )

    def _strategies(self, policy: Any, rivals: Any) -> list[TableStrategy]:
        """One for each seat. Seats that play the same array share theirs."""
        others = self.num_players - 1
        if not isinstance(rivals, list | tuple) or len(rivals) == len(self):
            rivals = [policy if rivals is None else rivals] * others
        if len(rivals) != others:
            raise HotDogError(
                f"rivals must be one policy, or a list of {others}, not of {len(rivals)}"
            )

        strategies: dict[int, TableStrategy] = {}
        for each in (policy, *rivals):
            if id(each) not in strategies:
                name = "policy" if each is policy else "each of rivals"
                strategies[id(each)] = TableStrategy(self._table_of(each, name))
        return [strategies[id(each)] for each in (policy, *rivals)]

    def _table_of(self, policy: Any, name: str) -> Array:
        """A strategy's table, from (rows, 5) probabilities that are checked on the way."""
        wanted = f"{name} must be an array of the shape {(len(self), NUM_ACTIONS)}"
        try:
            probabilities = np.ascontiguousarray(policy, np.float64)
        except (TypeError, ValueError, RuntimeError):
            raise HotDogError(
                f"{wanted}, not {brief(policy)}. tabulate makes one of an agent"
            ) from None
        if probabilities.shape != (len(self), NUM_ACTIONS):
            raise HotDogError(f"{wanted}, not {probabilities.shape}")

        table = np.zeros(self._table_shape)
        legal = self._round_masks @ 2 ** np.arange(NUM_ACTIONS)
        row, fault = _fill_table(probabilities, legal, table.reshape(-1, table.shape[-1]))
        if fault != SOUND:
            mask = self._round_masks[row % len(self._round_masks)]
            raise HotDogError(
                f"{name} has {FAULTS[fault]} in row {row}: {probabilities[row].tolist()}, "
                f"where the mask is {mask.tolist()}"
            )
        return table

    def _row_numbers(self, rows: Any) -> Array:
        if rows is None or isinstance(rows, slice):
            return np.arange(*(rows or slice(None)).indices(len(self)))
        numbers = np.asarray(rows)
        if numbers.dtype == np.bool_ and numbers.shape == (len(self),):
            return np.flatnonzero(numbers)
        is_whole = numbers.dtype.kind in "iu" or not numbers.size
        if not is_whole or ((numbers < -len(self)) | (numbers >= len(self))).any():
            raise HotDogError(f"rows must be whole numbers below {len(self):,}, not {brief(rows)}")
        return numbers.astype(np.int64) % len(self)


def _check_covered(rules: Rules, players: int) -> None:
    size = GameSize.of(rules)
    if not size.finite or (players > 2 and not rules.hidden):
        raise HotDogError(
            "TabularGame needs rules without refill, and hidden coins or two players, as in "
            f"poker-hand. These are {label(rules)}, at {players} players"
        )
    size.check_covered()
    rows, memory = size.information_sets(players), size.round_bytes(players)
    if rows > MAX_ROWS or memory > MAX_BYTES:
        raise HotDogError(
            f"TabularGame cannot hold this game: it has about {rows:,} rows, and listing those "
            f"of one round takes {memory / 2**30:,.1f} GiB. The limits are {MAX_ROWS:,} and 4 GiB"
        )


def _fill_rows(
    values: RaceValues,
    played: Played,
    seat: int,
    action_values: Array,
    own_reach: Array,
    rival_reach: Array,
) -> None:
    """Fill in a seat's (rollers, rolls, rows, ...) arrays, given that a position is played."""
    profile = values.profile
    pick_values = played.pick_values(of_seat(values.tables.own, seat), seat)
    payoffs = played.payoffs(pick_values)
    payoffs[:, NO_SEAT, NO_SEAT] = values.all_bust_payoffs(values.tables.own, played.spaces, seat)
    in_rounds = played.rounds.values(seat, payoffs)

    seconds = profile.second_places(seat)
    picks = played.endings[:, seat, seconds]  # how often it comes to each
    by_die = pick_values[:, seat, seconds]
    for place, second in enumerate(seconds):
        # A rival that never stops is never second.
        if second != NO_SEAT and not picks[:, place].all():
            stopping = (played.rounds.reach(second) * played.strategies[:, second]).any(axis=1)
            by_die[~stopping, place] = 0

    for own_round, index in enumerate(profile.rounds_of(seat)):
        at = divmod(own_round, len(profile.race.rolls))
        choices = slice(len(profile.sets) - 1)
        die_picks = slice(choices.stop, None)
        action_values[*at, choices, STOP] = in_rounds.action_values[index, 1:, STOP]
        action_values[*at, choices, DRAW] = in_rounds.action_values[index, 1:, DRAW]
        action_values[*at, die_picks, TAKE_DIE_0:] = by_die[index]
        own_reach[*at, choices] = in_rounds.own_reach[index, 1:]
        own_reach[*at, die_picks] = 1
        rival_reach[*at, choices] = in_rounds.rival_reach[index, 1:]
        rival_reach[*at, die_picks] = picks[index]


@kernel
def _fill_table(policy: Array, legal: Array, table: Array) -> tuple[int, int]:
    """Fill in a (rounds, decisions) table. Returns the first row that is faulty, and its fault.

    `legal` has the bits of the legal moves, for each row of a round.
    """
    for index in range(len(table)):
        for decision in range(len(legal)):
            row = index * len(legal) + decision
            fault = fault_in(policy[row], legal[decision], SUM_TOLERANCE)
            if fault != SOUND:
                return row, fault
            is_pick = allows(legal[decision], TAKE_DIE_1)
            move, other = (TAKE_DIE_1, TAKE_DIE_0) if is_pick else (STOP, DRAW)
            chance = policy[row, move] * allows(legal[decision], move)
            table[index, decision + 1] = chance / (chance + policy[row, other])
    return 0, SOUND
