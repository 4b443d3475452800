"""A trained network that plays without torch."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hotdog_agents.policies.identity import digest
from hotdog_env import Rules
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.steps import made_legal
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.layout import PORTABLE, Layout
from hotdog_env.observation.reader import check_batch
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError

ACTIVATIONS = ("relu", "tanh")
HEADS = ("softmax", "greedy")
MASKINGS = ("exclude", "replace")
_CHUNK_ROWS = 512  # few enough to stay in the processor's cache from layer to layer
_GROUP = 4  # inputs that `_dense` adds in one pass over the outputs


@allocating
def _dense(inputs: Array, weights: Array, biases: Array) -> Array:
    """`inputs @ weights + biases`, in float32, summed in one fixed order.

    BLAS rounds a row differently by its place in the batch, which would make a seed's games depend
    on the batch size. This is about as fast, as it can skip the inputs that are zero.
    """
    outputs = np.empty((len(inputs), len(biases)), np.float32)
    # One row's inputs that are not zero, padded with zeros to a whole number of groups.
    indices = np.zeros(len(weights) + _GROUP, np.uint32)
    values = np.zeros(len(weights) + _GROUP, np.float32)
    for row in range(len(inputs)):
        count = 0
        for index in range(len(weights)):
            # Always write, and move on only past a non-zero: a branch here is often mispredicted.
            # An unsigned index spares Numba its check for negative ones.
            indices[np.uint64(count)] = index
            values[np.uint64(count)] = inputs[row, index]
            count += inputs[row, index] != 0
        for padding in range(count, count + _GROUP):
            indices[padding] = 0
            values[padding] = 0

        sums = outputs[row]
        for unit in range(len(sums)):
            sums[unit] = biases[unit]
        for at in range(0, count, _GROUP):
            x0, x1, x2, x3 = values[at], values[at + 1], values[at + 2], values[at + 3]
            i0, i1, i2, i3 = indices[at], indices[at + 1], indices[at + 2], indices[at + 3]
            for unit in range(len(sums)):
                first_pair = x0 * weights[i0, unit] + x1 * weights[i1, unit]
                second_pair = x2 * weights[i2, unit] + x3 * weights[i3, unit]
                sums[unit] += first_pair + second_pair
    return outputs


def forward(layers: Sequence[tuple[Array, Array]], inputs: Array, activation: str) -> Array:
    """The last layer's float32 (n, outputs), for float32 (n, features) inputs."""
    hidden: Array = _dense(np.ascontiguousarray(inputs), *layers[0])
    for weights, biases in layers[1:]:
        if activation == "relu":
            np.maximum(hidden, 0, out=hidden)
        else:
            np.tanh(hidden, out=hidden)
        hidden = _dense(hidden, weights, biases)
    return hidden


def checked_layers(
    layers: Iterable[tuple[Any, Any]], inputs: int, outputs: int = NUM_ACTIONS
) -> list[tuple[Array, Array]]:
    """Copies of (inputs, outputs) weights and their biases, as `forward` takes them.

    Raises:
        HotDogError: They are not finite, or their shapes do not chain. The kernel checks no bounds.
    """
    checked = as_float32(layers)
    for depth, (weights, biases) in enumerate(checked):
        if biases.ndim != 1 or weights.shape != (inputs, len(biases)):
            raise HotDogError(
                f"the weights of layer {depth} have the wrong shape: {weights.shape}, for "
                f"{inputs} inputs and biases of {biases.shape}"
            )
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise HotDogError(f"the weights of layer {depth} are not all finite")
        inputs = len(biases)
    if inputs != outputs:
        raise HotDogError(f"the last layer has {inputs} outputs instead of {outputs}")
    return checked


def as_float32(layers: Iterable[tuple[Any, Any]]) -> list[tuple[Array, Array]]:
    """Unchecked copies of such layers."""
    return [
        (np.array(weights, "f4", order="C"), np.array(biases, "f4")) for weights, biases in layers
    ]


@functools.cache
def _replacements() -> Array:
    """[the legal actions as bits, an action] is the action that the environment would play."""
    actions = range(NUM_ACTIONS)
    return np.array(
        [[made_legal(legal, each) for each in actions] for legal in range(2**NUM_ACTIONS)]
    )


