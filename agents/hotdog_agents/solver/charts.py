"""Perfect play boiled down for a picture: how often to stop.

With open coins that is by one's score and one's lead, averaged over the dice and over all pairs of
hands with the same score and lead. Each pair counts by its chance of being drawn, up to the first
refill.

With hidden coins it is by one's score and the coins held. A *bluff* is to stop, while the rival
still draws, on a score in the worse half of those with as many coins, where some better score draws
on. The rival sees only that the player has stopped, takes them for strong, and runs risks to pass.
"""

import math
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.hidden.information_sets import STILL_DRAWING
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.race import Spaces
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import ROLLER
from hotdog_agents.solver.open.layers import Layers, unroll
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.engine.state import face_of
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.game.rules import Face
from hotdog_env.support.common import Array

MAX_CELLS = 80  # along the axis of scores; beyond it, neighbouring scores share a cell
LEAST_REACH = 1e-3  # a cell that is met less often is left out: the solution says little of it
BLUFF_MARGIN = 0.2  # by which a bluff stops more often than some better score does


def stop_chances(
    value_function: OpenValueFunction, spaces: Spaces, rival_stopped: bool
) -> tuple[Array, Array, Array]:
    """How often the roller stops under perfect play, with the dogs on these spaces.

    Returns:
        The edges of the cells of score, those of the cells of lead, and the chance of stopping by
        [score's cell, lead's cell], which is NaN where no pair of hands falls.
    """
    sides = value_function.sides
    layers = unroll(sides.transitions, GameSize.of(value_function.rules).head_depth)
    pairs, weights = _weighted_pairs(layers, rival_stopped)
    stops = _mean_stop_chance(value_function, spaces, pairs)

    scores, rivals_scores = sides.scores[sides.transitions.rank[pairs]].T
    leads = scores - rivals_scores
    width = math.ceil(scores.max() / MAX_CELLS)
    edges = [_cell_edges(scores, width), _cell_edges(leads, width)]
    total = np.histogram2d(scores, leads, edges, weights=weights)[0]
    stopped = np.histogram2d(scores, leads, edges, weights=weights * stops)[0]
    return edges[0], edges[1], stopped / np.where(total > 0, total, np.nan)


def _weighted_pairs(layers: Layers, rival_stopped: bool) -> tuple[Array, Array]:
    """(n, 2) the roller's side and the other's after equally many draws, and (n,) their chances."""
    # A stopped side's number is its rank. A rival with no score is taken to have the lowest.
    rivals_side = np.maximum(layers.rank, 1) if rival_stopped else layers.side
    pairs, weights = [], []
    chances = np.ones(1)  # of each hand in the layer
    for depth in range(1, len(layers.first) - 1):
        chances = _chances_after_a_draw(layers, depth - 1, chances)
        hands = layers.first[depth] + np.arange(len(chances))
        rollers, others = np.meshgrid(layers.side[hands], rivals_side[hands], indexing="ij")
        pairs.append(np.column_stack([rollers.ravel(), others.ravel()]))
        weights.append(np.outer(chances, chances).ravel())
    return np.concatenate(pairs), np.concatenate(weights)


def _chances_after_a_draw(layers: Layers, depth: int, chances: Array) -> Array:
    """The chance of each hand in the next layer, from that of each hand in this one."""
    following = np.zeros(layers.first[depth + 2] - layers.first[depth + 1])
    for place, chance in enumerate(chances):
        start = layers.start[layers.first[depth] + place]
        branches = slice(start[DRAW], start[DRAW + 1])
        following[layers.successor[branches]] += chance * layers.chance[branches]
    return following[:-1]  # the last place is bust


def _mean_stop_chance(value_function: OpenValueFunction, spaces: Spaces, pairs: Array) -> Array:
    """(n,): the roller's chance of stopping with each pair of sides, averaged over the dice."""
    race = value_function.race
    numbers = value_function.round_number(*spaces, race.rolls)
    rolling = np.ones(len(pairs), np.bool_)
    stops = np.zeros(len(pairs))
    for number, chance in zip(numbers, race.chance, strict=True):
        queries = np.column_stack([np.full(len(pairs), number), pairs])
        stops += chance * value_function.rounds.strategies(queries, rolling)[:, STOP]
    return stops


def _cell_edges(whole_numbers: Array, width: int) -> Array:
    """Edges that cover the numbers, and fall halfway between whole ones."""
    return np.arange(whole_numbers.min(), whole_numbers.max() + width + 1, width) - 0.5


class StoppingChart(NamedTuple):
    """How often the roller stops in one round. Tables are by [score's cell, coins held].

    Attributes:
        dice: The round's.
        score_edges: Of the tables' rows.
        coin_edges: Of their columns.
        against_drawing: The chance of stopping while the rival draws. It is NaN where perfect play
            hardly ever goes.
        against_stopped: The same, if the rival stopped at the last opening.
        bluffs: Which cells of `against_drawing` are bluffs.
        bluff_chance: The chance of making one in the round, if the rival keeps drawing.
    """

    dice: tuple[Face, ...]
    score_edges: Array
    coin_edges: Array
    against_drawing: Array
    against_stopped: Array
    bluffs: Array
    bluff_chance: float


def most_bluffed_round(value_function: HiddenValueFunction, spaces: Spaces) -> StoppingChart:
    """The chart for the dice on which the roller bluffs most, from this pair of spaces.

    A mean over the dice would blur it, since they change the whole strategy.
    """
    charts = [_chart(value_function, spaces, roll) for roll in value_function.race.rolls.tolist()]
    return max(charts, key=lambda chart: chart.bluff_chance)


def _chart(value_function: HiddenValueFunction, spaces: Spaces, roll: int) -> StoppingChart:
    sets = value_function.sets
    sides = value_function.sides
    number = value_function.round_number(*spaces, np.array([roll]))
    strategies = value_function.strategies(number)
    own_reach = HiddenRounds(sets, strategies, np.array([ROLLER])).reach(ROLLER)[0]
    scores = sides.scores[sides.transitions.rank[sets.side]]
    width = int(np.ceil(sides.scores[-1] / MAX_CELLS))
    edges = [_cell_edges(sides.scores[1:], width), _cell_edges(sets.coins[1:], 1)]

    def tabulate(shown: Array) -> tuple[Array, Array]:
        """The reach of each cell, and the share of it that stops."""
        weights = own_reach * shown * sets.graph.may_stop
        total = np.histogram2d(scores, sets.coins, edges, weights=weights)[0]
        weights = weights * strategies[0, ROLLER]
        stops = np.histogram2d(scores, sets.coins, edges, weights=weights)[0]
        return total, stops / np.where(total > LEAST_REACH, total, np.nan)

    reach, against_drawing = tabulate(sets.view[:, 0] == STILL_DRAWING)
    just_stopped = (sets.view[:, 0] == 2 * (sets.coins - 1)) & (sets.coins > 1)
    _, against_stopped = tabulate(just_stopped)
    least_from_there_up = np.fmin.accumulate(against_drawing[::-1], axis=0)[::-1]
    worse_half = reach.cumsum(axis=0) <= reach.sum(axis=0) / 2
    bluffs = worse_half & (against_drawing > least_from_there_up + BLUFF_MARGIN)
    return StoppingChart(
        dice=tuple(face_of(face) for face in value_function.race.faces[roll]),
        score_edges=edges[0],
        coin_edges=edges[1],
        against_drawing=against_drawing,
        against_stopped=against_stopped,
        bluffs=bluffs,
        bluff_chance=float((reach * against_drawing)[bluffs].sum()),
    )
