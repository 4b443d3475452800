"""An agent's strategy in some rounds: its chance to stop in each information set, and its picks.

The agent is asked one more coin at a time, and only about what it can reach. Seats are counted
clockwise from its own.
"""

import itertools
from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.asking import MAX_QUESTIONS, Asker
from hotdog_agents.judge.exact.network import FactoredNetwork, can_be_factored
from hotdog_agents.policies.mixture import Mixture
from hotdog_agents.solver.hidden.information_sets import ROOT
from hotdog_agents.solver.loading import information_sets_of
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.transitions import OWN
from hotdog_env.engine.compose import compose_decision, compose_picks, compose_seat, new_tables
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Rules
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats
from hotdog_env.rollout.policy import AnyPolicy, name_of
from hotdog_env.support.arrays import Array

# An agent is taken to stop, unasked, where it comes less often than this. With the presets' 143
# hands, that moves a round's value by less than 2e-10 of its stakes for each rival.
NEGLIGIBLE_REACH = 1e-12


class Rounds(NamedTuple):
    """n rounds, after the dice are thrown. All are int64."""

    spaces: Array  # (n, seats)
    rollers: Array  # (n,)
    rolls: Array  # (n,) as `Race` numbers them


class Strategy:
    """One agent's strategy in one game. Several threads may use it at once.

    Attributes:
        sets: The game's information sets.
    """

    def __init__(self, agent: AnyPolicy, name: str, rules: Rules, num_players: int) -> None:
        """The agent has no memory, or is a `Mixture` of such agents under hidden coins."""
        self.sets = information_sets_of(rules, num_players)
        self._race = Race(rules)
        self._layout = Layout(rules, num_players)
        self._members: list[tuple[float, Strategy]] = []
        self._network = None
        if isinstance(agent, Mixture):
            for weight, member in zip(agent.weights, agent.members, strict=True):
                if weight > 0:
                    strategy = Strategy(member, name_of(member), rules, num_players)
                    self._members.append((weight, strategy))
            return
        self._asker = Asker(agent, name, self._layout)  # type: ignore[arg-type]
        if can_be_factored(agent, self._layout):
            # With open coins an observation shows who would win a tie, which the roller decides.
            rollers = range(1 if rules.hidden else num_players)
            self._network = FactoredNetwork(agent, [self._every_set(each) for each in rollers])

    def stop_chances(self, rounds: Rounds) -> Array:
        """(rounds, sets) float64."""
        return self._follow(rounds)[0]

    def pick_chances(self, rounds: Rounds) -> Array:
        """(rounds, seats, 2): its chance of each die, by who is second. Its own seat is nobody."""
        if self._members:
            picks = [weight * member.pick_chances(rounds) for weight, member in self._members]
            return np.sum(picks, axis=0)  # type: ignore[no-any-return]
        seats = self.sets.num_players
        spaces, rollers, rolls = (field.repeat(seats, axis=0) for field in rounds)
        second = np.tile([NO_SEAT, *range(1, seats)], len(rounds.rolls))
        tables = compose_picks(spaces, rollers, self._race.faces[rolls], OWN, second)
        answers = self._asker.ask(tables)[:, TAKE_DIE_0:].reshape(-1, seats, 2)
        chances: Array = answers / answers.sum(axis=2, keepdims=True)
        return chances

    def sample_answers(self, rounds: Rounds, sets: Array) -> Array:
        """(members, n, 5): what it says to each of n rounds in its set, whether it gets there."""
        if self._members:
            parts = [weight * each.sample_answers(rounds, sets) for weight, each in self._members]
            return np.concatenate(parts)
        return self._asker.ask(self.tables(rounds, np.arange(len(sets)), sets))[None]

    def tables(self, rounds: Rounds, index: Array, sets: Array) -> Array:
        """(n,) tables: the round `index[i]`, with seat 0 in the information set `sets[i]`."""
        tables = new_tables(len(sets))
        dice = self._race.faces[rounds.rolls]
        _compose(self.sets.seated, rounds.spaces, rounds.rollers, dice, index, sets, tables)
        return tables

    def _follow(self, rounds: Rounds) -> tuple[Array, Array]:
        """The chance to stop and the reach, (rounds, sets) each."""
        if self._members:
            return self._follow_members(rounds)
        graph = self.sets.graph
        stops = np.tile(graph.may_stop.astype(np.float64), (len(rounds.rolls), 1))
        reach = np.zeros(stops.shape)
        reach[:, ROOT] = 1
        layers = np.searchsorted(self.sets.coins, np.arange(self.sets.coins[-1] + 2))
        roots = self._observe(rounds, np.arange(len(stops)), ROOT) if self._network else None
        for begin, end in itertools.pairwise(layers.tolist()):
            matters = (reach[:, begin:end] > NEGLIGIBLE_REACH) & graph.may_stop[begin:end]
            index, places = np.nonzero(matters)
            sets = begin + places
            index = np.ascontiguousarray(index)
            if self._network and roots is not None:
                stops[index, sets] = self._network.stop_chances(roots, rounds.rollers, index, sets)
            else:
                stops[index, sets] = self._ask(rounds, index, sets)
            _draw_on(graph.start, graph.successor, graph.chance, begin, end, stops, reach)
        return stops, reach

    def _follow_members(self, rounds: Rounds) -> tuple[Array, Array]:
        """Reach is linear in the strategy, so a mixture's is the weighted sum of its members'."""
        stopping = np.zeros((len(rounds.rolls), len(self.sets)))
        reach = np.zeros(stopping.shape)
        for weight, member in self._members:
            members_stops, members_reach = member._follow(rounds)
            stopping += weight * members_reach * members_stops
            reach += weight * members_reach
        stops = np.tile(self.sets.graph.may_stop.astype(np.float64), (len(reach), 1))
        return np.divide(stopping, reach, out=stops, where=reach > 0), reach

    def _ask(self, rounds: Rounds, index: Array, sets: Array) -> Array:
        """(n,): the chance to stop, as a game would sample it: over the legal moves."""
        stops = np.empty(len(sets))
        for begin in range(0, len(sets), MAX_QUESTIONS):
            batch = slice(begin, begin + MAX_QUESTIONS)
            answers = self._asker.ask(self.tables(rounds, index[batch], sets[batch]))
            stops[batch] = answers[:, STOP] / (answers[:, STOP] + answers[:, DRAW])
        return stops

    def _every_set(self, roller: int) -> Array:
        """(sets, features): the observation of each information set, in one round."""
        spaces = np.zeros((1, self.sets.num_players), np.int64)
        one_round = Rounds(spaces, np.array([roller]), np.array([0]))
        return self._observe(one_round, 0, np.arange(len(self.sets)))

    def _observe(self, rounds: Rounds, index: Array | int, sets: Array | int) -> Array:
        rows = np.arange(np.broadcast(index, sets).size)
        own = np.zeros_like(rows)
        tables = self.tables(rounds, own + index, own + sets)
        return observe_seats(self._layout, tables, rows, own)[0]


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
