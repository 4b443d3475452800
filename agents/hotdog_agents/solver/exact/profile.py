"""A strategy profile, with a strategy in every seat: the rounds at a position, and where they lead.

A *position* is each dog's space. Its rounds are in the order [roller, roll]. A seat's table of
*values* is (kennel + 1, ..., kennel + 1, seats): its chance to win before the dice are thrown, by
the dogs' spaces and the roller, with the seats counted clockwise from its own.

A round's *decisions* are its information sets, and then a die pick for each seat that may be in
second place, where the picker's own seat stands for nobody. Each has two moves, so a strategy is
one number for each: the chance of stopping, or of taking die 1.

If one strategy holds every seat, the seats share one table of values. The rotations of a position
then share their rounds too, so only one of them is visited.
"""

import dataclasses
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from hotdog_agents.solver.hidden.information_sets import InformationSets, hidden_information_sets
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.race import race_of
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.open.given_strategies import OpenRounds
from hotdog_agents.solver.open.information_sets import OpenInformationSets, open_information_sets
from hotdog_env import Rules
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.support.common import Array


class Strategy(Protocol):
    """How one seat plays a whole game. It counts the seats clockwise from its own."""

    def at(self, spaces: Array) -> Array:
        """(rounds, decisions) float64, at the position with these (seats,) spaces."""


@dataclasses.dataclass(eq=False)
class TableStrategy:
    """A `Strategy` that is looked up in a `table` of the shape that `table_shape` gives."""

    table: Array

    def at(self, spaces: Array) -> Array:
        """(rounds, decisions) float64, at the position with these (seats,) spaces."""
        return np.asarray(self.table[*spaces], np.float64).reshape(-1, self.table.shape[-1])


def table_shape(rules: Rules, num_players: int) -> tuple[int, ...]:
    """That of a whole strategy: by each dog's space, the roller, the roll and the decision."""
    decisions = len(information_sets_of(rules, num_players)) + num_players
    return *(rules.kennel,) * num_players, num_players, GameSize.of(rules).rolls, decisions


def information_sets_of(rules: Rules, num_players: int) -> InformationSets | OpenInformationSets:
    """Those of one round, for rules without refill. With open coins there must be two players."""
    if rules.hidden:
        return hidden_information_sets(rules, num_players)
    return open_information_sets(rules)


@dataclasses.dataclass(frozen=True)
class Played:
    """The rounds at one position, as the profile plays them.

    Attributes:
        spaces: (seats,) the position.
        strategies: (rounds, seats, sets) the chance to stop.
        rounds: What follows from those.
        endings: (rounds, seats + 1, seats + 1) the chance of each [first, second].
        picks: (rounds, seats, seats + 1, 2) the chance of each die, by who is first and second.
        after: (rounds, seats, seats + 1, 2, seats) the position that each such pick leads to.
        next_rollers: (rounds, 1, 1, 1) who rolls there.
    """

    spaces: Array
    strategies: Array
    rounds: HiddenRounds | OpenRounds
    endings: Array
    picks: Array
    after: Array
    next_rollers: Array

    def pick_values(self, values: Array, seat: int) -> Array:
        """(rounds, seats, seats + 1, 2): what each pick is worth, by a seat's table of values."""
        spaces = np.moveaxis(np.roll(self.after, -seat, axis=-1), -1, 0)
        found: Array = values[*spaces, (self.next_rollers - seat) % len(self.spaces)]
        return found

    def payoffs(self, pick_values: Array, responder: int | None = None) -> Array:
        """(rounds, seats + 1, seats + 1), with 0 for all going bust. A responder picks the best."""
        rounds, _, places, _ = pick_values.shape
        payoffs = np.zeros((rounds, places, places))
        payoffs[:, :NO_SEAT] = (self.picks * pick_values).sum(axis=-1)
        if responder is not None:
            payoffs[:, responder] = pick_values[:, responder].max(axis=-1)
        return payoffs


class Profile:
    """The strategies of one game without refill. Several threads may use it at once.

    Attributes:
        strategies: Each seat's.
        rules: The game.
        num_players: The number of seats.
        symmetric: Whether one strategy holds them all.
        sets: The game's information sets.
        race: Its track and dice.
    """

    def __init__(self, strategies: Sequence[Strategy], rules: Rules) -> None:
        self.strategies = strategies
        self.rules = rules
        self.num_players = len(strategies)
        self.symmetric = all(each is strategies[0] for each in strategies)
        self.sets = information_sets_of(rules, self.num_players)
        self.race = race_of(rules)

    def diagonals(self) -> list[Array]:
        """The (n, seats) positions to visit, grouped by the sum of their spaces, the last first."""
        seats = self.num_players
        shape = (self.rules.kennel,) * seats
        positions = np.indices(shape).reshape(seats, -1).T
        if self.symmetric:
            rotations = [np.roll(positions, turn, axis=1).T for turn in range(seats)]
            numbers = np.array([np.ravel_multi_index(tuple(each), shape) for each in rotations])
            positions = positions[numbers[0] == numbers.min(axis=0)]
        sums = positions.sum(axis=1)
        return [positions[sums == total] for total in np.unique(sums)[::-1]]

    def distinct_seats(self, spaces: Array) -> range:
        """The seats at a position that are no mere copies of an earlier one."""
        seats = self.num_players
        if not self.symmetric:
            return range(seats)
        turns = range(1, seats + 1)
        return range(next(turn for turn in turns if (np.roll(spaces, turn) == spaces).all()))

    def second_places(self, seat: int) -> list[int]:
        """Who may be second when this seat picks a die, in the order of its decisions."""
        seats = self.num_players
        return [NO_SEAT, *((seat + step) % seats for step in range(1, seats))]

    def play(self, spaces: Array) -> Played:
        """Follow the strategies through the rounds at a position."""
        seats = self.num_players
        num_sets = len(self.sets)
        rollers = np.arange(seats).repeat(len(self.race.rolls))
        answers = [
            self.strategies[seat].at(np.roll(spaces, -seat)) for seat in self.distinct_seats(spaces)
        ]

        strategies = np.empty((len(rollers), seats, num_sets))
        picks = np.zeros((len(rollers), seats, seats + 1, 2))
        for seat in range(seats):
            own_rounds = self.rounds_of(seat)
            answer = answers[seat % len(answers)]
            strategies[own_rounds, seat] = answer[:, :num_sets]
            picks[own_rounds[:, None], seat, self.second_places(seat), 1] = answer[:, num_sets:]
        picks[..., 0] = 1 - picks[..., 1]

        rounds: HiddenRounds | OpenRounds
        if isinstance(self.sets, OpenInformationSets):
            rounds = OpenRounds(self.sets, strategies, rollers)
        else:
            rounds = HiddenRounds(self.sets, strategies, rollers, period=len(answers))
        after = np.tile(self.race.spaces_after(spaces), (seats, 1, 1, 1, 1))
        next_rollers = (rollers.reshape(-1, 1, 1, 1) + 1) % seats
        return Played(
            spaces, strategies, rounds, rounds.ending_chances(), picks, after, next_rollers
        )

    def rounds_of(self, seat: int) -> Array:
        """(rounds,): the rounds at a position, in the order in which this seat counts them."""
        num_rolls = len(self.race.rolls)
        num_rounds = self.num_players * num_rolls
        return (np.arange(num_rounds) + seat * num_rolls) % num_rounds

    def by_roller(self, by_round: Array) -> Array:
        """(seats,): the mean over the rolls of something (rounds,)."""
        means: Array = by_round.reshape(self.num_players, -1) @ self.race.chance
        return means
