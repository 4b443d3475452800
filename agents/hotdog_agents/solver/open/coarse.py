"""With refill: a small model of a round's deep part, where the pairs of hands are too many to list.

What is hard to value there is *going on*: what a position is worth if both players draw again. That
depends little on which coins lie on the table, so the model forgets them (state aggregation). It
keeps only

- each hand's *class*: how many coins it holds, whether it is doubled, and whether the doubler is
  among those coins; and
- the roller's *lead* in points. A hand whose bag is left rich in high coins counts as a little
  ahead of its points, and one with a poor bag as a little behind.

A player who goes on refills if they may, and otherwise draws. Under `standard` that makes 14
classes and 33 leads, and value iteration solves them for one round's payoffs in a third of a
millisecond. The model's moves are averages of the real `Transitions`, so it states no rule of its
own.

The result is a guess, and no bound depends on it.
"""

import math
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST, FIRST, SECOND
from hotdog_agents.solver.model.sides import Sides
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import BUST_SIDE, NUM_MOVES, Transitions, rank_to_pass
from hotdog_agents.solver.open.endgame import value_of_endgame_after_a_coin
from hotdog_agents.solver.open.matrix_games import value_2x2
from hotdog_env.engine.jit import allocating, inlined
from hotdog_env.engine.state import DOUBLER
from hotdog_env.game.actions import DRAW, REFILL
from hotdog_env.support.common import Array

# Leads are counted in steps, on a grid from -MAX_LEAD to MAX_LEAD.
STEPS_IN_LARGEST_COIN = 5
MAX_LEAD = 16  # a leader who is farther ahead nearly always stops
NUM_LEADS = 2 * MAX_LEAD + 1
MAX_GAIN = 2 * STEPS_IN_LARGEST_COIN  # steps that one draw can add to a hand's standing
BAG_WEIGHT = 0.75  # how much of a bag's promise counts as lead already; fitted to deep solutions
# Each covers the draws from one refill to the next, which both players seldom survive.
SWEEPS = 4
UNREACHED_WEIGHT = 1e-12  # so that a class which no typical hand is in still has averages


class CoarseModel(NamedTuple):
    """All of the model that is the same for every round of a game.

    Attributes:
        class_of: (sides,) each hand's class. Classes with more coins come first.
        standing: (sides,) float32, a hand's points with its bag's promise, in steps.
        safe: (sides,) float32, the chance that a hand survives its next coin.
        class_safe: (classes,) the same, for a class.
        start: (classes + 1,) where each class's safe branches start.
        successor: (branches,) the class that follows.
        gain: (branches,) the steps of standing that it adds.
        chance: (branches,) float32. A class's add up to its `class_safe`.
        passing: (2, classes, classes, leads) float32, by whether the mover is the roller, the
            roller's class, the other's class and the lead: the chance that the mover, drawing at
            least once more, passes a rival who stops now.
        roller_ahead: (classes, classes, leads) float32, the chance that the roller ranks first.
    """

    class_of: Array
    standing: Array
    safe: Array
    class_safe: Array
    start: Array
    successor: Array
    gain: Array
    chance: Array
    passing: Array
    roller_ahead: Array


