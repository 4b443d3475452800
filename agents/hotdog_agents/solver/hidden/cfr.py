"""The equilibrium of one round with hidden coins, by counterfactual regret minimisation (CFR).

The seats take turns. In each information set a seat adds up how much better each move would have
done than its strategy, its *regret*, and then plays the moves in proportion to that. Old regrets
fade. The strategies' average, weighted by their reach, tends to an equilibrium at two players.

Each seat *trembles*: every legal move gets a tiny chance. So every information set is reached, and
the average has a move for each, even after a mistake. Seat 0 is the roller.

A round of two players is solved by discounted CFR (Brown and Sandholm, 2019). Its averages are
taken over *epochs* of growing length, each on its own, since the early turns are far off. How near
one is, is measured: the *duality gap* is what the two best responses to it win, less 1.
"""

import math
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.hidden.information_sets import ROOT, Graph, Histories, InformationSets
from hotdog_agents.solver.hidden.sequence_form import (
    best_values,
    fill_terminal_values,
    follow_from_root,
    value_of_drawing,
)
from hotdog_agents.solver.model.endings import ALONE, by_places, normalised
from hotdog_agents.solver.model.transitions import ROLLER
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

TREMBLE = 1e-9  # far below any duality gap that is asked for
SHORTEST_EPOCH = 10  # turns; measuring the gap costs about one more
EPOCH_SHARE = 0.2  # of the turns so far, that the next epoch lasts
MAX_TURNS = 20_000  # a few hundred are usual; bounds hold however far the strategies have got
NEGATIVE_REGRET_KEPT = 0.5  # from one turn to the next, as the method's authors advise


class Learners(NamedTuple):
    """What CFR keeps from turn to turn, for the contested information sets.

    Attributes:
        strategies: (seats, sets) the present chance of stopping.
        regrets: (seats, sets, 2), for STOP and DRAW.
        at_most: (seats, last views, ranks), from `follow`.
        total_reach: (seats, sets) the weighted sum of each turn's reach.
        stopping_reach: (seats, sets) the part of that which stopped.
    """

    strategies: Array
    regrets: Array
    at_most: Array
    total_reach: Array
    stopping_reach: Array


@allocating
def new_learners(graph: Graph, seats: int, outcomes_shape: tuple[int, int]) -> Learners:
    """Seats that have no regrets yet, and so play at random."""
    num_sets = len(graph.may_stop)
    strategies = np.empty((seats, num_sets))
    at_most = np.empty((seats, *outcomes_shape))
    for seat in range(seats):
        for index in range(num_sets):
            moves = int(graph.may_stop[index]) + int(graph.may_draw[index])
            strategies[seat, index] = graph.may_stop[index] / moves
        follow_from_root(graph, strategies[seat], np.empty(num_sets), at_most[seat])
    regrets = np.zeros((seats, num_sets, 2))
    return Learners(
        strategies, regrets, at_most, np.zeros((seats, num_sets)), np.zeros((seats, num_sets))
    )


def whole_strategies(sets: InformationSets, contested: Array) -> Array:
    """(seats, sets): strategies for every information set, and without their trembles."""
    strategies = np.ones((len(contested), len(sets)))
    strategies[:, sets.contested[0]] = contested
    strategies[strategies < 2 * TREMBLE] = 0
    strategies[strategies > 1 - 2 * TREMBLE] = 1
    return strategies


def scaled_payoffs(payoffs: Array) -> Array:
    """(..., 5) payoffs on a scale from BEATEN at 0 to ALONE at 1. That changes no strategy."""
    scaled: Array = np.clip(normalised(payoffs), 0, 1)
    scaled[..., ALONE] = 1  # even where nothing is at stake, so that the game moves on
    return scaled


def equilibrium(sets: InformationSets, scaled: Array, tolerance: float) -> Array:
    """Solve a round of two players. The same arguments give the same strategies, to the last bit.

    Args:
        sets: The game's information sets.
        scaled: (5,) the roller's payoffs, from `scaled_payoffs`.
        tolerance: The duality gap to reach, on that scale.

    Returns:
        (2, sets) float64: the roller's strategy and the other's.
    """
    _, graph = sets.contested
    rollers = by_places(scaled)
    payoffs = np.stack([rollers, 1 - rollers])
    found = _discounted_cfr(graph, sets.histories, payoffs, sets.outcomes_shape, tolerance)
    return whole_strategies(sets, found)


