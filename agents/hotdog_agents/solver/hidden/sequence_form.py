"""A round with hidden coins in sequence form: from the rivals' strategies to the best response.

A *strategy* is the chance of stopping in each information set. Given everyone's exits, the hands
are independent. So the seats meet only through their outcomes, and no pass runs over tuples of
hands. There are three steps:

    follow                a rival's strategy -> the weight of each of its outcomes
    fill_terminal_values  those, and the payoffs -> what each of one's own outcomes is worth
    best_values           those -> the best move in each information set, from the last draw back

A seat's *reach* of an information set is the chance of getting there, if its rivals do as its view
says; the weight of an outcome likewise. Terminal values, and those made from them, are
counterfactual: each is a chance to win times the chance of the rivals' part. So beliefs are never
written down.

Weights are kept as running sums over the ranks: `at_most[last view, rank]`. Payoffs are
(seats + 1, seats + 1), by the seat in first place and that in second, with a last index for nobody.
"""

import numpy as np

from hotdog_agents.solver.hidden.information_sets import ROOT, Graph, Histories
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.engine.rules import wins_tie
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

BUST_RANK = 0


@kernel
def follow(graph: Graph, strategy: Array, reach: Array, at_most: Array) -> None:
    """Follow a strategy to the end of the round.

    Args:
        graph: The information sets.
        strategy: (sets,) the chance of stopping in each.
        reach: (sets,) where to start, usually 1 at the root. The rest is filled in.
        at_most: (last views, ranks). It is overwritten with the weights' running sums.
    """
    weights = at_most.reshape(-1)
    for outcome in range(len(weights)):
        weights[outcome] = 0
    for index in range(len(graph.may_stop)):
        if reach[index] == 0:
            continue
        weights[graph.stop_outcome[index]] += reach[index] * strategy[index]
        drawing = reach[index] * (1 - strategy[index])
        weights[graph.bust_outcome[index]] += drawing * graph.poop_chance[index]
        for branch in range(graph.start[index], graph.start[index + 1]):
            reach[graph.successor[branch]] += drawing * graph.chance[branch]
    _add_up(at_most, BUST_RANK)


@kernel
def follow_from_root(graph: Graph, strategy: Array, reach: Array, at_most: Array) -> None:
    """`follow` for a whole round. `reach` is overwritten."""
    for index in range(len(reach)):
        reach[index] = 0
    reach[ROOT] = 1
    follow(graph, strategy, reach, at_most)


@kernel
def fill_terminal_values(
    histories: Histories,
    at_most: Array,
    seat: int,
    roller: int,
    payoffs: Array,
    terminal_values: Array,
    by_rank: Array,
) -> None:
    """Work out what each of a seat's outcomes is worth.

    In one history, the seat's payoff changes with its rank only where it passes the best rival, or
    the second best. So the values are gathered as those steps, and added up at the end.

    Args:
        histories: The round's.
        at_most: (seats, last views, ranks), from `follow`. The seat's own is not read.
        seat: Whose outcomes to value.
        roller: Which decides ties.
        payoffs: The seat's.
        terminal_values: (last views, ranks). It is overwritten.
        by_rank: (ranks,) scratch.
    """
    seats, _, ranks = at_most.shape
    flat_terminal_values = terminal_values.reshape(-1)
    for outcome in range(len(flat_terminal_values)):
        flat_terminal_values[outcome] = 0
    for history in range(len(histories.stopped)):
        views, stopped = histories.last_view[history], histories.stopped[history]
        busts, survivors, survivor = _weigh_busts(at_most, views, stopped, seat)
        if busts == 0:
            continue
        own = terminal_values[views[seat]]
        lowest = 1 if stopped[seat] else BUST_RANK
        last_place = seat if stopped[seat] else NO_SEAT  # who is behind every surviving rival
        if survivors == 0:
            own[lowest] += busts * payoffs[last_place, NO_SEAT]
            continue
        if survivors == 1:
            weight = _stopping_weight(at_most[survivor, views[survivor]])
            own[lowest] += busts * weight * payoffs[survivor, last_place]

        for rival in range(seats):
            if rival == seat or not stopped[rival]:
                continue
            past_a_tie = 0 if wins_tie(seats, roller, seat, rival) else 1
            # `leader` is the one rival who ranks above this one, or this one itself if none does.
            for leader in range(seats):
                if leader == seat or not stopped[leader] or (leader == rival and not stopped[seat]):
                    continue
                _weigh_ranks(at_most, views, stopped, roller, seat, leader, rival, by_rank)
                if leader == rival:
                    step = payoffs[seat, rival] - payoffs[rival, seat]
                else:
                    step = payoffs[leader, seat] - payoffs[leader, rival]
                    own[lowest] += busts * _total(by_rank) * payoffs[leader, rival]
                if stopped[seat]:
                    passing = own[past_a_tie:]
                    for rank in range(np.uint64(1), np.uint64(ranks - past_a_tie)):
                        passing[rank] += busts * step * by_rank[rank]
    _add_up(terminal_values, BUST_RANK + 1)


