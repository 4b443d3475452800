"""Kernels that go forward through a graph of rounds, from one ply to the next.

The graph must grow a ply at a time, since the agent is asked about a node before its children are
known. Different orders of coins lead to the same position, such as 1 then 2 and 2 then 1, so equal
children are merged through a hash table, and their weights add up. `oracle.py` has the terms.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.judge.sampled.oracle import CUT, ENDED, NODE_DTYPE, OPEN
from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST, FIRST, SECOND
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    NUM_MOVES,
    Transitions,
    is_hand,
    is_legal,
    outranks,
)
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.engine.state import Record
from hotdog_env.game.actions import DRAW, REFILL, STOP
from hotdog_env.support.common import Array

# An agent's move is left unexplored when it weighs no more than this share of the cut-off. Most of
# its children would be cut at once, and a network gives every legal move some small probability.
UNEXPLORED_SHARE = 0.5

_EMPTY_SLOT = -1
_PAIR_MULTIPLIER = 0x1F3D5B79  # folds two sides into one key: odd, and more than there are sides
# Odd, with well-mixed bits: the upper half of a product depends on every bit of a small key.
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


class Ply(NamedTuple):
    """The nodes of a graph after the same number of openings."""

    nodes: Array  # (n,) of `NODE_DTYPE`
    strategies: Array  # (n, 3) the agent's, with 0 for the moves that were not explored
    edges: Array  # from `expand`
    best_moves: Array  # (n,) uint8, the responder's, as last solved


@kernel
def classify(
    transitions: Transitions, rounds: Array, nodes: Array, cutoff: float, first_boundary: int
) -> None:
    """Mark each node of a ply as ENDED, CUT or OPEN.

    One is cut if it weighs no more than `cutoff`, or has a side from `first_boundary` on.
    """
    for node in nodes:
        if _has_ended(transitions, node, rounds[node.round].rolling):
            node.first_edge = ENDED
        elif node.weight <= cutoff or max(node.responder, node.agent) >= first_boundary:
            node.first_edge = CUT
        else:
            node.first_edge = OPEN


@inlined
def _is_ahead(transitions: Transitions, node: Record, rolling: bool) -> bool:
    """Whether the responder would rank first, if both stopped now."""
    return outranks(transitions.rank[node.responder], transitions.rank[node.agent], rolling)


@inlined
def ending_at(transitions: Transitions, node: Record, rolling: bool) -> int:
    """The responder's ending at a node that has ended, if it stops there."""
    if node.agent == BUST_SIDE:
        return BOTH_BUST if node.responder == BUST_SIDE else ALONE
    if node.responder == BUST_SIDE:
        return BEATEN
    return FIRST if _is_ahead(transitions, node, rolling) else SECOND


@inlined
def _has_ended(transitions: Transitions, node: Record, rolling: bool) -> bool:
    if is_hand(transitions, node.agent):
        return False
    if not is_hand(transitions, node.responder):
        return True
    may_stop = is_legal(transitions.start[node.responder], STOP)
    return may_stop and _is_ahead(transitions, node, rolling)


@allocating
def expand(
    transitions: Transitions, nodes: Array, strategies: Array, shares: Array, cutoff: float
) -> tuple[Array, Array]:
    """Find the children of a ply's open nodes.

    Args:
        transitions: The sides.
        nodes: The ply. Each open node gets its `first_edge`.
        strategies: (nodes, 3) the agent's. A move that is left unexplored is set to 0.
        shares: (nodes, 3) how much of a node's weight goes on with each of the responder's moves.
        cutoff: As in `classify`.

    Returns:
        The ply's edges, as int32 indices into the next ply, and the next ply, not yet classified.
    """
    num_edges, most_in_a_round = _allot_edges(transitions, nodes, strategies, cutoff)
    edges = np.empty(num_edges, np.int32)
    children = np.empty(num_edges, NODE_DTYPE)
    num_children = 0
    # The hash table holds indices into `children`. One table serves each round in turn, without
    # being cleared: an index from before the round's first child counts as an empty slot.
    slot_bits = int(np.log2(max(most_in_a_round, 1))) + 1
    slots = np.full(1 << slot_bits, _EMPTY_SLOT, np.int32)
    first_child = 0
    for index in range(len(nodes)):
        if _begins_a_round(nodes, index):
            first_child = num_children
        node = nodes[index]
        if node.first_edge >= 0:
            lists = edges, children, slots
            moves = strategies[index], shares[index]
            num_children = _add_children(transitions, node, moves, lists, first_child, num_children)
    return edges, children[:num_children].copy()


