"""A native Stable-Baselines3 `VecEnv`. This is the one module of the package that imports torch."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.errors import require_extra
from hotdog_env.one_seat import OneSeat, row_of
from hotdog_env.policy import AgentLike
from hotdog_env.rules import RulesLike

require_extra("train", "HotDogVecEnv")

from stable_baselines3.common.vec_env.base_vec_env import (  # noqa: E402
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

__all__ = ["HotDogVecEnv"]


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
        self._core = OneSeat(num_envs, opponents, rules, seat, features, shaping, on_illegal, flat)
        self.rules, self.num_players = self._core.rules, self._core.settings.players
        self.render_mode = None
        actions: gymnasium.Space[Any] = gymnasium.spaces.Discrete(NUM_ACTIONS)
        super().__init__(self._core.tables.count, self._core.observation_space, actions)
        self._actions: Any = None

    def reset(self) -> VecEnvObs:
        self._core.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(np.zeros(self.num_envs, np.bool_))
        return self._show()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, terminated, truncated, replaced = self._core.step(self._actions)
        finished = terminated | truncated
        infos, rows = self._infos(replaced), np.flatnonzero(finished)
        finals, _ = self._core.show(rows)
        for index, row in enumerate(rows.tolist()):
            infos[row]["terminal_observation"] = row_of(finals, index)
            infos[row]["TimeLimit.truncated"] = bool(truncated[row])
        self._core.restart(rows)
        return self._show(), rewards.astype(np.float32), finished, infos

    def action_masks(self) -> NDArray[np.bool_]:
        self._core.require_started()
        return self._masks.astype(np.bool_)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        result = getattr(self, method_name)(*args, **kwargs)
        if method_name != "action_masks":
            return [result for _ in self._get_indices(indices)]
        return list(result if indices is None else result[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The tables hold nothing but memory."""

    def _show(self) -> VecEnvObs:
        observations, self._masks = self._core.show()
        return cast(VecEnvObs, observations)

    def _infos(self, replaced: Array) -> list[dict[str, Any]]:
        return [
            {"seat": seat, "replaced": flag, "TimeLimit.truncated": False}
            for seat, flag in zip(
                self._core.seats.tolist(), replaced.view(np.int8).tolist(), strict=True
            )
        ]
