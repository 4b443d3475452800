"""The simplest agents: `random` and `threshold:N`, and a wrapper for a plain function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hotdog_agents.reading import Reader, certain
from hotdog_env.engine.game import landing
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.state import BONE, DRAW, NUM_ACTIONS, REFILL, STOP, TAKE_DIE_0, Array, Record
from hotdog_env.errors import HotDogError, brief
from hotdog_env.layout import score_scale
from hotdog_env.rules import Rules
from hotdog_env.settings import check_action


class Random:
    """Uniform over the legal actions."""

    name = "random"
    thread_safe = True

    def probabilities(self, observations: Array, masks: Array) -> Array:
        legal = np.asarray(masks, np.float64)
        shares: Array = legal / (legal @ np.ones((NUM_ACTIONS, 1)))
        return shares


@inlined
def _farthest_die(game: Record, seen: Array, at: tuple[int, int, int]) -> int:
    """The die that moves the picker farthest; on a tie, that which leaves second place less."""
    pips, position, second = at
    own = rival = merit = 0
    for place in range(game.players):
        space = min(max(int(seen[position + place] * game.kennel + 0.5), 0), game.kennel)
        own = space if place == 0 else own
        rival = space + 1 if seen[second + place] > 0.5 else rival
    for die in range(2):
        face = max(int(seen[pips + die] / game.per_pip + 0.5), BONE)
        # What a die would give the rival is what taking it denies them.
        denied = landing(game, rival - 1, face) if rival else 0
        merit = landing(game, own, face) * (game.kennel + 1) + denied - merit
    return int(merit > 0)


@kernel
def _threshold_actions(
    games: Array,
    observations: Array,
    masks: Array,
    at: tuple[int, int, int],
    score: int,
    enough: float,
    out: Array,
) -> None:
    for row in range(len(out)):
        if masks[row, TAKE_DIE_0]:
            out[row] = TAKE_DIE_0 + _farthest_die(games[0], observations[row], at)
        else:
            done = (observations[row, score] >= enough) | (masks[row, DRAW] == 0)
            going_on = REFILL if masks[row, REFILL] else DRAW
            out[row] = STOP if done & (masks[row, STOP] != 0) else going_on


class Threshold:
    """Stops at a score of `target` or more; until then refills if it may, else draws."""

    thread_safe = True

    def __init__(self, target: int, rules: Rules, players: int) -> None:
        self.name = f"threshold:{target}"
        self._reader = Reader(rules, players, self.name)
        self._enough = target / score_scale(rules)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, masks = self._reader.check(observations, masks)
        at, actions = self._reader.at, np.empty(len(masks), np.int64)
        fields = at["pips"].start, at["position"].start, at["second"].start
        _threshold_actions(
            self._reader.games,
            observations,
            masks,
            fields,
            at["score"].start,
            self._enough,
            actions,
        )
        return certain(actions)


class FunctionPolicy:
    """A policy from `function(observation, mask)`, which returns an action or five probabilities.

    It is called once for each row, so it is far slower than a batched policy.
    """

    def __init__(self, function: Callable[[Array, Array], Any]) -> None:
        if not callable(function):
            raise HotDogError(f"FunctionPolicy takes a function, not {brief(function)}")
        self._function = function
        self.name = getattr(function, "__name__", "function")

    def probabilities(self, observations: Array, masks: Array) -> Array:
        answers = np.zeros((len(masks), NUM_ACTIONS))
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            answer = self._function(observation, mask)
            if np.ndim(answer) == 0:
                answers[row, check_action(answer)] = 1
            else:
                answers[row] = answer
        return answers