@kernel
def add_ending_chances(
    histories: Histories, at_most: Array, roller: int, chances: Array, by_rank: Array
) -> None:
    """Add the chance of each [first, second] to `chances`, under these strategies."""
    seats = len(at_most)
    for history in range(len(histories.stopped)):
        views, stopped = histories.last_view[history], histories.stopped[history]
        busts, survivors, survivor = _weigh_busts(at_most, views, stopped, NO_SEAT)
        if survivors == 0:
            chances[NO_SEAT, NO_SEAT] += busts
        elif survivors == 1:
            weight = _stopping_weight(at_most[survivor, views[survivor]])
            chances[survivor, NO_SEAT] += busts * weight
        elif busts > 0:
            for first in range(seats):
                for second in range(seats):
                    if first != second and stopped[first] and stopped[second]:
                        _weigh_ranks(
                            at_most, views, stopped, roller, NO_SEAT, first, second, by_rank
                        )
                        chances[first, second] += busts * _total(by_rank)


@inlined
def value_of_drawing(graph: Graph, index: int, terminal_values: Array, values: Array) -> float:
    """What a draw is worth, given the flattened terminal values and the values of later sets."""
    value = graph.poop_chance[index] * terminal_values[graph.bust_outcome[index]]
    branch = graph.start[index]
    end = graph.start[index + 1]
    while branch < end:  # too short a loop to gain from the unrolling that `range` invites
        value += graph.chance[branch] * values[graph.successor[branch]]
        branch += np.uint32(1)
    return float(value)


@kernel
def best_values(graph: Graph, terminal_values: Array, values: Array, advantages: Array) -> None:
    """Find the best response to the flattened terminal values.

    `values` gets its value in each set, and `advantages` what stopping is worth over drawing.
    """
    for index in range(len(graph.may_stop) - 1, -1, -1):
        if_stopping = terminal_values[graph.stop_outcome[index]]
        if_drawing = value_of_drawing(graph, index, terminal_values, values)
        advantages[index] = if_stopping - if_drawing
        prefers_to = if_stopping >= if_drawing or not graph.may_draw[index]
        values[index] = if_stopping if graph.may_stop[index] and prefers_to else if_drawing


@kernel
def weigh_views(histories: Histories, at_most: Array, seat: int, weights: Array) -> None:
    """Add to (rounds, last views) `weights` the chance that the rivals do what each view shows."""
    for played in range(len(weights)):
        for history in range(len(histories.stopped)):
            views, stopped = histories.last_view[history], histories.stopped[history]
            if stopped[seat]:
                continue  # the histories in which it goes bust have the same views
            weight = 1.0
            for rival in range(len(views)):
                if rival != seat:
                    rivals = at_most[played, rival, views[rival]]
                    weight *= _stopping_weight(rivals) if stopped[rival] else rivals[BUST_RANK]
            weights[played, views[seat]] += weight


