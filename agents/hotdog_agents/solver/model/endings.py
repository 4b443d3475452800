"""How a round can end: all that a round and the race know of each other.

At any table an ending is who comes first and who second. A table *by places* is (seats + 1, seats +
1), by [first, second], where the last index, `NO_SEAT`, is nobody. Two players have five endings.
From one player's point of view they are:

    FIRST      both stopped, and the player ranks first: they pick a die, the rival gets the other
    SECOND     both stopped, and the rival ranks first
    ALONE      the rival went bust, so only the player moves
    BEATEN     the player went bust, so only the rival moves
    BOTH_BUST  nobody moves, and the dice change hands

A round's *payoffs* are five numbers in that order: the player's chance to win the game after each
ending. The race supplies them, and gets the value of the round back. For example, payoffs of
(0.7, 0.3, 1, 0, 0.5) say that moving alone wins the game, and that first place is worth 0.7.

Being farther along the track never hurts, since a player can act as if they were not. So under
perfect play BEATEN <= SECOND <= FIRST <= ALONE, and BEATEN <= BOTH_BUST <= ALONE.
"""

import enum
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hotdog_env.support.common import Array

NUM_ENDINGS = 5
FIRST, SECOND, ALONE, BEATEN, BOTH_BUST = range(NUM_ENDINGS)
RIVALS_ENDING = np.array([SECOND, FIRST, BEATEN, ALONE, BOTH_BUST])  # by one's own ending

TINY = 1e-300  # stands in for a zero that is about to be divided by


class Bound(enum.Enum):
    """Which way a number may err. Its value is the weight that it gives to the upper bound."""

    LOWER = 0.0
    MIDDLE = 0.5  # a best guess, or an exact number
    UPPER = 1.0


class Response(NamedTuple):
    """One seat's best response in a batch of rounds.

    Attributes:
        values: (rounds,) its chance to win.
        all_bust: (rounds,) the chance that all go bust: the slope of the value in that payoff.
        advantages: (rounds, information sets) what stopping is worth over drawing, if known.
    """

    values: Array
    all_bust: Array
    advantages: Array = np.empty(0)


class RoundValues(NamedTuple):
    """One seat's decisions in a batch of rounds, if all keep to their strategies.

    Attributes:
        action_values: (rounds, information sets, 2) its chance to win after stopping and after
            drawing. It is 0 where the rivals never lead.
        own_reach: (rounds, information sets) the chance that its own coins and moves lead there.
        rival_reach: The same for those of its rivals.
    """

    action_values: Array
    own_reach: Array
    rival_reach: Array


Responder = Callable[[Array], Response]  # takes the (rounds,) payoffs of all going bust


def by_places(payoffs: Array) -> Array:
    """(..., 3, 3) payoffs by places, from the (..., 5) of the player in seat 0."""
    # Entries that are no ending, such as [0, 0], are never read.
    endings = [[FIRST, FIRST, ALONE], [SECOND, SECOND, BEATEN], [BOTH_BUST] * 3]
    return np.ascontiguousarray(payoffs[..., np.array(endings)])


def stakes_of(payoffs: Array) -> Array:
    """How much a round matters: its best ending less its worst. (..., 5) -> (...)."""
    stakes: Array = payoffs[..., ALONE] - payoffs[..., BEATEN]
    return stakes


def enforce_order(payoffs: Array, bound: Bound) -> Array:
    """A copy of (..., 5) bounds on payoffs, tightened by the order that true payoffs have.

    For example, a lower bound of 0.4 on SECOND is also a lower bound on FIRST and on ALONE. Only
    upper bounds are lowered; anything else is raised. BOTH_BUST is tightened by one end of the
    order alone.
    """
    if bound is Bound.UPPER:
        chain = [ALONE, FIRST, SECOND, BEATEN]
        tighten: np.ufunc = np.minimum
    else:
        chain = [BEATEN, SECOND, FIRST, ALONE]
        tighten = np.maximum
    ordered = payoffs.copy()
    ordered[..., chain] = tighten.accumulate(payoffs[..., chain], axis=-1)
    ordered[..., BOTH_BUST] = tighten(ordered[..., BOTH_BUST], ordered[..., chain[0]])
    return ordered


def normalised(payoffs: Array) -> Array:
    """(..., 5) payoffs, shifted and scaled so that BEATEN is 0 and ALONE is 1."""
    stakes = np.maximum(stakes_of(payoffs), TINY)
    scaled: Array = (payoffs - payoffs[..., BEATEN, None]) / stakes[..., None]
    return scaled
