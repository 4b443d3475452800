"""Asking a network of our own about billions of information sets.

Each entry of an observation depends either on the round (the dogs and the dice) or on the
information set. So the first layer is the sum of a part for the round and a part for the set, and
both are computed once. If that layer only recodes single entries, the same goes for the second. No
table is composed, and no observation written, for each question. Of the last layer, only the
difference between two logits is needed.

The answers are those of `Network.probabilities`, to within the rounding of float32.
"""

import math
from collections.abc import Sequence
from typing import TypeGuard

import numpy as np
from scipy.special import expit

from hotdog_agents.policies.networks.network import Network
from hotdog_agents.solver.hidden.information_sets import ROOT
from hotdog_env.engine.jit import kernel
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array
from hotdog_env.support.memory import aligned_empty

BLOCK_ROWS = 64  # OpenBLAS multiplies matrices this small without copying them, at twice the speed
CHUNK_ROWS = 16 * BLOCK_ROWS  # few enough to stay in the processor's cache from layer to layer


def can_be_factored(agent: object, layout: Layout) -> TypeGuard[Network]:
    """Whether the agent is a plain network for this layout, whose answers rounding cannot tip."""
    return (
        type(agent) is Network
        and len(agent.layers) > 1
        and (agent.activation, agent.head, agent.masking) == ("relu", "softmax", "exclude")
        and agent.normalisation is None
        and agent.layout.slices == layout.with_features(agent.layout.features).slices
        and agent.layout.rules.coins == layout.rules.coins  # so that no score saturates
    )


class FactoredNetwork:
    """A network's chance to stop, by round and information set."""

    def __init__(self, network: Network, observations: Sequence[Array]) -> None:
        """`observations` are (sets, features) in one round: for each roller, or one for all."""
        layers = list(network.layers)
        self._width = network.layout.width
        self._code = layers.pop(0) if len(layers) > 2 and _is_entrywise(layers[0][0]) else None
        (weights, self._biases), *hidden, (last_weights, last_biases) = layers
        self._hidden = [(_aligned(each), biases) for each, biases in hidden]
        self._weights = weights.astype(np.float64)
        by_set = np.stack([self._inputs(seen) @ self._weights for seen in observations])
        self._by_set = (by_set - by_set[:, [ROOT]]).astype(np.float32)
        self._stop_weights = last_weights[:, STOP] - last_weights[:, DRAW]
        self._stop_bias = float(last_biases[STOP]) - float(last_biases[DRAW])

    def stop_chances(self, roots: Array, rollers: Array, index: Array, sets: Array) -> Array:
        """Answer n questions.

        Args:
            roots: (rounds, features) the observation at each round's root.
            rollers: (rounds,) who rolled.
            index: (n,) the round of each question.
            sets: (n,) its information set, in which stopping must be legal.
        """
        by_round = self._inputs(roots) @ self._weights + self._biases
        by_round = by_round.astype(np.float32)
        tables = np.minimum(rollers, len(self._by_set) - 1)
        widths = [len(self._biases), *(len(biases) for _, biases in self._hidden)]
        buffers = [_aligned(np.zeros((CHUNK_ROWS, width), np.float32)) for width in widths]
        logits = np.empty(len(sets), np.float32)
        for begin in range(0, len(sets), CHUNK_ROWS):
            chunk = slice(begin, begin + CHUNK_ROWS)
            rows = len(sets[chunk])
            blocks = math.ceil(rows / BLOCK_ROWS)  # the last one's spare rows are ignored
            units = buffers[0][: blocks * BLOCK_ROWS]
            _first_layer(by_round, self._by_set, tables, index[chunk], sets[chunk], units[:rows])
            for (weights, biases), buffer in zip(self._hidden, buffers[1:], strict=True):
                inputs, units = units, buffer[: len(units)]
                by_block = units.reshape(blocks, BLOCK_ROWS, -1)
                np.matmul(inputs.reshape(blocks, BLOCK_ROWS, -1), weights, out=by_block)
                _add_and_rectify(units, biases)
            np.matmul(units[:rows], self._stop_weights, out=logits[chunk])
        chances: Array = expit(logits.astype(np.float64) + self._stop_bias)
        return chances

    def _inputs(self, observations: Array) -> Array:
        """(n, features) -> (n, inputs) float64: what the first layer that mixes entries takes."""
        entries = observations[:, : self._width].astype(np.float64)
        if self._code is None:
            return entries
        weights, biases = self._code
        coded: Array = np.maximum(entries @ weights + biases, 0)
        return coded


def _is_entrywise(weights: Array) -> bool:
    """Whether each unit of a layer reads one entry alone, as those of thermometer codes do."""
    return bool((np.count_nonzero(weights, axis=0) <= 1).all())


def _aligned(array: Array) -> Array:
    """A float32 copy that starts on a cache line, which makes the products a fifth faster."""
    copy = aligned_empty(array.size).reshape(array.shape)
    copy[...] = array
    return copy


@kernel
def _first_layer(
    by_round: Array, by_set: Array, tables: Array, index: Array, sets: Array, out: Array
) -> None:
    for row in range(len(out)):
        rounds_part = by_round[index[row]]
        sets_part = by_set[tables[index[row]], sets[row]]
        units = out[row]
        for unit in range(np.uint64(len(units))):
            units[unit] = max(rounds_part[unit] + sets_part[unit], np.float32(0))


@kernel
def _add_and_rectify(sums: Array, biases: Array) -> None:
    for row in range(len(sums)):
        units = sums[row]
        for unit in range(np.uint64(len(units))):
            units[unit] = max(units[unit] + biases[unit], np.float32(0))
