"""`HotDog`: the game's pure functions, bound to one set of rules."""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike, check_shaping
from hotdog_env.jaxgame import steps
from hotdog_env.jaxgame.arrays import on_mesh_of
from hotdog_env.jaxgame.observing import seen_by, shown, world_state
from hotdog_env.jaxgame.rules import legal_actions
from hotdog_env.jaxgame.state import Game, State, unpack
from hotdog_env.jaxgame.steps import chance_of
from hotdog_env.jaxgame.vectors import matrix
from hotdog_env.observation.layout import Layout
from hotdog_env.support.errors import HotDogError


class HotDog:
    """The game as pure functions of one table, to be wrapped in `jit`, `vmap` and `scan`.

    A step is one opening of fists, or one die pick, with an action from every seat.
    `help(hotdog_env.hotdog_v1)` describes the observations, actions and rewards.

    Attributes:
        rules: The `Rules`. They are compiled in, so other rules need another `HotDog`.
        num_players: The number of seats.
        num_actions: 5.
        observation_size: The length of one seat's observation.
        world_state_size: The length of the world state.
    """

    num_actions = NUM_ACTIONS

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
        self._layout = Layout(Rules.load(rules), num_players, features)
        self.rules = self._layout.rules
        self.num_players = self._layout.num_players
        self.observation_size = self._layout.width
        self.world_state_size = self._layout.state_layout.width
        self._game = Game(self.rules, self.num_players, check_shaping(shaping))

    def init(self, key: Array) -> State:
        """Start a game, and play up to its first decision.

        Args:
            key: A JAX key, which decides the first roller, the dice and the first coins.

        Returns:
            The state, with no rewards.
        """
        with on_mesh_of(key):
            return steps.new_game(self._game, chance_of(self._game, key))

    def step(self, state: State, actions: ArrayLike, key: Array, *, restart: bool = False) -> State:
        """Play one action for each seat, and on to the next decision.

        Args:
            state: From `init` or `step`.
            actions: (seats,) integers. A seat with nothing to decide passes with `STOP`. A masked
                action is replaced by a legal one, and so is a number outside 0 to 4.
            key: A fresh JAX key, which decides this step's dice and coins.
            restart: Whether a game that ends gives way to a new one at once. The rewards and flags
                are then the old game's, and all else the new one's. Without it, a finished game
                stays as it is, and pays nothing more. Under `jit` it must be static.

        Returns:
            The next state.

        Raises:
            HotDogError: If `actions` has another shape or dtype, or `state` is a batch.
        """
        _check_single(state)
        actions = jnp.asarray(actions)
        if actions.shape != (self.num_players,) or not jnp.issubdtype(actions.dtype, jnp.integer):
            raise HotDogError(
                f"actions must be {self.num_players} whole numbers, one a seat, not an array of "
                f"{actions.dtype} with the shape {actions.shape}"
            )
        with on_mesh_of(key):
            return steps.step(self._game, state, actions, chance_of(self._game, key), restart)

    def observe(self, state: State) -> Array:
        """(seats, observation_size) float32: the `v1` observation of each seat in this state."""
        _check_single(state)
        with on_mesh_of(state.terminated):
            rows = seen_by(self._game, self._layout.written, unpack(state.table), self._game.seats)
            return shown(self._layout, matrix(rows))

    def action_masks(self, state: State) -> Array:
        """(seats, 5) bool: the legal actions of each seat in this state. No row is all False."""
        _check_single(state)
        game, table = self._game, unpack(state.table)
        return matrix([legal_actions(game, table, seat) for seat in game.seats]) > 0

    def world_state(self, state: State) -> Array:
        """(world_state_size,) float32: everything, hidden coins too, for a central critic."""
        _check_single(state)
        with on_mesh_of(state.terminated):
            row = world_state(self._game, self._layout.written, unpack(state.table))
            return shown(self._layout.state_layout, matrix([row])[0])


def _check_single(state: State) -> None:
    if batch := jnp.shape(state.terminated):
        raise HotDogError(f"this takes one game, not a batch of the shape {batch}: use jax.vmap")
