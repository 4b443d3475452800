"""Agents in JAX: a network as a function to call inside `jit`, and your own as an agent file.

    opponent = load_agent("trained", rules="poker")
    actions = opponent.act(key, observations, masks)

It needs the extra `[jax]`.
"""

# ruff: noqa: E402
from hotdog_env.support.errors import require_extra

require_extra("jax", "hotdog_agents.jax", only="jax")

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from hotdog_agents.outputs import check_output
from hotdog_agents.policies import loading
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_agents.policies.networks.network import ACTIVATIONS, Network, as_float32, checked_layers
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike, check_players
from hotdog_env.jaxgame.steps import made_legal
from hotdog_env.observation.layout import PORTABLE, layout_of_width
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.errors import HotDogError, one_of
from hotdog_env.support.files import StrPath

__all__ = ["JaxAgent", "load_agent", "save_agent"]


_ACTIVATIONS = {"relu": jax.nn.relu, "tanh": jnp.tanh}


class JaxAgent:
    """A network whose methods work under `jit`, `vmap` and `scan`. `load_agent` makes one.

    Attributes:
        name: What it was loaded as.
    """

    def __init__(self, network: Network) -> None:
        self.name = network.name
        self._network = network

    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """Say how likely each action is. An idle seat, which may only pass, gets all on `STOP`.

        Args:
            observations: (..., features), as the JAX game gives them.
            masks: (..., 5): true for each legal action.

        Returns:
            (..., 5) float32: the same as outside JAX, but for rounding.

        Raises:
            HotDogError: If an array has the wrong shape.
        """
        observations = jnp.asarray(observations, jnp.float32)
        legal = jnp.asarray(masks, bool)
        self._check_shapes(observations.shape, legal.shape)
        outputs = self._forward(observations)
        if self._network.masking == "exclude":
            return self._choose(jnp.where(legal, outputs, -jnp.inf))
        # It chooses among all five, and a masked action's share goes to the one played for it.
        flags = [flag[..., None] for flag in jnp.moveaxis(legal, -1, 0)]
        actions = jnp.broadcast_to(jnp.arange(NUM_ACTIONS), legal.shape)
        played = jax.nn.one_hot(made_legal(flags, actions), NUM_ACTIONS, dtype=jnp.float32)
        return (self._choose(outputs)[..., None] * played).sum(axis=-2)

    def act(self, key: Array, observations: ArrayLike, masks: ArrayLike) -> Array:
        """Sample legal actions.

        Args:
            key: One JAX key for the whole call.
            observations: (..., features), as the JAX game gives them.
            masks: (..., 5): true for each legal action.

        Returns:
            (...) int32.

        Raises:
            HotDogError: If an array has the wrong shape.
        """
        probabilities = self.probabilities(observations, masks)
        # On the CPU, sampling is several times slower for an array with three axes.
        actions = jax.random.categorical(key, jnp.log(probabilities.reshape(-1, NUM_ACTIONS)))
        return actions.reshape(probabilities.shape[:-1]).astype(jnp.int32)

    def _check_shapes(self, observations: tuple[int, ...], masks: tuple[int, ...]) -> None:
        layout = self._network.layout
        widths = {(layout.width,), (layout.with_features("full").width,)}
        if observations[-1:] not in widths or masks != (*observations[:-1], NUM_ACTIONS):
            raise HotDogError(
                f"the agent {self.name} takes observations of the shape (..., {layout.width}) and "
                f"masks of (..., {NUM_ACTIONS}), not {observations} and {masks}"
            )

    def _forward(self, observations: Array) -> Array:
        network = self._network
        hidden = observations[..., : network.layout.width]  # the basic features come first
        if network.normalisation is not None:
            mean, std, clip = (_for_each(part, hidden) for part in network.normalisation)
            hidden = jnp.clip((hidden - mean) / std, -clip, clip)
        for depth, (weights, biases) in enumerate(network.layers):
            if depth > 0:
                hidden = _ACTIVATIONS[network.activation](hidden)
            # An accelerator rounds to fewer bits by default, and a first layer may need them all.
            hidden = jnp.matmul(hidden, weights, precision="highest")
            hidden += _for_each(biases, hidden)
        return hidden

    def _choose(self, outputs: Array) -> Array:
        if self._network.head == "greedy":
            return jax.nn.one_hot(outputs.argmax(axis=-1), NUM_ACTIONS, dtype=jnp.float32)
        return jax.nn.softmax(outputs)


def _for_each(vector: ArrayLike, rows: Array) -> Array:
    """A vector with as many axes as the rows, since implicit rank promotion may be forbidden."""
    return jnp.array(vector, jnp.float32, ndmin=rows.ndim)


def load_agent(
    agent: AgentLike,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    allow_other_rules: bool = False,
) -> JaxAgent:
    """Load a network, to play inside `jit`.

    Args:
        agent: `"trained"` or another name of a shipped network, an agent file, or a run folder.
        rules: A preset's name, the path of a rules file, or a `Rules`.
        num_players: 2 to 4.
        allow_other_rules: Let it try rules that it was not trained on, if their observations have
            the same layout.

    Returns:
        The agent.

    Raises:
        HotDogError: The agent is unknown, damaged or no network, or does not fit the game.
    """
    rules, players = Rules.load(rules), check_players(num_players)
    needs_solving = name_of(agent).strip().lower() == "optimal"
    policy = (
        None
        if needs_solving
        else loading.load_agent(agent, rules, players, allow_other_rules=allow_other_rules)
    )
    if not isinstance(policy, Network) or policy.layout.features == PORTABLE:
        raise HotDogError(
            f"the agent {name_of(agent)} is no network, so it cannot play inside jit: use trained, "
            "or an agent file, such as the clone that hotdog train --init makes of any agent"
        )
    return JaxAgent(policy)


def save_agent(
    layers: Sequence[tuple[ArrayLike, ArrayLike]],
    path: StrPath,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    activation: str = "relu",
    greedy: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a network that was trained on the JAX game as an agent file, which plays without JAX.

    Args:
        layers: Each layer's weights (inputs, outputs) and biases (outputs,), from the observation
            to five logits. Those are the `kernel` and `bias` of a Flax `Dense`.
        path: The file to write, by custom with the ending `.safetensors`.
        rules: Those that it was trained on: a preset's name, a rules file, or a `Rules`.
        num_players: The number of seats that it was trained for.
        activation: Between the layers: `"relu"` or `"tanh"`.
        greedy: Its outputs are values, of which it takes the best legal one.
        overwrite: Replace any file, and not only one that `save_agent` wrote.

    Raises:
        HotDogError: The layers do not lead from this game's observations to five outputs, or are
            not finite; or the file cannot be written, or is of another kind.
    """
    one_of("activation", activation, ACTIVATIONS)
    check_output(path, [rules], "saved-agent", overwrite)
    try:
        arrays = as_float32(layers)
        inputs = len(arrays[0][0])
    except (IndexError, TypeError, ValueError):
        raise HotDogError(
            "layers must be a list of (weights, biases), each a pair of arrays"
        ) from None
    layout = layout_of_width(inputs, Rules.load(rules), num_players)
    head = "greedy" if greedy else "softmax"
    save_agent_file(
        Network(checked_layers(arrays, inputs), layout, activation, head), path, "saved-agent"
    )
