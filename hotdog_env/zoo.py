"""What the AEC and Parallel environments share: arguments, spaces, views and snapshots."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.engine.state import NUM_ACTIONS
from hotdog_env.errors import HotDogError, brief, whole_number
from hotdog_env.render import RENDER_FPS, RENDER_MODES, Renderer
from hotdog_env.rules import RulesLike
from hotdog_env.settings import Settings
from hotdog_env.single import SingleGame, Snapshot
from hotdog_env.table import Table

Observation = dict[str, NDArray[Any]] | NDArray[np.float32]
METADATA = {"name": "hotdog_v0", "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}


class ZooTable:
    agents: list[str]

    def __init__(
        self,
        num_players: int = 2,
        rules: RulesLike = "standard",
        render_mode: str | None = None,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        flat: bool = False,
        max_cycles: int | None = None,
    ) -> None:
        settings = Settings(num_players, rules, features, shaping, on_illegal)
        self._game = SingleGame(settings)
        self._strict, self._flat = settings.strict, bool(flat)
        self.rules, self.num_players = settings.rules, settings.players
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.possible_agents = [f"player_{seat}" for seat in range(settings.players)]
        self.agents = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, settings.rules, self.possible_agents)
        self.observation_spaces = {a: settings.observation_space(flat) for a in self._seats}
        self.action_spaces = {a: gymnasium.spaces.Discrete(NUM_ACTIONS) for a in self._seats}
        self.state_space = settings.vector_space()

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        self._seat_of(agent)
        return self.action_spaces[agent]

    def state(self) -> NDArray[np.float32]:
        """The table as seat 0 sees it. Between openings of fists, all of it is public."""
        self._game.require_started()
        state: NDArray[np.float32] = self._game.observations[0].copy()
        return state

    def table(self) -> Table:
        """What a spectator sees, frozen."""
        return self._game.table()

    def snapshot(self) -> Snapshot:
        """The table before this cycle's answers."""
        return self._game.snapshot()

    def render(self, mode: object = None) -> str | NDArray[np.uint8] | None:
        """`mode` is ignored; RLlib's wrappers pass one."""
        return self._renderer.render(self.table())

    def close(self) -> None:
        self._renderer.close()

    def _seat_of(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            known = ", ".join(self._seats)
            raise HotDogError(f"unknown agent {brief(agent)}: the agents are {known}") from None

    def _observation(self, seat: int) -> Observation:
        vector: NDArray[np.float32] = self._game.observations[seat].copy()
        if self._flat:
            return vector
        return {"observation": vector, "action_mask": self._game.masks[seat].copy()}

    def _info(self, seat: int, replaced: bool) -> dict[str, Any]:
        if self._flat:
            return {"replaced": int(replaced), "action_mask": self._game.masks[seat].copy()}
        return {"replaced": int(replaced)}

    def _ending(self) -> tuple[bool, bool]:
        """(terminated, truncated)"""
        game = self._game
        cut = self.max_cycles is not None and game.steps >= self.max_cycles
        return game.terminated, game.truncated or (cut and not game.terminated)
