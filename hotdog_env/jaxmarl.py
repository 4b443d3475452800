"""The game as a JaxMARL `MultiAgentEnv`. It needs the extra `[jax]`."""

# ruff: noqa: E402
from hotdog_env.support.errors import HotDogError, require_extra

require_extra("jax", "HotDogMARL")

import functools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jaxmarl.environments.multi_agent_env import MultiAgentEnv
from jaxmarl.environments.spaces import Box, Discrete

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.jaxgame.arrays import on_mesh_of, select
from hotdog_env.jaxgame.env import HotDog
from hotdog_env.jaxgame.observing import seen_by, shown, world_state
from hotdog_env.jaxgame.state import Game, State, unpack
from hotdog_env.jaxgame.vectors import vectors
from hotdog_env.observation.layout import Layout

__all__ = ["HotDogMARL"]

ByAgent = dict[str, Array]
Transition = tuple[ByAgent, State, ByAgent, ByAgent, dict[str, Any]]

_jit_method = functools.partial(jax.jit, static_argnums=0)


class HotDogMARL(MultiAgentEnv):  # type: ignore[misc]
    """Every agent acts at every step. One with nothing to decide can only pass, with `STOP`.

    An observation is the flat vector that `help(hotdog_env.hotdog_v1)` describes. As in JaxMARL's
    SMAX, the dict of observations also has a `"world_state"`, for a central critic.

    Attributes:
        agents: `player_0`, `player_1`, ..., clockwise.
        rules: The `Rules`.
        state_size: The length of the world state.
        state_space: Its bounds.
    """

    def __init__(
        self,
        num_players: int = 2,
        rules: RulesLike = "standard",
        features: str = "full",
        shaping: float = 0.0,
    ) -> None:
        """Choose the game.

        Args:
            num_players: 2 to 4.
            rules: A preset, the path of a rules file, or a `Rules`.
            features: `"full"`; `"basic"`, without the fields that follow from the others; or
                `"portable"`, which has one width for many rules.
            shaping: An extra reward for each space of lead gained, taken back when the game is won.

        Raises:
            HotDogError: If an argument is not valid.
        """
        self._env = HotDog(num_players, rules, features, shaping)
        super().__init__(self._env.num_players)
        self.rules: Rules = self._env.rules
        self.agents = [f"player_{seat}" for seat in range(self.num_agents)]
        self._game = Game(self.rules, self.num_agents)
        self._layout = layout = Layout(self.rules, self.num_agents, features)
        self.observation_spaces = {agent: _box(layout) for agent in self.agents}
        self.action_spaces = {agent: Discrete(NUM_ACTIONS) for agent in self.agents}
        self.state_space = _box(layout.state_layout)
        self.state_size = self._env.world_state_size

    @property
    def name(self) -> str:
        """JaxMARL's `CTRolloutManager` reads masks and a world state only if this has "smax"."""
        return "HotDogMARL, with the interface of SMAX"

    @_jit_method
    def reset(self, key: Array) -> tuple[ByAgent, State]:
        """Start a game from a JAX key, and return its observations and state."""
        state = self._env.init(key)
        return self.get_obs(state), state

    @_jit_method
    def step(
        self,
        key: Array,
        state: State,
        actions: Mapping[str, Array],
        reset_state: State | None = None,
    ) -> Transition:
        """Play one opening of fists or one die pick. A game that ends gives way to a new one.

        It does what JaxMARL's own `step` does, but makes the observations once and not twice.

        Args:
            key: A fresh JAX key.
            state: From `reset` or `step`.
            actions: An integer for each agent. A masked action is replaced by a legal one.
            reset_state: The state to go on from if the game ends. None starts a random game.

        Returns:
            The observations, the state, the rewards, the dones (with `"__all__"`), and an info
            whose `truncated`, (agents,) bool, says that the game ran out of rounds.

        Raises:
            HotDogError: If an agent has no action, or one that is not a whole number.
        """
        played = self._env.step(state, self._stacked(actions), key, restart=reset_state is None)
        if reset_state is None:
            return self._transition(played, played)
        done = played.terminated | played.truncated
        return self._transition(played, select(done, reset_state, played))

    @_jit_method
    def step_env(self, key: Array, state: State, actions: Mapping[str, Array]) -> Transition:
        """As `step`, but a game that ends stays as it is, and shows its last observations."""
        played = self._env.step(state, self._stacked(actions), key)
        return self._transition(played, played)

    @_jit_method
    def get_obs(self, state: State) -> ByAgent:
        """Each agent's float32 vector in this state, and the `"world_state"`."""
        game, layout, table = self._game, self._layout.written, unpack(state.table)
        with on_mesh_of(state.terminated):
            rows = seen_by(game, layout, table, game.seats)
            rows.append(world_state(game, layout, table) if self.rules.hidden else rows[0])
        layouts = [*[self._layout] * self.num_agents, self._layout.state_layout]
        return dict(
            zip([*self.agents, "world_state"], map(shown, layouts, vectors(rows)), strict=True)
        )

    @_jit_method
    def get_avail_actions(self, state: State) -> ByAgent:
        """Each agent's legal actions in this state, or in a `LogWrapper`'s: (5,) bool."""
        state = getattr(state, "env_state", state)
        return self._by_agent(self._env.action_masks(state))

    @_jit_method
    def get_world_state(self, state: State) -> Array:
        """(state_size,) float32: all of this state, hidden coins too, from `player_0`'s seat."""
        return self._env.world_state(state)

    def world_state_size(self) -> int:
        """`state_size`, under the name that JaxMARL's MAPPO asks for."""
        return self.state_size

    @property
    def agent_classes(self) -> dict[str, list[str]]:
        """All agents are of one kind, so they can share a policy."""
        return {"player": list(self.agents)}

    def _by_agent(self, by_seat: Array) -> ByAgent:
        return dict(zip(self.agents, by_seat, strict=True))

    def _stacked(self, actions: Mapping[str, Array]) -> Array:
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise HotDogError(f"actions lacks {', '.join(missing)}: an idle agent passes with 0")
        # JaxMARL's PPO baselines give each action an axis of length 1.
        return jnp.stack([jnp.squeeze(actions[agent]) for agent in self.agents])

    def _transition(self, played: State, shown: State) -> Transition:
        dones = dict.fromkeys([*self.agents, "__all__"], played.terminated | played.truncated)
        info = {"truncated": jnp.full(self.num_agents, played.truncated)}
        return self.get_obs(shown), shown, self._by_agent(played.rewards), dones, info


def _box(layout: Layout) -> Box:
    space = layout.vector_space()
    return Box(jnp.asarray(space.low), jnp.asarray(space.high), space.shape)
