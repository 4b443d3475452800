"""Growing the graph of some rounds by asking the agent, and solving it for the responder."""

import contextlib
import threading
from typing import NamedTuple

import numpy as np

from hotdog_agents.judge import tree
from hotdog_agents.judge.tree import ENDED, NODE, OPEN, ROUND
from hotdog_agents.solver.race import Race
from hotdog_agents.solver.rounds import ALONE, BEATEN, FIRST, SECOND
from hotdog_agents.solver.sides import MOVES, sides_of
from hotdog_agents.solver.size import GameSize
from hotdog_env.engine import NO_SEAT, compose_picks, new_tables
from hotdog_env.game import STOP, TAKE_DIE_0
from hotdog_env.observation import Layout
from hotdog_env.rollout import Policy, ask
from hotdog_env.support import Array

BATCH = 8192  # rows in one call to the agent
MAX_OPEN = 120_000  # nodes of one layer, with refill; this bounds the memory


class Layer(NamedTuple):
    nodes: Array
    policy: Array  # (nodes, 3): the agent's mix
    edges: Array
    chosen: Array  # the responder's moves, as of the last `values`


class Examiner:
    """Asks one agent about positions. The responder is "own", and the agent "other"."""

    def __init__(self, size: GameSize, agent: Policy, name: str) -> None:
        self.size, self.race = size, Race(size.rules)
        self.sides = sides_of(size.rules, size.cap(size.deepest))
        self._edge = self.sides.first_hand + int(
            np.sum(self.sides.seats["points"][self.sides.first_hand :] <= self.sides.cap)
        )
        self._agent, self._name, self._settings = agent, name, Layout(size.rules, 2)
        safe = getattr(agent, "thread_safe", False)
        self._turn = contextlib.nullcontext() if safe else threading.Lock()

    def rounds(self, own: int | Array, other: int | Array, rolling: Array, roll: Array) -> Array:
        rounds = np.zeros(len(roll), ROUND)
        rounds["spaces"][:, 0], rounds["spaces"][:, 1] = own, other
        rounds["rolling"], rounds["dice"] = rolling, self.race.faces[roll]
        return rounds

    def outcomes(self, rounds: Array, picks: Array) -> Array:
        """(rounds, 5) from `Race.picks`: the responder picks well, and the agent as it does."""
        twice = rounds.repeat(2)
        seconds = np.tile([1, NO_SEAT], len(rounds))
        tables = compose_picks(
            twice["spaces"][:, ::-1], twice["rolling"], twice["dice"], 0, seconds
        )
        mixes = self._ask(tables.ravel())[:, TAKE_DIE_0:].reshape(-1, 2, 2)
        outcomes = np.zeros((len(rounds), 5))
        outcomes[:, [FIRST, ALONE]] = picks[:, [FIRST, ALONE]].max(axis=2)
        outcomes[:, [SECOND, BEATEN]] = (picks[:, [SECOND, BEATEN]] * mixes).sum(2) / mixes.sum(2)
        return outcomes

    def grow(self, rounds: Array, weights: Array, cutoff: float) -> list[Layer]:
        """The rounds' graph, as far as nodes weigh more than `cutoff`."""
        moves, layers = self.sides.moves, list[Layer]()
        nodes = np.zeros(len(rounds), NODE)
        nodes["round"], nodes["weight"] = np.arange(len(rounds)), weights
        nodes["own"] = nodes["other"] = moves.first_hand
        policy = np.tile([0.0, 1.0, 0.0], (len(nodes), 1))  # the first draw is no choice
        while len(nodes):
            edges, children = tree.expand(moves, nodes, policy, cutoff if layers else 0.0)
            layers.append(Layer(nodes, policy, edges, np.empty(len(nodes), np.uint8)))
            nodes = children
            tree.triage(moves, rounds, nodes, cutoff, self._edge)
            weighed = nodes["weight"][nodes["edges"] == OPEN]
            if not self.size.finite and len(weighed) > MAX_OPEN:
                raised = float(np.partition(weighed, -MAX_OPEN)[-MAX_OPEN])
                tree.triage(moves, rounds, nodes, raised, self._edge)
            policy = self._mixes(rounds, nodes)
        return layers

    def values(self, layers: list[Layer], rounds: Array, outcomes: Array, sign: float) -> Array:
        """(rounds, 2): a lower (-1) or upper (1) bound on each, and its chance of NOBODY."""
        values, moves = np.empty((0, 2)), self.sides.moves
        for nodes, policy, edges, chosen in reversed(layers):
            values = tree.back_up(
                moves, rounds, outcomes, nodes, policy, edges, values, sign, chosen
            )
        return values

    def decisions(self, layers: list[Layer]) -> tuple[Array, Array]:
        """The nodes that the responder's last solved play reaches and decides at, and its moves."""
        met, nodes, chosen = np.ones(len(layers[0].nodes), np.bool_), [], []
        for layer, following in zip(layers, [*layers[1:], layers[-1]], strict=True):
            deciding = layer.nodes["own"] >= self.sides.first_hand
            known = met & deciding & (layer.nodes["edges"] >= ENDED)
            nodes.append(layer.nodes[known])
            chosen.append(layer.chosen[known])
            after = np.zeros(len(following.nodes), np.bool_)
            tree.follow(self.sides.moves, *layer, met, after)
            met = after
        return np.concatenate(nodes), np.concatenate(chosen)

    def _mixes(self, rounds: Array, nodes: Array) -> Array:
        policy = np.zeros((len(nodes), MOVES))
        policy[:, STOP] = 1
        asked = np.flatnonzero((nodes["edges"] == OPEN) & (nodes["other"] >= self.sides.first_hand))
        tables = new_tables(min(len(asked), BATCH))
        for start in range(0, len(asked), BATCH):
            part = asked[start : start + BATCH]
            tree.compose(self.sides.seats, rounds, nodes.take(part), tables)
            mixes = self._ask(tables[: len(part)])
            tree.normalise(self.sides.moves, nodes, part, mixes, policy)
        return policy

    def _ask(self, tables: Array) -> Array:
        def call(observations: Array, masks: Array, _: slice) -> object:
            with self._turn:
                return np.array(self._agent.probabilities(observations, masks))

        rows = np.arange(len(tables))
        return ask(self._name, call, self._settings, tables, rows, np.zeros_like(rows))