@allocating
def action_values(graph: Graph, terminal_values: Array, stops: Array, rival_reach: Array) -> Array:
    """(rounds, sets, 2): a seat's chance to win after stopping and after drawing.

    `stops` is its strategy. That and `rival_reach` are (rounds, sets), and the terminal values are
    flattened, a row for each round.
    """
    rounds, num_sets = rival_reach.shape
    chances = np.empty((rounds, num_sets, 2))
    values = np.empty(num_sets)  # counterfactual, as the two below are
    for played in range(rounds):
        terminal = terminal_values[played]
        for index in range(num_sets - 1, -1, -1):
            if_stopping = terminal[graph.stop_outcome[index]] * graph.may_stop[index]
            if_drawing = value_of_drawing(graph, index, terminal, values)
            values[index] = if_drawing + stops[played, index] * (if_stopping - if_drawing)
            weight = rival_reach[played, index]
            chances[played, index, STOP] = if_stopping / weight if weight > 0 else 0.0
            chances[played, index, DRAW] = if_drawing / weight if weight > 0 else 0.0
    return chances


@inlined
def _weigh_busts(at_most: Array, views: Array, stopped: Array, but: int) -> tuple[float, int, int]:
    """Of all seats but one: the weight of those that go bust, how many survive, and one such."""
    weight = 1.0
    survivors = 0
    survivor = NO_SEAT
    for seat in range(len(views)):
        if seat == but:
            continue
        if stopped[seat]:
            survivors += 1
            survivor = seat
        else:
            weight *= at_most[seat, views[seat], BUST_RANK]
    return weight, survivors, survivor


@inlined
def _weigh_ranks(
    at_most: Array,
    views: Array,
    stopped: Array,
    roller: int,
    but: int,
    leader: int,
    seat: int,
    by_rank: Array,
) -> None:
    """Write the weight of `seat` stopping at each rank, with none but `leader` ranked above it.

    That is among the survivors, leaving out the seat `but`. `leader` may be `seat` itself.
    """
    seats, _, ranks = at_most.shape
    # Unsigned indices need no check for wrapping round, so these loops are vectorised.
    stopping_ranks = np.uint64(ranks - 1)
    out = by_rank[1:]
    own = at_most[seat, views[seat]]
    own_from_1 = own[1:]
    for rank in range(stopping_ranks):
        out[rank] = own_from_1[rank] - own[rank]
    for rival in range(seats):
        if rival in (seat, but) or not stopped[rival]:
            continue
        rivals = at_most[rival, views[rival]]
        passed = rivals[1:] if wins_tie(seats, roller, seat, rival) else rivals[0:]
        bust, whole = rivals[BUST_RANK], rivals[ranks - 1]
        if rival == leader:
            for rank in range(stopping_ranks):
                out[rank] *= whole - passed[rank]
        else:
            for rank in range(stopping_ranks):
                out[rank] *= passed[rank] - bust


@inlined
def _stopping_weight(at_most: Array) -> float:
    """Of stopping at any rank, from one last view's (ranks,) running sums."""
    return float(at_most[len(at_most) - 1] - at_most[BUST_RANK])


@inlined
def _total(by_rank: Array) -> float:
    """The sum over the ranks of those who have stopped."""
    total = 0.0
    for rank in range(np.uint64(1), np.uint64(len(by_rank))):
        total += by_rank[rank]
    return total


@inlined
def _add_up(table: Array, first_rank: int) -> None:
    """Replace each row of a table by outcome by its running sums, from that rank on."""
    for view in range(len(table)):
        row = table[view]
        total = 0.0
        for rank in range(np.uint64(first_rank), np.uint64(len(row))):
            total += row[rank]
            row[rank] = total
