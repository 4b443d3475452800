"""With hidden coins and no refill: all that one player can know when they decide in a round.

A *situation* (an information set) is the player's own hand, and what they have seen of the rival:
still drawing, stopped with so many coins, or bust at such a draw. The order of one's own coins is
left out, since the rival never saw it. `poker` has 1,153 situations.

Openings of fists are numbered by the coins held before them, so the first draw is opening 0. At
some opening one of the players is the first to *leave* the round, by stopping or going bust. An
*outcome* is how one player's round went: that opening, their part in it, and their final level.

    LEFT         the player left at that opening, while the rival was still in
    AFTER_STOP   the rival stopped at that opening, and the player drew on safely
    AFTER_BUST   the rival went bust at that opening, and the player drew on safely

For example, a player who stops with four coins, after the rival has stopped with two, has the
outcome [AFTER_STOP, 2, the level of those four coins]. Level 0 is bust.
"""

import functools
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.transitions import BUST_SIDE, OWN, RIVAL, is_legal
from hotdog_env.engine import BUST, DRAWING, STOPPED
from hotdog_env.game import DRAW, STOP, Rules
from hotdog_env.support import Array

NUM_PARTS = 3
LEFT, AFTER_STOP, AFTER_BUST = range(NUM_PARTS)
ROOT = 0  # the situation before the first draw

_PART_BY_RIVALS_STATUS = {DRAWING: LEFT, STOPPED: AFTER_STOP, BUST: AFTER_BUST}


class SituationGraph(NamedTuple):
    """How n situations lead to each other, for kernels. A draw leads to higher numbers.

    Attributes:
        may_stop: (n,) bool.
        may_draw: (n,) bool.
        poop_chance: (n,) float64, of a draw.
        stop_outcome: (n,) uint32, the outcome of stopping, as an index into a flattened table.
        bust_outcome: (n,) uint32, the same for drawing the poop.
        start: (n + 1,) uint32. The branches of a safe draw run from `start[s]` up to `start[s +
            1]`.
        successor: (branches,) uint32. There is a branch for each coin and each thing that the rival
            may be seen to do at the same opening.
        chance: (branches,) float64, of the coin alone.
    """

    may_stop: Array
    may_draw: Array
    poop_chance: Array
    stop_outcome: Array
    bust_outcome: Array
    start: Array
    successor: Array
    chance: Array


class _Situation(NamedTuple):
    coins: int  # in the player's own hand
    side: int  # that hand
    rival_status: int
    rival_draws: int  # the poop included


class Situations:
    """The situations of a game without refill.

    Attributes:
        sides: The game's sides.
        coins: (n,) how many coins the player holds in each situation.
        side: (n,) the player's hand.
        rival_status: (n,) `DRAWING`, `STOPPED` or `BUST`.
        rival_draws: (n,) how many coins the rival has drawn.
        outcomes_shape: That of a table by outcome: (parts, openings, levels).
        graph: Every situation and every legal move.
        contested: The start of the same graph, for a player who stops as soon as they may once the
            rival is bust. That is perfect play, and halves the work of finding the rest of it.
    """

    def __init__(self, rules: Rules) -> None:
        self.sides = sides_of(rules, sum(rules.coins))
        self._most_coins = len(rules.coins) + rules.doubler
        openings = self._most_coins + 1
        self.outcomes_shape = (NUM_PARTS, openings, self.sides.first_hand)

        listed = sorted(self._every_situation(), key=lambda each: (_is_needless(each), each))
        self.coins, self.side, self.rival_status, self.rival_draws = np.array(listed).T
        # Only an observation that no game can give finds the root here.
        self._numbers = np.full((len(self.sides.players), BUST + 1, openings), ROOT)
        self._numbers[self.side, self.rival_status, self.rival_draws] = np.arange(len(listed))

        self.graph = self._graph(listed, stops_when_alone=False)
        needed = [each for each in listed if not _is_needless(each)]
        self.contested = self._graph(needed, stops_when_alone=True)

    def __len__(self) -> int:
        return len(self.side)

    def find(self, positions: Positions) -> Array:
        """(n,): the observer's situation at each position. It is `ROOT` if they are not drawing."""
        draws = np.minimum(positions.draws[:, RIVAL], self._most_coins)
        numbers: Array = self._numbers[positions.sides[:, OWN], positions.status[:, RIVAL], draws]
        return numbers

    def _every_situation(self) -> list[_Situation]:
        listed = []
        for side in range(self.sides.first_hand, len(self.sides.players)):
            coins = int(self.sides.players["on_table"][side])
            listed.append(_Situation(coins, side, DRAWING, coins))
            listed += [_Situation(coins, side, STOPPED, draws) for draws in range(1, coins)]
            listed += [_Situation(coins, side, BUST, draws) for draws in range(1, coins + 1)]
        return listed

    def _graph(self, listed: list[_Situation], stops_when_alone: bool) -> SituationGraph:
        transitions = self.sides.transitions
        may_stop = np.array([is_legal(transitions.start[each.side], STOP) for each in listed])
        alone = self.rival_status[: len(listed)] == BUST
        may_draw = ~(stops_when_alone & alone & may_stop)
        poop_chance = np.zeros(len(listed))
        bust_outcome = np.zeros(len(listed), np.uint32)
        start = [0]
        successor = []
        chance = []
        for number, each in enumerate(listed):
            part = _PART_BY_RIVALS_STATUS[each.rival_status]
            opening = each.rival_draws - 1 if each.rival_status == BUST else each.rival_draws
            bust_outcome[number] = np.ravel_multi_index((part, opening, 0), self.outcomes_shape)
            for branch in range(*transitions.start[each.side, DRAW : DRAW + 2]):
                reached = transitions.successor[branch]
                if reached == BUST_SIDE:
                    poop_chance[number] = transitions.chance[branch]
                elif may_draw[number]:
                    for status, draws in _rival_after_an_opening(each):
                        successor.append(self._numbers[reached, status, draws])
                        chance.append(transitions.chance[branch])
            start.append(len(successor))
        levels = transitions.level[self.side[: len(listed)]]
        return SituationGraph(
            may_stop=may_stop,
            may_draw=may_draw,
            poop_chance=poop_chance,
            stop_outcome=(bust_outcome + levels).astype(np.uint32),
            bust_outcome=bust_outcome,
            start=np.array(start, np.uint32),
            successor=np.array(successor, np.uint32),
            chance=np.array(chance),
        )


@functools.lru_cache(maxsize=4)
def situations_of(rules: Rules) -> Situations:
    """`Situations(rules)`, shared between callers."""
    return Situations(rules)


def _rival_after_an_opening(situation: _Situation) -> list[tuple[int, int]]:
    """Each status and count of draws that the rival may have after the next opening."""
    draws = situation.rival_draws
    if situation.rival_status != DRAWING:
        return [(situation.rival_status, draws)]
    drew = [(DRAWING, draws + 1), (BUST, draws + 1)]
    return [*drew, (STOPPED, draws)] if draws else drew


def _is_needless(situation: _Situation) -> bool:
    """Whether the player has drawn on by choice after the rival went bust.

    The second coin may be no choice, since a lone doubler must draw.
    """
    return situation.rival_status == BUST and situation.coins > max(situation.rival_draws, 2)
