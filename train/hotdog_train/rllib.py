"""What RLlib needs: a multi-agent environment, and a PPO module that respects the mask."""

from typing import Any

from hotdog_env import hotdog_v1
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.layout import VERSION, check_version
from hotdog_env.support.errors import require_extra

require_extra("rllib", "hotdog_train.rllib")

import torch  # noqa: E402
from ray.rllib.core.columns import Columns  # noqa: E402
from ray.rllib.core.rl_module.apis import ValueFunctionAPI  # noqa: E402
from ray.rllib.core.rl_module.torch import TorchRLModule  # noqa: E402
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv  # noqa: E402
from torch import nn  # noqa: E402

__all__ = ["HotDogMultiAgentEnv", "MaskedModule"]

DEFAULT_HIDDEN = (128, 128)
MASKED_LOGIT = -1e9  # finite, so that the entropy is not NaN


class HotDogMultiAgentEnv(ParallelPettingZooEnv):  # type: ignore[misc]
    """The Parallel environment, as RLlib's `MultiAgentEnv`.

    Args:
        config: RLlib's `env_config`: the keyword arguments of `hotdog_v1.parallel_env`.

    Raises:
        HotDogError: One of them is out of range.
    """

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        arguments = dict(config or {})
        check_version(arguments.pop("version", VERSION))
        super().__init__(hotdog_v1.parallel_env(**arguments))
        self.possible_agents = self.par_env.possible_agents.copy()  # RLlib's order is a set's
        self.agents = self.possible_agents.copy()


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """An RLModule for PPO that reads our dict observation, and never takes a masked action.

    Give it to RLlib as `RLModuleSpec(MaskedModule, model_config={"hidden": [64, 64]})`, where
    `hidden` lists the widths of the hidden layers: by default, 128 and 128.

    Attributes:
        actor: Maps observation vectors to five logits. `TorchPolicy(module.actor)` is an agent.
        critic: Maps observation vectors to one value.
    """

    def setup(self) -> None:
        """Build the two networks. RLlib calls this."""
        self.actor = self._perceptron(NUM_ACTIONS)
        self.critic = self._perceptron(1)

    def _perceptron(self, outputs: int) -> nn.Sequential:
        inputs = self.observation_space["observation"].shape[0]
        layers = nn.Sequential()
        for width in self.model_config.get("hidden", DEFAULT_HIDDEN):
            layers += nn.Sequential(nn.Linear(inputs, width), nn.ReLU())
            inputs = width
        return layers.append(nn.Linear(inputs, outputs))

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, MASKED_LOGIT)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        """Give the critic's values, as RLlib's PPO asks for them.

        Args:
            batch: RLlib's batch of n observations.
            embeddings: Not used: the actor and the critic share no layers.

        Returns:
            (n,) values.
        """
        values: torch.Tensor = self.critic(batch[Columns.OBS]["observation"])
        return values.squeeze(-1)
