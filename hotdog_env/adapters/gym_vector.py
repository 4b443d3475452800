"""The native batched form of `HotDog-v1`, which `gymnasium.make_vec` gives."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from hotdog_env.adapters.one_seat import OneSeatForm, OneSeatTables, check_opponents, row_of
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.observation.layout import VERSION, Layout, check_version
from hotdog_env.render.renderer import RENDER_FPS, Renderer
from hotdog_env.rollout.policy import AgentLike
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, one_of, whole_number


class HotDogVectorEnv(OneSeatForm, VectorEnv[Any, Any, Any]):
    """`HotDogEnv` at many tables at once. A table whose game ends starts its next by itself."""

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
        version: str = VERSION,
        max_episode_steps: int | None = None,
        num_players: int | None = None,
    ) -> None:
        """Make the tables. Call `reset` to start their games.

        Args:
            num_envs: How many games to play side by side.
            opponents: 1 to 3 agents, by name or as policies, seated clockwise from the learner.
                They set the number of players. The default is `["threshold:6"]`.
            rules: A preset, the path of a rules file, or a `Rules`.
            seat: The learner's. None draws it anew for each game.
            render_mode: `"ansi"`, or with the extra `[render]`, `"rgb_array"`.
            features: `"full"`; `"basic"`, without the fields that follow from the others; or
                `"portable"`, which has one width for many rules.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.
            on_illegal: `"replace"` plays a legal action for a masked one; `"raise"` refuses it.
            flat: Whether an observation is the vector alone, without the mask.
            autoreset_mode: `NEXT_STEP` or `SAME_STEP`, as Gymnasium defines them.
            version: Of the environment. There is only `"v1"`.
            num_players: 2 to 4, to seat the default opponent, or a single one, in all other seats.
            max_episode_steps: If given, truncate a game after this many of the learner's
                decisions, as Gymnasium's `TimeLimit` does.

        Raises:
            HotDogError: If an argument is not valid, or an opponent cannot be loaded.
        """
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(one_of("autoreset_mode", mode, ("NextStep", "SameStep")))
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        if render_mode is not None:
            one_of("a vector environment's render_mode", render_mode, self.metadata["render_modes"])
        check_version(version)
        seated = check_opponents(opponents, num_players)
        layout = Layout(Rules.load(rules), len(seated) + 1, features)
        tables = OneSeatTables(
            num_envs, seated, layout, seat=seat, shaping=shaping, on_illegal=on_illegal, flat=flat
        )
        self._sit_at(tables)
        self.num_envs = len(self._core.rows)
        self.single_observation_space = self._core.observation_space
        self.single_action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, self.rules)
        self._finished = np.zeros(self.num_envs, np.bool_)
        self._everywhere = np.ones(self.num_envs, np.bool_)
        if max_episode_steps is not None:
            max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self._max_episode_steps = max_episode_steps
        self._episode_steps = np.zeros(self.num_envs, np.int64)

    def reset(
        self,
        *,
        seed: int | list[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start a game at every table.

        Args:
            seed: One for the batch, or a list with one for each table.
            options: `first_roller` (a seat) and `positions` (a space for each seat). Either may
                instead be a list with an entry for each table, and so may `options` itself. They
                hold for every restart until the next `reset`.

        Returns:
            The observations, and infos with `seat`, `replaced` and `action_mask`.

        Raises:
            HotDogError: If a seed or an option is not valid.
        """
        if isinstance(options, dict) and "reset_mask" in options:
            raise HotDogError("reset_mask is not supported: finished tables restart by themselves")
        self._core.reset(seed, options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._finished[:] = False
        self._episode_steps[:] = 0
        return self._show(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Play the learner's action at each table, and on until its next decision or the end.

        Args:
            actions: (num_envs,) integers.

        Returns:
            The observations, rewards, terminations, truncations and infos.

        Raises:
            HotDogError: If the actions do not fit, one is masked under `on_illegal="raise"`,
                `reset` has not been called, or an opponent fails.
        """
        core = self._core
        waiting = self._finished  # to restart, under NEXT_STEP
        rewards, terminated, truncated, replaced = core.step(actions, (~waiting).nonzero()[0])
        if self._max_episode_steps is not None:
            self._episode_steps += 1
            truncated |= self._episode_steps >= self._max_episode_steps
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            terminated &= ~waiting
            truncated &= ~waiting
            self._restart(waiting)
            self._finished = terminated | truncated
            observations, infos = self._show(replaced)
        else:
            finished = terminated | truncated
            finals = self._finals(finished, replaced)
            self._restart(finished)
            observations, infos = self._show(replaced & ~finished)  # the flag was the old game's
            infos |= finals
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """(num_envs, 5) the legal actions."""
        return self._core.observe()[1].astype(np.bool_)

    def render(self) -> Any:
        """A tuple of text or pixels, with an entry for each table."""
        return tuple(
            self._renderer.render(self._core.learners_table(row), self.render_mode)
            for row in range(self.num_envs)
        )

    def _restart(self, finished: Array) -> None:
        rows = finished.nonzero()[0]
        self._core.restart(rows)
        self._episode_steps[rows] = 0

    def _show(self, replaced: Array) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._core.observe()
        seats = self._core.seats.copy()
        infos = {"seat": seats, "replaced": replaced.astype(np.int64), "action_mask": masks}
        return observations, infos | {f"_{key}": self._everywhere.copy() for key in infos}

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
