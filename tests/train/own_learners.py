"""Learners of a user's own, with agents that no agent file's layers can hold."""

import dataclasses

import numpy as np
import torch
from torch import nn

from hotdog_env import observation_fields
from hotdog_train import TorchPolicy, setting


class Normed:
    """Its agent is a module with LayerNorm and GELU, which only ever grows keener to stop."""

    @dataclasses.dataclass
    class Settings:
        hidden: int = 4
        pace: float = setting(1.0, "how fast it changes, in %", low=0)
        bold: bool = False

    def __init__(self, settings):
        self.steps, self.pace = 0, settings.pace
        fields = observation_fields(settings.rules, settings.num_players)
        inputs, hidden = max(field.stop for field in fields.values()), settings.hidden
        self.actor = nn.Sequential(
            nn.Linear(inputs, hidden),
            nn.LayerNorm(hidden),
            nn.GELU(),
            nn.Dropout(),
            nn.Linear(hidden, 5),
        )

    def begin(self, seed):
        pass

    def iterate(self, done, limit):
        self.steps += min(100, limit)
        self.actor[-1].bias.data[0] += self.pace
        return {}

    def agent(self):
        return self.actor

    def state(self):
        return self.actor.state_dict()

    def load(self, state):
        self.actor.load_state_dict({name: torch.tensor(array) for name, array in state.items()})


class Wrapped(Normed):
    def agent(self):
        return TorchPolicy(self.actor.eval())


class Remembering(Normed):
    """It is its own agent, and plays at random at the start of each game."""

    def agent(self):
        return self

    def probabilities_at(self, observations, masks, *, tables, seats, starts):
        chances = TorchPolicy(self.actor.eval()).probabilities(observations, masks)
        return np.where(starts[:, None], masks / masks.sum(axis=1, keepdims=True), chances)
