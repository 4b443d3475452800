"""The trainer's one kind of network, and its passage to and from an agent file's."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hotdog_agents.policies.networks.network import Network, as_float32
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array
from hotdog_train.algorithms.common.thermometer import Scale, Thermometer

MASKED_LOGIT = -1e9  # added to an illegal action's; finite, so that 0 * log 0 is 0 and not NaN

# The centre and the spread of each field, since inputs of like size are learnt faster.
_TYPICAL_FLAG = (0.25, 1.0)
_TYPICAL = {
    "position": (0.45, 0.2),
    "landing": (0.6, 0.2),
    "position_lead": (0.0, 0.2),
    "score": (0.15, 0.25),
    "score_lead": (0.0, 0.5),
    "poop_chance": (0.1, 0.15),
    "pips": (0.4, 0.4),
    "draws": (0.25, 0.2),
    "coins_out": (0.25, 0.2),
    # Those of the portable features alone.
    "way_to_go": (0.3, 0.25),
    "spaces_ahead": (0.0, 1.5),
    "move": (1.0, 0.6),
    "points": (0.3, 0.25),
    "points_ahead": (0.0, 1.0),
    "points_out": (0.25, 0.2),
    "coins_in_bag": (0.7, 0.25),
    "coins_drawn": (0.25, 0.2),
    "coin_value": (0.1, 0.1),
    "coin_value_out": (0.03, 0.1),
    "bag": (0.6, 0.3),
    "dice": (0.1, 1.0),
    "bones": (0.1, 4.0),
}


class Perceptron(nn.Module):
    """Observations, shifted and stretched by constants, through ReLU layers to a linear head."""

    centre: Tensor
    stretch: Tensor

    def __init__(
        self,
        layout: Layout,
        hidden: Sequence[int],
        outputs: int,
        gain: float,
        scales: Sequence[Scale] = (),
    ) -> None:
        """Make one with random weights.

        Args:
            layout: Of its inputs.
            hidden: The widths of its hidden layers.
            outputs: The width of its head.
            gain: The size of the head's first weights. A small one starts the outputs near zero.
            scales: The fields that it is also given as thermometer codes.
        """
        super().__init__()
        self.layout = layout
        typical = torch.tensor([_TYPICAL.get(field.name, _TYPICAL_FLAG) for field in layout.fields])
        sizes = torch.tensor([field.size for field in layout.fields])
        self.register_buffer("centre", typical[:, 0].repeat_interleave(sizes))
        self.register_buffer("stretch", 1 / typical[:, 1].repeat_interleave(sizes))
        self.thermometer = Thermometer(layout, list(scales))
        self.body = nn.Sequential()
        for inputs, width in itertools.pairwise([layout.width + self.thermometer.count, *hidden]):
            self.body.append(linear(inputs, width, gain=math.sqrt(2)))
            self.body.append(nn.ReLU(inplace=True))
        self.head = linear(hidden[-1], outputs, gain)

    def latent(self, observations: Tensor) -> Tensor:
        """(n, width) observations -> (n, hidden[-1]): the last hidden layer."""
        inputs = (observations - self.centre) * self.stretch
        if self.thermometer.count:
            inputs = torch.cat([inputs, *self.thermometer(observations)], dim=1)
        latent: Tensor = self.body(inputs)
        return latent

    def forward(self, observations: Tensor) -> Tensor:
        """(n, width) observations -> (n, outputs)."""
        outputs: Tensor = self.head(self.latent(observations))
        return outputs

    def log_probabilities(self, observations: Tensor, masks: Tensor) -> Tensor:
        """(n, width) and (n, 5) -> (5, n). By rows of actions, softmax is several times faster."""
        offsets = (1 - masks.T) * MASKED_LOGIT + self.head.bias[:, None]
        logits = torch.addmm(offsets, self.head.weight, self.latent(observations).T)
        return logits.log_softmax(dim=0)

    def to_network(self, head: str = "softmax") -> Network:
        """A copy that plays without torch. The scaling is folded into its first layer."""
        layers = [(_array(layer.weight).T, _array(layer.bias)) for layer in self._linears()]
        centre, stretch = self._scaling()
        weights = layers[0][0] * stretch[:, None]
        biases = layers[0][1] - centre @ weights
        layers[0] = weights, biases
        if self.thermometer.count:
            hinges = self.thermometer.hinges()
            layers[0] = hinges.readout @ weights, biases + hinges.offsets @ weights
            layers.insert(0, (hinges.weights, hinges.biases))
        return Network(as_float32(layers), self.layout, "relu", head)

    def load_network(self, network: Network) -> None:
        """Take the weights of a ReLU network of the same widths: the reverse of `to_network`.

        If that has no thermometer codes, their weights start at zero.
        """
        layers = list(network.layers)
        if self.thermometer.stands_first_in(layers):
            hinges = self.thermometer.hinges()
            del layers[0]
            weights = np.linalg.lstsq(hinges.readout, layers[0][0])[0]
            biases = layers[0][1] - hinges.offsets @ weights
        else:
            weights = np.pad(layers[0][0], [(0, self.thermometer.count), (0, 0)])
            biases = layers[0][1]
        centre, stretch = self._scaling()
        layers[0] = weights / stretch[:, None], biases + centre @ weights
        for layer, (weights, biases) in zip(self._linears(), as_float32(layers), strict=True):
            layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})

    def _scaling(self) -> tuple[Array, Array]:
        """The centre and the stretch of each input. Thermometer codes are taken as they are."""
        padding = (0, self.thermometer.count)
        centre = np.pad(_array(self.centre), padding)
        return centre, np.pad(_array(self.stretch), padding, constant_values=1)

    def _linears(self) -> list[nn.Linear]:
        return [layer for layer in self.modules() if isinstance(layer, nn.Linear)]


def linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    """A layer with orthogonal weights of this size, and no bias yet."""
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def move_toward(follower: nn.Module, leader: nn.Module, share: float) -> None:
    """Move one network's weights this share of the way to another's."""
    with torch.no_grad():
        for old, new in zip(follower.parameters(), leader.parameters(), strict=True):
            old.lerp_(new, share)


def _array(tensor: Tensor) -> Array:
    return tensor.detach().cpu().double().numpy()
