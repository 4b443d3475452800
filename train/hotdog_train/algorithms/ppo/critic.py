"""A central critic that takes the luck out of its own targets, and of the advantages.

It sees the whole table, hidden coins too, and values it for every seat at every step. So a stop is
judged by the position that it leaves, and not by the luck of the rivals who draw on after it.

Two kinds of luck are taken out of each step's temporal-difference error:

- That of the actions and the coins. Beside the values, the critic gives a weight for each entry
  of each seat's variate (see `variates`), fitted to the error. The weight of an action is thereby
  also its advantage, whether or not it was taken.
- That of a new round's dice and first coins. The step that ends a round is valued by the table as
  it is between rounds, with nothing on it but the dogs and the roller. The critic learns that
  value as the mean of its own values after the dice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import refuse_unhandled
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.portable import LASTING_FIELDS
from hotdog_train.algorithms.common.networks import Perceptron, linear
from hotdog_train.algorithms.common.thermometer import board_scales

# Here and in `variates` the rules are restated: what a bag holds, and what outlasts a round.
_ROUND_RULES = ("coins", "doubler", "poops", "refill", "hidden")
HANDLED_RULES = (*_ROUND_RULES, "kennel", "bones", "dice", "max_rounds")
_BETWEEN_ROUNDS = ("roller", "position", "position_lead")  # the fields that outlast a round
_VALUE_GAIN = 0.1  # scales the last layer's first weights, so that new values are near zero


class Appraisal(NamedTuple):
    """What the critic makes of n states."""

    values: Tensor  # (n, seats)
    luck_weights: Tensor  # (n, seats * variate width, seats - 1)


class Critic(nn.Module):
    """Rewards add up to nothing, so each vector of values is held to that too."""

    _kept: Tensor
    _to_seats: Tensor

    def __init__(
        self, layout: Layout, hidden: Sequence[int], variate_width: int, move_marks: bool = False
    ) -> None:
        """Make one with random weights, for states of this layout and one seat's variate width."""
        super().__init__()
        refuse_unhandled(layout.rules, HANDLED_RULES, "PPO's critic")
        seats = layout.num_players
        self._weights_shape = (seats * variate_width, seats - 1)
        scales = board_scales(layout, move_marks)
        self.network = Perceptron(layout, hidden, seats, _VALUE_GAIN, scales)
        self.luck_head = linear(hidden[-1], int(np.prod(self._weights_shape)), gain=0.0)
        kept = torch.zeros(layout.width)
        for name in layout.slices.keys() & {*_BETWEEN_ROUNDS, *LASTING_FIELDS}:
            kept[layout.slices[name]] = 1
        self.register_buffer("_kept", kept, persistent=False)
        # One number fewer than there are seats spans the vectors that add up to nothing.
        spanning = torch.linalg.qr((torch.eye(seats) - 1 / seats)[:, :-1]).Q.T
        self.register_buffer("_to_seats", spanning.contiguous(), persistent=False)

    def forward(self, states: Tensor) -> Appraisal:
        """Appraise (n, width) states."""
        latent = self.network.latent(states)
        values = self.network.head(latent)
        luck_weights = self.luck_head(latent).unflatten(1, self._weights_shape)
        return Appraisal(values - values.mean(dim=1, keepdim=True), luck_weights)

    def between_rounds(self, states: Tensor) -> Tensor:
        """(n, width) states at the start of a round, as they were before its dice."""
        return states * self._kept

    def luck(self, luck_weights: Tensor, variates: Tensor) -> Tensor:
        """(n, seats): what each seat gained by (n, seats, variate width) variates."""
        return (luck_weights * variates.flatten(1)[:, :, None]).sum(dim=1) @ self._to_seats

    def action_advantages(self, luck_weights: Tensor) -> Tensor:
        """(n, seats, 5): what each of a seat's actions is worth to it, but for a constant."""
        seats = self._to_seats.shape[1]
        by_seat = torch.unflatten(luck_weights, 1, (seats, -1))[:, :, :NUM_ACTIONS]
        return (by_seat * self._to_seats.T[:, None, :]).sum(dim=3)


def lambda_sums(errors: Tensor, ended: Tensor, decay: float) -> Tensor:
    """Generalised advantage estimates, undiscounted.

    Args:
        errors: (steps, tables, seats) temporal-difference errors.
        ended: (steps, tables) bool: where a game ended with that step.
        decay: Lambda.

    Returns:
        Shaped like `errors`: each, plus `decay` times the sum of the next, within its game.
    """
    carried = decay * ~ended[:, :, None]
    sums = errors.clone()
    for step in reversed(range(len(errors) - 1)):
        sums[step] += carried[step] * sums[step + 1]
    return sums
