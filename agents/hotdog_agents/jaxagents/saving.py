"""`save_agent`: the arrays of a multilayer perceptron as an agent file."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hotdog_agents.outputs import check_output
from hotdog_agents.policies.networks.agent_file import save_network
from hotdog_agents.policies.networks.network import ACTIVATIONS, Network
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.game.stored_rules import label
from hotdog_env.observation.layout import layouts_of
from hotdog_env.support.arrays import Array
from hotdog_env.support.checks import one_of
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath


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
    arrays = _checked_layers(layers)
    layouts = layouts_of(Rules.load(rules), num_players)
    inputs = len(arrays[0][0])
    for layout in layouts:
        if layout.width == inputs:
            save_network(
                Network(arrays, layout, activation, "greedy" if greedy else "softmax"),
                path,
                "saved-agent",
            )
            return
    raise HotDogError(
        f"the first layer takes {inputs} inputs, but an observation for {num_players} players "
        f"under the rules {label(layouts[0].rules)} has {layouts[0].width}"
    )


def _checked_layers(layers: Sequence[tuple[ArrayLike, ArrayLike]]) -> list[tuple[Array, Array]]:
    try:
        arrays = [(np.array(weights, "f4"), np.array(biases, "f4")) for weights, biases in layers]
    except (TypeError, ValueError):
        arrays = []
    if not arrays:
        raise HotDogError("layers must be a list of (weights, biases), each a pair of arrays")
    outputs = NUM_ACTIONS
    for depth, (weights, biases) in reversed(list(enumerate(arrays))):
        if weights.shape[1:] != (outputs,) or biases.shape != (outputs,):
            raise HotDogError(
                f"layer {depth} must have weights of the shape (inputs, {outputs}) and biases of "
                f"({outputs},), not {weights.shape} and {biases.shape}"
            )
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise HotDogError(f"the weights of layer {depth} are not all finite")
        outputs = len(weights)
    return arrays
