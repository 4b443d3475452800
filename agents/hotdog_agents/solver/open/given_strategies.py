"""A batch of two-player rounds with open coins, played by given strategies.

Once the rival's strategy is fixed, a round is a Markov decision process over pairs of sides. Tables
here are (sides, sides), by one's own side and the rival's. The mean over both players' coins is
taken in two steps: over one's own coin for a whole row, and then over the rival's.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.endings import Responder, Response, RoundValues
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    OWN,
    RIVAL,
    Transitions,
    is_hand,
    is_legal,
    outranks,
)
from hotdog_agents.solver.open.information_sets import NO_SET, OpenInformationSets
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array


class _Facing(NamedTuple):
    """All that one seat faces in some rounds. It counts as seat 0."""

    transitions: Transitions
    number: Array  # as in `OpenInformationSets`
    rivals: Array  # (rounds, sets) the rival's strategies
    met: Array  # (rounds, sides) bool, the sides that those can lead to
    rolling: Array  # (rounds,) bool
    payoffs: Array  # (rounds, 3, 3)


class OpenRounds:
    """Rounds of one game, in each of which both seats have a strategy."""

    def __init__(self, sets: OpenInformationSets, strategies: Array, rollers: Array) -> None:
        """`strategies` are (rounds, 2, sets) chances of stopping, and `rollers` is (rounds,)."""
        self._sets = sets
        self._game = sets.sides.transitions, sets.number
        self._strategies = strategies
        self._rollers = rollers

    def reach(self, seat: int) -> Array:
        """With all in view, an advantage is not counterfactual: this is the whole frequency."""
        return self.frequencies(seat)

    def frequencies(self, seat: int) -> Array:
        """(rounds, sets): the chance that the seat comes to each information set."""
        return _play_each(*self._game, self._strategies, self._rollers, seat)[1]

    def ending_chances(self) -> Array:
        """(rounds, 3, 3): the chance of each [first, second]."""
        return _play_each(*self._game, self._strategies, self._rollers, 0)[0]

    def responder(self, seat: int, payoffs: Array) -> Responder:
        """The best response of a seat, for its (rounds, 3, 3) payoffs."""
        facing = self._facing(seat, payoffs)

        def respond(all_bust: Array) -> Response:
            facing.payoffs[:, NO_SEAT, NO_SEAT] = all_bust
            return Response(*_respond_to_each(facing))

        return respond

    def values(self, seat: int, payoffs: Array) -> RoundValues:
        """A seat's decisions, for its (rounds, 3, 3) payoffs.

        The rival's moves depend on the order of the seat's coins, which a set forgets. So the
        rival's reach is its mean over those orders: how often a seat that always draws meets that
        side of the rival, given its own hand.
        """
        own = np.ascontiguousarray(self._strategies[:, seat])
        action_values = _evaluate_each(self._facing(seat, payoffs), own)
        always_drawing = self._strategies.copy()
        always_drawing[:, seat] = 0
        meetings = _play_each(*self._game, always_drawing, self._rollers, seat)[1]
        hand_chances = np.bincount(self._sets.side, meetings[0])
        rival_reach = meetings / hand_chances[self._sets.side]

        is_met = rival_reach > 0
        own_reach = np.zeros(rival_reach.shape)
        np.divide(self.frequencies(seat), rival_reach, out=own_reach, where=is_met)
        action_values[..., STOP] *= self._sets.graph.may_stop
        return RoundValues(action_values * is_met[..., None], own_reach, rival_reach)

    def _facing(self, seat: int, payoffs: Array) -> _Facing:
        from_its_side = [seat, 1 - seat, NO_SEAT]
        own_payoffs = np.ascontiguousarray(payoffs[:, from_its_side][:, :, from_its_side])
        rivals = np.ascontiguousarray(self._strategies[:, 1 - seat])
        met = _sides_met(*self._game, rivals)
        return _Facing(*self._game, rivals, met, self._rollers == seat, own_payoffs)


@allocating
def _play_each(
    transitions: Transitions, number: Array, strategies: Array, rollers: Array, seat: int
) -> tuple[Array, Array]:
    """The chances of the endings, with the seat's as seat 0, and its frequencies."""
    rounds, _, num_sets = strategies.shape
    endings = np.zeros((rounds, 3, 3))
    frequencies = np.empty((rounds, num_sets))
    chances = np.empty(number.shape)
    row = np.empty(len(number))
    for index in range(rounds):
        both = strategies[index]
        _play(transitions, number, both[seat], both[1 - seat], chances, row)
        for own in range(len(number)):
            for rival in range(len(number)):
                if number[own, rival] != NO_SET:
                    frequencies[index, number[own, rival]] = chances[own, rival]
                elif not is_hand(transitions, own) and not is_hand(transitions, rival):
                    first, second = _places(own, rival, rollers[index] == seat)
                    endings[index, first, second] += chances[own, rival]
    return endings, frequencies


