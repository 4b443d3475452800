"""Perfect play boiled down for a picture: how often to stop, by one's score and one's lead.

The equilibrium depends on the very coins that both players hold. Here it is averaged over the dice,
and over all pairs of hands with the same score and lead. Each pair counts by its chance of being
drawn, up to the first refill.
"""

import math

import numpy as np

from hotdog_agents.solver.layers import Layers, unroll
from hotdog_agents.solver.open_values import OpenValueFunction
from hotdog_agents.solver.race import Spaces
from hotdog_agents.solver.size import GameSize
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array

MAX_CELLS = 80  # along the axis of scores; beyond it, neighbouring scores share a cell


def stop_chances(
    value_function: OpenValueFunction, spaces: Spaces, rival_stopped: bool
) -> tuple[Array, Array, Array]:
    """How often the roller stops under perfect play.

    Args:
        value_function: The game's.
        spaces: The roller's space and the other's.
        rival_stopped: Whether the other has stopped, or is still drawing.

    Returns:
        The edges of the cells of score, those of the cells of lead, and the chance of stopping by
        [score's cell, lead's cell], which is NaN where no pair of hands falls.
    """
    sides = value_function.sides
    layers = unroll(sides.transitions, GameSize.of(value_function.rules).head_depth)
    pairs, weights = _weighted_pairs(layers, rival_stopped)
    stops = _mean_stop_chance(value_function, spaces, pairs)

    scores, rivals_scores = sides.scores[sides.transitions.level[pairs]].T
    leads = scores - rivals_scores
    width = math.ceil(scores.max() / MAX_CELLS)
    edges = [cell_edges(scores, width), cell_edges(leads, width)]
    total = np.histogram2d(scores, leads, edges, weights=weights)[0]
    stopped = np.histogram2d(scores, leads, edges, weights=weights * stops)[0]
    return edges[0], edges[1], stopped / np.where(total > 0, total, np.nan)


def _weighted_pairs(layers: Layers, rival_stopped: bool) -> tuple[Array, Array]:
    """(n, 2) the roller's side and the other's after equally many draws, and (n,) their chances."""
    # A stopped side's number is its level. A rival with no score is taken to have the lowest.
    rivals_side = np.maximum(layers.level, 1) if rival_stopped else layers.side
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


def cell_edges(whole_numbers: Array, width: int) -> Array:
    """Edges that cover the numbers, and fall halfway between whole ones."""
    return np.arange(whole_numbers.min(), whole_numbers.max() + width + 1, width) - 0.5
