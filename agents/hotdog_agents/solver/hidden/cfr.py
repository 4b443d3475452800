"""The equilibrium of one round with hidden coins, by discounted CFR (Brown and Sandholm, 2019).

The players take turns. In each situation a player adds up how much better each move would have done
than their strategy, its *regret*, and then plays the moves in proportion to that. Old regrets fade.
The averages of the players' flows tend to an equilibrium. They are taken over *epochs* of growing
length, each on its own, since the early turns are far off.

How near an average is, is measured. The *duality gap* is what the two best responses to it win,
less 1. It is 0 at an equilibrium, and neither strategy gives away more than it.

Each player *trembles*: every legal move gets a tiny chance. So some flow reaches every situation,
and the average has a move for each, even after a mistake.
"""

import math

import numpy as np

from hotdog_agents.solver.hidden.information_sets import ROOT, SituationGraph, Situations
from hotdog_agents.solver.hidden.sequence_form import (
    best_values,
    price_outcomes,
    push_flow,
    value_of_drawing,
)
from hotdog_agents.solver.model.endings import ALONE, BEATEN, RIVALS_ENDING, TINY, stakes_of
from hotdog_env.engine import allocating, inlined, kernel
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array

ROLLER, OTHER = range(2)  # rows that go by player
TREMBLE = 1e-9  # far below any duality gap that is asked for
SHORTEST_EPOCH = 10  # turns; measuring the gap costs about one more
EPOCH_SHARE = 0.2  # of the turns so far, that the next epoch lasts
MAX_TURNS = 20_000  # a few hundred are usual; bounds hold however far the strategies have got
NEGATIVE_REGRET_KEPT = 0.5  # from one turn to the next, as the method's authors advise


def scaled_payoffs(payoffs: Array) -> Array:
    """(..., 5) payoffs on a scale from BEATEN at 0 to ALONE at 1. That changes no strategy."""
    stakes = np.maximum(stakes_of(payoffs), TINY)
    scaled: Array = np.clip((payoffs - payoffs[..., [BEATEN]]) / stakes[..., None], 0, 1)
    scaled[..., ALONE] = 1  # even where nothing is at stake, so that the game moves on
    return scaled


def equilibrium(situations: Situations, scaled: Array, tolerance: float) -> Array:
    """Solve a round. The same arguments give the same strategies, to the last bit.

    Args:
        situations: The game's.
        scaled: (5,) the roller's payoffs, from `scaled_payoffs`.
        tolerance: The duality gap to reach, on that scale.

    Returns:
        (2, situations) float64: the roller's strategy and the other's, without their trembles.
    """
    graph = situations.contested
    payoffs = np.stack([scaled, 1 - scaled[RIVALS_ENDING]])
    trembling = _minimise_regret(graph, situations.outcomes_shape, payoffs, tolerance)
    strategies = np.ones((2, len(situations)))
    strategies[:, : len(graph.may_stop)] = trembling
    strategies[strategies < 2 * TREMBLE] = 0
    strategies[strategies > 1 - 2 * TREMBLE] = 1
    return strategies


@allocating
def _minimise_regret(
    graph: SituationGraph, shape: tuple[int, int, int], payoffs: Array, tolerance: float
) -> Array:
    """(2, situations): the strategies of the first epoch whose duality gap is within tolerance."""
    count = len(graph.may_stop)
    strategies = np.empty((2, count))
    for situation in range(count):
        moves = int(graph.may_stop[situation]) + int(graph.may_draw[situation])
        strategies[:, situation] = graph.may_stop[situation] / moves
    regrets = np.zeros((2, count, 2))
    flow = np.empty(count)
    values = np.empty(count)
    # Each table by outcome has a flattened view.
    outcomes = np.empty((2, *shape))
    flat_outcomes = outcomes.reshape(2, -1)
    prices = np.empty(shape)
    flat_prices = prices.reshape(-1)

    _push_from_root(graph, strategies[OTHER], flow, flat_outcomes[OTHER])
    turns = 0
    while True:
        total_flow = np.zeros((2, count))
        stopping_flow = np.zeros((2, count))
        for _ in range(max(SHORTEST_EPOCH, int(EPOCH_SHARE * turns))):
            turns += 1
            for player in range(2):
                price_outcomes(outcomes[1 - player], payoffs[player], player == ROLLER, prices)
                _match_regrets(
                    graph, flat_prices, turns, values, regrets[player], strategies[player]
                )
                _push_from_root(graph, strategies[player], flow, flat_outcomes[player])
                for situation in range(count):
                    total_flow[player, situation] += flow[situation]
                    stopping = flow[situation] * strategies[player, situation]
                    stopping_flow[player, situation] += stopping

        for player in range(2):
            for situation in range(count):
                # No flow reaches the second coin after a bust rival, but for a lone doubler's.
                if total_flow[player, situation] > 0:
                    stopping_flow[player, situation] /= total_flow[player, situation]
                else:
                    stopping_flow[player, situation] = strategies[player, situation]
        average = stopping_flow
        if turns >= MAX_TURNS or _duality_gap(graph, shape, payoffs, average) <= tolerance:
            return average


@kernel
def _push_from_root(graph: SituationGraph, strategy: Array, flow: Array, outcomes: Array) -> None:
    for situation in range(len(flow)):
        flow[situation] = 0
    flow[ROOT] = 1
    push_flow(graph, strategy, flow, outcomes)


@kernel
def _match_regrets(
    graph: SituationGraph, prices: Array, turn: int, values: Array, regrets: Array, strategy: Array
) -> None:
    """One player's turn: update their (situations, 2) regrets and strategy. `values` is scratch."""
    weight = turn * math.sqrt(turn)
    positive_kept = weight / (weight + 1)
    for situation in range(len(graph.may_stop) - 1, -1, -1):
        if_stopping = prices[graph.stop_outcome[situation]]
        if not graph.may_draw[situation]:
            values[situation] = if_stopping
            continue
        if_drawing = value_of_drawing(graph, situation, prices, values)
        if not graph.may_stop[situation]:
            values[situation] = if_drawing
            continue

        lead = if_stopping - if_drawing
        stops = strategy[situation]
        values[situation] = if_drawing + stops * lead
        stop_regret = _faded(regrets[situation, STOP] + (1 - stops) * lead, positive_kept)
        draw_regret = _faded(regrets[situation, DRAW] - stops * lead, positive_kept)
        regrets[situation, STOP] = stop_regret
        regrets[situation, DRAW] = draw_regret
        total = max(stop_regret, 0.0) + max(draw_regret, 0.0)
        share = max(stop_regret, 0.0) / total if total > 0 else 0.5
        strategy[situation] = TREMBLE + (1 - 2 * TREMBLE) * share


@inlined
def _faded(regret: float, positive_kept: float) -> float:
    return regret * (positive_kept if regret > 0 else NEGATIVE_REGRET_KEPT)


@allocating
def _duality_gap(
    graph: SituationGraph, shape: tuple[int, int, int], payoffs: Array, strategies: Array
) -> float:
    outcomes = np.empty(shape)
    prices = np.empty(shape)
    flow = np.empty(len(graph.may_stop))
    values = np.empty(len(graph.may_stop))
    response = np.empty(len(graph.may_stop))
    wins = 0.0
    for player in range(2):
        _push_from_root(graph, strategies[1 - player], flow, outcomes.reshape(-1))
        price_outcomes(outcomes, payoffs[player], player == ROLLER, prices)
        best_values(graph, prices.reshape(-1), values, response)
        wins += values[ROOT]
    return wins - 1
