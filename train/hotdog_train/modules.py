"""Torch modules as policies: any as a `TorchPolicy`, and a plain MLP as a `Network`."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from hotdog_agents.policies.networks.network import ACTIVATIONS, Network, checked_layers, forward
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules
from hotdog_env.observation.layout import layout_of_width
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, require_extra

PROBES = 64  # random inputs on which the copy must agree with the module
TOLERANCE = 1e-3  # relative to the outputs' size: far above rounding, far below any other function


class TorchPolicy:
    """Lets a torch module play wherever an agent is asked for, as in `bench([policy, "odds"])`.

    The mask is applied here, so the module need not know of it. A module is asked in evaluation
    mode, as BatchNorm and Dropout need, and is left as it was found.

    Args:
        scores: A module or function that maps a tensor of full observations, (n, features), to
            (n, 5): logits or, if `greedy`, action values. A module gets them on the device and in
            the type of its weights, and a function as float32 on the CPU.
        greedy: Take the best legal action, instead of sampling from the softmax.
        name: What results call it.

    Raises:
        HotDogError: The extra `[train]` is not installed.
    """

    def __init__(
        self, scores: Callable[[Any], Any], greedy: bool = False, name: str = "learned"
    ) -> None:
        require_extra("train", "TorchPolicy")
        self._scores = scores
        self._greedy = greedy
        self.name = name

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """Choose among the legal actions. No gradients are kept.

        Args:
            observations: float32 (n, features).
            masks: int8 (n, 5), with 1 for a legal action.

        Returns:
            (n, 5) probabilities.
        """
        import torch

        inputs = torch.tensor(observations)
        training = []
        if isinstance(self._scores, torch.nn.Module):
            tensors = [*self._scores.parameters(), *self._scores.buffers()]
            inputs = inputs.to(next(filter(torch.is_floating_point, tensors), inputs))
            training = [module for module in self._scores.modules() if module.training]
        try:
            for module in training:
                module.training = False
            with torch.no_grad():
                scores = self._scores(inputs).cpu().double()
        finally:
            for module in training:
                module.training = True
        scores = scores.masked_fill(torch.tensor(masks) == 0, -torch.inf)
        chosen = torch.eye(NUM_ACTIONS)[scores.argmax(dim=1)] if self._greedy else scores.softmax(1)
        probabilities: Array = chosen.numpy()
        return probabilities


def network_of_module(module: Any, rules: Rules, num_players: int, greedy: bool = False) -> Network:
    """Copy a module's linear layers, and make sure by trying it that they are all that it is.

    They are taken in the order that they were made, with ReLU or Tanh between them. The other
    arguments are those of `save_agent`.

    Raises:
        HotDogError: It is no such module, or does not fit the game.
    """
    import torch

    if not isinstance(module, torch.nn.Module):
        raise HotDogError(f"expected a torch module, not {brief(module)}")
    module = copy.deepcopy(module).cpu().float().eval().requires_grad_(False)
    linears = [each for each in module.modules() if isinstance(each, torch.nn.Linear)]
    if not linears or linears[-1].out_features != NUM_ACTIONS:
        raise HotDogError(
            "the module must end in a linear layer with five outputs: pass the actor alone"
        )
    if not all(weights.isfinite().all() for weights in module.parameters()):
        raise HotDogError("the module's weights are not all finite")
    layout = layout_of_width(linears[0].in_features, rules, num_players)
    probes = np.random.default_rng(0).uniform(-1, 1, (PROBES, layout.width)).astype(np.float32)
    try:
        layers = checked_layers(map(layer_of, linears), layout.width)
        expected = module(torch.from_numpy(probes)).numpy()
        for activation in ACTIVATIONS:
            error = np.abs(forward(layers, probes, activation) - expected).max()
            if error <= TOLERANCE * np.abs(expected).max():
                return Network(layers, layout, activation, "greedy" if greedy else "softmax")
    except (AttributeError, RuntimeError, TypeError, ValueError):
        pass  # it takes or gives something else
    raise HotDogError(
        "the module is more than linear layers with ReLU or Tanh between them, so an agent file "
        "cannot hold its weights. TorchPolicy plays any module, and train stores any that an "
        "Algorithm gives"
    )


def layer_of(linear: Any) -> tuple[Array, Array]:
    """A `torch.nn.Linear`'s float32 weights (inputs, outputs) and biases (outputs,)."""
    weights = np.ascontiguousarray(linear.weight.detach().cpu().float().numpy().T)
    if linear.bias is None:
        return weights, np.zeros(linear.out_features, np.float32)
    return weights, linear.bias.detach().cpu().float().numpy()
