"""The race between rounds: where the dice take the dogs, and so what each ending pays.

Nothing here knows how a round is played. When all go bust the dogs stay and the next seat rolls, so
the values at the same spaces depend on each other in a *cycle*.

At two players, two kinds of table go in and out:

- *Values*, (kennel, kennel): the roller's chance to win before the dice are thrown, by [roller's
  space, other's space].
- A *continuation*, (kennel + 1, kennel + 1): one player's chance to win once this round is over
  and the dogs have moved, by [own space, rival's space]. The extra row and column are the kennel.

For example, a player on space 3 with the rival on 5 and dice of 2 and 4 has, for the ending FIRST,
the better of `continuation[3 + 2, 5 + 4]` and `continuation[3 + 4, 5 + 2]`.
"""

import functools
import itertools
from collections import Counter

import numpy as np

from hotdog_agents.solver.model.endings import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    FIRST,
    NUM_ENDINGS,
    SECOND,
    Responder,
)
from hotdog_env import HotDogError
from hotdog_env.engine.rules import landing
from hotdog_env.engine.state import code_of, pack_game
from hotdog_env.game.rules import MAX_VALUE, Rules
from hotdog_env.support.common import Array

Spaces = tuple[int, int]  # where the two dogs stand

# Rough shares of the five endings in good play. They steer where work is spent, and no bound
# depends on them.
TYPICAL_ENDINGS = np.array([0.14, 0.14, 0.34, 0.34, 0.04])
# Work is shared out as if each pair of spaces had this share of the mean visits on top of its own,
# which keeps the results usable off the beaten track.
VISITS_FLOOR = 0.05

CONVERGED = 1e-12  # policy iteration stops at a change this small, which is rounding error
MAX_POLICY_ITERATIONS = 100  # a handful is usual
# Where all go bust almost surely, a cycle's equations are singular. This bounds their solution.
MIN_DETERMINANT = 1e-9
# Taken off the payoff of all going bust when a response's moves are chosen. Where stalling and
# moving on are worth the same, it then moves on, and its games end.
IMPATIENCE = 1e-9


