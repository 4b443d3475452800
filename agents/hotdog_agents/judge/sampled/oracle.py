"""Asking the agent about the nodes of a graph, and about the die picks of its rounds.

A *node* is a position in a round: the responder's side and the agent's. Its *weight* is about how
much it matters. A *ply* is the nodes after the same number of openings of fists.
"""

from typing import Generic, TypeVar

import numpy as np

from hotdog_agents.judge.asking import MAX_QUESTIONS, Asker
from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST, FIRST, NUM_ENDINGS, SECOND
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import NUM_MOVES, Transitions, is_legal
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env import Policy
from hotdog_env.engine.compose import compose_decision, compose_picks, compose_seat, new_tables
from hotdog_env.engine.jit import kernel
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.actions import STOP, TAKE_DIE_0
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array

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
        ("first_edge", "i4"),  # where its edges start, or one of the sentinels below
        ("weight", "f8"),
    ]
)

# Sentinels for `first_edge`. An OPEN node gets its real first edge when it is expanded.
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


AGENT_SEAT, RESPONDER_SEAT = range(2)
Solved = TypeVar("Solved", bound=ValueFunction)


class Oracle(Generic[Solved]):
    """Asks one agent about positions of one game. Several threads may use it at once.

    Attributes:
        solved: The game's value function.
        race: Its track and dice.
        sides: Its sides.
        agent: Who is asked.
        name: What an error calls it.
    """

    def __init__(self, solved: Solved, agent: Policy, name: str, all_sides: bool = False) -> None:
        """The sides are the value function's; or with `all_sides`, as many as fit."""
        size = GameSize.of(solved.rules)
        self.solved = solved
        self.race = solved.race
        self.sides = (
            sides_of(size.rules, size.max_points(size.max_horizon)) if all_sides else solved.sides
        )
        self.agent = agent
        self.name = name
        self._asker = Asker(agent, name, Layout(size.rules, 2))

    def strategies(self, rounds: Array, nodes: Array) -> Array:
        """(nodes, 3): the agent's chance of each move at the open nodes, and elsewhere STOP.

        `rounds` is (rounds,) of `ROUND_DTYPE`, and `nodes` is (nodes,) of `NODE_DTYPE`.
        """
        strategies = np.zeros((len(nodes), NUM_MOVES))
        strategies[:, STOP] = 1
        agent_draws = nodes["agent"] >= self.sides.first_hand
        to_ask = np.flatnonzero((nodes["first_edge"] == OPEN) & agent_draws)
        tables = new_tables(min(len(to_ask), MAX_QUESTIONS))
        for begin in range(0, len(to_ask), MAX_QUESTIONS):
            batch = to_ask[begin : begin + MAX_QUESTIONS]
            _compose_tables(self.sides.players, rounds, nodes.take(batch), tables)
            answers = self._asker.ask(tables[: len(batch)])
            _enter_answers(self.sides.transitions, nodes, batch, answers, strategies)
        return strategies

    def payoffs(
        self, rounds: Array, continuations: Array, picking_by: Array | None = None
    ) -> Array:
        """The responder's payoffs, if it picks the best die and the agent picks as it does.

        Args:
            rounds: (n,) of `ROUND_DTYPE`.
            continuations: (2, kennel + 1, kennel + 1) the responder's, by whether it is the roller.
            picking_by: Other continuations, if the responder is to pick the die that they favour.

        Returns:
            (n, 5). Against an agent that picks badly they need not be in the usual order.
        """
        responder, agent = rounds["spaces"].T
        rolling = rounds["rolling"]
        picks = self._pick_values(rounds, continuations)
        favoured = picks if picking_by is None else self._pick_values(rounds, picking_by)
        own_picks = favoured[:, [FIRST, ALONE]].argmax(axis=2, keepdims=True)
        agents_picks = self._pick_probabilities(rounds)

        payoffs = np.empty((len(rounds), NUM_ENDINGS))
        picked = np.take_along_axis(picks[:, [FIRST, ALONE]], own_picks, axis=2)
        payoffs[:, [FIRST, ALONE]] = picked[:, :, 0]
        weighted = (picks[:, [SECOND, BEATEN]] * agents_picks).sum(axis=2)
        payoffs[:, [SECOND, BEATEN]] = weighted / agents_picks.sum(axis=2)
        payoffs[:, BOTH_BUST] = continuations[rolling.astype(np.int64), responder, agent]
        return payoffs

    def _pick_values(self, rounds: Array, continuations: Array) -> Array:
        """(n, 4, 2): `Race.pick_values` for the responder."""
        responder, agent = rounds["spaces"].T
        if_not_rolling, if_rolling = (
            self.race.pick_values(continuation, responder, agent, rounds["roll"])
            for continuation in continuations
        )
        return np.where(rounds["rolling"][:, None, None], if_rolling, if_not_rolling)

    def _pick_probabilities(self, rounds: Array) -> Array:
        """(n, 2, 2): the agent's chance of each die, with the responder second and with it bust."""
        twice = np.repeat(rounds, 2)
        tables = compose_picks(
            positions=twice["spaces"][:, ::-1],
            rollers=np.where(twice["rolling"], RESPONDER_SEAT, AGENT_SEAT),
            dice=twice["dice"],
            first=AGENT_SEAT,
            second=np.tile([RESPONDER_SEAT, NO_SEAT], len(rounds)),
        )
        return self._asker.ask(tables)[:, TAKE_DIE_0:].reshape(len(rounds), 2, 2)


OpenOracle = Oracle[OpenValueFunction]


@kernel
def _compose_tables(players: Array, rounds: Array, nodes: Array, tables: Array) -> None:
    """Write each node's position into the table of the same index."""
    for index in range(len(nodes)):
        node = nodes[index]
        table = tables[index]
        played = rounds[node.round]
        roller = RESPONDER_SEAT if played.rolling else AGENT_SEAT
        compose_decision(table, roller, played.dice[0], played.dice[1])
        compose_seat(table, RESPONDER_SEAT, players[node.responder], played.spaces[0])
        compose_seat(table, AGENT_SEAT, players[node.agent], played.spaces[1])


@kernel
def _enter_answers(
    transitions: Transitions, nodes: Array, asked: Array, answers: Array, strategies: Array
) -> None:
    """Store the answers for `nodes[asked]` as a game would sample them: over the legal moves."""
    for index in range(len(asked)):
        start = transitions.start[nodes[asked[index]].agent]
        strategy = strategies[asked[index]]
        total = 0.0
        for move in range(NUM_MOVES):
            strategy[move] = answers[index, move] if is_legal(start, move) else 0.0
            total += strategy[move]
        for move in range(NUM_MOVES):
            strategy[move] /= total
