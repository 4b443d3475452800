"""The simplest agents: `random` and `threshold:N`, and a wrapper for a plain function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hotdog_env.engine.compose import new_tables
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import landing
from hotdog_env.engine.state import NO_SEAT, Record
from hotdog_env.game.actions import (
    DRAW,
    NUM_ACTIONS,
    REFILL,
    STOP,
    TAKE_DIE_0,
    TAKE_DIE_1,
    check_action,
)
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader, read_race, read_score
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief


class Scripted:
    """An agent that follows a written rule."""

    name: str
    thread_safe = True

    def identity(self) -> str:
        """Its name says all that it does."""
        return self.name


class Random(Scripted):
    """Uniform over the legal actions."""

    name = "random"

    def probabilities(self, observations: Array, masks: Array) -> Array:
        legal = np.asarray(masks, np.float64)
        counts = legal @ np.ones((NUM_ACTIONS, 1))  # faster than a sum along so short an axis
        shares: Array = legal / counts
        return shares


@inlined
def _die_merit(game: Record, table: Record, die: int) -> tuple[int, int]:
    """How far a die takes the picker; then how far it would have taken second place."""
    own = landing(game, table.players[0].position, table.dice[die])
    if table.second == NO_SEAT:
        return own, 0
    return own, landing(game, table.players[table.second].position, table.dice[die])


@kernel
def _threshold_actions(
    games: Array,
    layouts: Array,
    observations: Array,
    masks: Array,
    target: int,
    scratch: Array,
    actions: Array,
) -> None:
    """Fill in (n,) `actions`. `scratch` holds one table."""
    game = games[0]
    table = scratch[0]
    for row in range(len(actions)):
        mask = masks[row]
        if mask[TAKE_DIE_0]:
            read_race(game, layouts[0], observations[row], table)
            prefers_die_1 = _die_merit(game, table, 1) > _die_merit(game, table, 0)
            actions[row] = TAKE_DIE_1 if prefers_die_1 else TAKE_DIE_0
        else:
            # `|` and `&` spare this hot loop the branches of `or` and `and`.
            done = (read_score(layouts[0], observations[row], 0) >= target) | (mask[DRAW] == 0)
            going_on = REFILL if mask[REFILL] else DRAW
            actions[row] = STOP if done & (mask[STOP] != 0) else going_on


class Threshold(Scripted):
    """Stops at a score of `target` or more; until then refills if it may, else draws.

    It takes the die that moves it farthest; on a tie, the one that leaves second place the shorter
    move; and then die 0.
    """

    def __init__(self, target: int, layout: Layout) -> None:
        self.name = f"threshold:{target}"
        self._target = target
        self.layout = layout
        self._reader = ObservationReader(layout, self.name)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, masks = self._reader.check(observations, masks)
        layout = self.layout
        actions = np.empty(len(masks), np.int64)
        _threshold_actions(
            layout.games, layout.packed, observations, masks, self._target, new_tables(1), actions
        )
        return one_hot(actions)


class FunctionPolicy:
    """A policy made from a plain function. It is far slower than a batched one.

    Attributes:
        name: The function's, which results show.
    """

    def __init__(self, function: Callable[[Array, Array], Any]) -> None:
        """Wrap a function.

        Args:
            function: Is called as `function(observation, mask)` for each decision, with a vector
                and five flags. It returns an action, or five probabilities.

        Raises:
            HotDogError: If it cannot be called.
        """
        if not callable(function):
            raise HotDogError(f"FunctionPolicy takes a function, not {brief(function)}")
        self._function = function
        self.name = getattr(function, "__name__", "function")

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """Call the function for each row.

        Args:
            observations: (n, features) vectors.
            masks: (n, 5): 1 for each legal action.

        Returns:
            (n, 5) probabilities.
        """
        answers = np.zeros((len(masks), NUM_ACTIONS))
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            answer = self._function(observation, mask)
            if np.ndim(answer) == 0:
                answers[row, check_action(answer)] = 1
            else:
                answers[row] = answer
        return answers
