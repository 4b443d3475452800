"""A native Stable-Baselines3 `VecEnv`. It needs the extra `[train]`, and imports torch."""

import copy
import time
from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.adapters.one_seat import OneSeatForm, OneSeatTables, check_opponents, row_of
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.observation.layout import VERSION, Layout, check_version
from hotdog_env.rollout.policy import AgentLike
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, require_extra

require_extra("train", "HotDogVecEnv")

from stable_baselines3.common.vec_env.base_vec_env import (  # noqa: E402
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

__all__ = ["HotDogVecEnv"]

# The arguments that decide the spaces or the games. `set_attr` could change them only in name.
_FIXED = (
    "num_envs",
    "num_players",
    "rules",
    "seat",
    "features",
    "shaping",
    "on_illegal",
    "flat",
    "version",
)


class HotDogVecEnv(OneSeatForm, VecEnv):
    """One learner at each of `num_envs` tables. Its seat is drawn anew for each game.

    The info of a game's last step has `episode`, as from a `Monitor`. For self-play, a callback can
    change the opponents with `set_attr("opponents", [...])`.
    """

    def __init__(
        self,
        num_envs: int = 512,
        opponents: Sequence[AgentLike] | None = None,
        rules: RulesLike = "standard",
        seat: int | None = None,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        flat: bool = False,
        version: str = VERSION,
        num_players: int | None = None,
    ) -> None:
        """Make the tables.

        Args:
            num_envs: How many games to play side by side.
            opponents: 1 to 3 agents, by name or as policies, seated clockwise from the learner.
                They set the number of players. The default is `["threshold:6"]`.
            rules: A preset, the path of a rules file, or a `Rules`.
            seat: The learner's. None draws it anew for each game.
            features: `"full"`; `"basic"`, without the fields that follow from the others; or
                `"portable"`, which has one width for many rules.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.
            on_illegal: `"replace"` plays a legal action for a masked one; `"raise"` refuses it.
            flat: Whether an observation is the vector alone, without the mask.
            version: Of the environment. There is only `"v1"`.
            num_players: 2 to 4, to seat the default opponent, or a single one, in all other seats.

        Raises:
            HotDogError: If an argument is not valid, or an opponent cannot be loaded.
        """
        check_version(version)
        seated = check_opponents(opponents, num_players)
        layout = Layout(Rules.load(rules), len(seated) + 1, features)
        tables = OneSeatTables(
            num_envs, seated, layout, seat=seat, shaping=shaping, on_illegal=on_illegal, flat=flat
        )
        self._sit_at(tables)
        self.render_mode = None
        self._attributes: dict[str, list[Any]] = {}  # that `set_attr` gave to some tables only
        actions: gymnasium.Space[Any] = gymnasium.spaces.Discrete(NUM_ACTIONS)
        super().__init__(len(self._core.rows), self._core.observation_space, actions)
        self._actions: Any = None
        self._next_options: object = None
        self._returns = np.zeros(self.num_envs)  # of each game so far
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._began = time.monotonic()

    def reset(self) -> VecEnvObs:
        """Start a game at every table, by what `seed` and `set_options` were last given."""
        self._core.reset(self._seeds[0], self._next_options)
        self._returns[:] = 0
        self._lengths[:] = 0
        self._reset_seeds()
        self._next_options = None
        self.reset_infos = self._infos(np.zeros(self.num_envs, np.bool_))
        return self._show()

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Say how the games after the next `reset` begin, until the one after that.

        Args:
            options: A dict of `first_roller` (a seat) and `positions` (a space for each seat).
                Either may instead be a list with an entry for each table, and so may `options`.
        """
        self._next_options = copy.deepcopy(options)

    def step_async(self, actions: Array) -> None:
        """Take the learner's (num_envs,) actions."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Play them: observations, rewards, dones and infos. A finished table restarts at once."""
        rewards, terminated, truncated, replaced = self._core.step(self._actions)
        finished = terminated | truncated
        infos = self._infos(replaced)
        rows = np.flatnonzero(finished)
        self._returns += rewards
        self._lengths += 1
        self._add_endings(infos, rows, truncated)
        return self._restart(rows), rewards.astype(np.float32), finished, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """(num_envs, 5) the legal actions, as MaskablePPO asks for them."""
        self._core.require_started()
        return self._masks.astype(np.bool_)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method for the tables in `indices`, or for all, and give a result for each.

        `action_masks`, `state`, `reset`, `get_wrapper_attr` and `set_wrapper_attr` work table by
        table, as a single environment's do. Any other is this object's own, and is called once.

        Raises:
            HotDogError: If such another method is asked of only some of the tables.
        """
        rows = self._rows(indices)
        if method_name in ("action_masks", "state"):
            return list(getattr(self, method_name)()[rows])
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * len(rows)
        if method_name == "reset" and not args and not kwargs:
            observations = self.reset() if indices is None else self._restart(np.unique(rows))
            return [(row_of(observations, row), self.reset_infos[row]) for row in rows]
        if len(np.unique(rows)) < self.num_envs:
            raise HotDogError(f"{method_name} acts on every table, so it takes no indices")
        return [getattr(self, method_name)(*args, **kwargs)] * len(rows)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of each of the tables in `indices`, or of all."""
        rows = self._rows(indices)
        if attr_name == "opponents":
            return [self._core.opponents.at(row) for row in rows]
        if attr_name in self._attributes:
            return [self._attributes[attr_name][row] for row in rows]
        return [getattr(self, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of some tables.

        Args:
            attr_name: `"opponents"`, who then take over at once; or a name of the caller's own.
            value: For `"opponents"`, a list of as many agents as there were.
            indices: Which tables. None is all of them.

        Raises:
            HotDogError: For another argument of the constructor, or opponents that do not fit.
        """
        rows = self._rows(indices)
        if attr_name == "opponents":
            self._core.set_opponents(value, rows)
        elif attr_name in _FIXED:
            raise HotDogError(f"{attr_name} cannot be changed: make another HotDogVecEnv")
        elif indices is None:
            self._attributes.pop(attr_name, None)
            setattr(self, attr_name, value)
        else:
            shared = [getattr(self, attr_name, None)] * self.num_envs
            values = self._attributes.setdefault(attr_name, shared)
            for row in rows:
                values[row] = value

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """False for each of `indices`: there are no single environments to wrap."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The tables hold nothing but memory."""

    def _restart(self, rows: Array) -> VecEnvObs:
        """Start the next game at these tables, and show all."""
        self._core.require_started()
        self._core.restart(rows)
        self._returns[rows] = 0
        self._lengths[rows] = 0
        for row, seat in zip(rows.tolist(), self._core.seats[rows].tolist(), strict=True):
            self.reset_infos[row] = _info(seat, 0)
        return self._show()

    def _show(self) -> VecEnvObs:
        observations, self._masks = self._core.observe()
        return cast(VecEnvObs, observations)

    def _rows(self, indices: VecEnvIndices) -> Array:
        rows = self._core.rows
        return rows if indices is None else rows[np.fromiter(self._get_indices(indices), np.int64)]

    def _infos(self, replaced: Array) -> list[dict[str, Any]]:
        return list(map(_info, self._core.seats.tolist(), replaced.view(np.int8).tolist()))

    def _add_endings(self, infos: list[dict[str, Any]], rows: Array, truncated: Array) -> None:
        """Add what Stable-Baselines3 wants to know of the games that have ended at `rows`."""
        finals, _ = self._core.observe(rows)
        seconds = time.monotonic() - self._began
        for index, row in enumerate(rows.tolist()):
            infos[row]["terminal_observation"] = row_of(finals, index)
            infos[row]["TimeLimit.truncated"] = bool(truncated[row])
            episode = {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": seconds}
            infos[row]["episode"] = episode


def _info(seat: int, replaced: int) -> dict[str, Any]:
    return {"seat": seat, "replaced": replaced, "TimeLimit.truncated": False}
