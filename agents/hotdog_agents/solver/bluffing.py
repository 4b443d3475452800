"""Perfect play with hidden coins, boiled down for a picture: how often to stop, and the bluffs.

A *bluff* is to stop, while the rival still draws, on a score in the worse half of those with as
many coins, where some better score draws on. The rival sees only that the player has stopped, takes
them for strong, and runs risks to pass them. Hands of the same score and size are taken together,
each counted by how often perfect play gets there.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.flows import follow
from hotdog_agents.solver.hidden_values import HiddenValueFunction
from hotdog_agents.solver.race import Spaces
from hotdog_agents.solver.regret_matching import ROLLER
from hotdog_agents.solver.stopping import MAX_CELLS, cell_edges
from hotdog_env.engine import DRAWING, STOPPED, face_of
from hotdog_env.game import Face
from hotdog_env.support import Array

LEAST_FLOW = 1e-3  # a cell that is met less often is left out: the solution says little of it
BLUFF_MARGIN = 0.2  # by which a bluff stops more often than some better score does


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
        bluffing_flow: The chance of making one in the round, if the rival keeps drawing.
    """

    dice: tuple[Face, ...]
    score_edges: Array
    coin_edges: Array
    against_drawing: Array
    against_stopped: Array
    bluffs: Array
    bluffing_flow: float


def most_bluffed_round(value_function: HiddenValueFunction, spaces: Spaces) -> StoppingChart:
    """The chart for the dice on which the roller bluffs most, from this pair of spaces.

    A mean over the dice would blur it, since they change the whole strategy.
    """
    charts = [_chart(value_function, spaces, roll) for roll in value_function.race.rolls.tolist()]
    return max(charts, key=lambda chart: chart.bluffing_flow)


def _chart(value_function: HiddenValueFunction, spaces: Spaces, roll: int) -> StoppingChart:
    situations = value_function.situations
    sides = value_function.sides
    number = value_function.round_number(*spaces, np.array([roll]))
    strategies = value_function.strategies(number, ROLLER)
    flows, _ = follow(situations, strategies)
    scores = sides.scores[sides.transitions.level[situations.side]]
    width = int(np.ceil(sides.scores[-1] / MAX_CELLS))
    edges = [cell_edges(sides.scores[1:], width), cell_edges(situations.coins[1:], 1)]

    def tabulate(shown: Array) -> tuple[Array, Array]:
        """The flow through each cell, and the share of it that stops."""
        weights = flows[0] * shown * situations.graph.may_stop
        total = np.histogram2d(scores, situations.coins, edges, weights=weights)[0]
        stops = np.histogram2d(scores, situations.coins, edges, weights=weights * strategies[0])[0]
        return total, stops / np.where(total > LEAST_FLOW, total, np.nan)

    flow, against_drawing = tabulate(situations.rival_status == DRAWING)
    just_now = situations.rival_draws == situations.coins - 1
    _, against_stopped = tabulate((situations.rival_status == STOPPED) & just_now)
    least_from_there_up = np.fmin.accumulate(against_drawing[::-1], axis=0)[::-1]
    worse_half = flow.cumsum(axis=0) <= flow.sum(axis=0) / 2
    bluffs = worse_half & (against_drawing > least_from_there_up + BLUFF_MARGIN)
    return StoppingChart(
        dice=tuple(face_of(face) for face in value_function.race.faces[roll]),
        score_edges=edges[0],
        coin_edges=edges[1],
        against_drawing=against_drawing,
        against_stopped=against_stopped,
        bluffs=bluffs,
        bluffing_flow=float((flow * against_drawing)[bluffs].sum()),
    )
