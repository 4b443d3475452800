"""Thermometer codes: an extra input for each value that a whole number may have reached.

Bones and the kennel make neighbouring spaces differ sharply in worth, and one point of lead can
turn a stop into a draw. A network is slow to learn such steps from one input, and quick from a bit
for each. In an agent file one more ReLU layer computes the bits. The settings are `input_marks`
and `move_marks`.
"""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hotdog_env.observation.fields import LEAD_CAP, score_scale
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array

CODED_SPACES = 18  # the last so many, which on the presets' board is all of them
CODED_LEAD = 8  # points, ahead or behind


class Scale(NamedTuple):
    """A field of the observation, and the rising values of it between which a bit flips."""

    field: str
    values: Array


class Hinges(NamedTuple):
    """A ReLU layer from which an observation and its bits can be had back by a linear map.

    [observation, bits] = relu(observation @ weights + biases) @ readout + offsets
    """

    weights: Array  # (width, hinges)
    biases: Array  # (hinges,)
    readout: Array  # (hinges, width + bits)
    offsets: Array  # (width + bits,)


def board_scales(layout: Layout, landings: bool) -> list[Scale]:
    """The dogs' spaces; and with `landings` those that each die leads to, which set the stakes."""
    kennel = layout.rules.kennel
    spaces = np.arange(max(kennel - CODED_SPACES, 0), kennel + 1) / kennel
    fields = ["position", "landing"] if landings else ["position"]
    return [Scale(field, spaces) for field in fields]


def policy_scales(layout: Layout, landings: bool = False) -> list[Scale]:
    """The `board_scales` with these `landings`, and the lead over each rival with open coins."""
    points = score_scale(layout.rules)  # the field is capped at this lead
    most = min(CODED_LEAD, points)
    leads = np.arange(-most, most + 1) * LEAD_CAP / points
    return [*board_scales(layout, landings), Scale("score_lead", leads)]


class Thermometer(nn.Module):
    """Each bit is 0.5 or -0.5. They go by scale, then by column, then by value.

    Attributes:
        count: How many there are.
    """

    def __init__(self, layout: Layout, scales: list[Scale]) -> None:
        super().__init__()
        self._layout = layout
        self._scales = [scale for scale in scales if scale.field in layout.slices]
        for field, values in self._scales:
            midpoints = torch.tensor((values[:-1] + values[1:]) / 2, dtype=torch.float32)
            self.register_buffer(field, midpoints, persistent=False)
        self.count = sum(len(values) - 1 for _, values in self._coded_columns())

    def forward(self, observations: Tensor) -> list[Tensor]:
        """(n, width) observations -> an (n, bits) block for each scale."""
        blocks = []
        for field, _ in self._scales:
            beyond = observations[:, self._layout.slices[field], None] - getattr(self, field)
            blocks.append(beyond.sign_().mul_(0.5).flatten(1))
        return blocks

    def hinges(self) -> Hinges:
        """The layer that stands in for the bits.

        It has a hinge at the lowest value of each column, which passes that column on, and one at
        each value of a scale. The difference of two neighbouring hinges is a ramp between their
        values, and no observation lies on its slope.
        """
        width = self._layout.width
        lowest = self._layout.vector_space().low.astype(float)
        columns = list(range(width))
        corners = list(lowest)
        ramps = []  # for each bit: its lower hinge, and its slope
        for column, values in self._coded_columns():
            for index, (low, high) in enumerate(itertools.pairwise(values)):
                ramps.append((len(corners) + index, 1 / (high - low)))
            columns += [column] * len(values)
            corners += list(values)

        readout = np.zeros((len(corners), width + self.count))
        readout[:width, :width] = np.eye(width)
        for bit, (hinge, slope) in enumerate(ramps, start=width):
            readout[hinge, bit] = slope
            readout[hinge + 1, bit] = -slope
        offsets = np.concatenate([lowest, np.full(self.count, -0.5)])
        return Hinges(np.eye(width)[:, columns], -np.array(corners), readout, offsets)

    def stands_first_in(self, layers: list[tuple[Array, Array]]) -> bool:
        """Whether these layers of an agent file begin with the one that stands in for the bits."""
        own = self.hinges()
        weights, biases = layers[0]
        same_weights = np.array_equal(weights, own.weights)
        return self.count > 0 and same_weights and np.allclose(biases, own.biases)

    def _coded_columns(self) -> list[tuple[int, Array]]:
        columns = range(self._layout.width)
        return [
            (column, values)
            for field, values in self._scales
            for column in columns[self._layout.slices[field]]
        ]
