"""`Layout`: which observation vector is meant, and the same as a record for the kernels."""

import contextlib
import dataclasses
import functools
from typing import Any

import gymnasium
import numpy as np

from hotdog_env.engine.state import pack_game
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike, check_players, label
from hotdog_env.observation.fields import (
    FIELD_NAMES,
    Field,
    basic_fields,
    derived_fields,
    highest_score,
    most_draws,
    pip_scale,
    score_scale,
)
from hotdog_env.observation.portable import apply_map, check_portable, portable_map
from hotdog_env.observation.staging import MAX_ENTRIES, sources
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, one_of

FEATURES = ("full", "basic")  # those that the kernels write
PORTABLE = "portable"
VERSION = "v1"

LAYOUT_DTYPE = np.dtype(
    [
        ("at", [(name, "i8") for name in FIELD_NAMES]),  # where each field starts, if it is there
        ("num_players", "i8"),
        ("hands", "i8"),
        ("hidden", "?"),
        ("most_draws", "i8"),
        ("coin_values", "i8"),  # how many different numbers the coins have
        ("highest_score", "i8"),
        ("derived", "?"),  # whether the derived fields are there
        ("per_point", "f4"),  # what one point counts as
        ("most_pips", "i8"),
        ("sources", "i8", MAX_ENTRIES),  # each entry's place in the staging buffer, by observer
    ],
    align=True,
)


@dataclasses.dataclass(frozen=True)
class Layout:
    """All that decides what an observation vector holds, and where.

    Attributes:
        rules: The game.
        num_players: 2 to 4.
        features: `"basic"`, or `"full"`, which goes on from it with the derived fields; or
            `"portable"`, which is made from the full ones.
        face_up: Whether hidden coins are shown all the same, as they are to a central critic.
    """

    rules: Rules
    num_players: int
    features: str = "full"
    face_up: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "num_players", check_players(self.num_players))
        if one_of("features", self.features, (*FEATURES, PORTABLE)) == PORTABLE:
            check_portable(self.rules)

    def with_features(self, features: str) -> "Layout":
        """The same game's layout, with or without the derived fields."""
        return dataclasses.replace(self, features=features)

    @functools.cached_property
    def written(self) -> "Layout":
        """The layout that the kernels write for it, from which `shown` makes its own."""
        return self.with_features("full") if self.features == PORTABLE else self

    @functools.cached_property
    def portable_map(self) -> tuple[list[Field], Array]:
        """The portable fields; and their weights on a full vector that has a 1 appended."""
        return portable_map(self.rules, self.with_features("full").slices)

    def shown(self, vectors: Array) -> Array:
        """(..., width) vectors of this layout, from full ones, or from its own as they are."""
        if self.features != PORTABLE or vectors.shape[-1] == self.width:
            return vectors[..., : self.width]
        shown = np.empty((*vectors.shape[:-1], self.width), np.float32)
        rows = np.ascontiguousarray(vectors).reshape(-1, vectors.shape[-1])
        apply_map(rows, *self._sparse_map, shown.reshape(-1, self.width))
        return shown

    @functools.cached_property
    def _sparse_map(self) -> tuple[Array, Array, Array, Array, Array]:
        """The arguments of `apply_map`."""
        entries = self.portable_map[1].astype(np.float32)
        targets, sources = np.array(np.nonzero(entries[:, :-1]), np.uint32)
        space = self.vector_space()
        bounds = np.stack([space.low, space.high])
        return sources, targets, entries[targets, sources], entries[:, -1].copy(), bounds

    @functools.cached_property
    def state_layout(self) -> "Layout":
        """The layout of `state()`, which shows everything."""
        return dataclasses.replace(self, face_up=True) if self.rules.hidden else self

    @property
    def hands(self) -> int:
        """How many seats' coins are shown: the observer's alone, or all."""
        return 1 if self.rules.hidden and not self.face_up else self.num_players

    @functools.cached_property
    def fields(self) -> list[Field]:
        """The fields, in order."""
        if self.features == PORTABLE:
            return self.portable_map[0]
        fields = basic_fields(self.rules, self.num_players, self.hands)
        if self.features == "full":
            fields += derived_fields(self.num_players, self.hands)
        return fields

    @functools.cached_property
    def slices(self) -> dict[str, slice]:
        """Where each field lies in the vector."""
        slices = {}
        start = 0
        for field in self.fields:
            slices[field.name] = slice(start, start + field.size)
            start += field.size
        return slices

    @functools.cached_property
    def width(self) -> int:
        """The length of the vector."""
        return sum(field.size for field in self.fields)

    @functools.cached_property
    def games(self) -> Array:
        """The game as kernels take it, without shaping."""
        return pack_game(self.rules, self.num_players)

    @functools.cached_property
    def packed(self) -> Array:
        """The layout as kernels take it: an array of one `LAYOUT_DTYPE`."""
        coin_values = len(set(self.rules.coins))
        layouts = np.zeros(1, LAYOUT_DTYPE)
        layout = layouts[0]
        for name, where in self.slices.items():
            layout["at"][name] = where.start
        layout["num_players"] = self.num_players
        layout["hands"] = self.hands
        layout["hidden"] = self.rules.hidden
        layout["most_draws"] = most_draws(self.rules)
        layout["coin_values"] = coin_values
        layout["highest_score"] = highest_score(self.rules)
        layout["derived"] = self.features == "full"
        layout["per_point"] = 1 / score_scale(self.rules)
        layout["most_pips"] = pip_scale(self.rules)
        staged = sources(tuple(self.fields), self.num_players, coin_values).ravel()
        layout["sources"][: len(staged)] = staged
        return layouts

    def vector_space(self) -> gymnasium.spaces.Box:
        """A new space for the vector alone."""
        sizes = [field.size for field in self.fields]
        lows = np.array([field.low for field in self.fields], np.float32)
        highs = np.array([field.high for field in self.fields], np.float32)
        return gymnasium.spaces.Box(lows.repeat(sizes), highs.repeat(sizes))

    def observation_space(self, flat: bool) -> gymnasium.Space[Any]:
        """A new space for the vector if `flat`, or else for the dict that has the mask too."""
        if flat:
            return self.vector_space()
        mask = gymnasium.spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
        return gymnasium.spaces.Dict({"observation": self.vector_space(), "action_mask": mask})


