"""The best response as an agent that can be played, for instance to check what the judge claims.

Die picks follow from the response's values. Moves inside a round are looked up in a table for the
two dogs' spaces, which is made when play first gets there, by asking the agent again. So a response
holds its agent, and can be pickled whenever that can.
"""

import abc
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from hotdog_agents.judge.exact.race import ResponseValues
from hotdog_agents.policies import Optimal
from hotdog_agents.solver import (
    OWN,
    RIVAL,
    Positions,
    Spaces,
    ValueFunction,
    load_value_function,
    read_positions,
    situations_of,
    values_of_picks,
)
from hotdog_env.game import DRAW, STOP, TAKE_DIE_0
from hotdog_env.observation import Layout, ObservationReader
from hotdog_env.rollout import one_hot
from hotdog_env.support import Array

MAX_MOVE_TABLES = 1024  # a preset has 324 pairs of spaces

_UNKNOWN = -1  # in place of an action


class BestResponse(abc.ABC):
    """The policy that wins at least the lower bound of a `ResponseValues`."""

    name = "best response"

    def __init__(self, response: ResponseValues, value_function: ValueFunction | None) -> None:
        """Make the policy.

        Args:
            response: Already solved.
            value_function: What to play by where the response is unknown. An exact response seldom
                needs one, so None leaves it to be loaded if it does.
        """
        self._response = response
        self._value_function = value_function
        self._rules = response.oracle.size.rules
        self._race = response.oracle.race
        self._sides = response.oracle.sides
        self._reader = ObservationReader(Layout(self._rules, 2), self.name)
        self._move_table = functools.lru_cache(MAX_MOVE_TABLES)(self._make_move_table)

    def __reduce__(self) -> tuple[type, tuple[ResponseValues, ValueFunction | None]]:
        return type(self), (self._response, self._value_function)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""
        observations, masks = self._reader.check(observations, masks)
        max_score = 2 * self._sides.max_points
        positions = read_positions(self._reader, self._race, self._sides, observations, max_score)
        actions = np.full(len(masks), STOP)  # which is how a seat that is not asked passes

        picks = positions.first == OWN
        values = values_of_picks(self._race, self._response.lower, positions.select(picks))
        actions[picks] = TAKE_DIE_0 + values.argmax(axis=1)
        drawing = positions.sides[:, OWN] >= self._sides.first_hand
        actions[drawing] = self._moves(positions.select(drawing))

        probabilities = one_hot(actions)
        unknown = actions == _UNKNOWN
        if unknown.any():
            optimal = Optimal(self._value_function or load_value_function(self._rules))
            probabilities[unknown] = optimal.probabilities(observations[unknown], masks[unknown])
        return probabilities

    def _move_tables(self, positions: Positions) -> Iterator[tuple[Array, Any]]:
        """For each pair of spaces among the positions: its rows, and its table."""
        kennel = self._race.kennel
        pairs = positions.spaces[:, OWN] * kennel + positions.spaces[:, RIVAL]
        for pair in np.unique(pairs).tolist():
            yield np.flatnonzero(pairs == pair), self._move_table(divmod(pair, kennel))

    @abc.abstractmethod
    def _moves(self, positions: Positions) -> Array:
        """(n,): the response's move at positions where it is drawing, or `_UNKNOWN`."""

    @abc.abstractmethod
    def _make_move_table(self, spaces: Spaces) -> Any:
        """Whatever `_moves` needs to know of one pair of spaces."""


class HiddenBestResponse(BestResponse):
    """With hidden coins. It has a move for every situation."""

    def _moves(self, positions: Positions) -> Array:
        rounds = self._response.round_index(positions.rolling, positions.roll)
        situations = situations_of(self._rules).find(positions)
        moves = np.empty(len(rounds), np.int64)
        for rows, stops in self._move_tables(positions):
            moves[rows] = np.where(stops[rounds[rows], situations[rows]], STOP, DRAW)
        return moves

    def _make_move_table(self, spaces: Spaces) -> Array:
        return self._response.stops_at(spaces)


class OpenBestResponse(BestResponse):
    """With open coins. Off its graph, or where that was cut off, it plays as `optimal` does."""

    def _moves(self, positions: Positions) -> Array:
        rounds = self._response.round_index(positions.rolling, positions.roll)
        keys = self._keys(rounds, positions.sides[:, OWN], positions.sides[:, RIVAL])
        moves = np.full(len(keys), _UNKNOWN)
        for rows, (known_keys, known_moves) in self._move_tables(positions):
            nearest = np.minimum(np.searchsorted(known_keys, keys[rows]), len(known_keys) - 1)
            moves[rows] = np.where(
                known_keys[nearest] == keys[rows], known_moves[nearest], _UNKNOWN
            )
        if self._response.oracle.size.finite:
            # The one way off a whole graph is to draw on from a won round, to go bust on purpose.
            agent_is_out = positions.sides[:, RIVAL] < self._sides.first_hand
            moves[(moves == _UNKNOWN) & agent_is_out] = DRAW
        moves[positions.lowered] = _UNKNOWN
        return moves

    def _make_move_table(self, spaces: Spaces) -> tuple[Array, Array]:
        """The sorted keys of the positions that the response decides at, and its move at each."""
        nodes, moves = self._response.decisions_at(spaces)
        # A position that recurs at several depths keeps the move of its heaviest node.
        heaviest_first = np.argsort(-nodes["weight"], kind="stable")
        keys = self._keys(nodes["round"], nodes["responder"], nodes["agent"])
        sorted_keys, first_seen = np.unique(keys[heaviest_first], return_index=True)
        return sorted_keys, moves[heaviest_first][first_seen].astype(np.int64)

    def _keys(self, rounds: Array, responders: Array, agents: Array) -> Array:
        """One whole number for each position at a pair of spaces."""
        num_sides = len(self._sides.players)
        keys: Array = (rounds.astype(np.int64) * num_sides + responders) * num_sides + agents
        return keys
