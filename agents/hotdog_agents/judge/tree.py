"""Kernels for the rounds at one pair of positions, as a graph of (responder's, agent's) sides.

The graph grows a layer at a time, since the agent must be asked before its branches are known. A
node's `weight` is how much it could matter: the chance of reaching it, if the responder heads for
it, times the weight of its round. A node that weighs too little is cut off, and is worth the worst
of its possible endings for the lower bound and the best for the upper.
"""

import numpy as np

from hotdog_agents.solver.rounds import ALONE, BEATEN, FIRST, NOBODY, SECOND
from hotdog_agents.solver.sides import BUST, MOVES, Moves
from hotdog_env.engine import (
    MAX_KINDS,
    Record,
    allocating,
    compose_decision,
    compose_seat,
    inlined,
    kernel,
)
from hotdog_env.game import DRAW, STOP
from hotdog_env.support import Array

NODE = np.dtype(
    [
        ("round", "i4"),  # its index in the array of `ROUND`s
        ("own", "i4"),
        ("other", "i4"),
        ("edges", "i4"),  # where its children are listed; negative if it has none
        ("weight", "f8"),
    ]
)
ROUND = np.dtype([("spaces", "u1", 2), ("dice", "u1", 2), ("rolling", "?")])
CUT, ENDED, OPEN = -2, -1, 0
# An agent's move is left unexplored when it weighs less than this share of the cut-off.
MOVE_SHARE = 0.5


@inlined
def _may_stop(moves: Moves, side: int) -> bool:
    return bool(moves.start[side, DRAW] > moves.start[side, STOP])


@inlined
def _outranks(moves: Moves, own: int, other: int, rolling: bool) -> bool:
    return bool(moves.level[own] + (not rolling) > moves.level[other])


@kernel
def triage(moves: Moves, rounds: Array, nodes: Array, cutoff: float, edge: int) -> None:
    """Mark each node as ENDED, CUT or OPEN. Sides from `edge` on have no tabulated draws.

    A round has ended when the agent is out of it and the responder is too, or is ahead.
    """
    for node in nodes:
        ahead = _outranks(moves, node.own, node.other, rounds[node.round].rolling)
        settled = node.own < moves.first_hand or (ahead and _may_stop(moves, node.own))
        if node.other < moves.first_hand and settled:
            node.edges = ENDED
        else:
            light = node.weight <= cutoff or max(node.own, node.other) >= edge
            node.edges = CUT if light else OPEN


@kernel
def compose(seats: Array, rounds: Array, nodes: Array, tables: Array) -> None:
    """Engine tables for these nodes, with the agent in seat 0."""
    for index in range(len(nodes)):
        node, table = nodes[index], tables[index]
        played = rounds[node.round]
        compose_decision(table, played.rolling, played.dice[0], played.dice[1])
        compose_seat(table, 0, seats[node.other], played.spaces[1])
        compose_seat(table, 1, seats[node.own], played.spaces[0])


@allocating
def expand(moves: Moves, nodes: Array, policy: Array, cutoff: float) -> tuple[Array, Array]:
    """List the children of the open nodes, and return that list and the next layer.

    `policy[node]` is the agent's mix. Moves that are left unexplored are taken out of it.
    """
    total, widest, in_round = 0, 0, 0
    for index in range(len(nodes)):
        node = nodes[index]
        in_round *= index > 0 and node.round == nodes[index - 1].round
        if node.edges == OPEN:
            mine, theirs, node.edges = moves.start[node.own], moves.start[node.other], total
            for reply in range(MOVES):
                if node.weight * policy[index, reply] <= cutoff * MOVE_SHARE:
                    policy[index, reply] = 0
                else:
                    count = (mine[MOVES] - mine[STOP]) * (theirs[reply + 1] - theirs[reply])
                    total, in_round = total + count, in_round + count
            widest = max(widest, in_round)
    edges, children, count = np.empty(total, np.int32), np.empty(total, NODE), 0
    # A hash table of the children in the round at hand; older entries count as empty.
    bits = int(np.log2(max(widest, 1))) + 1
    slots, oldest = np.full(1 << bits, -1, np.int32), 0
    for index in range(len(nodes)):
        node = nodes[index]
        if index > 0 and node.round != nodes[index - 1].round:
            oldest = count
        if node.edges >= 0:
            count = _link(moves, node, policy[index], edges, children, count, slots, oldest)
    return edges, children[:count].copy()


