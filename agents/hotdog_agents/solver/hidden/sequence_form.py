"""A round with hidden coins in sequence form: from a strategy to the best response to it.

A *strategy* is the chance of stopping in each situation: (situations,) float64. Neither player sees
the other's coins, so the two meet only through their outcomes, in three steps:

    push_flow        the rival's strategy -> how likely each of the rival's outcomes is
    price_outcomes   those, and the payoffs -> what each of one's own outcomes is worth
    best_values      those *prices* -> the best move in each situation, from the last draw back

A player's *flow* through a situation is the chance of getting there, if the rival's part goes as
the situation says. Prices, and the values made from them, are *counterfactual*: each is a chance to
win times the chance of the rival's part. So beliefs about the rival's hand are never written down.
"""

import numpy as np

from hotdog_agents.solver.hidden.information_sets import (
    AFTER_BUST,
    AFTER_STOP,
    LEFT,
    ROOT,
    SituationGraph,
    Situations,
)
from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST, FIRST, NUM_ENDINGS, SECOND
from hotdog_agents.solver.model.transitions import NUM_MOVES, outranks
from hotdog_env.engine import allocating, inlined, kernel
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array


@kernel
def push_flow(graph: SituationGraph, strategy: Array, flow: Array, outcomes: Array) -> None:
    """Follow a strategy to the end of the round.

    Args:
        graph: The situations.
        strategy: (situations,) the chance of stopping in each.
        flow: (situations,) where the flow starts, usually 1 at the root. The rest is filled in.
        outcomes: (outcomes,) flattened. It is overwritten with the flow into each.
    """
    for outcome in range(len(outcomes)):
        outcomes[outcome] = 0
    for situation in range(len(graph.may_stop)):
        if flow[situation] == 0:
            continue
        outcomes[graph.stop_outcome[situation]] += flow[situation] * strategy[situation]
        drawing = flow[situation] * (1 - strategy[situation])
        outcomes[graph.bust_outcome[situation]] += drawing * graph.poop_chance[situation]
        for branch in range(graph.start[situation], graph.start[situation + 1]):
            flow[graph.successor[branch]] += drawing * graph.chance[branch]


@kernel
def price_outcomes(rivals: Array, payoffs: Array, rolling: bool, prices: Array) -> None:
    """Work out what each of a player's outcomes is worth.

    Args:
        rivals: (parts, openings, levels) the flow into each of the rival's outcomes.
        payoffs: (5,) the player's.
        rolling: Whether the player is the roller.
        prices: The same shape as `rivals`. It is overwritten.
    """
    wins_ties = outranks(1, 1, rolling)
    first_over_second = payoffs[FIRST] - payoffs[SECOND]
    for opening in range(rivals.shape[1]):
        # The rival's flow: leaving at this opening, or drawing on after the player has left at it.
        went_bust = rivals[LEFT, opening, 0]
        stopped = chased = survived = 0.0
        for level in range(1, rivals.shape[2]):
            stopped += rivals[LEFT, opening, level]
            chased += rivals[AFTER_STOP, opening, level]
            survived += rivals[AFTER_BUST, opening, level]

        both_bust = went_bust + rivals[AFTER_BUST, opening, 0]
        beaten = stopped + survived
        prices[LEFT, opening, 0] = both_bust * payoffs[BOTH_BUST] + beaten * payoffs[BEATEN]
        prices[AFTER_STOP, opening, 0] = stopped * payoffs[BEATEN]
        prices[AFTER_BUST, opening, 0] = went_bust * payoffs[BOTH_BUST]

        # From the lowest level up, the player ranks first against more and more of that flow.
        alone = went_bust + rivals[AFTER_STOP, opening, 0]
        if_left = alone * payoffs[ALONE] + (stopped + chased) * payoffs[SECOND]
        if_chasing = stopped * payoffs[SECOND]
        for level in range(1, rivals.shape[2]):
            passed = level if wins_ties else level - 1
            if passed > 0:
                stopped_there = rivals[LEFT, opening, passed]
                if_left += (stopped_there + rivals[AFTER_STOP, opening, passed]) * first_over_second
                if_chasing += stopped_there * first_over_second
            prices[LEFT, opening, level] = if_left
            prices[AFTER_STOP, opening, level] = if_chasing
            prices[AFTER_BUST, opening, level] = went_bust * payoffs[ALONE]


@inlined
def value_of_drawing(graph: SituationGraph, situation: int, prices: Array, values: Array) -> float:
    """What a draw is worth, given the flattened prices and the values of later situations."""
    value = graph.poop_chance[situation] * prices[graph.bust_outcome[situation]]
    for branch in range(graph.start[situation], graph.start[situation + 1]):
        value += graph.chance[branch] * values[graph.successor[branch]]
    return float(value)