@allocating
def play_turns(
    graph: Graph,
    histories: Histories,
    payoffs: Array,
    learners: Learners,
    turns: tuple[int, int],
    plus: bool,
) -> Array:
    """Let each seat update its strategy, several times over.

    Args:
        graph: Of the contested information sets.
        histories: The round's.
        payoffs: (seats, seats + 1, seats + 1) each seat's.
        learners: They are updated.
        turns: The number of the first turn, counting from 1, and that after the last.
        plus: CFR+, which drops negative regrets and weighs a turn by its number. Otherwise regrets
            are discounted, and the turns weigh alike.

    Returns:
        (seats, sets): the average strategies.
    """
    strategies, regrets, at_most, total_reach, stopping_reach = learners
    seats, num_sets = strategies.shape
    terminal_values = np.empty(at_most.shape[1:])
    flat_terminal_values = terminal_values.reshape(-1)
    by_rank = np.empty(at_most.shape[2])
    reach = np.empty(num_sets)
    values = np.empty(num_sets)
    for turn in range(turns[0], turns[1]):
        discount = turn * math.sqrt(turn)
        kept = (1.0, 0.0) if plus else (discount / (discount + 1), NEGATIVE_REGRET_KEPT)
        weight = float(turn) if plus else 1.0
        for seat in range(seats):
            strategy, total, stopping = strategies[seat], total_reach[seat], stopping_reach[seat]
            fill_terminal_values(
                histories, at_most, seat, ROLLER, payoffs[seat], terminal_values, by_rank
            )
            _match_regrets(graph, flat_terminal_values, kept, values, regrets[seat], strategy)
            follow_from_root(graph, strategy, reach, at_most[seat])
            for index in range(np.uint64(num_sets)):
                total[index] += weight * reach[index]
                stopping[index] += weight * reach[index] * strategy[index]

    average = strategies.copy()
    for seat in range(seats):
        for index in range(num_sets):
            # Nothing reaches a second coin after all rivals are bust, but for a lone doubler's.
            if total_reach[seat, index] > 0:
                average[seat, index] = stopping_reach[seat, index] / total_reach[seat, index]
    return average


@allocating
def _discounted_cfr(
    graph: Graph, histories: Histories, payoffs: Array, shape: tuple[int, int], tolerance: float
) -> Array:
    """(2, sets): the strategies of the first epoch whose duality gap is within tolerance."""
    learners = new_learners(graph, 2, shape)
    turns = 0
    while True:
        learners.total_reach.fill(0)
        learners.stopping_reach.fill(0)
        first = turns + 1
        turns += max(SHORTEST_EPOCH, int(EPOCH_SHARE * turns))
        average = play_turns(graph, histories, payoffs, learners, (first, turns + 1), False)
        gap = _duality_gap(graph, histories, payoffs, average, np.empty_like(learners.at_most))
        if turns >= MAX_TURNS or gap <= tolerance:
            return average


@kernel
def _match_regrets(
    graph: Graph,
    terminal_values: Array,
    kept: tuple[float, float],
    values: Array,
    regrets: Array,
    strategy: Array,
) -> None:
    """One seat's turn. `kept` is the share that stays of positive regrets, and of negative ones."""
    for index in range(len(graph.may_stop) - 1, -1, -1):
        if_stopping = terminal_values[graph.stop_outcome[index]]
        if not graph.may_draw[index]:
            values[index] = if_stopping
            continue
        if_drawing = value_of_drawing(graph, index, terminal_values, values)
        if not graph.may_stop[index]:
            values[index] = if_drawing
            continue

        advantage = if_stopping - if_drawing
        stops = strategy[index]
        values[index] = if_drawing + stops * advantage
        stop_regret = _faded(regrets[index, STOP] + (1 - stops) * advantage, kept)
        draw_regret = _faded(regrets[index, DRAW] - stops * advantage, kept)
        regrets[index, STOP] = stop_regret
        regrets[index, DRAW] = draw_regret
        total = max(stop_regret, 0.0) + max(draw_regret, 0.0)
        share = max(stop_regret, 0.0) / total if total > 0 else 0.5
        strategy[index] = TREMBLE + (1 - 2 * TREMBLE) * share


@inlined
def _faded(regret: float, kept: tuple[float, float]) -> float:
    return regret * (kept[0] if regret > 0 else kept[1])


@allocating
def _duality_gap(
    graph: Graph, histories: Histories, payoffs: Array, strategies: Array, at_most: Array
) -> float:
    """`at_most` is (2, last views, ranks) scratch."""
    terminal_values = np.empty(at_most.shape[1:])
    by_rank = np.empty(at_most.shape[2])
    values = np.empty(len(graph.may_stop))
    scratch = np.empty(len(graph.may_stop))
    wins = 0.0
    for seat in range(2):
        follow_from_root(graph, strategies[1 - seat], scratch, at_most[1 - seat])
        fill_terminal_values(
            histories, at_most, seat, ROLLER, payoffs[seat], terminal_values, by_rank
        )
        best_values(graph, terminal_values.reshape(-1), values, scratch)
        wins += values[ROOT]
    return wins - 1
