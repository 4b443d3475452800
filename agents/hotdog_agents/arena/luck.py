"""Taking the luck out of a game: a control variate, after AIVAT (Burch et al., 2018).

Let V be any function of the position. At each random event, be it the dice, the coins or an agent's
own mixing, V after the event less its mean over the event has mean zero. Summed over a game this is
the game's *luck*, and the result less the luck has the same mean as the result.

For example, a player draws with one chance in four of the poop. V will be 0.2 if it comes, and 0.6
if it does not, so its mean is 0.5. A safe coin is then 0.1 of luck, and the poop is -0.3.

The better V predicts the winner, the less variance is left: with the solver's value function, only
that of the agents' mistakes. No bias can come of V being wrong, so long as each mean is taken over
the same V. Nor can any come of leaving an event out, so long as that is decided before it happens.

With hidden coins V is a spectator's, who sees both hands: the chance to win if the coins were
turned up for the rest of this round. That is not how the round is played, but it only needs to be
near.

`Luck` takes those means exactly. With three or four players too much might have happened in a step,
so `ResampledLuck` samples them: the step is played again
from the same table, several times, with other chance and with actions drawn anew from the same
probabilities. Each replay has the very distribution of the real step, so the luck has mean zero
whatever V is. The sampling leaves 1/k of the variance that was there, for k replays.
The games of a deal share their replays' chance as they share the real one, so that what pairing
cancels of the one, it cancels of the other.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.policies.networks.value_network import ValueNetwork
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.endings import BOTH_BUST
from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.race import Spaces
from hotdog_agents.solver.model.transitions import NUM_MOVES, OWN, RIVAL
from hotdog_agents.solver.model.value_function import ValueFunction, for_player
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.engine.chance import seed_tables
from hotdog_env.engine.steps import restart_rows, step_rows
from hotdog_env.game.actions import NUM_ACTIONS, TAKE_DIE_0
from hotdog_env.game.rules import full_bag, refuse_unhandled
from hotdog_env.observation.writer import observe_seats
from hotdog_env.rollout.kernels import sample_actions
from hotdog_env.rollout.runner import StepListener
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array

# `Luck` restates how a round begins and ends. `ResampledLuck` only replays the engine.
_ROUND_RULES = ("coins", "doubler", "poops", "refill", "hidden")
HANDLED_RULES = (*_ROUND_RULES, "kennel", "bones", "dice", "max_rounds")


class _Step(NamedTuple):
    """What `after_step` needs to know of the tables as they were before it."""

    rounds: Array  # (n,) the round that each was in
    opening: Array  # (n,) bool: fists are about to be opened, and the luck of that is counted
    positions: Positions  # of those where `opening` is set


class Luck(StepListener):
    """Adds up seat 0's luck. Seat 1's is the same with the other sign.

    It counts four kinds of event: the start of the game, each opening of fists (both players' moves
    and coins), each die pick, and the start of each later round (its dice and first coins).

    Attributes:
        total: (tables,) the luck so far, as a chance to win.
    """

    def __init__(self, tables: TableBatch, value_function: ValueFunction) -> None:
        """Begin to count, at two-player tables that wait for their games' first decision."""
        refuse_unhandled(tables.layout.rules, HANDLED_RULES, "taking the luck out")
        if isinstance(value_function, HiddenValueFunction):
            value_function = value_function.face_up
        assert isinstance(value_function, OpenValueFunction)
        rules = value_function.rules
        self._tables = tables
        self._value_function = value_function
        self._both_draw_poop_first = (rules.poops / len(full_bag(rules))) ** 2
        self._before_dice = np.full((rules.kennel, rules.kennel), np.nan)  # filled in as needed
        # Who rolls first is luck too, so the mean of V at the first decision is one half.
        self.total = self._values_at(tables.rows) - 0.5

    @property
    def by_seat(self) -> Array:
        """(tables, 2): each seat's luck so far."""
        return np.column_stack([self.total, -self.total])

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """Count the die picks, and take off the mean of V after each opening of fists."""
        positions = self._read(rows, lower_scores=True)
        # Where the scores were lowered, V after the opening is not what the mean is taken over.
        opening = ~positions.picking & ~positions.lowered
        self._step = _Step(self._tables.rounds[rows], opening, positions.select(opening))
        opened = rows[opening]
        self.total[opened] -= self._mean_after_opening(self._step.positions, probabilities[opened])

        picked = rows[positions.picking]
        self.total[picked] += self._luck_of_picks(
            positions.select(positions.picking), probabilities[picked], actions[picked]
        )

    def after_step(self, rows: Array) -> None:
        """Add V after each opening of fists, and count the start of each new round."""
        before = self._step
        over = self._tables.terminated[rows] | self._tables.truncated[rows]
        rounds_begun = self._tables.rounds[rows] - before.rounds
        same_round = ~over & (rounds_begun == 0)

        went_on = rows[before.opening & same_round]
        self.total[went_on] += self._values_at(went_on)
        # Any other ending comes to a die pick, so an opening that ended its round left both bust.
        both_bust = before.positions.select(~same_round[before.opening])
        self.total[rows[before.opening & ~same_round]] += self._value_if_both_bust(both_bust)

        new_round = ~over & ~same_round
        begun = rows[new_round]
        self.total[begun] += self._luck_of_new_round(self._read(begun), rounds_begun[new_round])

    def _read(self, rows: Array, lower_scores: bool = False) -> Positions:
        """These tables from seat 0, with every coin face up."""
        layout = self._value_function.reader.layout
        observations, _ = observe_seats(layout, self._tables.records, rows, np.zeros_like(rows))
        return self._value_function.read(observations, lower_scores)

    def _values_at(self, rows: Array) -> Array:
        return self._value_function.state_values(self._read(rows))

    def _mean_after_opening(self, positions: Positions, probabilities: Array) -> Array:
        """(n,): the mean of V over both seats' moves and coins, given (n, 2, 5) probabilities."""
        by_moves = np.nan_to_num(self._value_function.move_values(positions))
        own = probabilities[:, OWN, :NUM_MOVES, None]
        rivals = probabilities[:, RIVAL, None, :NUM_MOVES]
        means: Array = (by_moves * own * rivals).sum(axis=(1, 2))
        return means

    def _luck_of_picks(self, positions: Positions, probabilities: Array, actions: Array) -> Array:
        """(n,): V after the die that was taken, less its mean over the picker's probabilities."""
        by_die = self._value_function.pick_values(positions)
        each = np.arange(len(by_die))
        die_taken = actions[each, positions.first] - TAKE_DIE_0
        die_chances = probabilities[each, positions.first, TAKE_DIE_0:]
        luck: Array = by_die[each, die_taken] - (by_die * die_chances).sum(axis=1)
        return luck

    def _value_if_both_bust(self, positions: Positions) -> Array:
        round_numbers = self._value_function.round_numbers(positions)
        return for_player(self._value_function.payoffs[round_numbers, BOTH_BUST], positions.rolling)

    def _luck_of_new_round(self, positions: Positions, rounds_begun: Array) -> Array:
        """(n,): V at a round's first decision, less its mean from when the last round ended.

        The engine plays straight through a round in which both draw the poop first, so several may
        have begun. The roller changes with each, and the mean is that before the first of them.
        """
        same_roller = rounds_begun % 2 == 1
        rolled_first = np.where(same_roller, positions.rolling, ~positions.rolling)
        spaces = positions.spaces
        roller, other = np.where(rolled_first[:, None], spaces, spaces[:, ::-1]).T
        unknown = np.isnan(self._before_dice[roller, other])
        for pair in set(zip(roller[unknown].tolist(), other[unknown].tolist(), strict=True)):
            self._before_dice[pair] = self._mean_at_next_decision(pair)
        mean = for_player(self._before_dice[roller, other], rolled_first)
        luck: Array = self._value_function.state_values(positions) - mean
        return luck

    def _mean_at_next_decision(self, spaces: Spaces) -> float:
        """The roller's mean V at the next decision, before the dice are thrown on these spaces.

        With chance q both draw the poop first, and the same question arises for the other player:

            mean        = here   + q * (1 - others_mean)
            others_mean = mirror + q * (1 - mean)

        where `here` and `mirror` are the parts of those means from rounds that reach a decision.
        """
        q = self._both_draw_poop_first
        roller, other = spaces
        here = self._part_with_a_decision(roller, other)
        mirror = self._part_with_a_decision(other, roller)
        return (here + q * (1 - mirror - q)) / (1 - q**2)

    def _part_with_a_decision(self, roller: int, other: int) -> float:
        """The roller's mean V after the first coins, counting 0 where both are the poop."""
        value_function = self._value_function
        numbers = value_function.round_number(roller, other, value_function.race.rolls)
        both_poop = self._both_draw_poop_first * value_function.payoffs[numbers, BOTH_BUST]
        by_roll = value_function.opening_values(numbers) - both_poop
        return float((by_roll * value_function.race.chance).sum())