def coarse_model(size: GameSize, sides: Sides, passing_chance: Array) -> CoarseModel:
    """Aggregate a game's sides.

    `passing_chance` is (sides, ranks): that a hand exceeds a rank, if it never gives up.
    """
    hand, successor, chance = _safe_branches_of_going_on(sides.transitions)
    num_sides = len(sides.players)
    safe = np.bincount(hand, chance, num_sides)
    on_table = np.clip(sides.players["on_table"].astype(np.int64), 1, size.head_depth)
    class_of = _classes(sides, on_table, size.head_depth)
    if size.finite:  # play never leaves the head, so one class will do
        class_of[:] = 0
    num_classes = int(class_of.max()) + 1

    # Averages are over the hands of the draws just past the head, where most deep play is.
    weights = np.zeros(num_sides)
    reach: Array = np.zeros(num_sides)
    reach[sides.first_hand] = 1
    for depth in range(1, 2 * size.head_depth + 1):
        reach = np.bincount(successor, reach[hand] * chance, num_sides)
        weights += reach if depth > size.head_depth else 0
    weights[sides.first_hand + 1 :] += UNREACHED_WEIGHT
    weights /= np.bincount(class_of, weights)[class_of]

    points = sides.players["points"].astype(np.float64)
    promise = np.zeros(num_sides)  # the points that a hand expects before it may next refill
    for _ in range(size.head_depth):
        gains = chance / safe[hand] * (points[successor] - points[hand] + promise[successor])
        promise = np.where(on_table < size.head_depth, np.bincount(hand, gains, num_sides), 0)
    promise -= np.bincount(class_of, weights * promise)[class_of]
    step = max(math.gcd(*size.rules.coins), max(size.rules.coins) / STEPS_IN_LARGEST_COIN)
    standing = (points + BAG_WEIGHT * promise) / step

    # A gain between two whole steps is shared between them.
    moves = np.zeros((num_classes, num_classes, 2 * MAX_GAIN + 2))
    gain = np.clip(standing[successor] - standing[hand], -MAX_GAIN, MAX_GAIN) + MAX_GAIN
    fraction = gain % 1
    for offset, share in enumerate((1 - fraction, fraction)):
        index = (class_of[hand], class_of[successor], gain.astype(np.int64) + offset)
        np.add.at(moves, index, weights[hand] * chance * share)
    from_class, to_class, gain_index = np.nonzero(moves > math.sqrt(UNREACHED_WEIGHT))
    class_chance = moves[from_class, to_class, gain_index]

    typical = _TypicalHands(sides, class_of, weights, standing * step, step)
    return CoarseModel(
        class_of=class_of,
        standing=standing.astype(np.float32),
        safe=safe.astype(np.float32),
        class_safe=np.bincount(from_class, class_chance, num_classes),
        start=np.searchsorted(from_class, np.arange(num_classes + 1)),
        successor=np.ascontiguousarray(to_class),
        gain=gain_index - MAX_GAIN,
        chance=class_chance.astype(np.float32),
        passing=np.stack(
            [typical.passing(passing_chance, safe, rolling) for rolling in (False, True)]
        ),
        roller_ahead=typical.roller_ahead(),
    )


def _safe_branches_of_going_on(transitions: Transitions) -> tuple[Array, Array, Array]:
    """Each hand's refill, or else its draw, without the bust: from where, to where, how likely."""
    counts = np.diff(transitions.start, axis=1)
    side, move = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), NUM_MOVES)
    going_on = np.where(counts[:, REFILL] > 0, REFILL, DRAW)
    kept = (move == going_on[side]) & (transitions.successor != BUST_SIDE)
    return side[kept], transitions.successor[kept], transitions.chance[kept]


def _classes(sides: Sides, on_table: Array, head_depth: int) -> Array:
    """(sides,): each hand's class. The other sides, and the empty hand, get class 0."""
    players = sides.players
    # A hand that is about to refill gets its doubler back, so where that lies does not matter.
    doubler_is_out = (players["hand"][:, DOUBLER] > 0) & (on_table < head_depth)
    features = np.column_stack([-on_table, players["doubled"], doubler_is_out])
    class_of = np.zeros(len(players), np.int64)
    hands = np.s_[sides.first_hand + 1 :]
    class_of[hands] = np.unique(features[hands], axis=0, return_inverse=True)[1]
    return class_of


class _TypicalHands:
    """Averages over the hands of each class, against a rival at each lead."""

    def __init__(
        self, sides: Sides, class_of: Array, weights: Array, points: Array, step: float
    ) -> None:
        self._sides = sides
        self._hands = np.flatnonzero(weights > 0)
        self._classes = class_of[self._hands]
        self._weights = weights[self._hands]
        self._points = points[self._hands]
        self._leads = step * np.arange(-MAX_LEAD, MAX_LEAD + 1)
        self._doubled = np.zeros(class_of.max() + 1, np.int64)
        self._doubled[self._classes] = sides.players["doubled"][self._hands]

    def passing(self, passing_chance: Array, safe: Array, rolling: bool) -> Array:
        """One role's part of `CoarseModel.passing`."""
        hands = self._hands[:, None, None]
        by_hand = np.minimum(passing_chance[hands, self._ranks_to_pass(rolling)], safe[hands])
        by_class = self._by_class(by_hand)
        return by_class if rolling else by_class.transpose(1, 0, 2)

    def roller_ahead(self) -> Array:
        """`CoarseModel.roller_ahead`."""
        ranks = self._sides.transitions.rank[self._hands, None, None]
        return self._by_class(ranks > self._ranks_to_pass(rolling=True))

    def _ranks_to_pass(self, rolling: bool) -> Array:
        """(hands, 2, leads): by whether the rival is doubled, and by the roller's lead."""
        rivals_points = np.rint(self._points[:, None] + (-1 if rolling else 1) * self._leads)
        scores = rivals_points[:, None, :] * np.array([1, 2])[:, None]
        ranks: Array = self._sides.find_stopped(scores) + rank_to_pass(0, rolling)
        return ranks

    def _by_class(self, by_hand: Array) -> Array:
        """(hands, 2, leads) -> (own class, rival's class, leads)."""
        sums = np.zeros((len(self._doubled), *by_hand.shape[1:]))
        np.add.at(sums, self._classes, self._weights[:, None, None] * by_hand)
        return np.ascontiguousarray(sums[:, self._doubled], np.float32)


