"""What the AEC and Parallel environments share: arguments, spaces, views and snapshots."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.adapters.single_table import SingleTable, Snapshot
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.game.views import Table, seen_by
from hotdog_env.observation.layout import PORTABLE, Layout
from hotdog_env.render.renderer import RENDER_FPS, RENDER_MODES, Renderer
from hotdog_env.support.errors import HotDogError, brief, raises_on_illegal, whole_number
from hotdog_env.support.files import StrPath

Observation = dict[str, NDArray[Any]] | NDArray[np.float32]
Shown = TypeVar("Shown")  # what `reset` returns
METADATA = {"name": "hotdog_v1", "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}


class PettingZooBase(Generic[Shown]):
    """The part of a PettingZoo environment that does not depend on how its seats take turns."""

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
        """Make the environment. Call `reset` to start a game.

        Args:
            num_players: 2 to 4. The agents are `player_0`, `player_1`, and so on, clockwise.
            rules: A preset, the path of a rules file, or a `Rules`.
            render_mode: `"ansi"`; or with the extra `[render]`, `"rgb_array"` or `"human"`.
            features: `"full"`; `"basic"`, without the fields that follow from the others; or
                `"portable"`, which has one width for many rules.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.
            on_illegal: `"replace"` plays a legal action for a masked one; `"raise"` refuses it.
            flat: Whether an observation is the vector alone, with the mask in `info`.
            max_cycles: If given, truncate a game after this many openings of fists and die picks.

        Raises:
            HotDogError: If an argument is not valid.
        """
        layout = Layout(Rules.load(rules), num_players, features)
        self._game = SingleTable(layout, shaping)
        self._strict = raises_on_illegal(on_illegal)
        self._flat = bool(flat)
        self._is_portable = features == PORTABLE
        self.rules = layout.rules
        self.num_players = layout.num_players
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.possible_agents = [f"player_{seat}" for seat in range(layout.num_players)]
        self.agents = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, layout.rules, self.possible_agents)
        self.observation_spaces = {agent: layout.observation_space(flat) for agent in self._seats}
        self.action_spaces: dict[str, gymnasium.Space[Any]] = {
            agent: gymnasium.spaces.Discrete(NUM_ACTIONS) for agent in self._seats
        }
        self.state_space = layout.state_layout.vector_space()

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Shown:
        """Start a game.

        Args:
            seed: Decides all dice and coins. None goes on from the last seed, if there was one.
            options: `first_roller` (a seat), `positions` (a space for each seat), and the first
                round's `dice` and `draws` so far, as a record has them: `[2, "bone"]` and
                `[[3, 5], [1, "stop"]]`. What is left out is left to the seed.

        Returns:
            In the Parallel form, the observations and the infos, each by agent. In AEC, nothing.

        Raises:
            HotDogError: If the seed or an option is not valid.
        """
        self._game.reset(seed, options)
        return self._take_up()

    def restore(self, saved: Snapshot, seed: int | None = None, seat: int | None = None) -> Shown:
        """Go back to a snapshot, of this or another environment of the same game.

        Args:
            saved: What `snapshot` returned.
            seed: If given, the dice and coins to come are new, as a search needs. Otherwise they
                are the ones that were to come when the snapshot was taken.
            seat: The seat that is searching. With hidden coins, the seed then deals its rivals'
                face-down coins again too, evenly among those that fit what is public.

        Returns:
            In the Parallel form, the observations and the infos, each by agent. In AEC, nothing.

        Raises:
            HotDogError: If the snapshot is of other rules, or another number of players, or
                `seat` is given without a seed.
        """
        self._game.restore(saved, seed, seat)
        return self._take_up()

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's observations: a dict of `observation` and `action_mask`, or a flat vector."""
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        """An agent's actions: `Discrete(5)`, as `hotdog_env.Action` names them."""
        self._seat_of(agent)
        return self.action_spaces[agent]

    def state(self) -> NDArray[np.float32]:
        """Show everything, hidden coins too, for a central critic.

        Returns:
            A vector in `state_space`. Its entries by seat start with seat 0.
        """
        return self._game.state()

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
        return self._game.table(seat)

    def record(self, path: StrPath) -> None:
        """Add the game so far to a record, for `hotdog replay` and `read_records`.

        Args:
            path: A record file, which is made if it is missing. Hidden coins are written too.

        Raises:
            HotDogError: If the file is no record or cannot be written, or no game has been
                played from `reset` on, without `restore`.
        """
        self._game.record(path, self.possible_agents)

    def snapshot(self) -> Snapshot:
        """Save the game, for a search.

        Returns:
            What `restore` takes. It is the table before this cycle's answers, so it never holds
            a closed fist.
        """
        return self._game.snapshot()

    def render(self, mode: object = None) -> str | NDArray[np.uint8] | None:
        """Draw the table in the environment's `render_mode`.

        Hidden coins lie face down, but in AEC for those of the agent whose turn it is.

        Args:
            mode: Ignored. RLlib's wrappers pass one.

        Returns:
            Text for `"ansi"`, (height, width, 3) pixels for `"rgb_array"`, and otherwise None.
        """
        table = seen_by(self.table(), self.rules, self._seat_at_screen())
        return self._renderer.render(table, self.render_mode)

    def close(self) -> None:
        """Close the window, if there is one."""
        self._renderer.close()

    def _take_up(self) -> Shown:
        """Take up the game at the table as it now is."""
        raise NotImplementedError

    def _seat_at_screen(self) -> int | None:
        """Whose hidden coins `render` shows."""
        return None

    def _seat_of(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            known = ", ".join(self._seats)
            raise HotDogError(f"unknown agent {brief(agent)}: the agents are {known}") from None

    def _observation(self, seat: int) -> Observation:
        vector, mask = self._game.seen[seat]
        if self._is_portable:
            vector = self._game.layout.shown(vector)
        if self._flat:
            return vector.copy()
        return {"observation": vector.copy(), "action_mask": mask.copy()}

    def _info(self, seat: int, replaced: bool) -> dict[str, Any]:
        if self._flat:
            return {"replaced": int(replaced), "action_mask": self._game.masks[seat].copy()}
        return {"replaced": int(replaced)}

    def _ending(self) -> tuple[bool, bool]:
        """(terminated, truncated)"""
        game = self._game
        out_of_cycles = self.max_cycles is not None and game.steps >= self.max_cycles
        return game.terminated, game.truncated or (out_of_cycles and not game.terminated)
