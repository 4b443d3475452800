"""The records that a graph of rounds is made of.

The two players are the *agent*, whose policy is fixed, and the *responder*, who looks for the best
response to it. A *node* is a position inside a round: a side for each of them. A *ply* is the
nodes that follow the same number of openings of fists, sorted by round.

A node's `weight` is how much it could matter: the chance of reaching it, if the responder heads for
it, times the weight of its round. Each node is one of three things:

    ENDED   the agent is out of the round, and the responder is too, or is ahead
    CUT     it weighs too little to go on from, so only bounds on its value are known
    open    its children are in the next ply

A ply's *edges* list the children of its open nodes. One node's edges are adjacent. For each branch
of each explored move of the agent's, they hold one child for each branch of the responder's. For
example, if the agent surely draws one of three coins, and the responder can stop or draw one of
two, there are 3 x (1 + 2) edges.
"""

import numpy as np

from hotdog_agents.solver.model.race import Race
from hotdog_env.support.arrays import Array

ROUND_DTYPE = np.dtype(
    [
        ("spaces", "u1", 2),  # the responder's and the agent's
        ("dice", "u1", 2),  # the faces
        ("roll", "u2"),  # the same, as `Race` numbers them
        ("rolling", "?"),  # whether the responder is the roller
    ],
    align=True,
)

NODE_DTYPE = np.dtype(
    [
        ("round", "i4"),  # an index into the graph's rounds
        ("responder", "i4"),  # a side
        ("agent", "i4"),  # a side
        ("first_edge", "i4"),  # where its edges start, or one of the marks below
        ("weight", "f8"),
    ]
)

# Marks for `first_edge`. A node that is OPEN gets its real first edge when it is expanded.
CUT = -2
ENDED = -1
OPEN = 0


def describe_rounds(
    race: Race, responder: int | Array, agent: int | Array, rolling: Array, roll: Array
) -> Array:
    """(n,) of `ROUND_DTYPE`, from the two dogs' spaces, who rolls, and the numbers of the rolls."""
    rounds = np.zeros(len(roll), ROUND_DTYPE)
    rounds["spaces"][:, 0] = responder
    rounds["spaces"][:, 1] = agent
    rounds["dice"] = race.faces[roll]
    rounds["roll"] = roll
    rounds["rolling"] = rolling
    return rounds
