"""What RLlib needs: a multi-agent environment, and a PPO module that respects the mask."""

from typing import Any

from hotdog_env import hotdog_v0
from hotdog_env.engine.state import NUM_ACTIONS
from hotdog_env.errors import require_extra

require_extra("rllib", "hotdog_train.rllib")

import torch  # noqa: E402
from ray.rllib.core.columns import Columns  # noqa: E402
from ray.rllib.core.rl_module.apis import ValueFunctionAPI  # noqa: E402
from ray.rllib.core.rl_module.torch import TorchRLModule  # noqa: E402
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv  # noqa: E402
from torch import nn  # noqa: E402

__all__ = ["HotDogMultiAgentEnv", "MaskedModule"]


class HotDogMultiAgentEnv(ParallelPettingZooEnv):  # type: ignore[misc]
    """The Parallel environment, made from RLlib's `env_config`."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(hotdog_v0.parallel_env(**(config or {})))
        self.possible_agents = self.par_env.possible_agents.copy()  # RLlib's order is a set's
        self.agents = self.possible_agents.copy()


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """An `actor` and a `critic` on the dict observation. `model_config["hidden"]` sizes them."""

    def setup(self) -> None:
        def perceptron(outputs: int) -> nn.Sequential:
            inputs, layers = self.observation_space["observation"].shape[0], nn.Sequential()
            for width in self.model_config.get("hidden", (128, 128)):
                layers += nn.Sequential(nn.Linear(inputs, width), nn.ReLU())
                inputs = width
            return layers.append(nn.Linear(inputs, outputs))

        self.actor, self.critic = perceptron(NUM_ACTIONS), perceptron(1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        values: torch.Tensor = self.critic(batch[Columns.OBS]["observation"])
        return values.squeeze(-1)