class Race:
    """The track and the dice. A *roll* is a distinct pair of faces.

    Attributes:
        kennel: The space that wins.
        rolls: (rolls,) the rolls' numbers, from 0.
        faces: (rolls, 2) the face of each die, as the engine codes it.
        chance: (rolls,) the probability of each roll.
        roll_of: The number of a roll, by [face of die 0, face of die 1].
        destination: (kennel, rolls, 2) where each die of each roll takes a dog from each space.
    """

    def __init__(self, rules: Rules) -> None:
        self.kennel = rules.kennel
        die_0, die_1 = (Counter(map(code_of, die)) for die in rules.dice)
        self.faces = np.array(list(itertools.product(die_0, die_1)))
        ways = np.array([die_0[face_0] * die_1[face_1] for face_0, face_1 in self.faces])
        self.chance = ways / ways.sum()
        self.rolls = np.arange(len(self.faces))
        self.roll_of = np.zeros((MAX_VALUE + 1, MAX_VALUE + 1), np.int64)
        self.roll_of[self.faces[:, 0], self.faces[:, 1]] = self.rolls

        game = pack_game(rules, 2)[0]
        by_face = np.zeros((self.kennel, MAX_VALUE + 1), np.int64)
        for space, face in itertools.product(range(self.kennel), {*die_0, *die_1}):
            by_face[space, face] = landing(game, space, face)
        self.destination = by_face[:, self.faces]

    def diagonals(self) -> list[list[Spaces]]:
        """All pairs of spaces, grouped by their sum, from the kennel back.

        Dogs only move forward, so a round that moves one leads into an earlier group.
        """
        last = self.kennel - 1
        groups = []
        for total in range(2 * last, -1, -1):
            spaces = range(max(0, total - last), min(total, last) + 1)
            groups.append([(own, total - own) for own in spaces])
        return groups

    def spaces_after(self, spaces: Array) -> Array:
        """Where a round takes the dogs of any number of players, from these (seats,) spaces.

        Returns:
            (rolls, seats, seats + 1, 2, seats): the new spaces, by the roll, who is first, who is
            second, and the die that first place takes.
        """
        seats = len(spaces)
        landed = self.destination[spaces]  # (seats, rolls, 2)
        after = np.tile(spaces, (len(self.rolls), seats, seats + 1, 2, 1))
        for first, second in itertools.permutations(range(seats), 2):
            # Second place gets the other die, unless first place has already reached the kennel.
            won = landed[first] == self.kennel
            moved = np.where(won, spaces[second], landed[second, :, ::-1])
            after[:, first, second, :, second] = moved
        for first in range(seats):
            after[:, first, :, :, first] = landed[first, :, None]
        return after

    def continuation(self, chances: Array | float) -> Array:
        """A player's (kennel, kennel) chances to win, with the kennel's row and column added."""
        table = np.empty((self.kennel + 1, self.kennel + 1))
        table[:-1, :-1] = chances
        table[self.kennel, :] = 1
        table[:, self.kennel] = 0
        return table

    def rollers_continuation(self, values: Array) -> Array:
        """The continuation of this round's roller, whose rival rolls next."""
        return self.continuation(1 - values.T)

    def pick_values(
        self, continuation: Array, own: int | Array, rival: int | Array, roll: int | Array
    ) -> Array:
        """A player's chance to win after each die pick.

        Args:
            continuation: The player's.
            own: The player's space.
            rival: The rival's space.
            roll: The roll's number. These three are broadcast together, to a shape (...).

        Returns:
            (..., 4, 2) by the ending (any but BOTH_BUST) and the die that first place takes.
        """
        own_moved = self.destination[own, roll]
        rival_moved = self.destination[rival, roll]
        own_stays = np.asarray(own)[..., None]
        rival_stays = np.asarray(rival)[..., None]
        # Second place gets the other die, unless first place has already reached the kennel.
        first = continuation[own_moved, rival_moved[..., ::-1]]
        first = np.where(own_moved == self.kennel, 1, first)
        second = continuation[own_moved[..., ::-1], rival_moved]
        second = np.where(rival_moved == self.kennel, 0, second)
        alone = continuation[own_moved, rival_stays]
        beaten = continuation[own_stays, rival_moved]
        return np.stack([first, second, alone, beaten], axis=-2)

    def payoffs(self, continuation: Array, own: int | Array, rival: int | Array) -> Array:
        """A player's payoffs for each roll, when whoever picks a die picks the best.

        Args:
            continuation: The player's.
            own: The player's space.
            rival: The rival's space. These two are broadcast together, to a shape (...).

        Returns:
            (..., rolls, 5).
        """
        own = np.asarray(own)[..., None]
        rival = np.asarray(rival)[..., None]
        picks = self.pick_values(continuation, own, rival, self.rolls)
        payoffs = np.empty((*picks.shape[:-2], NUM_ENDINGS))
        payoffs[..., [FIRST, ALONE]] = picks[..., [FIRST, ALONE], :].max(axis=-1)
        payoffs[..., [SECOND, BEATEN]] = picks[..., [SECOND, BEATEN], :].min(axis=-1)
        payoffs[..., BOTH_BUST] = continuation[own, rival]
        return payoffs

    def all_payoffs(self, continuation: Array) -> Array:
        """(kennel, kennel, rolls, 5): `payoffs` at every pair of spaces."""
        own, rival = np.indices((self.kennel, self.kennel))
        return self.payoffs(continuation, own, rival)

    def visits(self, start: Spaces) -> Array:
        """Roughly how many rounds a game from `start` has at [roller's space, other's space]."""
        visits = np.zeros((self.kennel + 1, self.kennel + 1))
        visits[start] = 1
        for diagonal in reversed(self.diagonals()):
            rollers, others = np.array(diagonal).T
            visits[rollers, others] += TYPICAL_ENDINGS[BOTH_BUST] * visits[others, rollers]
            for spaces in diagonal:
                for ending, following in self._typical_next_spaces(*spaces).items():
                    arrivals = visits[spaces] * TYPICAL_ENDINGS[ending] * self.chance
                    np.add.at(visits, following, arrivals)
        return visits[:-1, :-1]

    def _typical_next_spaces(self, roller: int, other: int) -> dict[int, tuple[Array, Array]]:
        """By the roller's ending: the spaces of the next roller and their rival, for each roll."""
        roller_moved = self.destination[roller]
        other_moved = self.destination[other]
        good_die = (roller_moved - other_moved[:, ::-1]).argmax(axis=1)
        poor_die = 1 - good_die
        return {
            FIRST: (other_moved[self.rolls, poor_die], roller_moved[self.rolls, good_die]),
            SECOND: (other_moved[self.rolls, good_die], roller_moved[self.rolls, poor_die]),
            ALONE: (np.full_like(self.rolls, other), roller_moved.max(axis=1)),
            BEATEN: (other_moved.max(axis=1), np.full_like(self.rolls, roller)),
        }


race_of = functools.lru_cache(maxsize=8)(Race)  # shared between callers


def solve_cycle(gains: Array, all_bust: Array) -> Array:
    """Solve `value[r] = gains[r] + all_bust[r] * value[r + 1]`, around a cycle of rollers r.

    Args:
        gains: (rollers, ...) what the endings that move a dog add to each value.
        all_bust: (rollers,) the chance that none moves.
    """
    rollers = len(all_bust)
    values = np.zeros(gains.shape)
    for roller in range(rollers):
        reached = 1.0
        for later in range(roller, roller + rollers):
            values[roller] += reached * gains[later % rollers]
            reached *= all_bust[later % rollers]
    return values / max(1 - float(all_bust.prod()), MIN_DETERMINANT)


def best_in_cycle(responder: Responder, seats: int, chance: Array) -> Array:
    """The best response's value before the dice, by policy iteration, which is Newton's method.

    For a fixed way of playing the rounds the cycle is linear, and is solved outright. The rounds
    are then solved again for the new payoffs.

    Args:
        responder: For the rounds at one position, in the order [roller, roll].
        seats: The number of players.
        chance: (rolls,) of each roll.

    Returns:
        (seats,) by the roller.

    Raises:
        HotDogError: If the iteration does not settle.
    """
    values = np.zeros(seats)  # from below, since a game that never ends is nobody's win
    for _ in range(MAX_POLICY_ITERATIONS):
        response = responder(np.roll(values, -1).repeat(len(chance)))
        change = response.values.reshape(seats, -1) @ chance - values
        if np.abs(change).max() < CONVERGED:
            return values
        values = values + solve_cycle(change, response.all_bust.reshape(seats, -1) @ chance)
    raise HotDogError(
        "the best response cannot be computed: in some position all go bust so surely that its "
        "value is lost in rounding"
    )
