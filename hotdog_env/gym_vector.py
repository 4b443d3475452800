"""The native batched form of `HotDog-v0`, which `gymnasium.make_vec` gives."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.errors import HotDogError, one_of
from hotdog_env.one_seat import OneSeat, row_of
from hotdog_env.policy import AgentLike
from hotdog_env.render import RENDER_FPS, Renderer
from hotdog_env.rules import RulesLike


class HotDogVectorEnv(VectorEnv[Any, Any, Any]):
    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Sequence[AgentLike] | None = None,
        rules: RulesLike = "standard",
        seat: int | None = None,
        render_mode: str | None = None,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        flat: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(one_of("autoreset_mode", mode, ("NextStep", "SameStep")))
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        if render_mode is not None:
            one_of("a vector environment's render_mode", render_mode, self.metadata["render_modes"])
        self._core = OneSeat(num_envs, opponents, rules, seat, features, shaping, on_illegal, flat)
        self.rules, self.num_players = self._core.rules, self._core.settings.players
        self.num_envs = self._core.tables.count
        self.single_observation_space = self._core.observation_space
        self.single_action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, self.rules)
        self._finished = np.zeros(self.num_envs, np.bool_)

    def reset(
        self,
        *,
        seed: int | list[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        if isinstance(options, dict) and "reset_mask" in options:
            raise HotDogError("reset_mask is not supported: finished tables restart by themselves")
        self._core.reset(seed, options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._finished[:] = False
        return self._show(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        core, waiting = self._core, self._finished
        rewards, terminated, truncated, replaced = core.step(actions, np.flatnonzero(~waiting))
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            terminated, truncated = terminated & ~waiting, truncated & ~waiting
            core.restart(np.flatnonzero(waiting))
            self._finished = terminated | truncated
            observations, infos = self._show(replaced)
        else:
            finals = self._finals(terminated | truncated, replaced)
            core.restart(np.flatnonzero(terminated | truncated))
            observations, infos = self._show(replaced)
            infos |= finals
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self._core.show()[1].astype(np.bool_)

    def render(self) -> Any:
        return tuple(self._renderer.render(self._core.table(row)) for row in range(self.num_envs))

    def _show(self, replaced: Array) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._core.show()
        seats = self._core.seats.copy()
        infos = {"seat": seats, "replaced": replaced.astype(np.int64), "action_mask": masks}
        return observations, infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}

    def _finals(self, finished: Array, replaced: Array) -> dict[str, Any]:
        if not finished.any():
            return {}
        observations, infos = self._show(replaced)
        finals = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(finished).tolist():
            finals[row] = row_of(observations, row)
        return {
            "final_obs": finals,
            "_final_obs": finished.copy(),
            "final_info": infos | {key: finished.copy() for key in infos if key.startswith("_")},
            "_final_info": finished.copy(),
        }