@inlined
def _probe(slots: Array, slot: int, oldest: int, children: Array, own: int, other: int) -> int:
    """The slot that holds this child, or else the first empty one."""
    while slots[slot] >= oldest:
        child = children[slots[slot]]
        if child.own == own and child.other == other:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _link(
    moves: Moves,
    node: Record,
    mix: Array,
    edges: Array,
    children: Array,
    count: int,
    slots: Array,
    oldest: int,
) -> int:
    mine, theirs, edge = moves.start[node.own], moves.start[node.other], node.edges
    for reply in range(MOVES):
        for j in range(theirs[reply], theirs[reply + 1] if mix[reply] > 0 else 0):
            other, weight = moves.to[j], node.weight * mix[reply] * moves.chance[j]
            for i in range(mine[STOP], mine[MOVES]):
                own = moves.to[i]
                slot = ((own * 0x1F3D5B79 + other) * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
                slot = _probe(slots, slot, oldest, children, own, other)
                found = np.int64(slots[slot])
                if found < oldest:
                    found = slots[slot] = np.int64(count)
                    count += 1
                    child = children[count - 1]
                    child.round, child.own, child.other, child.weight = node.round, own, other, 0
                children[found].weight += weight * moves.chance[i]
                edges[edge] = found
                edge += 1
    return count


@inlined
def _extreme(moves: Moves, node: Record, ends: Array, sign: float) -> tuple[float, float]:
    """The best (sign 1) or worst (-1) ending still possible, and 1 if that is NOBODY."""
    # For the worst, the responder stops now if it can.
    own_safe = node.own != BUST and (node.own < moves.first_hand or sign < 0)
    own_safe = own_safe and _may_stop(moves, node.own)
    lives, falls = node.own != BUST, not own_safe
    other_lives, other_falls = node.other != BUST, not BUST < node.other < moves.first_hand
    best = -2.0
    if lives and other_lives:
        best = max(best, sign * ends[FIRST], sign * ends[SECOND])
    if lives and other_falls:
        best = max(best, sign * ends[ALONE])
    if falls and other_lives:
        best = max(best, sign * ends[BEATEN])
    if falls and other_falls and sign * ends[NOBODY] > best:
        return float(ends[NOBODY]), 1.0
    return sign * best, 0.0


@inlined
def _ended(moves: Moves, node: Record, rolling: bool, ends: Array) -> tuple[int, int]:
    """The ending, and the responder's move. Against some agents it pays to go bust on purpose."""
    lost = NOBODY if node.other == BUST else BEATEN
    if node.own == BUST:
        return lost, STOP
    ahead = _outranks(moves, node.own, node.other, rolling)
    kept = ALONE if node.other == BUST else FIRST if ahead else SECOND
    return (
        (lost, DRAW) if node.own >= moves.first_hand and ends[lost] > ends[kept] else (kept, STOP)
    )


@allocating
def back_up(
    moves: Moves,
    rounds: Array,
    outcomes: Array,
    nodes: Array,
    policy: Array,
    edges: Array,
    after: Array,
    sign: float,
    chosen: Array,
) -> Array:
    """(nodes, 2): each node's value and its chance of ending in NOBODY. Moves go in `chosen`."""
    values = np.empty((len(nodes), 2))
    sums = np.empty((2 * MAX_KINDS + 1, 2))
    for index in range(len(nodes)):
        node = nodes[index]
        ends, chosen[index] = outcomes[node.round], STOP
        if node.edges == ENDED:
            ending, chosen[index] = _ended(moves, node, rounds[node.round].rolling, ends)
            values[index, 0], values[index, 1] = ends[ending], ending == NOBODY
        elif node.edges == CUT:
            values[index, 0], values[index, 1] = _extreme(moves, node, ends, sign)
        else:
            found = _best_move(moves, node, policy[index], ends, edges, after, sign, sums)
            chosen[index], values[index, 0], values[index, 1] = found
    return values


@kernel
def _best_move(
    moves: Moves,
    node: Record,
    mix: Array,
    ends: Array,
    edges: Array,
    after: Array,
    sign: float,
    sums: Array,
) -> tuple[int, float, float]:
    mine, theirs, edge = moves.start[node.own], moves.start[node.other], np.uint64(node.edges)
    branches = np.uint64(mine[MOVES] - mine[STOP])
    unexplored, fallback = 1 - (mix[0] + mix[1] + mix[2]), ends[NOBODY]
    for ending in range(NOBODY):
        fallback = sign * max(sign * fallback, sign * ends[ending])
    for i in range(branches):
        sums[i, 0], sums[i, 1] = unexplored * fallback, unexplored * (fallback == ends[NOBODY])
    for reply in range(MOVES):
        for j in range(theirs[reply], theirs[reply + 1] if mix[reply] > 0 else 0):
            chance = mix[reply] * moves.chance[j]
            for i in range(branches):
                child = np.uint64(edges[edge + i])
                sums[i, 0] += chance * after[child, 0]
                sums[i, 1] += chance * after[child, 1]
            edge += branches
    best = (STOP, -1.0, 0.0)
    for move in range(MOVES):
        value = nobody = 0.0
        for i in range(mine[move], mine[move + 1]):
            value += moves.chance[i] * sums[i - mine[STOP], 0]
            nobody += moves.chance[i] * sums[i - mine[STOP], 1]
        if mine[move + 1] > mine[move] and value > best[1]:
            best = (move, value, nobody)
    return best


@kernel
def follow(
    moves: Moves, nodes: Array, policy: Array, edges: Array, chosen: Array, met: Array, after: Array
) -> None:
    """Mark in `after` the children that the chosen moves of the `met` nodes can lead to."""
    for index in range(len(nodes)):
        node = nodes[index]
        if met[index] and node.edges >= 0:
            mine, theirs, edge = moves.start[node.own], moves.start[node.other], node.edges
            for reply in range(MOVES):
                for _ in range((theirs[reply + 1] - theirs[reply]) * (policy[index, reply] > 0)):
                    for i in range(mine[chosen[index]], mine[chosen[index] + 1]):
                        after[edges[edge + i - mine[STOP]]] = True
                    edge += mine[MOVES] - mine[STOP]


@kernel
def normalise(moves: Moves, nodes: Array, asked: Array, answers: Array, policy: Array) -> None:
    """Enter the agent's answers as the engine would sample them: over the legal moves alone."""
    for index in range(len(asked)):
        start, mix, total = moves.start[nodes[asked[index]].other], policy[asked[index]], 0.0
        for move in range(MOVES):
            mix[move] = answers[index, move] * (start[move + 1] > start[move])
            total += mix[move]
        for move in range(MOVES):
            mix[move] /= total