@kernel
def best_values(graph: SituationGraph, prices: Array, values: Array, strategy: Array) -> None:
    """Overwrite `values` and `strategy` with the best response's, given the flattened prices."""
    for situation in range(len(graph.may_stop) - 1, -1, -1):
        if_stopping = prices[graph.stop_outcome[situation]]
        if_drawing = value_of_drawing(graph, situation, prices, values)
        stops = graph.may_stop[situation] and (
            if_stopping >= if_drawing or not graph.may_draw[situation]
        )
        strategy[situation] = 1.0 if stops else 0.0
        values[situation] = if_stopping if stops else if_drawing


def follow(
    situations: Situations, strategies: Array, starts: Array | None = None
) -> tuple[Array, Array]:
    """Follow each of n strategies to the end of the round.

    Args:
        situations: The game's.
        strategies: (n, situations) float64.
        starts: (n, situations) where the flows start, if not at the root.

    Returns:
        The flows, (n, situations), and the outcomes, (n, parts, openings, levels).
    """
    if starts is None:
        flows = np.zeros_like(strategies)
        flows[:, ROOT] = 1
    else:
        flows = starts.copy()
    outcomes = np.empty((len(strategies), *situations.outcomes_shape))
    _push_each(situations.graph, strategies, flows, outcomes.reshape(len(strategies), -1))
    return flows, outcomes


def best_responses(
    situations: Situations, rivals: Array, payoffs: Array, rolling: Array
) -> tuple[Array, Array]:
    """The best response in each of n rounds.

    Args:
        situations: The game's.
        rivals: (n, parts, openings, levels) the rival's outcomes.
        payoffs: (n, 5) the player's, in any order of size.
        rolling: (n,) bool, whether the player is the roller.

    Returns:
        The player's chance to win, (n,), and the strategies, (n, situations), all 0 or 1.
    """
    prices = _price_each(rivals, np.ascontiguousarray(payoffs), np.ascontiguousarray(rolling))
    return _respond_to_each(situations.graph, prices.reshape(len(prices), -1))


def ending_chances(own: Array, rivals: Array, rolling: Array, ending: int) -> Array:
    """(n,): how often each of n rounds has this ending, given both players' outcomes."""
    pays_for_it = np.zeros((len(own), NUM_ENDINGS))
    pays_for_it[:, ending] = 1
    prices = _price_each(rivals, pays_for_it, np.ascontiguousarray(rolling))
    chances: Array = (own * prices).sum(axis=(1, 2, 3))
    return chances


def outcome_value(rivals: Array, payoffs: Array, rolling: bool, outcome: tuple[int, ...]) -> float:
    """The price of one outcome. The other arguments are as for `price_outcomes`."""
    return float(_price_each(rivals[None], payoffs[None], np.array([rolling]))[0][outcome])


def move_values(
    situations: Situations, rivals: Array, payoffs: Array, rolling: bool, situation: int
) -> Array:
    """(3,): the value of each move in one situation, with the best play after it; NaN if illegal.

    The other arguments are as for `price_outcomes`.
    """
    graph = situations.graph
    prices = _price_each(rivals[None], payoffs[None], np.array([rolling])).ravel()
    values = np.empty(len(situations))
    best_values(graph, prices, values, np.empty(len(situations)))
    by_move = np.full(NUM_MOVES, np.nan)
    by_move[DRAW] = value_of_drawing(graph, situation, prices, values)
    if graph.may_stop[situation]:
        by_move[STOP] = prices[graph.stop_outcome[situation]]
    return by_move


@kernel
def _push_each(graph: SituationGraph, strategies: Array, flows: Array, outcomes: Array) -> None:
    for index in range(len(strategies)):
        push_flow(graph, strategies[index], flows[index], outcomes[index])


@allocating
def _price_each(rivals: Array, payoffs: Array, rolling: Array) -> Array:
    prices = np.empty(rivals.shape)
    for index in range(len(rivals)):
        price_outcomes(rivals[index], payoffs[index], rolling[index], prices[index])
    return prices


@allocating
def _respond_to_each(graph: SituationGraph, prices: Array) -> tuple[Array, Array]:
    chances = np.empty(len(prices))
    strategies = np.empty((len(prices), len(graph.may_stop)))
    values = np.empty(len(graph.may_stop))
    for index in range(len(prices)):
        best_values(graph, prices[index], values, strategies[index])
        chances[index] = values[ROOT]
    return chances, strategies