REPLAYS_PER_SEAT = 6  # V is rougher at a larger table, which leaves less room for their noise
_TABLES_AT_ONCE = 1024  # whose replays are held in memory


class ResampledLuck(StepListener):
    """Adds up every seat's luck.

    Attributes:
        by_seat: (tables, seats) the luck so far, as a chance to win.
    """

    def __init__(self, tables: TableBatch, network: ValueNetwork) -> None:
        """Begin to count, at tables that wait for their games' first decision."""
        self._tables = tables
        self._network = network
        self._replays = REPLAYS_PER_SEAT * tables.layout.num_players
        self.by_seat = network.chances(tables.records)
        for rows in _chunks(tables.rows):
            replays = self._replays_of(rows)
            restart_rows(tables.games, replays, np.arange(len(replays)))
            self._take_off_mean(rows, replays)

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """Take off the mean of V after the step."""
        for chunk in _chunks(rows):
            replays = self._replays_of(chunk)
            self._step(replays, np.repeat(probabilities[chunk], self._replays, axis=0))
            self._take_off_mean(chunk, replays)

    def after_step(self, rows: Array) -> None:
        """Add V after the step."""
        self.by_seat[rows] += self._network.chances(self._tables.records.take(rows))

    def _replays_of(self, rows: Array) -> Array:
        """(n * replays,) copies of these tables, each with chance of its own."""
        replays = self._tables.records.take(np.repeat(rows, self._replays))
        numbers = np.tile(np.arange(self._replays), len(rows))
        seed_tables(replays, replays["key"].copy(), numbers, 0)
        replays["key"] = replays["stream"]  # for the rest of the game under way
        return replays

    def _step(self, replays: Array, probabilities: Array) -> None:
        """Play one step at each, from (n, seats, 5) probabilities."""
        games = self._tables.games
        shape = probabilities.shape[:2]
        rows, seats = np.indices(shape).reshape(2, -1)
        actions = np.zeros(shape, np.uint8)
        sample_actions(games, replays, rows, seats, probabilities.reshape(-1, NUM_ACTIONS), actions)
        rewards, replaced, totals = np.zeros(shape), np.zeros(shape, np.bool_), np.zeros(shape)
        step_rows(games, replays, np.arange(len(replays)), actions, rewards, replaced, totals)

    def _take_off_mean(self, rows: Array, replays: Array) -> None:
        chances = self._network.chances(replays)
        self.by_seat[rows] -= chances.reshape(len(rows), self._replays, -1).mean(axis=1)


def _chunks(rows: Array) -> list[Array]:
    return [rows[start : start + _TABLES_AT_ONCE] for start in range(0, len(rows), _TABLES_AT_ONCE)]