@allocating
def _sides_met(transitions: Transitions, number: Array, strategies: Array) -> Array:
    """(rounds, sides) bool: the sides that these (rounds, sets) strategies can lead to."""
    met = np.zeros((len(strategies), len(number)), np.bool_)
    met[:, : transitions.first_hand + 1] = True
    for index in range(len(strategies)):
        for side in range(transitions.first_hand, len(number)):
            draws = False
            for each in number[side]:
                draws |= each != NO_SET and strategies[index, each] < 1
            if draws and met[index, side]:
                for branch in range(
                    transitions.start[side, DRAW], transitions.start[side, DRAW + 1]
                ):
                    met[index, transitions.successor[branch]] = True
    return met


@allocating
def _respond_to_each(facing: _Facing) -> tuple[Array, Array, Array]:
    """The fields of a `Response`."""
    rounds, num_sets = facing.rivals.shape
    values = np.empty(rounds)
    all_bust = np.empty(rounds)
    advantages = np.zeros((rounds, num_sets))
    by_action = np.zeros((num_sets, 2))
    table = np.zeros(facing.number.shape)
    row = np.empty(len(table))
    best = np.empty(num_sets)
    empty_hand = facing.transitions.first_hand
    for index in range(rounds):
        sides = np.flatnonzero(facing.met[index]).astype(np.uint32)
        by_action[:] = 0
        _value_round(facing, index, sides, table, row, by_action, best, True)
        for each in range(num_sets):
            advantages[index, each] = by_action[each, STOP] - by_action[each, DRAW]
        values[index] = table[empty_hand, empty_hand]
        _play(facing.transitions, facing.number, best, facing.rivals[index], table, row)
        all_bust[index] = table[BUST_SIDE, BUST_SIDE]
    return values, all_bust, advantages


@allocating
def _evaluate_each(facing: _Facing, own: Array) -> Array:
    """(rounds, sets, 2): the action values of the (rounds, sets) strategies `own`."""
    by_action = np.zeros((*own.shape, 2))
    table = np.zeros(facing.number.shape)
    row = np.empty(len(table))
    for index in range(len(own)):
        sides = np.flatnonzero(facing.met[index]).astype(np.uint32)
        _value_round(facing, index, sides, table, row, by_action[index], own[index], False)
    return by_action