def with_masked_moves_replaced(chosen: Array, masks: Array) -> Array:
    """(n, 5) probabilities, with each masked action's moved to the one that is played for it."""
    legal_bits = (masks != 0) @ 2 ** np.arange(NUM_ACTIONS)
    replacements = _replacements()[legal_bits]
    rows = np.arange(len(masks))
    played = np.zeros(chosen.shape)
    for action in range(NUM_ACTIONS):
        played[rows, replacements[:, action]] += chosen[:, action]
    return played


class Normalisation(NamedTuple):
    """How observations are rescaled before the first layer, as `VecNormalize` does it.

    Attributes:
        mean: float64 (features,), which is subtracted.
        std: float64 (features,), which the difference is divided by.
        clip: float64 (features,): how far from zero the quotient may be.
    """

    mean: Array
    std: Array
    clip: Array

    def apply(self, observations: Array) -> Array:
        """float32 (n, features), rescaled."""
        quotients = (observations - self.mean) / self.std
        rescaled: Array = np.clip(quotients, -self.clip, self.clip).astype(np.float32)
        return rescaled


@dataclasses.dataclass(frozen=True, eq=False)
class Network:
    """A multilayer perceptron with one output for each action, as a policy.

    Attributes:
        layers: Each layer's float32 weights (inputs, outputs) and biases (outputs,).
        layout: The observations that it reads. This has the rules that it was trained on.
        activation: Between the layers: "relu" or "tanh".
        head: How the outputs choose: "softmax" over them as logits, or "greedy".
        name: What results call it.
        masking: "exclude" chooses among the legal actions. "replace" chooses among all five, and
            then replaces a masked one as the environment does.
        normalisation: Of its inputs, if any.
    """

    layers: Sequence[tuple[Array, Array]]
    layout: Layout
    activation: str = "relu"
    head: str = "softmax"
    name: str = "network"
    masking: str = "exclude"
    normalisation: Normalisation | None = None
    thread_safe = True
    may_try_other_rules = True

    def identity(self) -> str:
        """A hash of its weights, and of all else that decides its answers."""
        weights = [array for layer in self.layers for array in layer]
        settings = self.activation, self.head, self.masking, self.layout.features
        return digest(*weights, *settings, *(self.normalisation or ()))

    def for_rules(self, rules: Rules) -> "Network":
        """The same network as an agent of other rules.

        A portable one's map from the full observation is folded into its first layer. It is then an
        ordinary network, unless it rescales its inputs in between.
        """
        layout = dataclasses.replace(self.layout, rules=rules)
        if layout.features != PORTABLE or self.normalisation is not None:
            return dataclasses.replace(self, layout=layout)
        (weights, biases), *rest = self.layers
        folded = layout.portable_map[1].T @ weights.astype(np.float64)
        first = folded[:-1].astype(np.float32, order="C"), (folded[-1] + biases).astype(np.float32)
        return dataclasses.replace(self, layers=[first, *rest], layout=layout.written)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5) float64. A network of basic features takes full ones.

        A row does not depend on the other rows, even in its last bit.
        """
        who = f"the agent {self.name}"
        observations, masks = check_batch(observations, masks, self._accepted_widths, who)
        # Transposed to (5, n), because NumPy reduces along the long axis far faster.
        outputs = self._forward(observations).T
        if self.masking == "replace":
            return with_masked_moves_replaced(self._choose(outputs), masks)
        return self._choose(np.where(masks.T, outputs, -np.inf))

    @functools.cached_property
    def _accepted_widths(self) -> tuple[int, int]:
        """Its own, and that of the full features, of which the basic ones are the start."""
        return self.layout.width, self.layout.with_features("full").width

    def _choose(self, outputs: Array) -> Array:
        """float64 (n, 5) probabilities, from (5, n) outputs."""
        logits = outputs.astype(float, order="C")
        if self.head == "greedy":
            return one_hot(logits.argmax(axis=0))
        weights = np.exp(logits - logits.max(axis=0))
        return np.ascontiguousarray((weights / weights.sum(axis=0)).T)

    def _forward(self, observations: Array) -> Array:
        """The last layer's outputs: float32 (n, 5)."""
        outputs = np.empty((len(observations), NUM_ACTIONS), np.float32)
        for start in range(0, len(outputs), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            inputs = self.layout.shown(observations[chunk])
            if self.normalisation is not None:
                inputs = self.normalisation.apply(inputs)
            outputs[chunk] = forward(self.layers, inputs, self.activation)
        return outputs
