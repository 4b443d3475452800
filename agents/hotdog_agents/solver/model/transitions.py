"""One player's part of a round as a Markov decision process, in the flat arrays that kernels read.

A *side* is the state of one player in a round. Sides are numbered in three runs:

    0                     bust
    1 .. first_hand - 1   stopped, at each possible score in rising order
    first_hand ..         the *hands*: the coins and points of a player who is still drawing

Only the order of scores matters, so a score is replaced by its *rank* among all possible
scores, with 0 for no score. A stopped side's number is its rank.

A *move* is STOP, DRAW or REFILL, and has one *branch* for each side that it can lead to. This
lists what a draw can bring:

    for branch in range(transitions.start[side, DRAW], transitions.start[side, DRAW + 1]):
        print(transitions.successor[branch], transitions.chance[branch])
"""

from typing import NamedTuple

from hotdog_env.engine.jit import inlined
from hotdog_env.engine.rules import wins_tie
from hotdog_env.engine.state import MAX_KINDS
from hotdog_env.support.common import Array

OWN, RIVAL = range(2)  # the seats as one player counts them, and columns that go by player

ROLLER, OTHER = range(2)  # the same, in a round of two players, as the roller counts them
BUST_SIDE = 0
NUM_MOVES = 3  # STOP, DRAW and REFILL, which are the first three actions
MAX_BRANCHES = 2 * MAX_KINDS + 1  # of one side: each kind of coin drawn or refilled for, and STOP


class Transitions(NamedTuple):
    """The moves of every side. One that is not drawing has only STOP, which changes nothing.

    Attributes:
        first_hand: The first side that is a hand, which is the empty one. It is also the number of
            ranks.
        rank: (sides,) int64, the rank of each side's score.
        start: (sides, 4) int64. Move m's branches run from `start[side, m]` up to
            `start[side, m + 1]`. An illegal move has none.
        successor: (branches,) int32, the side that follows. After a draw or a refill that is bust,
            or a hand with a higher number.
        chance: (branches,) float64, the probability of the branch, given its move.
        all_reach: (ranks + 1,) int64. Every hand from `all_reach[rank]` on has at least that
            rank.
    """

    first_hand: int
    rank: Array
    start: Array
    successor: Array
    chance: Array
    all_reach: Array


@inlined
def is_hand(transitions: Transitions, side: int) -> bool:
    """Whether the side is still drawing."""
    return side >= transitions.first_hand


@inlined
def is_legal(start: Array, move: int) -> bool:
    """Whether a side may make the move. `start` is the side's own row of `Transitions.start`."""
    return bool(start[move + 1] > start[move])


@inlined
def rank_to_pass(rival_rank: int, rolling: bool) -> int:
    """The rank that a player must exceed to rank above the rival: one less, if they win ties."""
    roller = OWN if rolling else RIVAL
    return rival_rank - 1 if wins_tie(2, roller, OWN, RIVAL) else rival_rank


@inlined
def outranks(own_rank: int, rival_rank: int, rolling: bool) -> bool:
    """Whether a player ranks above the rival, if both stop at these ranks."""
    return own_rank > rank_to_pass(rival_rank, rolling)
