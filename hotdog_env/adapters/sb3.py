"""A native Stable-Baselines3 `VecEnv`. This is the one module of the package that needs torch."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.adapters.one_seat import OneSeatTables, row_of
from hotdog_env.game import NUM_ACTIONS, RulesLike
from hotdog_env.rollout import AgentLike
from hotdog_env.support import Array, require_extra

require_extra("train", "HotDogVecEnv")

from stable_baselines3.common.vec_env.base_vec_env import (  # noqa: E402
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)


class HotDogVecEnv(VecEnv):
    """One learner at each of `num_envs` tables. Its seat is drawn anew for each game."""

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
    ) -> None:
        """Make the tables.

        Args:
            num_envs: How many games to play side by side.
            opponents: 1 to 3 agents, by name or as policies, seated clockwise from the learner.
                They set the number of players. The default is `["threshold:6"]`.
            rules: A preset, the path of a rules file, or a `Rules`.
            seat: The learner's. None draws it anew for each game.
            features: `"full"`, or `"basic"` to leave out the fields that follow from the others.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.
            on_illegal: `"replace"` plays a legal action for a masked one; `"raise"` refuses it.
            flat: Whether an observation is the vector alone, without the mask.

        Raises:
            HotDogError: If an argument is not valid, or an opponent cannot be loaded.
        """
        self._core = OneSeatTables(
            num_envs, opponents, rules, seat, features, shaping, on_illegal, flat
        )
        self.rules = self._core.layout.rules
        self.num_players = self._core.layout.num_players
        self.render_mode = None
        actions: gymnasium.Space[Any] = gymnasium.spaces.Discrete(NUM_ACTIONS)
        super().__init__(len(self._core.rows), self._core.observation_space, actions)
        self._actions: Any = None

    def reset(self) -> VecEnvObs:
        """Start a game at every table, by what `seed` and `set_options` were last given."""
        self._core.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(np.zeros(self.num_envs, np.bool_))
        return self._show()

    def step_async(self, actions: Array) -> None:
        """Take the learner's (num_envs,) actions."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Play them: observations, rewards, dones and infos. A finished table restarts at once."""
        rewards, terminated, truncated, replaced = self._core.step(self._actions)
        finished = terminated | truncated
        infos = self._infos(replaced)
        rows = np.flatnonzero(finished)
        finals, _ = self._core.observe(rows)
        for index, row in enumerate(rows.tolist()):
            infos[row]["terminal_observation"] = row_of(finals, index)
            infos[row]["TimeLimit.truncated"] = bool(truncated[row])
        self._core.restart(rows)
        return self._show(), rewards.astype(np.float32), finished, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """(num_envs, 5) the legal actions, as MaskablePPO asks for them."""
        self._core.require_started()
        return self._masks.astype(np.bool_)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call one of this object's methods once, and give its result for each of `indices`."""
        result = getattr(self, method_name)(*args, **kwargs)
        if method_name != "action_masks":
            return [result for _ in self._get_indices(indices)]
        return list(result if indices is None else result[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """One of this object's attributes, for each of `indices`."""
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set one of this object's attributes."""
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """False for each of `indices`: there are no single environments to wrap."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The tables hold nothing but memory."""

    def _show(self) -> VecEnvObs:
        observations, self._masks = self._core.observe()
        return cast(VecEnvObs, observations)

    def _infos(self, replaced: Array) -> list[dict[str, Any]]:
        return [
            {"seat": seat, "replaced": flag, "TimeLimit.truncated": False}
            for seat, flag in zip(
                self._core.seats.tolist(), replaced.view(np.int8).tolist(), strict=True
            )
        ]
