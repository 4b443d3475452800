"""Rounds with hidden coins, played by given strategies: how they end, and the best response.

Each kernel here runs one of `sequence_form` over a batch of rounds.
"""

import numpy as np

from hotdog_agents.solver.hidden.information_sets import ROOT, Graph, Histories, InformationSets
from hotdog_agents.solver.hidden.sequence_form import (
    BUST_RANK,
    action_values,
    add_ending_chances,
    best_values,
    fill_terminal_values,
    follow,
    follow_from_root,
    weigh_views,
)
from hotdog_agents.solver.model.endings import Responder, Response, RoundValues
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.support.common import Array


class HiddenRounds:
    """Rounds of one game, in each of which every seat has a strategy."""

    def __init__(
        self,
        sets: InformationSets,
        strategies: Array,
        rollers: Array,
        starts: Array | None = None,
        period: int | None = None,
    ) -> None:
        """Follow the strategies.

        Args:
            sets: The game's information sets.
            strategies: (rounds, seats, sets) float64, the chance of stopping.
            rollers: (rounds,) int64, the seat that rolls.
            starts: (rounds, seats, sets) the reach to start with, if not 1 at the root.
            period: If the rounds go by roller, and turning the table by so many seats only
                reorders them. The later seats are then copied, and not followed.
        """
        self._sets = sets
        self._strategies = strategies
        self._rollers = rollers
        if starts is None:
            self._reach = np.zeros(strategies.shape)
            self._reach[..., ROOT] = 1
        else:
            self._reach = starts.copy()
        self._at_most = np.empty((*strategies.shape[:2], *sets.outcomes_shape))
        rounds, seats, _ = strategies.shape
        period = period or seats
        _follow_each(sets.graph, strategies, period, self._reach, self._at_most)
        for seat in range(period, seats):
            turned = np.roll(np.arange(rounds), period * rounds // seats)
            self._reach[:, seat] = self._reach[turned, seat - period]
            self._at_most[:, seat] = self._at_most[turned, seat - period]

    def reach(self, seat: int) -> Array:
        """(rounds, sets): the seat's own reach. Times an advantage, it is a chance to win."""
        return self._reach[:, seat]

    def frequencies(self, seat: int) -> Array:
        """(rounds, sets): the chance that the seat comes to each information set."""
        frequencies: Array = self.reach(seat) * self._rival_reach(seat)
        return frequencies

    def values(self, seat: int, payoffs: Array) -> RoundValues:
        """A seat's decisions, for its (rounds, seats + 1, seats + 1) payoffs."""
        rival_reach = self._rival_reach(seat)
        terminal = self.terminal_values(seat, payoffs).reshape(len(rival_reach), -1)
        chances = action_values(self._sets.graph, terminal, self._strategies[:, seat], rival_reach)
        return RoundValues(chances, self.reach(seat), rival_reach)

    def ending_chances(self) -> Array:
        """(rounds, seats + 1, seats + 1): the chance of each [first, second]."""
        chances = np.zeros((len(self._rollers), *(self._sets.num_players + 1,) * 2))
        _end_each(self._sets.histories, self._at_most, self._rollers, chances)
        return chances

    def terminal_values(self, seat: int, payoffs: Array) -> Array:
        """(rounds, last views, ranks): the terminal values of the seat's payoffs in each round."""
        payoffs = np.ascontiguousarray(payoffs)
        return _terminal_values_of_each(
            self._sets.histories, self._at_most, seat, self._rollers, payoffs
        )

    def responder(self, seat: int, payoffs: Array) -> Responder:
        """The best response of a seat, for its (rounds, seats + 1, seats + 1) payoffs.

        Values are linear in the payoff of all going bust, so the costly part is done only once.
        """
        payoffs = payoffs.copy()
        payoffs[:, NO_SEAT, NO_SEAT] = 0
        terminal_values = self.terminal_values(seat, payoffs)
        bust_terminal_values = terminal_values[..., BUST_RANK].copy()
        rivals_bust = self._rivals_bust(seat)

        def respond(all_bust: Array) -> Response:
            terminal_values[..., BUST_RANK] = bust_terminal_values + all_bust[:, None] * rivals_bust
            return Response(*_respond_to_each(self._sets.graph, terminal_values, rivals_bust))

        return respond

    def _rival_reach(self, seat: int) -> Array:
        """(rounds, sets): the chance that the rivals do what the seat has seen there."""
        by_view = np.zeros((len(self._rollers), self._sets.outcomes_shape[0]))
        weigh_views(self._sets.histories, self._at_most, seat, by_view)
        return by_view.take(self._sets.last_views, axis=1)

    def _rivals_bust(self, seat: int) -> Array:
        """(rounds, last views): the weight of all the seat's rivals going bust, if it does too."""
        histories = self._sets.histories
        views = histories.last_view[~histories.stopped.any(axis=1)]
        rivals = [rival for rival in range(self._sets.num_players) if rival != seat]
        weights = self._at_most[..., BUST_RANK][:, rivals, views[:, rivals]].prod(axis=-1)
        by_view = np.zeros((len(weights), self._sets.outcomes_shape[0]))
        np.add.at(by_view.T, views[:, seat], weights.T)
        return by_view


@allocating
def _follow_each(graph: Graph, strategies: Array, seats: int, reach: Array, at_most: Array) -> None:
    for index in range(len(strategies)):
        for seat in range(seats):
            follow(graph, strategies[index, seat], reach[index, seat], at_most[index, seat])


@allocating
def _end_each(histories: Histories, at_most: Array, rollers: Array, chances: Array) -> None:
    by_rank = np.empty(at_most.shape[-1])
    for index in range(len(rollers)):
        add_ending_chances(histories, at_most[index], rollers[index], chances[index], by_rank)


@allocating
def _terminal_values_of_each(
    histories: Histories, at_most: Array, seat: int, rollers: Array, payoffs: Array
) -> Array:
    rounds, _, views, ranks = at_most.shape
    terminal_values = np.empty((rounds, views, ranks))
    by_rank = np.empty(ranks)
    for index in range(rounds):
        weights, out = at_most[index], terminal_values[index]
        fill_terminal_values(histories, weights, seat, rollers[index], payoffs[index], out, by_rank)
    return terminal_values


@allocating
def _respond_to_each(
    graph: Graph, terminal_values: Array, rivals_bust: Array
) -> tuple[Array, Array, Array]:
    rounds, views, ranks = terminal_values.shape
    num_sets = len(graph.may_stop)
    chances = np.empty(rounds)
    all_bust = np.zeros(rounds)
    advantages = np.empty((rounds, num_sets))
    scratch = np.empty(num_sets)
    strategy = np.empty(num_sets)
    at_most = np.empty((views, ranks))
    for index in range(rounds):
        best_values(graph, terminal_values[index].reshape(-1), scratch, advantages[index])
        chances[index] = scratch[ROOT]
        for each in range(num_sets):
            strategy[each] = graph.may_stop[each] and advantages[index, each] >= 0
        follow_from_root(graph, strategy, scratch, at_most)
        for view in range(views):
            all_bust[index] += at_most[view, BUST_RANK] * rivals_bust[index, view]
    return chances, all_bust, advantages
