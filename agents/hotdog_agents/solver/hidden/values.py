"""The value function of a game with hidden coins: what to do, knowing only one's own.

A player's chances depend on what they believe the rival holds. The belief here is that the rival
follows the equilibrium, but for rare slips. So a move that perfect play never
makes is taken for a slip, which any hand that could be there is equally likely to make.
"""

import dataclasses
import functools

import numpy as np

from hotdog_agents.solver.hidden.cfr import equilibrium, scaled_payoffs
from hotdog_agents.solver.hidden.information_sets import (
    STILL_DRAWING,
    exit_of,
    hidden_information_sets,
)
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.endings import BOTH_BUST, by_places
from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.transitions import NUM_MOVES, OTHER, OWN, RIVAL, ROLLER
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env import HotDogError, Rules
from hotdog_env.engine.state import DRAWING, NO_SEAT
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

PLAY_TOLERANCE = 1e-5  # the duality gap of a round that is played, as a share of its stakes
SLIP_CHANCE = 1e-5  # the least that a rival is believed to give any legal move


class HiddenValueFunction(ValueFunction):
    """A `ValueFunction` for hidden coins. Each round is solved when it is first asked about.

    Attributes:
        sets: The information sets that strategies are in terms of.
    """

    def __init__(self, rules: Rules, values: Array) -> None:
        super().__init__(rules, values)
        self.sets = hidden_information_sets(rules, 2)
        self.sides = self.sets.sides
        # Rounds with the same scaled payoffs are of one *kind*, and share their strategies.
        scaled = scaled_payoffs(self.payoffs)
        self._kinds, self._kind_of_round = np.unique(scaled, axis=0, return_inverse=True)
        self._strategies = np.zeros((len(self._kinds), 2, len(self.sets)), np.float32)
        self._solved = np.zeros(len(self._kinds), np.bool_)

    @functools.cached_property
    def face_up(self) -> OpenValueFunction:
        """The same race, as if one round's coins were turned up: a spectator's guess."""
        return OpenValueFunction(dataclasses.replace(self.rules, hidden=False), self.values)

    def strategies(self, rounds: Array) -> Array:
        """(n, 2, sets) float64: the strategies of the `ROLLER` and the `OTHER` in these rounds."""
        strategies: Array = self._strategies[self._solved_kinds(rounds)]
        return strategies.astype(np.float64)

    def opening_values(self, rounds: Array) -> Array:
        """The values, to within `PLAY_TOLERANCE` of the stakes."""
        played = HiddenRounds(self.sets, self.strategies(rounds), np.full(len(rounds), ROLLER))
        payoffs = self.payoffs[rounds]
        return played.responder(ROLLER, by_places(payoffs))(payoffs[:, BOTH_BUST]).values

    def _chances_in_round(self, positions: Positions) -> Array:
        rows = np.arange(len(positions.roll))[:, None]
        return np.array([self._chances_at(positions.select(row)) for row in rows])

    def _chances_at(self, position: Positions) -> Array:
        """(3,), for a batch of one. Only what the observer can see is used."""
        number = self.round_numbers(position)
        seat = ROLLER if position.rolling[0] else OTHER
        rollers_payoffs = by_places(self.payoffs[number])
        payoffs = rollers_payoffs if seat == ROLLER else 1 - rollers_payoffs
        slipping = np.clip(self.strategies(number), SLIP_CHANCE, 1 - SLIP_CHANCE)
        strategies = slipping * self.sets.graph.may_stop

        # Counterfactual values become chances on dividing by the same for payoffs that are all 1.
        counterfactual = self._as_drawer if position.status[0, OWN] == DRAWING else self._as_watcher
        values = counterfactual(position, strategies, seat, payoffs)
        weight = np.nanmax(counterfactual(position, strategies, seat, np.ones_like(payoffs)))
        if weight == 0:
            raise HotDogError("there is nothing to explain: no game gives this observation")
        chances: Array = np.clip(values / weight, 0, 1)
        return chances

    def _move_chances(self, positions: Positions) -> Array:
        kinds = self._solved_kinds(self.round_numbers(positions))
        players = np.where(positions.rolling, ROLLER, OTHER)
        stops = self._strategies[kinds, players, self.sets.find(positions)]
        chances = np.zeros((len(stops), NUM_MOVES))
        chances[:, STOP] = stops
        chances[:, DRAW] = 1 - chances[:, STOP]
        return chances

    def _solved_kinds(self, rounds: Array) -> Array:
        """The kinds of these rounds. Two threads that solve the same one write the same numbers."""
        kinds: Array = self._kind_of_round[rounds]
        for kind in np.unique(kinds[~self._solved[kinds]]):
            self._strategies[kind] = equilibrium(self.sets, self._kinds[kind], PLAY_TOLERANCE)
            self._solved[kind] = True
        return kinds

    def _as_drawer(
        self, position: Positions, strategies: Array, seat: int, payoffs: Array
    ) -> Array:
        """(3,): the counterfactual value of each move. The arrays are for a batch of one round."""
        played = HiddenRounds(self.sets, strategies, np.array([ROLLER]))
        index = self.sets.find(position)[0]
        response = played.responder(seat, payoffs)(payoffs[:, NO_SEAT, NO_SEAT])
        if_stopping = played.terminal_values(seat, payoffs).flat[
            self.sets.graph.stop_outcome[index]
        ]
        values = np.full(NUM_MOVES, np.nan)
        values[DRAW] = if_stopping - response.advantages[0, index]
        if self.sets.graph.may_stop[index]:
            values[STOP] = if_stopping
        return values

    def _as_watcher(
        self, position: Positions, strategies: Array, seat: int, payoffs: Array
    ) -> Array:
        """The same for an observer who has left the round, and sees the rival draw on."""
        own_exit = exit_of(position.status[:, OWN], position.draws[:, OWN])
        fits = (self.sets.view[:, 0] == own_exit) & (self.sets.coins == position.draws[0, RIVAL])
        values = np.full(NUM_MOVES, np.nan)
        values[STOP] = 0
        if fits.any():
            rollers = np.array([ROLLER])
            rivals_reach = HiddenRounds(self.sets, strategies, rollers).reach(1 - seat)
            starts = np.broadcast_to(rivals_reach * fits, strategies.shape)
            terminal_values = HiddenRounds(self.sets, strategies, rollers, starts).terminal_values(
                seat, payoffs
            )
            last_view = self.sets.last_view(own_exit // 2, np.array([[STILL_DRAWING]]))[0]
            rank = position.sides[0, OWN]  # which is the number of a side that is not drawing
            values[STOP] = terminal_values[0, last_view, rank]
        return values
