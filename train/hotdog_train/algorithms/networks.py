"""Between torch and agent files: input scaling, and export to a network that plays on NumPy."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, FlattenExtractor
from torch import nn

from hotdog_agents.policies import Network
from hotdog_env.game import Rules
from hotdog_env.observation import FEATURES, Layout
from hotdog_env.support import HotDogError

# Centre and spread of the fields that are not flags. Inputs of like size are learnt faster.
_TYPICAL = {
    "position": (0.45, 0.2),
    "landing": (0.6, 0.2),
    "position_lead": (0.0, 0.2),
    "score": (0.15, 0.25),
    "score_lead": (0.0, 0.5),
    "poop_chance": (0.1, 0.15),
    "pips": (0.4, 0.4),
}


class Scaled(BaseFeaturesExtractor):
    """The observation vector, shifted and stretched by constants that export folds away."""

    centre: torch.Tensor
    stretch: torch.Tensor

    def __init__(self, space: gymnasium.Space[Any], rules: Rules, players: int) -> None:
        super().__init__(space, Layout(rules, players).width)
        fields = Layout(rules, players, "full").fields
        typical = [
            _TYPICAL.get(field.name, (0.25, 1.0)) for field in fields for _ in range(field.size)
        ]
        centre, spread = torch.tensor(typical).T
        self.register_buffer("centre", centre.contiguous())
        self.register_buffer("stretch", 1 / spread)

    def forward(self, observations: torch.Tensor | dict[str, torch.Tensor]) -> torch.Tensor:
        vectors = observations["observation"] if isinstance(observations, dict) else observations
        return (vectors - self.centre) * self.stretch


def export(policy: Any, rules: Rules, players: int) -> Network:
    """The acting part of a Stable-Baselines3 policy, as a network of its own.

    Args:
        policy: An actor-critic or DQN `MlpPolicy`.
        rules: Those that it was trained on.
        players: The number of seats that it was trained for.

    Returns:
        A copy that plays on NumPy.

    Raises:
        HotDogError: The policy is of another kind, or its inputs do not fit the game.
    """
    greedy = hasattr(policy, "q_net")
    if greedy:
        extractor, modules = policy.q_net.features_extractor, [*policy.q_net.q_net]
    else:
        extractor = policy.pi_features_extractor
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    activations = {type(module) for module in modules[1::2]}
    if not isinstance(extractor, Scaled | FlattenExtractor) or activations - {nn.ReLU, nn.Tanh}:
        raise HotDogError("only an MlpPolicy with ReLU or Tanh, on flat=True, can be exported")
    layers = [(_array(linear.weight).T, _array(linear.bias)) for linear in modules[::2]]
    if isinstance(extractor, Scaled):
        weights = layers[0][0] * _array(extractor.stretch)[:, None]
        layers[0] = weights, layers[0][1] - _array(extractor.centre) @ weights
    inputs = len(layers[0][0])
    layouts = (Layout(rules, players, features) for features in FEATURES)
    layout = next((each for each in layouts if each.width == inputs), None)
    if layout is None:
        raise HotDogError(f"the model's inputs do not fit these rules and {players} players")
    return Network(
        [(np.ascontiguousarray(w, np.float32), b.astype(np.float32)) for w, b in layers],
        layout,
        "tanh" if nn.Tanh in activations else "relu",
        "greedy" if greedy else "softmax",
    )


def blend(average: Iterable[torch.Tensor], latest: Iterable[torch.Tensor], share: float) -> None:
    with torch.no_grad():
        for old, new in zip(average, latest, strict=True):
            old.lerp_(new, share)


def _array(tensor: torch.Tensor) -> Any:
    return tensor.detach().cpu().double().numpy()
