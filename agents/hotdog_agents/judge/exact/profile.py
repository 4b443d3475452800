"""A strategy profile, one agent in every seat: the rounds at a position, and where they lead.

A *position* is each dog's space. Its rounds are in the order [roller, roll]. A seat's table of
*values* is (kennel + 1, ..., kennel + 1, seats): its chance to win before the dice are thrown, by
the dogs' spaces and the roller, with the seats counted clockwise from its own.

If one agent holds every seat, the seats share one such table. The rotations of a position then
share their rounds too, so the agent is asked about only one of them.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from hotdog_agents.judge.exact.open_rounds import OpenRounds
from hotdog_agents.judge.exact.strategies import Rounds, Strategy
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.open.information_sets import OpenInformationSets
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.rules import Rules
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.arrays import Array


@dataclasses.dataclass(frozen=True)
class Played:
    """The rounds at one position, as the profile plays them.

    Attributes:
        spaces: (seats,) the position.
        strategies: (rounds, seats, sets) the chance to stop.
        rounds: What follows from those.
        picks: (rounds, seats, seats + 1, 2) the chance of each die, by who is first and second.
        after: (rounds, seats, seats + 1, 2, seats) the position that each such pick leads to.
        next_rollers: (rounds, 1, 1, 1) who rolls there.
    """

    spaces: Array
    strategies: Array
    rounds: HiddenRounds | OpenRounds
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
    """The agents of one game without refill. Several threads may use it at once.

    Attributes:
        rules: The game, without its limit on rounds.
        num_players: The number of seats.
        symmetric: Whether one agent holds them all.
        agents: By seat.
        strategies: Each seat's.
        sets: The game's information sets.
        race: Its track and dice.
    """

    def __init__(self, agents: Sequence[AnyPolicy], names: Sequence[str], rules: Rules) -> None:
        self.rules = rules
        self.agents = agents
        self.num_players = len(agents)
        by_agent: dict[int, Strategy] = {}
        for agent, name in zip(agents, names, strict=True):
            if id(agent) not in by_agent:
                by_agent[id(agent)] = Strategy(agent, name, rules, len(agents))
        self.symmetric = len(by_agent) == 1
        self.strategies = [by_agent[id(agent)] for agent in agents]
        self.sets = self.strategies[0].sets
        self.race = Race(rules)

    def diagonals(self) -> list[Array]:
        """The (n, seats) positions to visit, grouped by the sum of their spaces, from the start.

        Dogs only move forward, so a round that moves one leads into a later group.
        """
        seats = self.num_players
        shape = (self.rules.kennel,) * seats
        positions = np.indices(shape).reshape(seats, -1).T
        if self.symmetric:
            rotations = [np.roll(positions, turn, axis=1).T for turn in range(seats)]
            numbers = np.array([np.ravel_multi_index(tuple(each), shape) for each in rotations])
            positions = positions[numbers[0] == numbers.min(axis=0)]
        sums = positions.sum(axis=1)
        return [positions[sums == total] for total in np.unique(sums)]

    def distinct_seats(self, spaces: Array) -> range:
        """The seats at a position that are no mere copies of an earlier one."""
        seats = self.num_players
        if not self.symmetric:
            return range(seats)
        turns = range(1, seats + 1)
        return range(next(turn for turn in turns if (np.roll(spaces, turn) == spaces).all()))

    def second_places(self, seat: int) -> list[int]:
        """Who may be second when this seat picks a die, in a `Strategy`'s order."""
        seats = self.num_players
        return [NO_SEAT, *((seat + step) % seats for step in range(1, seats))]

    def rounds_at(self, spaces: Array) -> Rounds:
        """Every roller and roll at a position."""
        rollers, rolls = np.indices((self.num_players, len(self.race.rolls))).reshape(2, -1)
        return Rounds(np.tile(spaces, (len(rolls), 1)), rollers, rolls)

    def play(self, spaces: Array) -> Played:
        """Ask the agents about a position."""
        seats = self.num_players
        num_rolls = len(self.race.rolls)
        answers = []
        for seat in self.distinct_seats(spaces):
            as_it_sees_them = self.rounds_at(np.roll(spaces, -seat))
            strategy = self.strategies[seat]
            stops = strategy.stop_chances(as_it_sees_them)
            answers.append((stops, strategy.pick_chances(as_it_sees_them)))

        rollers = np.arange(seats).repeat(num_rolls)
        strategies = np.empty((len(rollers), seats, len(self.sets)))
        picks = np.empty((len(rollers), seats, seats + 1, 2))
        for seat in range(seats):
            # Each counts the roller and second place from its own seat.
            own_rounds = np.roll(np.arange(len(rollers)), seat * num_rolls)
            stops, own_picks = answers[seat % len(answers)]
            strategies[:, seat] = stops[own_rounds]
            picks[:, seat] = own_picks[own_rounds][:, [*np.roll(range(seats), seat), 0]]

        rounds: HiddenRounds | OpenRounds
        if isinstance(self.sets, OpenInformationSets):
            rounds = OpenRounds(self.sets, strategies, rollers)
        else:
            rounds = HiddenRounds(self.sets, strategies, rollers)
        after = np.tile(self.race.spaces_after(spaces), (seats, 1, 1, 1, 1))
        next_rollers = (rollers.reshape(-1, 1, 1, 1) + 1) % seats
        return Played(spaces, strategies, rounds, picks, after, next_rollers)

    def by_roller(self, by_round: Array) -> Array:
        """(seats,): the mean over the rolls of something (rounds,)."""
        means: Array = by_round.reshape(self.num_players, -1) @ self.race.chance
        return means
