"""The hands of a round, sorted by the number of draws: the stages of its backward induction.

Two players who are both still drawing have drawn equally often. So only pairs of hands from the
same *layer* can meet, where layer d holds the hands that d draws can make. For example, coins 1
and 2 give the layers [{}], [{1}, {2}] and [{1, 2}].

With refill one hand can lie in several layers, so the layers number their own *entries*: one for
each hand of each layer, and one more at the end of each layer, for bust. An entry's *place* is its
index within its layer.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.transitions import BUST_SIDE, NUM_MOVES, Transitions
from hotdog_env.game.actions import STOP
from hotdog_env.support.common import Array

MAX_LAYER = 6000  # hands; the values of the pairs in two such layers take 0.6 GB


class Layers(NamedTuple):
    """`Transitions`, unrolled by depth. Indices are unsigned, which spares kernels a sign check.

    Attributes:
        first: (layers + 1,) int64. Layer d is the entries from `first[d]` up to `first[d + 1]`.
        side: (entries,) int64, each entry's side.
        rank: (entries,) int64, the rank of its score.
        start: (entries, 4) uint32, where its moves' branches start, as in `Transitions`.
        successor: (branches,) uint32, the place in the next layer that a draw or refill leads to.
        chance: (branches,) float64.
    """

    first: Array
    side: Array
    rank: Array
    start: Array
    successor: Array
    chance: Array


def layer_sizes(layers: Layers) -> Array:
    """(layers,): the number of entries in each layer, with that for bust."""
    return np.diff(layers.first)


def unroll(transitions: Transitions, horizon: int) -> Layers:
    """The layers 0 to `horizon`, or as far as they stay within `MAX_LAYER` hands."""
    sides_by_layer: list[Array] = []
    starts, successors, chances = [], [], []
    hands = np.array([transitions.first_hand])
    num_branches = 0
    while len(sides_by_layer) <= horizon and len(hands) <= MAX_LAYER:
        sides = np.append(hands, BUST_SIDE)
        branches, start = _gather_branches(transitions, sides)
        reached = transitions.successor[branches]
        still_drawing = reached >= transitions.first_hand
        hands = np.unique(reached[still_drawing])
        bust_place = len(hands)

        sides_by_layer.append(sides)
        starts.append(num_branches + start)
        successors.append(np.where(still_drawing, np.searchsorted(hands, reached), bust_place))
        chances.append(transitions.chance[branches])
        num_branches += len(branches)
    side = np.concatenate(sides_by_layer)
    return Layers(
        first=np.cumsum([0, *map(len, sides_by_layer)]),
        side=side,
        rank=transitions.rank[side],
        start=np.concatenate(starts).astype(np.uint32),
        successor=np.concatenate(successors).astype(np.uint32),
        chance=np.concatenate(chances),
    )


def _gather_branches(transitions: Transitions, sides: Array) -> tuple[Array, Array]:
    """The branches of these sides in one list, and (sides, 4) where their moves start in it."""
    start = transitions.start[sides]
    counts = start[:, NUM_MOVES] - start[:, STOP]
    new_begins = np.cumsum(counts) - counts
    moved_by = new_begins - start[:, STOP]
    branches = np.arange(counts.sum()) - np.repeat(moved_by, counts)
    return branches, start + moved_by[:, None]
