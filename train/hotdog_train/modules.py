"""A plain torch MLP as a network that plays without torch."""

import copy
from typing import Any

import numpy as np

from hotdog_agents.policies import Network
from hotdog_env.game import NUM_ACTIONS, Rules, label
from hotdog_env.observation import FEATURES, Layout
from hotdog_env.support import Array, HotDogError, brief

PROBES = 64  # random inputs on which the copy must agree with the module
TOLERANCE = 1e-3  # relative to the outputs' size: far above rounding, far below any other function
_ACTIVATIONS: dict[str, Any] = {"relu": lambda hidden: np.maximum(hidden, 0), "tanh": np.tanh}


def network_of_module(module: Any, rules: Rules, num_players: int, greedy: bool = False) -> Network:
    """Copy a module's linear layers, and make sure by trying it that they are all that it is.

    Args:
        module: Maps (n, features) observations to (n, 5) outputs, by its linear layers in the
            order that they were made, with ReLU or Tanh between them.
        rules: The game that it plays.
        num_players: The number of seats.
        greedy: Whether its outputs are values, of which it takes the best, and not logits.

    Raises:
        HotDogError: It is no such module, or does not fit the game.
    """
    import torch

    if not isinstance(module, torch.nn.Module):
        raise HotDogError(f"expected a torch module, not {brief(module)}")
    module = copy.deepcopy(module).cpu().float().eval().requires_grad_(False)
    linears = [each for each in module.modules() if isinstance(each, torch.nn.Linear)]
    layers = [
        (
            np.ascontiguousarray(linear.weight.numpy().T),
            np.zeros(linear.out_features, np.float32)
            if linear.bias is None
            else linear.bias.numpy(),
        )
        for linear in linears
    ]
    if not layers or linears[-1].out_features != NUM_ACTIONS:
        raise HotDogError(
            "the module must end in a linear layer with five outputs: pass the actor alone"
        )
    if not all(np.isfinite(part).all() for layer in layers for part in layer):
        raise HotDogError("the module's weights are not all finite")
    layout = _layout_of_width(linears[0].in_features, rules, num_players)
    probes = np.random.default_rng(0).uniform(-1, 1, (PROBES, layout.width)).astype(np.float32)
    try:
        expected = module(torch.from_numpy(probes)).numpy()
        for activation in _ACTIVATIONS:
            error = np.abs(_forward(layers, activation, probes) - expected).max()
            if error <= TOLERANCE * np.abs(expected).max():
                return Network(layers, layout, activation, "greedy" if greedy else "softmax")
    except (AttributeError, RuntimeError, TypeError, ValueError):
        pass  # its layers do not form a chain, or it takes or gives something else
    raise HotDogError(
        "the module is more than linear layers with ReLU or Tanh between them, so an agent file "
        "cannot hold it. TorchPolicy plays any module"
    )


def _layout_of_width(width: int, rules: Rules, num_players: int) -> Layout:
    layouts = [Layout(rules, num_players, features) for features in FEATURES]
    for layout in layouts:
        if layout.width == width:
            return layout
    raise HotDogError(
        f"the module takes {width} inputs, but an observation for {num_players} players under the "
        f"rules {label(rules)} has {layouts[0].width}"
    )


def _forward(layers: list[tuple[Array, Array]], activation: str, inputs: Array) -> Array:
    outputs: Array = inputs @ layers[0][0] + layers[0][1]
    for weights, biases in layers[1:]:
        outputs = _ACTIVATIONS[activation](outputs) @ weights + biases
    return outputs