@inlined
def _begins_a_round(nodes: Array, index: int) -> bool:
    return bool(index == 0 or nodes[index].round != nodes[index - 1].round)


@kernel
def _allot_edges(
    transitions: Transitions, nodes: Array, strategies: Array, cutoff: float
) -> tuple[int, int]:
    """Drop the agent's light moves, and count the edges: in all, and in the round with most."""
    num_edges = in_this_round = most_in_a_round = 0
    for index in range(len(nodes)):
        if _begins_a_round(nodes, index):
            in_this_round = 0
        node = nodes[index]
        if node.first_edge != OPEN:
            continue
        node.first_edge = num_edges
        responders = transitions.start[node.responder]
        agents = transitions.start[node.agent]
        for move in range(NUM_MOVES):
            if node.weight * strategies[index, move] <= cutoff * UNEXPLORED_SHARE:
                strategies[index, move] = 0
            else:
                count = (responders[NUM_MOVES] - responders[STOP]) * (
                    agents[move + 1] - agents[move]
                )
                num_edges += count
                in_this_round += count
        most_in_a_round = max(most_in_a_round, in_this_round)
    return num_edges, most_in_a_round


@kernel
def _add_children(
    transitions: Transitions,
    node: Record,
    moves: tuple[Array, Array],
    lists: tuple[Array, Array, Array],
    first_child: int,
    num_children: int,
) -> int:
    """Write one node's edges, adding the children that are new. Returns how many there now are."""
    strategy, share = moves
    edges, children, slots = lists
    responders = transitions.start[node.responder]
    agents = transitions.start[node.agent]
    edge = node.first_edge
    for move in range(NUM_MOVES):
        if strategy[move] <= 0:
            continue
        for agents_branch in range(agents[move], agents[move + 1]):
            agent = transitions.successor[agents_branch]
            weight = node.weight * strategy[move] * transitions.chance[agents_branch]
            for branch in range(responders[STOP], responders[NUM_MOVES]):
                responder = transitions.successor[branch]
                slot = _find_slot(slots, first_child, children, responder, agent)
                child = np.int64(slots[slot])
                if child < first_child:
                    child = np.int64(num_children)
                    num_children += 1
                    slots[slot] = child
                    _start_child(children[child], node.round, responder, agent)
                response = (branch >= responders[DRAW]) + (branch >= responders[REFILL])
                children[child].weight += weight * transitions.chance[branch] * share[response]
                edges[edge] = child
                edge += 1
    return num_children


@inlined
def _find_slot(slots: Array, first_child: int, children: Array, responder: int, agent: int) -> int:
    """By linear probing, the slot that holds this child, or else the empty one where it belongs."""
    key = responder * _PAIR_MULTIPLIER + agent
    slot = ((key * _HASH_MULTIPLIER) >> 32) & (len(slots) - 1)
    while slots[slot] >= first_child:
        child = children[slots[slot]]
        if child.responder == responder and child.agent == agent:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def _start_child(child: Record, round_index: int, responder: int, agent: int) -> None:
    child.round = round_index
    child.responder = responder
    child.agent = agent
    child.weight = 0


@kernel
def mark_reached(transitions: Transitions, ply: Ply, reached: Array, next_reached: Array) -> None:
    """Set `next_reached` for the children that the best moves at `reached` nodes lead to."""
    nodes, strategies, edges, best_moves = ply
    for index in range(len(nodes)):
        node = nodes[index]
        if not reached[index] or node.first_edge < 0:
            continue
        responders = transitions.start[node.responder]
        agents = transitions.start[node.agent]
        best = best_moves[index]
        edge = node.first_edge
        for move in range(NUM_MOVES):
            if strategies[index, move] <= 0:
                continue
            for _ in range(agents[move], agents[move + 1]):
                for branch in range(responders[best], responders[best + 1]):
                    next_reached[edges[edge + branch - responders[STOP]]] = True
                edge += responders[NUM_MOVES] - responders[STOP]
