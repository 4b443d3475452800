"""The value function of a game with hidden coins: what to do, knowing only one's own.

A player's chances depend on what they believe the rival holds. The belief here is that the rival
follows the equilibrium, but for rare slips. So a move that perfect play never
makes is taken for a slip, which any hand that could be there is equally likely to make.
"""

import dataclasses
import functools

import numpy as np

from hotdog_agents.solver.hidden.cfr import (
    OTHER,
    ROLLER,
    equilibrium,
    scaled_payoffs,
)
from hotdog_agents.solver.hidden.information_sets import LEFT, situations_of
from hotdog_agents.solver.hidden.sequence_form import (
    best_responses,
    follow,
    move_values,
    outcome_value,
)
from hotdog_agents.solver.model.endings import NUM_ENDINGS, RIVALS_ENDING
from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.transitions import NUM_MOVES, OWN, RIVAL
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.engine import BUST, DRAWING
from hotdog_env.game import DRAW, STOP, Rules
from hotdog_env.support import Array, HotDogError

PLAY_TOLERANCE = 1e-5  # the duality gap of a round that is played, as a share of its stakes
SLIP_CHANCE = 1e-5  # the least that a rival is believed to give any legal move


class HiddenValueFunction(ValueFunction):
    """A `ValueFunction` for hidden coins. Each round is solved when it is first asked about.

    Attributes:
        situations: What strategies are in terms of.
    """

    def __init__(self, rules: Rules, values: Array) -> None:
        super().__init__(rules, values)
        self.situations = situations_of(rules)
        self.sides = self.situations.sides
        # Rounds with the same scaled payoffs are of one *kind*, and share their strategies.
        scaled = scaled_payoffs(self.payoffs)
        self._kinds, self._kind_of_round = np.unique(scaled, axis=0, return_inverse=True)
        self._strategies = np.zeros((len(self._kinds), 2, len(self.situations)), np.float32)
        self._solved = np.zeros(len(self._kinds), np.bool_)

    @functools.cached_property
    def face_up(self) -> OpenValueFunction:
        """The same race, as if one round's coins were turned up: a spectator's guess."""
        return OpenValueFunction(dataclasses.replace(self.rules, hidden=False), self.values)

    def strategies(self, rounds: Array, player: int) -> Array:
        """(n, situations) float64: the strategy of the `ROLLER` or the `OTHER` in these rounds."""
        strategies: Array = self._strategies[self._solved_kinds(rounds), player]
        return strategies.astype(np.float64)

    def opening_values(self, rounds: Array) -> Array:
        """As described in `ValueFunction`, to within `PLAY_TOLERANCE` of the stakes."""
        _, others = follow(self.situations, self.strategies(rounds, OTHER))
        rolling = np.ones(len(rounds), np.bool_)
        return best_responses(self.situations, others, self.payoffs[rounds], rolling)[0]

    def chances_in_round(self, position: Positions) -> Array:
        """As described in `ValueFunction`. Only what the observer can see is used."""
        number = self.round_numbers(position)
        rolling = bool(position.rolling[0])
        payoffs = self.payoffs[number[0]]
        if not rolling:
            payoffs = 1 - payoffs[RIVALS_ENDING]
        rivals = self.strategies(number, OTHER if rolling else ROLLER)
        rivals = np.clip(rivals, SLIP_CHANCE, 1 - SLIP_CHANCE) * self.situations.graph.may_stop

        # Counterfactual values become chances on dividing by the same for payoffs that are all 1.
        counterfactual = self._as_drawer if position.status[0, OWN] == DRAWING else self._as_watcher
        values = counterfactual(position, rivals, payoffs)
        weight = np.nanmax(counterfactual(position, rivals, np.ones(NUM_ENDINGS)))
        if weight == 0:
            raise HotDogError("there is nothing to explain: no game gives this observation")
        chances: Array = np.clip(values / weight, 0, 1)
        return chances

    def _move_chances(self, positions: Positions) -> Array:
        kinds = self._solved_kinds(self.round_numbers(positions))
        players = np.where(positions.rolling, ROLLER, OTHER)
        stops = self._strategies[kinds, players, self.situations.find(positions)]
        chances = np.zeros((len(stops), NUM_MOVES))
        chances[:, STOP] = stops
        chances[:, DRAW] = 1 - chances[:, STOP]
        return chances

    def _solved_kinds(self, rounds: Array) -> Array:
        """The kinds of these rounds. Two threads that solve the same one write the same numbers."""
        kinds: Array = self._kind_of_round[rounds]
        for kind in np.unique(kinds[~self._solved[kinds]]):
            self._strategies[kind] = equilibrium(self.situations, self._kinds[kind], PLAY_TOLERANCE)
            self._solved[kind] = True
        return kinds

    def _as_drawer(self, position: Positions, rivals: Array, payoffs: Array) -> Array:
        """(3,): the counterfactual value of each move. The rival's strategy is (1, situations)."""
        _, outcomes = follow(self.situations, rivals)
        situation = int(self.situations.find(position)[0])
        return move_values(self.situations, outcomes[0], payoffs, position.rolling[0], situation)

    def _as_watcher(self, position: Positions, rivals: Array, payoffs: Array) -> Array:
        """The same for an observer who has left the round, and sees the rival draw on."""
        situations = self.situations
        status = position.status[0, OWN]
        own_draws, rivals_draws = position.draws[0, [OWN, RIVAL]]
        fits = (situations.rival_status == status) & (situations.rival_draws == own_draws)
        fits &= situations.coins == rivals_draws
        values = np.full(NUM_MOVES, np.nan)
        values[STOP] = 0
        if fits.any():
            flows, _ = follow(situations, rivals)
            _, outcomes = follow(situations, rivals, flows * fits)
            opening = own_draws - 1 if status == BUST else own_draws
            level = position.sides[0, OWN]  # which is the number of a side that is not drawing
            outcome = (LEFT, opening, level)
            values[STOP] = outcome_value(outcomes[0], payoffs, position.rolling[0], outcome)
        return values
