"""Checks of what every interface is given: its settings, seeds, reset options and actions."""

import hashlib
import operator
import secrets
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from hotdog_env import layout
from hotdog_env.engine.state import NOBODY, NUM_ACTIONS, Action, Array, pack
from hotdog_env.errors import HotDogError, brief, one_of, real_number, whole_number
from hotdog_env.rules import Rules, RulesLike, check_players

MAX_SHAPING = 1e6


class Settings:
    """The checked arguments of an environment, and the packed game that kernels take."""

    def __init__(
        self,
        num_players: int,
        rules: RulesLike,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
    ) -> None:
        self.players = check_players(num_players)
        self.rules = Rules.load(rules)
        self.features = one_of("features", features, layout.FEATURES)
        self.strict = one_of("on_illegal", on_illegal, ("replace", "raise")) == "raise"
        self.width = layout.width(self.rules, self.players, features)
        shaping = real_number("shaping", shaping, -MAX_SHAPING, MAX_SHAPING)
        self.games = pack(self.rules, self.players, features, shaping)
        self.has_start = False

    def set_start(self, options: Mapping[str, Any] | None) -> None:
        """Take the options of a `reset`. Unknown keys are ignored; a bad value changes nothing."""
        roller, start = NOBODY, [0] * self.players
        if options is not None:
            if not isinstance(options, Mapping):
                raise HotDogError(f"options must be a dict, not {brief(options)}")
            if options.get("first_roller") is not None:
                roller = whole_number("first_roller", options["first_roller"], 0, self.players - 1)
            if options.get("positions") is not None:
                start = self._positions(options["positions"])
        self.has_start = options is not None
        self.games["first_roller"] = roller
        self.games["start"][0, : self.players] = start

    def _positions(self, given: object) -> list[int]:
        if not isinstance(given, list | tuple | np.ndarray) or len(given) != self.players:
            raise HotDogError(
                f"positions must list {self.players} spaces, one a seat, not {brief(given)}"
            )
        return [whole_number("each of positions", at, 0, self.rules.kennel - 1) for at in given]

    def vector_space(self) -> gymnasium.spaces.Box:
        return gymnasium.spaces.Box(*layout.bounds(self.rules, self.players, self.features))

    def observation_space(self, flat: bool) -> gymnasium.Space[Any]:
        if flat:
            return self.vector_space()
        mask = gymnasium.spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
        return gymnasium.spaces.Dict({"observation": self.vector_space(), "action_mask": mask})


def seed_bits(seed: object) -> int:
    """A seed as 64 bits. None takes new entropy."""
    if seed is None:
        return secrets.randbits(64)
    number = whole_number("seed", seed, 0)
    if number < 2**64:
        return number
    return int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:8])


def check_action(action: Any) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < NUM_ACTIONS or action is True or action is False:
        raise HotDogError(f"an action must be a whole number from 0 to 4, not {brief(action)}")
    return number


def check_actions(actions: Any, shape: tuple[int, ...]) -> Array:
    try:
        array = np.asarray(actions)
    except ValueError:
        raise HotDogError(f"actions must form an array of shape {shape}") from None
    if array.shape != shape:
        raise HotDogError(f"actions must have the shape {shape}, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise HotDogError(f"actions must be whole numbers from 0 to 4, not {array.dtype}")
    for extreme in (array.min(), array.max()):
        check_action(int(extreme))
    return array


def illegal_action(who: str, action: int, mask: Array) -> HotDogError:
    legal = ", ".join(Action(number).name for number in np.flatnonzero(mask).tolist())
    return HotDogError(f"illegal action {Action(action).name} for {who}: the mask allows {legal}")
