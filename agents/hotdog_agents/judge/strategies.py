"""From an agent to its strategy: the one step that knows networks, mixtures and language models.

The agent is asked one more coin at a time, and only about what it can reach. Seats are counted
clockwise from its own.
"""

import itertools
from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.asking import MAX_QUESTIONS, Asker
from hotdog_agents.judge.network import FactoredNetwork, can_be_factored
from hotdog_agents.policies.mixture import Mixture
from hotdog_agents.policies.table import TablePolicy
from hotdog_agents.solver.exact.profile import Strategy, information_sets_of
from hotdog_agents.solver.hidden.information_sets import ROOT
from hotdog_agents.solver.model.race import race_of
from hotdog_agents.solver.model.transitions import OWN
from hotdog_env.engine.compose import compose_decision, compose_picks, compose_seat, new_tables
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0, TAKE_DIE_1
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats
from hotdog_env.rollout.policy import AnyPolicy, name_of
from hotdog_env.support.common import Array

# An agent is taken to stop, unasked, where it comes less often than this. With the presets' 143
# hands, that moves a round's value by less than 2e-10 of its stakes for each rival.
NEGLIGIBLE_REACH = 1e-12


class Rounds(NamedTuple):
    """n rounds, after the dice are thrown. All are int64."""

    spaces: Array  # (n, seats)
    rollers: Array  # (n,)
    rolls: Array  # (n,) as `Race` numbers them


def strategy_of(
    agent: AnyPolicy, name: str, game: Layout, least_reach: float = NEGLIGIBLE_REACH
) -> Strategy:
    """An agent without memory, or a `Mixture` of such agents under hidden coins, as a strategy.

    It is asked only where it comes more often than `least_reach`. An error calls it `name`.
    """
    if isinstance(agent, TablePolicy):
        return agent
    return AskedStrategy(agent, name, game, least_reach)