def check_version(version: object) -> None:
    """Refuse any version of the environment but the present one."""
    if version != VERSION:
        raise HotDogError(
            f"there is no version {brief(version)} of this environment: use {VERSION}, as in "
            "hotdog_v1 and HotDog-v1. It plays the games of v0, and caps the field score at 8"
        )


def observation_fields(
    rules: RulesLike = "standard", num_players: int = 2, features: str = "full"
) -> dict[str, slice]:
    """Find the named fields of the observation vector. `help(hotdog_v1)` says what each holds.

    Args:
        rules: A preset, the path of a rules file, or a `Rules`.
        num_players: 2 to 4.
        features: `"full"`, `"basic"` or `"portable"`, as the environment was given.

    Returns:
        The slice of the vector that each field takes, in order.

    Raises:
        HotDogError: If an argument is not valid.
    """
    return Layout(Rules.load(rules), num_players, features).slices


def layout_of_width(width: int, rules: Rules, num_players: int) -> Layout:
    """The game's layout for a network with so many inputs. Raises `HotDogError` if none fits."""
    layouts = layouts_of(rules, num_players)
    for layout in layouts:
        if layout.width == width:
            return layout
    raise HotDogError(
        f"the network takes {width} inputs, but an observation for {num_players} players under the "
        f"rules {label(rules)} has {layouts[0].width}"
    )


def layouts_of(rules: Rules, num_players: int) -> list[Layout]:
    """One for each kind of features that these rules allow."""
    layouts = [Layout(rules, num_players, features) for features in FEATURES]
    with contextlib.suppress(HotDogError):
        layouts.append(Layout(rules, num_players, PORTABLE))
    return layouts


def layouts_for(rules: Any, num_players: int, features: str) -> list[Layout]:
    """That of one set of rules; or those of a list, if their vectors all mean the same."""
    if not isinstance(rules, list | tuple):
        return [Layout(Rules.load(rules), num_players, features)]
    if features != PORTABLE:
        raise HotDogError(
            f'a list of rules needs features="{PORTABLE}", which has one width for all'
        )
    layouts = [Layout(Rules.load(each), num_players, features) for each in rules]
    if len({layout.rules.hidden for layout in layouts}) != 1:
        raise HotDogError(
            "a list of rules needs one or more, all with open coins or all with hidden"
        )
    return layouts
