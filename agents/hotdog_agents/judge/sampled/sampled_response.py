"""The response that sampling finds, as an agent that can be played.

It makes the greedy move (`importance.py`), except where a sampled pass found a better one. So it
needs only a short list of exceptions, and goes on asking the agent as it plays.
"""

import numpy as np

from hotdog_agents.judge.sampled.importance import SolversView, solvers_numbers
from hotdog_agents.judge.sampled.oracle import NODE_DTYPE, OpenOracle, describe_rounds
from hotdog_agents.judge.sampled.sampled_graph import SampledGraph
from hotdog_agents.solver.model.positions import Positions, policy_at
from hotdog_agents.solver.model.transitions import NUM_MOVES, OWN, RIVAL
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.game.actions import STOP
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array

# A node that weighs less has so few children in the sample that its best move is mostly noise.
# The noise is mainly in what stopping is worth, so the weight is taken times the round's density.
TRUSTED_WEIGHT = 2.0

Exceptions = tuple[Array, Array]  # (n,) int64 keys of positions, and (n,) the moves there


class SampledResponse:
    """A response to one agent. It can be pickled if the agent can.

    Attributes:
        continuations: (2, kennel + 1, kennel + 1) the values by which it picks a die.
    """

    name = "best response"

    def __init__(
        self, oracle: OpenOracle, continuations: Array, exceptions: list[Exceptions]
    ) -> None:
        """Make the response. With the solver's continuations and no exceptions, it is greedy."""
        self._oracle = oracle
        self.continuations = continuations
        beyond_every_key = (np.array([np.iinfo(np.int64).max]), np.array([STOP], np.uint8))
        keys, moves = map(np.concatenate, zip(*exceptions, beyond_every_key, strict=True))
        order = np.argsort(keys)
        self._keys = keys[order]
        self._moves = moves[order]

    def moves(self, rounds: Array, nodes: Array, greedy: Array) -> Array:
        """(nodes,): its move at each node of these rounds, given the greedy one."""
        keys = _keys(self._oracle.solved, rounds, nodes)
        nearest = np.searchsorted(self._keys, keys)
        return np.where(self._keys[nearest] == keys, self._moves[nearest], greedy)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""
        observations, _ = self._oracle.solved.reader.check(observations, masks)
        positions = self._oracle.solved.read(observations)
        return policy_at(self._oracle.race, self.continuations, positions, self._moves_at)

    def _moves_at(self, positions: Positions) -> Array:
        oracle = self._oracle
        own, rivals = positions.spaces.T
        rounds = describe_rounds(oracle.race, own, rivals, positions.rolling, positions.roll)
        nodes = np.zeros(len(rounds), NODE_DTYPE)
        nodes["round"] = np.arange(len(rounds))
        nodes["responder"] = positions.sides[:, OWN]
        nodes["agent"] = positions.sides[:, RIVAL]
        strategies = oracle.strategies(rounds, nodes)
        # STOP comes first, so the greedy move in a round that is won is to stop.
        greedy = SolversView(self._oracle.solved, rounds).move_values(nodes, strategies).argmax(1)
        return one_hot(self.moves(rounds, nodes, greedy))[:, :NUM_MOVES]


def exceptions_in(
    value_function: OpenValueFunction, rounds: Array, graph: SampledGraph, densities: Array
) -> Exceptions:
    """The positions at which a graph's best moves can be trusted, and are not the greedy ones."""
    nodes = np.concatenate([ply.nodes for ply in graph.plies])
    greedy = np.concatenate([ply.greedy for ply in graph.plies])
    best = np.concatenate([ply.best_moves for ply in graph.plies])
    trusted = np.flatnonzero(nodes["weight"] * densities[nodes["round"]] >= TRUSTED_WEIGHT)
    # A position that recurs at several depths keeps the move of its heaviest node.
    trusted = trusted[np.argsort(-nodes["weight"][trusted], kind="stable")]
    keys, heaviest = np.unique(_keys(value_function, rounds, nodes[trusted]), return_index=True)
    chosen = trusted[heaviest]
    differs = best[chosen] != greedy[chosen]
    return keys[differs], best[chosen][differs].astype(np.uint8)


def _keys(value_function: OpenValueFunction, rounds: Array, nodes: Array) -> Array:
    """One whole number for each position of the game."""
    num_sides = len(value_function.sides.players)
    round_keys = 2 * solvers_numbers(value_function, rounds) + rounds["rolling"]
    keys: Array = (round_keys[nodes["round"]] * num_sides + nodes["responder"]) * num_sides
    keys += nodes["agent"]
    return keys