@kernel
def _value_round(
    facing: _Facing,
    played: int,
    sides: Array,
    values: Array,
    after_draw: Array,
    by_action: Array,
    strategy: Array,
    responds: bool,
) -> None:
    """Fill in one round's table of values, and the (sets, 2) values of stopping and of drawing.

    They are those of the (sets,) `strategy`. If the seat `responds`, that is made the best one.
    Only the rival's `sides` are valued, which are in rising order. `after_draw` is a scratch row.
    """
    transitions, number, rivals = facing.transitions, facing.number, facing.rivals[played]
    for left in range(transitions.first_hand):  # the seat has left, and the rival may draw on
        row = values[left]
        for resting in range(transitions.first_hand):
            first, second = _places(left, resting, facing.rolling[played])
            row[resting] = facing.payoffs[played, first, second]
        for place in range(len(sides) - 1, transitions.first_hand - 1, -1):
            hand = sides[place]
            if number[hand, left] != NO_SET:
                row[hand] = _mean(transitions, hand, rivals[number[hand, left]], row)
    for side in range(len(number) - 1, transitions.first_hand - 1, -1):
        own = np.uint64(side)  # unsigned, so with no check for wrapping round
        start = transitions.start[own]
        after_stop = values[transitions.rank[own]]
        after_draw[:] = 0
        for branch in range(start[DRAW], start[DRAW + 1]):
            _add(transitions.chance[branch], values[transitions.successor[branch]], after_draw)
        for rival in sides:
            if number[own, rival] == NO_SET:
                continue
            index = np.uint64(number[own, rival])
            stops = rivals[number[rival, own]] if is_hand(transitions, rival) else 1.0
            if_stopping = _mean(transitions, rival, stops, after_stop)
            if_drawing = _mean(transitions, rival, stops, after_draw)
            by_action[index, STOP] = if_stopping
            by_action[index, DRAW] = if_drawing
            if responds:
                strategy[index] = is_legal(start, STOP) and if_stopping >= if_drawing
            values[own, rival] = strategy[index] * if_stopping + (1 - strategy[index]) * if_drawing


@kernel
def _play(
    transitions: Transitions,
    number: Array,
    strategy: Array,
    rivals: Array,
    chances: Array,
    drawing: Array,
) -> None:
    """Overwrite `chances` with that of coming to each pair of sides. `drawing` is a scratch row."""
    chances[:] = 0
    chances[transitions.first_hand, transitions.first_hand] = 1
    for own in range(np.uint64(transitions.first_hand), np.uint64(len(number))):
        stopping = chances[transitions.rank[own]]
        drawing[:] = 0
        draws = False
        for rival in range(np.uint64(len(number))):
            chance = chances[own, rival]
            if chance > 0:
                own_stops = strategy[number[own, rival]]
                stops = rivals[number[rival, own]] if is_hand(transitions, rival) else 1.0
                _spread(transitions, rival, stops, chance * own_stops, stopping)
                _spread(transitions, rival, stops, chance * (1 - own_stops), drawing)
                draws |= own_stops < 1
        if not draws:
            continue
        start = transitions.start[own]
        for branch in range(start[DRAW], start[DRAW + 1]):
            _add(transitions.chance[branch], drawing, chances[transitions.successor[branch]])
    for own in range(transitions.first_hand):
        row = chances[own]
        for rival in range(transitions.first_hand, len(number)):
            if row[rival] > 0:
                _spread(transitions, rival, rivals[number[rival, own]], row[rival], row)


@inlined
def _places(own: int, rival: int, rolling: bool) -> tuple[int, int]:
    """Who is first and who second, when both have left with these sides."""
    if own == BUST_SIDE:
        return (NO_SEAT, NO_SEAT) if rival == BUST_SIDE else (RIVAL, NO_SEAT)
    if rival == BUST_SIDE:
        return OWN, NO_SEAT
    return (OWN, RIVAL) if outranks(own, rival, rolling) else (RIVAL, OWN)


@inlined
def _mean(transitions: Transitions, rival: int, stops: float, row: Array) -> float:
    """The mean of a row over the rival's move and coin. A side that has left always "stops"."""
    if_drawing = 0.0
    if stops < 1:
        for branch in range(transitions.start[rival, DRAW], transitions.start[rival, DRAW + 1]):
            if_drawing += transitions.chance[branch] * row[transitions.successor[branch]]
    return float(stops * row[transitions.rank[rival]] + (1 - stops) * if_drawing)


@inlined
def _spread(transitions: Transitions, rival: int, stops: float, chance: float, row: Array) -> None:
    """Share a chance out over a row, by the rival's move and coin."""
    row[transitions.rank[rival]] += chance * stops
    drawing = chance * (1 - stops)
    if drawing > 0:
        for branch in range(transitions.start[rival, DRAW], transitions.start[rival, DRAW + 1]):
            row[transitions.successor[branch]] += drawing * transitions.chance[branch]


@inlined
def _add(weight: float, row: Array, out: Array) -> None:
    for column in range(np.uint64(len(out))):
        out[column] += weight * row[column]
