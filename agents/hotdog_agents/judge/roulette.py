"""Sampling a graph of rounds without bias: Russian roulette, and the links to what survives it.

Something that weighs less than the cut-off is kept with the chance weight / cut-off, and then
counts one over that chance times. For example, of ten nodes that each weigh a fifth of the cut-off,
two are kept, and each stands for five. Any sum over the nodes then has the right mean. `nodes.py`
has the other terms.
"""

import numpy as np

from hotdog_agents.judge.forward import responder_is_ahead
from hotdog_agents.judge.nodes import CUT, ENDED
from hotdog_agents.solver import (
    ALONE,
    BEATEN,
    BOTH_BUST,
    BUST_SIDE,
    FIRST,
    NUM_ENDINGS,
    NUM_MOVES,
    SECOND,
    Transitions,
)
from hotdog_env.engine import Record, allocating, inlined
from hotdog_env.game import STOP
from hotdog_env.support import Array

# A round's *exits* are its five endings, and running past the sides that are tabulated.
OFF_THE_TABLE = NUM_ENDINGS
NUM_EXITS = NUM_ENDINGS + 1

_DROPPED = -1


def survivors(weights: Array, cutoff: float, random: np.random.Generator) -> Array:
    """How many times each of these is to count, which is 0 if it is dropped.

    The sampling is systematic: one random offset spreads the survivors evenly over the list.

    Args:
        weights: Any shape. What weighs nothing is dropped.
        cutoff: Positive. What weighs at least this is kept, and counts once.
        random: Gives the offset.
    """
    chances = np.minimum(weights.ravel() / cutoff, 1)
    marks = np.floor(random.random() + np.cumsum(np.where(chances < 1, chances, 0)))
    kept = (chances == 1) | (np.diff(marks, prepend=0) > 0)
    counts = np.divide(1, chances, out=np.zeros(len(chances)), where=kept)
    return counts.reshape(weights.shape)


@allocating
def link(
    transitions: Transitions,
    rounds: Array,
    nodes: Array,
    strategies: Array,
    edges: Array,
    children: Array,
    counts: Array,
) -> tuple[Array, Array, Array]:
    """List where each of the responder's moves can lead, leaving out the children that are dropped.

    Args:
        transitions: The sides.
        rounds: The graph's rounds.
        nodes: A ply, which `expand` has been over.
        strategies: (nodes, 3) the agent's, as `expand` had them.
        edges: The ply's edges.
        children: The next ply, classified.
        counts: (children,) from `survivors`, and 0 for those that are not open.

    Returns:
        The data, columns and row starts of a sparse matrix of chances, each times its count. It has
        a row for each [node, move]. Its columns are each [round, exit], and then the survivors.
    """
    column_of = np.full(len(children), _DROPPED, np.int32)
    next_column = len(rounds) * NUM_EXITS
    for index in range(len(children)):
        child = children[index]
        if child.first_edge == ENDED:
            ending = _ending_of(transitions, child, rounds[child.round].rolling)
            column_of[index] = child.round * NUM_EXITS + ending
        elif child.first_edge == CUT:
            column_of[index] = child.round * NUM_EXITS + OFF_THE_TABLE
        elif counts[index] > 0:
            column_of[index] = next_column
            next_column += 1

    data = np.empty(len(edges))
    columns = np.empty(len(edges), np.int32)
    row_starts = np.zeros(len(nodes) * NUM_MOVES + 1, np.int32)
    size = 0
    for index in range(len(nodes)):
        node = nodes[index]
        responders = transitions.start[node.responder]
        agents = transitions.start[node.agent]
        for response in range(NUM_MOVES):
            edge = node.first_edge - responders[STOP]
            for move in range(NUM_MOVES):
                if strategies[index, move] <= 0:
                    continue
                for agents_branch in range(agents[move], agents[move + 1]):
                    chance = strategies[index, move] * transitions.chance[agents_branch]
                    for branch in range(responders[response], responders[response + 1]):
                        reached = edges[edge + branch]
                        if column_of[reached] != _DROPPED:
                            count = max(counts[reached], 1)
                            data[size] = chance * transitions.chance[branch] * count
                            columns[size] = column_of[reached]
                            size += 1
                    edge += responders[NUM_MOVES] - responders[STOP]
            row_starts[index * NUM_MOVES + response + 1] = size
    return data[:size].copy(), columns[:size].copy(), row_starts


@inlined
def _ending_of(transitions: Transitions, node: Record, rolling: bool) -> int:
    """The responder's ending at a node that has ended, if it stops there."""
    if node.agent == BUST_SIDE:
        return BOTH_BUST if node.responder == BUST_SIDE else ALONE
    if node.responder == BUST_SIDE:
        return BEATEN
    return FIRST if responder_is_ahead(transitions, node, rolling) else SECOND