class Decisions:
    """Shows any decision of a game without refill as a table, with the decider in seat 0.

    Attributes:
        layout: The game.
        sets: Its information sets.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.sets = information_sets_of(layout.rules, layout.num_players)
        self._race = race_of(layout.rules)

    def rounds_at(self, spaces: Array) -> Rounds:
        """Every roller and roll at a position."""
        rollers, rolls = np.indices((self.layout.num_players, len(self._race.rolls))).reshape(2, -1)
        return Rounds(np.tile(spaces, (len(rolls), 1)), rollers, rolls)

    def tables(self, rounds: Rounds, index: Array, decisions: Array) -> Array:
        """(n,) tables: the decision `decisions[i]` in the round `index[i]`."""
        tables = new_tables(len(decisions))
        dice = self._race.faces[rounds.rolls]
        is_pick = decisions >= len(self.sets)
        sets = np.where(is_pick, ROOT, decisions)
        _compose(self.sets.seated, rounds.spaces, rounds.rollers, dice, index, sets, tables)
        if is_pick.any():
            at = index[is_pick]
            seconds = decisions[is_pick] - len(self.sets)
            seconds[seconds == OWN] = NO_SEAT
            tables[is_pick] = compose_picks(
                rounds.spaces[at], rounds.rollers[at], dice[at], OWN, seconds
            )
        return tables

    def observations(self, rounds: Rounds, index: Array | int, decisions: Array | int) -> Array:
        """(n, features): what the decider sees at those tables."""
        rows = np.arange(np.broadcast(index, decisions).size)
        own = np.zeros_like(rows)
        tables = self.tables(rounds, own + index, own + decisions)
        return observe_seats(self.layout, tables, rows, own)[0]


class AskedStrategy:
    """A `Strategy` that asks an agent. Several threads may use it at once.

    The arguments are those of `strategy_of`.
    """

    def __init__(
        self, agent: AnyPolicy, name: str, game: Layout, least_reach: float = NEGLIGIBLE_REACH
    ) -> None:
        self._decisions = Decisions(game)
        self._sets = self._decisions.sets
        self._least_reach = least_reach
        self._members: list[tuple[float, AskedStrategy]] = []
        self._network = None
        if isinstance(agent, Mixture):
            for weight, member in zip(agent.weights, agent.members, strict=True):
                if weight > 0:
                    self._members.append(
                        (weight, AskedStrategy(member, name_of(member), game, least_reach))
                    )
            return

        self._asker = Asker(agent, name, game)  # type: ignore[arg-type]
        if can_be_factored(agent, game):
            # With open coins an observation shows who would win a tie, which the roller decides.
            rollers = range(1 if game.rules.hidden else game.num_players)
            self._network = FactoredNetwork(agent, [self._every_set(each) for each in rollers])

    def at(self, spaces: Array) -> Array:
        """(rounds, decisions) float64, at the position with these (seats,) spaces."""
        rounds = self._decisions.rounds_at(spaces)
        return np.column_stack([self.stop_chances(rounds), self._picks(rounds)])

    def stop_chances(self, rounds: Rounds) -> Array:
        """(rounds, sets) float64, in any rounds."""
        return self._follow(rounds)[0]

    def _picks(self, rounds: Rounds) -> Array:
        """(rounds, seats): its chance of taking die 1."""
        if self._members:
            picks = [weight * member._picks(rounds) for weight, member in self._members]
            return np.sum(picks, axis=0)  # type: ignore[no-any-return]
        shape = len(rounds.rolls), self._sets.num_players
        index, seconds = np.indices(shape).reshape(2, -1)
        return self._ask(rounds, index, len(self._sets) + seconds, TAKE_DIE_1, TAKE_DIE_0).reshape(
            shape
        )

    def _follow(self, rounds: Rounds) -> tuple[Array, Array]:
        """The chance to stop and the reach, (rounds, sets) each."""
        if self._members:
            return self._follow_members(rounds)
        graph = self._sets.graph
        stops = np.tile(graph.may_stop.astype(np.float64), (len(rounds.rolls), 1))
        reach = np.zeros(stops.shape)
        reach[:, ROOT] = 1

        layers = np.searchsorted(self._sets.coins, np.arange(self._sets.coins[-1] + 2))
        every_round = np.arange(len(stops))
        roots = self._decisions.observations(rounds, every_round, ROOT) if self._network else None
        for begin, end in itertools.pairwise(layers.tolist()):
            matters = (reach[:, begin:end] > self._least_reach) & graph.may_stop[begin:end]
            index, places = np.nonzero(matters)
            sets = begin + places
            index = np.ascontiguousarray(index)
            if self._network and roots is not None:
                stops[index, sets] = self._network.stop_chances(roots, rounds.rollers, index, sets)
            else:
                stops[index, sets] = self._ask(rounds, index, sets, STOP, DRAW)
            _draw_on(graph.start, graph.successor, graph.chance, begin, end, stops, reach)
        return stops, reach

    def _follow_members(self, rounds: Rounds) -> tuple[Array, Array]:
        """Reach is linear in the strategy, so a mixture's is the weighted sum of its members'."""
        stopping = np.zeros((len(rounds.rolls), len(self._sets)))
        reach = np.zeros(stopping.shape)
        for weight, member in self._members:
            members_stops, members_reach = member._follow(rounds)
            stopping += weight * members_reach * members_stops
            reach += weight * members_reach
        stops = np.tile(self._sets.graph.may_stop.astype(np.float64), (len(reach), 1))
        return np.divide(stopping, reach, out=stops, where=reach > 0), reach

    def _ask(self, rounds: Rounds, index: Array, decisions: Array, move: int, other: int) -> Array:
        """(n,): the chance of one of the two legal moves, as a game would sample it."""
        chances = np.empty(len(decisions))
        for begin in range(0, len(decisions), MAX_QUESTIONS):
            batch = slice(begin, begin + MAX_QUESTIONS)
            answers = self._asker.ask(
                self._decisions.tables(rounds, index[batch], decisions[batch])
            )
            chances[batch] = answers[:, move] / (answers[:, move] + answers[:, other])
        return chances

    def _every_set(self, roller: int) -> Array:
        """(sets, features): the observation of each information set, in one round."""
        spaces = np.zeros((1, self._sets.num_players), np.int64)
        one_round = Rounds(spaces, np.array([roller]), np.array([0]))
        return self._decisions.observations(one_round, 0, np.arange(len(self._sets)))


@kernel
def _compose(
    seated: Array,
    spaces: Array,
    rollers: Array,
    dice: Array,
    index: Array,
    sets: Array,
    tables: Array,
) -> None:
    for row in range(len(tables)):
        played = index[row]
        compose_decision(tables[row], rollers[played], dice[played, 0], dice[played, 1])
        for seat in range(seated.shape[1]):
            compose_seat(tables[row], seat, seated[sets[row], seat], spaces[played, seat])


@kernel
def _draw_on(
    start: Array, successor: Array, chance: Array, begin: int, end: int, stops: Array, reach: Array
) -> None:
    """Pass the reach of the sets from `begin` up to `end` on to those with one more coin."""
    for played in range(len(reach)):
        rounds_reach = reach[played]
        for index in range(np.uint64(begin), np.uint64(end)):
            drawing = rounds_reach[index] * (1 - stops[played, index])
            if drawing > 0:
                for branch in range(start[index], start[index + np.uint64(1)]):
                    rounds_reach[successor[branch]] += drawing * chance[branch]
