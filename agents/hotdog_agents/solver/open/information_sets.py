"""With open coins and no refill: every position at which one of two players decides in a round.

All is in view, so an information set is the player's hand and the rival's side. The rival holds as
many coins, or has stopped with fewer, or is bust.
"""

import functools
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.transitions import BUST_SIDE, OWN, RIVAL, Transitions
from hotdog_env import Rules
from hotdog_env.engine.jit import allocating
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

NO_SET = -1


class OpenGraph(NamedTuple):
    """Where a safe draw can lead from each of n information sets, if the rival heads there too.

    Attributes:
        may_stop: (n,) bool.
        start: (n + 1,) uint32. A draw's branches run from `start[s]` up to `start[s + 1]`.
        successor: (branches,) uint32, a set with a higher number.
        chance: (branches,) float64, of the two players' coins.
    """

    may_stop: Array
    start: Array
    successor: Array
    chance: Array


class OpenInformationSets:
    """The information sets of one player in one round, in the order of the coins held.

    Attributes:
        sides: The game's sides.
        coins: (n,) how many coins the player holds in each.
        side: (n,) that hand.
        number: (sides, sides) int32, the set at [own side, rival's side], or `NO_SET`.
        seated: (n, 2) an engine record of the player and of the rival.
        graph: How the sets follow each other.
    """

    num_players = 2

    def __init__(self, rules: Rules) -> None:
        self.sides = sides_of(rules, sum(rules.coins))
        transitions = self.sides.transitions
        num_sides = len(self.sides.players)
        held = self.sides.players["on_table"].astype(np.int64)
        is_hand = np.arange(num_sides) >= self.sides.first_hand
        may_stop = np.diff(transitions.start)[:, STOP] > 0

        fewest_to_leave = np.full(num_sides, held.max())  # the coins with which a side can be left
        np.minimum.at(fewest_to_leave, transitions.rank[is_hand], held[is_hand])
        fewest_to_leave[BUST_SIDE] = 0
        meet = np.where(is_hand, held[:, None] == held, held[:, None] > fewest_to_leave)
        own, rival = np.nonzero(meet & is_hand[:, None])
        order = np.argsort(held[own], kind="stable")
        self.side, rival = own[order], rival[order]
        self.coins = held[self.side]
        self.number = np.full((num_sides, num_sides), NO_SET, np.int32)
        self.number[self.side, rival] = np.arange(len(self))
        self.seated = self.sides.players[np.column_stack([self.side, rival])]
        self.graph = OpenGraph(
            may_stop[self.side], *_draws(transitions, self.number, self.side, rival)
        )

    def __len__(self) -> int:
        return len(self.side)

    def find(self, positions: Positions) -> Array:
        """(n,): the observer's information set at each position; 0 if it is not drawing."""
        return np.maximum(self.number[positions.sides[:, OWN], positions.sides[:, RIVAL]], 0)


open_information_sets = functools.lru_cache(maxsize=4)(OpenInformationSets)  # shared by callers


@allocating
def _draws(
    transitions: Transitions, number: Array, own: Array, rival: Array
) -> tuple[Array, Array, Array]:
    """The branches of an `OpenGraph`, for the sets with these (n,) sides."""
    starts = transitions.start
    most = 0
    for index in range(len(own)):
        replies = starts[rival[index], DRAW + 1] - starts[rival[index], STOP]
        most += replies * (starts[own[index], DRAW + 1] - starts[own[index], DRAW])
    start = np.zeros(len(own) + 1, np.uint32)
    successor = np.empty(most, np.uint32)
    chance = np.empty(most)
    count = 0
    for index in range(len(own)):
        for branch in range(starts[own[index], DRAW], starts[own[index], DRAW + 1]):
            for reply in range(starts[rival[index], STOP], starts[rival[index], DRAW + 1]):
                reached = number[transitions.successor[branch], transitions.successor[reply]]
                if reached != NO_SET:
                    successor[count] = reached
                    chance[count] = transitions.chance[branch] * transitions.chance[reply]
                    count += 1
        start[index + 1] = count
    return start, successor[:count], chance[:count]
