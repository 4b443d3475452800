"""The value function of a solved game: the chance to win, and how to play, at any position.

The agent `optimal`, explanations, the luck correction and the judge all consult one:

    value_function = load_value_function(rules)
    positions = value_function.read(observations)
    value_function.policy(positions)           # how often perfect play takes each action

It is made from the race's values alone, which is all that a solution stores. They give the die
picks directly, and they give each round its payoffs. How a round is solved from those is up to a
subclass: there is one for open coins, and one for hidden coins.
"""

import abc
import hashlib

import numpy as np

from hotdog_agents.solver.model.endings import NUM_ENDINGS, Bound, enforce_order
from hotdog_agents.solver.model.positions import (
    Positions,
    policy_at,
    read_positions,
    values_of_picks,
)
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.sides import Sides
from hotdog_agents.solver.model.transitions import NUM_MOVES, OWN
from hotdog_env.game.actions import NUM_ACTIONS, STOP, TAKE_DIE_0
from hotdog_env.game.rules import SCORE_CAP, Rules
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.support.common import Array


class ValueFunction(abc.ABC):
    """Perfect play under one set of rules.

    It is safe between threads, and it pickles as its rules and values: a few kilobytes.

    Attributes:
        rules: The game, without its limit on rounds.
        values: (kennel, kennel) the roller's chance to win before the dice are thrown, by
            [roller's space, other's space].
        exact: Whether its answers are exact, as they are with open coins and no refill.
        race: The track and the dice.
        continuations: (2, kennel + 1, kennel + 1) the continuation of the player who does not roll
            this round, and that of the roller.
        payoffs: (rounds, 5) the roller's, by the round's number.
        sides: The sides that positions are in terms of.
        reader: Checks and decodes observations.
    """

    exact = False
    sides: Sides

    def __init__(self, rules: Rules, values: Array) -> None:
        self.rules = rules
        self.values = values
        self.race = Race(rules)
        rollers_continuation = self.race.rollers_continuation(values)
        self.continuations = np.stack([self.race.continuation(values), rollers_continuation])
        payoffs = enforce_order(self.race.all_payoffs(rollers_continuation), Bound.MIDDLE)
        self.payoffs = payoffs.reshape(-1, NUM_ENDINGS)
        self.reader = ObservationReader(Layout(rules, 2), "the solver")
        self._max_score = 2 * sum(rules.coins)  # without refill, no score is higher

    def __reduce__(self) -> tuple[type, tuple[Rules, Array]]:
        return type(self), (self.rules, self.values)

    @property
    def digest(self) -> str:
        """Tells it from any other of the same rules."""
        return hashlib.sha256(self.values.tobytes()).hexdigest()

    def read(self, observations: Array, lower_scores: bool = True) -> Positions:
        """Decode (n, features) float32 observations, which `reader` has checked.

        Scores that leave no room to look ahead are lowered. Without `lower_scores`, each position
        must be within one draw of one that needed no lowering.
        """
        max_score = self._max_score if lower_scores else SCORE_CAP
        return read_positions(self.reader, self.race, self.sides, observations, max_score)

    def policy(self, positions: Positions) -> Array:
        """(n, 5): how often perfect play takes each action. A seat that is not asked passes."""
        return policy_at(self.race, self.continuations, positions, self._move_chances)

    def action_values(self, positions: Positions) -> Array:
        """(n, 5): the observer's chance to win after each action; NaN if it is illegal."""
        values = np.full((len(positions.roll), NUM_ACTIONS), np.nan)
        own_pick, picking = positions.first == OWN, positions.picking
        values[own_pick, TAKE_DIE_0:] = self.pick_values(positions.select(own_pick))
        rivals_pick = picking & ~own_pick
        values[rivals_pick, STOP] = self.pick_values(positions.select(rivals_pick)).min(axis=1)
        if not picking.all():
            values[~picking, :NUM_MOVES] = self._chances_in_round(positions.select(~picking))
        return values

    def pick_values(self, positions: Positions) -> Array:
        """(n, 2): at a die pick, the observer's chance after the picker takes each die."""
        return values_of_picks(self.race, self.continuations, positions)

    def round_number(self, roller: int | Array, other: int | Array, roll: Array) -> Array:
        """The number of the round with the roller and the other on these spaces, and this roll."""
        number: Array = (roller * self.race.kennel + other) * len(self.race.rolls) + roll
        return number

    def round_numbers(self, positions: Positions) -> Array:
        """(n,): the number of the round that each position is in."""
        roller, other = rollers_first(positions.spaces, positions.rolling).T
        return self.round_number(roller, other, positions.roll)

    @abc.abstractmethod
    def opening_values(self, rounds: Array) -> Array:
        """(n,): the roller's chance in these rounds, after the dice and before the first coins."""

    @abc.abstractmethod
    def _chances_in_round(self, positions: Positions) -> Array:
        """(n, 3): `action_values` where someone draws, against the rival's equilibrium strategy."""

    @abc.abstractmethod
    def _move_chances(self, positions: Positions) -> Array:
        """(n, 3): how often perfect play makes each move, where the observer is drawing."""


def for_player(rollers_chances: Array, rolling: Array) -> Array:
    """A player's chances to win, from the roller's and from whether that is the player."""
    return np.where(rolling, rollers_chances, 1 - rollers_chances)


def rollers_first(pairs: Array, rolling: Array) -> Array:
    """(n, 2) the roller's and the other's, from (n, 2) one's own and the rival's."""
    return np.where(rolling[:, None], pairs, pairs[:, ::-1])