@allocating
def solve_coarse(model: CoarseModel, payoffs: Array, out: Array) -> None:
    """Find the roller's value if both go on, for the roller's (5,) payoffs.

    `out` is (classes x classes x leads,) float32, and gets that value by the roller's class, the
    other's class and the lead.
    """
    num_classes = len(model.class_safe)
    going_on = out.reshape(num_classes, num_classes, NUM_LEADS)
    # Leads run on past the grid's ends by two draws' gain, where they repeat its last values.
    margin = 2 * (MAX_GAIN + 1)
    width = NUM_LEADS + 2 * margin
    values = np.full((num_classes, num_classes, width), payoffs[BOTH_BUST], np.float32)
    roller_drew = np.empty((num_classes, NUM_LEADS + margin), np.float32)
    for _ in range(SWEEPS):
        for roller in range(num_classes):
            roller_drew[:] = 0
            for other in range(num_classes):
                _add_branches(model, roller, values[:, other], 1, roller_drew[other])
            for other in range(num_classes):
                both_drew = going_on[roller, other]
                both_drew[:] = _value_of_busts(model, payoffs, roller, other)
                _add_branches(model, other, roller_drew, -1, both_drew)
                row = values[roller, other]
                for lead in range(NUM_LEADS):
                    row[margin + lead] = _value(
                        model, payoffs, roller, other, lead, both_drew[lead]
                    )
                row[:margin] = row[margin]
                row[margin + NUM_LEADS :] = row[margin + NUM_LEADS - 1]


@inlined
def _add_branches(model: CoarseModel, mover: int, rows: Array, sign: int, out: Array) -> None:
    """Add to `out` the mean of `rows[class]` over one class's safe coins, shifted by their gain."""
    for branch in range(model.start[mover], model.start[mover + 1]):
        chance = model.chance[branch]
        shifted = rows[model.successor[branch], MAX_GAIN + 1 + sign * model.gain[branch] :]
        for lead in range(np.uint64(len(out))):
            out[lead] += chance * shifted[lead]


@inlined
def _value_of_busts(model: CoarseModel, payoffs: Array, roller: int, other: int) -> float:
    """What the endings in which somebody goes bust at once add to the value of going on."""
    rollers = model.class_safe[roller]
    others = model.class_safe[other]
    alone = rollers * (1 - others) * payoffs[ALONE]
    beaten = (1 - rollers) * others * payoffs[BEATEN]
    return float(alone + beaten + (1 - rollers) * (1 - others) * payoffs[BOTH_BUST])


@inlined
def _value(
    model: CoarseModel, payoffs: Array, roller: int, other: int, lead: int, going_on: float
) -> float:
    """The value of the matrix game in which each player stops or goes on."""
    ahead = model.roller_ahead[roller, other, lead]
    others_passing = model.passing[0, roller, other, lead]
    rollers_passing = model.passing[1, roller, other, lead]
    return value_2x2(
        ahead * payoffs[FIRST] + (1 - ahead) * payoffs[SECOND],
        value_of_endgame_after_a_coin(payoffs, others_passing, model.class_safe[other], False),
        value_of_endgame_after_a_coin(payoffs, rollers_passing, model.class_safe[roller], True),
        going_on,
    )


@inlined
def value_of_going_on(model: CoarseModel, solved: Array, roller: int, other: int) -> float:
    """The roller's value if two hands both go on, from what `solve_coarse` wrote."""
    lead = model.standing[roller] - model.standing[other] + MAX_LEAD
    lead = min(max(lead, 0), NUM_LEADS - 1)
    below = min(int(lead), NUM_LEADS - 2)
    pair = model.class_of[roller] * len(model.class_safe) + model.class_of[other]
    at_below = solved[pair * NUM_LEADS + below]
    at_above = solved[pair * NUM_LEADS + below + 1]
    return float(at_below + (lead - below) * (at_above - at_below))
