"""Marks: extra inputs that each say whether a whole number in the observation has reached a value.

Bones and the kennel make neighbouring spaces differ sharply in worth, and one point of lead can
turn a stop into a draw. A network is slow to learn such steps from one input, and quick from a mark
for each. An agent file has no marks, so there one more ReLU layer stands in for them.
"""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hotdog_env.observation import LEAD_CAP, Layout, score_scale
from hotdog_env.support import Array

MARKED_SPACES = 18  # the last so many, which on the presets' board is all of them
MARKED_LEAD = 8  # points, ahead or behind


class Scale(NamedTuple):
    """A field of the observation, and the rising values of it between which marks stand."""

    field: str
    values: Array


class Hinges(NamedTuple):
    """A ReLU layer from which an observation and its marks can be had back by a linear map.

    [observation, marks] = relu(observation @ weights + biases) @ readout + offsets
    """

    weights: Array  # (width, hinges)
    biases: Array  # (hinges,)
    readout: Array  # (hinges, width + marks)
    offsets: Array  # (width + marks,)


def board_scale(layout: Layout) -> Scale:
    """The dogs' spaces."""
    kennel = layout.rules.kennel
    return Scale("position", np.arange(max(kennel - MARKED_SPACES, 0), kennel + 1) / kennel)


def policy_scales(layout: Layout) -> list[Scale]:
    """The dogs' spaces, and the lead in points over each rival whose coins are seen."""
    points = score_scale(layout.rules)  # the field is capped at this lead
    most = min(MARKED_LEAD, points)
    leads = np.arange(-most, most + 1) * LEAD_CAP / points
    return [board_scale(layout), Scale("score_lead", leads)]


class Marks(nn.Module):
    """Each mark is 0.5 or -0.5. They go by scale, then by column, then by value.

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
        self.count = sum(len(values) - 1 for _, values in self._marked_columns())

    def forward(self, observations: Tensor) -> list[Tensor]:
        """(n, width) observations -> an (n, marks) block for each scale."""
        blocks = []
        for field, _ in self._scales:
            beyond = observations[:, self._layout.slices[field], None] - getattr(self, field)
            blocks.append(beyond.sign_().mul_(0.5).flatten(1))
        return blocks

    def hinges(self) -> Hinges:
        """The layer that stands in for the marks.

        It has a hinge at the lowest value of each column, which passes that column on, and one at
        each value of a scale. The difference of two neighbouring hinges is a ramp between their
        values, and no observation lies on its slope.
        """
        width = self._layout.width
        lowest = self._layout.vector_space().low.astype(float)
        columns = list(range(width))
        corners = list(lowest)
        ramps = []  # for each mark: its lower hinge, and its slope
        for column, values in self._marked_columns():
            for index, (low, high) in enumerate(itertools.pairwise(values)):
                ramps.append((len(corners) + index, 1 / (high - low)))
            columns += [column] * len(values)
            corners += list(values)

        readout = np.zeros((len(corners), width + self.count))
        readout[:width, :width] = np.eye(width)
        for mark, (hinge, slope) in enumerate(ramps, start=width):
            readout[hinge, mark] = slope
            readout[hinge + 1, mark] = -slope
        offsets = np.concatenate([lowest, np.full(self.count, -0.5)])
        return Hinges(np.eye(width)[:, columns], -np.array(corners), readout, offsets)

    def stands_first_in(self, layers: list[tuple[Array, Array]]) -> bool:
        """Whether these layers of an agent file begin with the one that stands in for the marks."""
        own = self.hinges()
        weights, biases = layers[0]
        same_weights = np.array_equal(weights, own.weights)
        return self.count > 0 and same_weights and np.allclose(biases, own.biases)

    def _marked_columns(self) -> list[tuple[int, Array]]:
        columns = range(self._layout.width)
        return [
            (column, values)
            for field, values in self._scales
            for column in columns[self._layout.slices[field]]
        ]
