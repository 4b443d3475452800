"""The library's model as an `Algorithm`."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch import nn

from hotdog_agents.policies.networks.network import Network, as_float32
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_train.algorithms.common.base import BuiltIn
from hotdog_train.algorithms.maskable_ppo import MaskablePPOSettings
from hotdog_train.modules import layer_of

# Our name for each figure that the library logs.
_LOGGED = {
    "loss": "train/loss",
    "policy_loss": "train/policy_gradient_loss",
    "value_loss": "train/value_loss",
    "kl": "train/approx_kl",
}


class StockMaskablePPO(BuiltIn):
    """The algorithm `maskable-ppo`. `policy` is only a copy of its actor, for the average."""

    settings: MaskablePPOSettings  # type: ignore[assignment]

    def __init__(self, settings: Any) -> None:
        super().__init__(settings, settings.tables * settings.rollout, takes_seats=False)
        self._envs = HotDogVecEnv(
            settings.tables,
            [self.opponents] * (settings.num_players - 1),
            settings.rules,
            seat=0,
            shaping=settings.shaping,
            flat=True,
        )
        self.learning_rate = settings.learning_rate
        self.model = MaskablePPO(
            "MlpPolicy",
            self._envs,
            learning_rate=lambda _: self.learning_rate,
            n_steps=settings.rollout,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            policy_kwargs={"net_arch": list(settings.hidden), "activation_fn": nn.ReLU},
            device=settings.device,
        )
        self.model.set_logger(Logger(None, []))
        self.networks["model"] = self.model.policy
        self.optimisers["model"] = self.model.policy.optimizer
        self.average.load_network(self._actor())

    def start_from(self, network: Network) -> None:
        """Give the actor a network's weights."""
        super().start_from(network)
        for layer, (weights, biases) in zip(self._actor_layers(), network.layers, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})

    def reset(self, seed: int) -> None:
        """Have the next `learn`, which is the first, deal new games."""
        self._envs.seed(seed)
        self._envs.set_options(self.settings.start_options())

    def learn(self, done: float, limit: int) -> dict[str, float]:
        """Play one whole rollout, whatever the limit, and learn from it."""
        settings = self.settings
        self.model.ent_coef = settings.entropy * (settings.final_entropy / settings.entropy) ** done
        self.model.learn(1, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        self.steps += settings.tables * settings.rollout
        self.opponents.present = self._actor()
        self.policy.load_network(self.opponents.present)
        logged = self.model.logger.name_to_value
        metrics = {name: float(logged[theirs]) for name, theirs in _LOGGED.items()}
        return {**metrics, "entropy": -float(logged["train/entropy_loss"])}

    def _actor_layers(self) -> list[nn.Linear]:
        modules = [*self.model.policy.mlp_extractor.policy_net, self.model.policy.action_net]
        return [module for module in modules if isinstance(module, nn.Linear)]

    def _actor(self) -> Network:
        return Network(as_float32(list(map(layer_of, self._actor_layers()))), self.layout)
