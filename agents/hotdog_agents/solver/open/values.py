"""The value function of a game with open coins, whose rounds a `RoundCache` solves."""

import numpy as np

from hotdog_agents.solver.model.endings import RIVALS_ENDING
from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.value_function import ValueFunction, for_player, rollers_first
from hotdog_agents.solver.open.round_cache import RoundCache
from hotdog_env.game.actions import DRAW
from hotdog_env.game.rules import Rules
from hotdog_env.support.arrays import Array

# A matrix game is one draw deep. The luck correction then reads the position that follows as it is,
# and a hand there must still have its moves, which makes two.
LOOKAHEAD_DRAWS = 2


class OpenValueFunction(ValueFunction):
    """A `ValueFunction` for open coins: exact without refill, and nearly so with it.

    Attributes:
        rounds: The values inside rounds, by queries.
    """

    def __init__(self, rules: Rules, values: Array) -> None:
        super().__init__(rules, values)
        size = GameSize.of(rules)
        self.exact = size.finite
        self.rounds = RoundCache(size, self.payoffs)
        self.sides = self.rounds.sides
        if not size.finite:
            self._max_score = max(self.sides.max_points - LOOKAHEAD_DRAWS * max(rules.coins), 2)

    def state_values(self, positions: Positions) -> Array:
        """(n,): the observer's chance to win, in a round or at its die pick."""
        queries = self.queries(positions)
        endings = positions.endings()
        rollers_endings = np.where(positions.rolling, endings, RIVALS_ENDING[endings])
        values = self.payoffs[queries[:, 0], rollers_endings]
        in_round = ~positions.picking
        values[in_round] = self.rounds.values(queries[in_round])
        return for_player(values, positions.rolling)

    def move_values(self, positions: Positions) -> Array:
        """(n, 3, 3): the observer's chance after their move and the rival's; NaN if illegal."""
        rollers = self.rounds.matrices(self.queries(positions))
        others = 1 - rollers.transpose(0, 2, 1)
        return np.where(positions.rolling[:, None, None], rollers, others)

    def opening_values(self, rounds: Array) -> Array:
        """As described in `ValueFunction`."""
        empty_hand = np.full_like(rounds, self.sides.first_hand)
        queries = np.column_stack([rounds, empty_hand, empty_hand])
        return self.rounds.matrices(queries)[:, DRAW, DRAW]

    def chances_in_round(self, position: Positions) -> Array:
        """As described in `ValueFunction`."""
        rivals_strategy = self.rounds.strategies(self.queries(position), ~position.rolling)[0]
        played = rivals_strategy > 0  # leaves out the NaN of the rival's illegal moves
        chances: Array = self.move_values(position)[0][:, played] @ rivals_strategy[played]
        return chances

    def queries(self, positions: Positions) -> Array:
        """(n, 3): the positions as `rounds` takes them: round, roller's side, other's side."""
        sides = rollers_first(positions.sides, positions.rolling)
        return np.column_stack([self.round_numbers(positions), sides])

    def _move_chances(self, positions: Positions) -> Array:
        return self.rounds.strategies(self.queries(positions), positions.rolling)
