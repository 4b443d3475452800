"""The Gymnasium environment `HotDog-v0`: one seat, against opponents."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.engine.state import NUM_ACTIONS
from hotdog_env.errors import GAME_OVER, OutOfOrderError, whole_number
from hotdog_env.one_seat import OneSeat, row_of
from hotdog_env.policy import AgentLike
from hotdog_env.render import RENDER_FPS, RENDER_MODES, Renderer
from hotdog_env.rules import RulesLike
from hotdog_env.settings import check_action
from hotdog_env.table import Table


class HotDogEnv(gymnasium.Env[Any, Any]):
    """A step is one decision of the learner's, and all that follows until its next."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[AgentLike] | None = None,
        rules: RulesLike = "standard",
        seat: int | None = None,
        render_mode: str | None = None,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        flat: bool = False,
    ) -> None:
        self._core = OneSeat(1, opponents, rules, seat, features, shaping, on_illegal, flat)
        self._core.retell = True
        self.rules, self.num_players = self._core.rules, self._core.settings.players
        self.observation_space = self._core.observation_space
        self.action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, self.rules)
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seed = None if seed is None else whole_number("seed", seed, 0)
        self._core.reset(seed, options)
        super().reset(seed=seed)
        self._over = False
        return self._show(replaced=False)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise OutOfOrderError(GAME_OVER)
        rewards, terminated, truncated, replaced = self._core.step([check_action(action)])
        self._over = bool(terminated[0] or truncated[0])
        observation, info = self._show(replaced[0])
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as MaskablePPO asks for them."""
        mask: NDArray[np.bool_] = self._core.show()[1][0].astype(np.bool_)
        return mask

    def table(self) -> Table:
        """What a spectator sees, frozen."""
        return self._core.table()

    def render(self) -> Any:
        return self._renderer.render(self.table())

    def close(self) -> None:
        self._renderer.close()

    def _show(self, replaced: bool) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._core.show()
        info = {
            "seat": int(self._core.seats[0]),
            "replaced": int(replaced),
            "action_mask": masks[0],
        }
        return row_of(observations, 0), info
