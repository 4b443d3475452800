"""The Gymnasium environment `HotDog-v1`: one seat, against opponents."""

import functools
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.adapters.one_seat import OneSeatForm, OneSeatTables, check_opponents, row_of
from hotdog_env.game.actions import NUM_ACTIONS, check_action
from hotdog_env.game.rules import RulesLike
from hotdog_env.game.views import Table
from hotdog_env.observation.layout import VERSION, check_version, layouts_for
from hotdog_env.render.renderer import RENDER_FPS, RENDER_MODES, Renderer
from hotdog_env.rollout.policy import AgentLike
from hotdog_env.support.errors import GAME_OVER, OutOfOrderError, check_seed
from hotdog_env.support.files import StrPath


class HotDogEnv(OneSeatForm, gymnasium.Env[Any, Any]):
    """A step is one decision of the learner's, and all that follows until its next.

    `help(hotdog_env.hotdog_v1)` describes the observations, actions and rewards.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[AgentLike] | None = None,
        rules: RulesLike | Sequence[RulesLike] = "standard",
        seat: int | None = None,
        render_mode: str | None = None,
        features: str = "full",
        shaping: float = 0.0,
        on_illegal: str = "replace",
        flat: bool = False,
        version: str = VERSION,
        num_players: int | None = None,
    ) -> None:
        """Make the environment. Call `reset` to start a game.

        Args:
            opponents: 1 to 3 agents, by name or as policies, seated clockwise from the learner.
                They set the number of players. The default is `["threshold:6"]`.
            rules: A preset, the path of a rules file, or a `Rules`. With portable features it
                may be a list, from which each game's are drawn; `info["rules"]` is their index.
            seat: The learner's. None draws it anew for each game.
            render_mode: `"ansi"`; or with the extra `[render]`, `"rgb_array"` or `"human"`.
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
        self._has_several_rules = isinstance(rules, list | tuple)
        table_of = functools.partial(
            OneSeatTables, seat=seat, shaping=shaping, on_illegal=on_illegal, flat=flat, single=True
        )
        self._cores = [
            table_of(1, seated, each) for each in layouts_for(rules, len(seated) + 1, features)
        ]
        self._sit_at(self._cores[0])
        self.observation_space = self._core.observation_space
        self.action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, self.rules)
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a game, and play up to the learner's first decision.

        Args:
            seed: Decides all dice and coins. None goes on from the last seed, if there was one.
            options: `first_roller` (a seat), `positions` (a space for each seat), and the first
                round's `dice` and `draws` so far, as a record has them: `[2, "bone"]` and
                `[[3, 5], [1, "stop"]]`. What is left out is left to the seed.

        Returns:
            The observation, and an info with `seat`, `replaced` and `action_mask`.

        Raises:
            HotDogError: If the seed or an option is not valid.
        """
        seed = check_seed(seed)
        super().reset(seed=seed)
        if self._has_several_rules:
            self._move_to(self._cores[self.np_random.integers(len(self._cores))])
            seed = int(self.np_random.integers(2**63))
        self._core.reset(seed, options)
        self._over = False
        return self._show(replaced=False)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and on until its next decision or the end.

        Args:
            action: An `Action` or its number.

        Returns:
            The observation, all that the seat has earned meanwhile, terminated, truncated and info.

        Raises:
            HotDogError: If it is no action, or is masked under `on_illegal="raise"`, or no game is
                running, or an opponent fails.
        """
        if self._over:
            raise OutOfOrderError(GAME_OVER)
        rewards, terminated, truncated, replaced = self._core.step([check_action(action)])
        self._over = bool(terminated[0] or truncated[0])
        observation, info = self._show(replaced[0])
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.bool_]:
        """(5,) the legal actions, as MaskablePPO asks for them."""
        mask: NDArray[np.bool_] = self._core.observe()[1][0].astype(np.bool_)
        return mask

    def table(self, seat: int | None = None) -> Table:
        """Show the table, for a person or a search.

        Args:
            seat: If given, show only what that seat may know, in the events too. It makes a
                difference with hidden coins. None shows everything.

        Returns:
            A frozen `Table`, with the events since the last step.

        Raises:
            HotDogError: If there is no such seat, or `reset` has not been called.
        """
        return self._core.table(0, seat)

    def record(self, path: StrPath) -> None:
        """Add the game so far to a record, for `hotdog replay` and `read_records`.

        Args:
            path: A record file, which is made if it is missing. Hidden coins are written too.

        Raises:
            HotDogError: If the file is no record or cannot be written, or `reset` has not
                been called.
        """
        self._core.record(path)

    def render(self) -> Any:
        """The learner's view: text for `"ansi"`, pixels for `"rgb_array"`, and otherwise None."""
        return self._renderer.render(self._core.learners_table(0), self.render_mode)

    def close(self) -> None:
        """Close the window, if there is one."""
        self._renderer.close()

    def _move_to(self, core: OneSeatTables) -> None:
        """Go to the table of other rules, with the opponents that are set now."""
        if core.opponents.at(0) != self.opponents:
            core.set_opponents(self.opponents, core.rows)
        self._sit_at(core)
        self._renderer.close()
        self._renderer = Renderer(self.render_mode, self.rules)

    def _show(self, replaced: bool) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._core.observe()
        info = {
            "seat": int(self._core.seats[0]),
            "replaced": int(replaced),
            "action_mask": masks[0],
        }
        if self._has_several_rules:
            info["rules"] = self._cores.index(self._core)
        return row_of(observations, 0), info
