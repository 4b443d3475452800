"""Perfect play boiled down to two numbers: one's score, and one's lead."""

import numpy as np

from hotdog_agents.solver.rounds import unroll
from hotdog_agents.solver.size import GameSize
from hotdog_agents.solver.value_function import ValueFunction
from hotdog_env.game import DRAW, REFILL, STOP
from hotdog_env.support import Array

MAX_CELLS = 80  # along an axis; larger scores share cells


def stop_chances(
    value_function: ValueFunction, spaces: tuple[int, int], rival_stopped: bool
) -> tuple[Array, Array, Array]:
    """The edges of cells of score and of lead, and how often the roller stops in each (or NaN).

    Hands are weighted by their chance of being drawn, up to the first refill.
    """
    top = GameSize.of(value_function.rules).top
    layers, scores = unroll(value_function.sides, top), value_function.sides.scores
    weights, pairs, reach = [], [], np.ones(2)
    for depth in range(1, len(layers.first) - 1):
        nodes = np.arange(*layers.first[depth : depth + 2])
        following = np.zeros(len(nodes))
        for place, node in enumerate(range(layers.first[depth - 1], nodes[0] - 1)):
            branches = slice(*layers.start[node, DRAW : REFILL + 1])
            following[layers.to[branches]] += reach[place] * layers.chance[branches]
        reach, hands = following, nodes[:-1]
        for_rival = np.maximum(layers.level, 1) if rival_stopped else layers.side
        own, other = np.meshgrid(layers.side[hands], for_rival[hands], indexing="ij")
        pairs.append(np.column_stack([own.ravel(), other.ravel()]))
        weights.append(np.outer(reach[:-1], reach[:-1]).ravel())
    sides, weight = np.concatenate(pairs), np.concatenate(weights)
    stops = np.zeros(len(sides))
    for number, chance in zip(
        value_function.round_at(*spaces, value_function.race.rolls),
        value_function.race.chance,
        strict=True,
    ):
        asked = np.column_stack([np.full(len(sides), number), sides])
        stops += chance * value_function.mixes(asked, np.ones(len(sides), np.bool_))[:, STOP]
    own, other = scores[value_function.sides.moves.level[sides]].T
    cell = -(-int(own.max()) // MAX_CELLS)
    edges = [np.arange(x.min(), x.max() + cell + 1, cell) - 0.5 for x in (own, own - other)]
    total, stopped = (
        np.histogram2d(own, own - other, edges, weights=w)[0] for w in (weight, weight * stops)
    )
    return edges[0], edges[1], stopped / np.where(total > 0, total, np.nan)
