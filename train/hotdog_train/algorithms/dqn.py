"""SB3's DQN, made to respect the mask when it explores, acts and forms its targets."""

import copy
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from torch import Tensor

from hotdog_env.sb3 import HotDogVecEnv
from hotdog_env.support import Array
from hotdog_train.algorithms.networks import Scaled, blend, export
from hotdog_train.algorithms.rivals import Rivals
from hotdog_train.algorithms.sb3_internals import DQNWithoutSchedules
from hotdog_train.settings import TrainSettings

EXPLORING = 0.15  # the share of the run over which exploration falls from 1
TARGET_SHARE = 0.02  # how far the target network follows at each gradient step
REPLAYS = 2  # how often a decision is learnt from, for each epoch


def best_legal(values: Tensor, masks: Tensor) -> Tensor:
    return values.masked_fill(masks == 0, -torch.inf).argmax(dim=1)


class MaskedDQN(DQNWithoutSchedules):
    """Double DQN on the dict observation, so that the replay buffer holds the masks."""

    def __init__(self, settings: TrainSettings) -> None:
        self.settings, self.rivals = settings, Rivals(settings, learner_plays_itself=False)
        opponents = [self.rivals] * (settings.num_players - 1)
        scaling = {"rules": settings.rules, "players": settings.num_players}
        super().__init__(
            "MultiInputPolicy",
            HotDogVecEnv(settings.tables, opponents, settings.rules, shaping=settings.shaping),
            buffer_size=max(settings.buffer_size, 2 * settings.tables),
            learning_starts=0,
            gamma=1.0,
            device=settings.device,
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "features_extractor_class": Scaled,
                "features_extractor_kwargs": scaling,
            },
        )
        self.set_logger(Logger(None, []))
        self.average = copy.deepcopy(self.policy).requires_grad_(False)

    def begin(self, seed: int) -> None:
        self.start_collecting(seed)

    def iterate(self, done: float) -> dict[str, float]:
        """Play one rollout and learn from the buffer, with `done` of the run's budget spent."""
        settings = self.settings
        self.exploration_rate = max(settings.exploration, 1 - done / EXPLORING)
        self.collect(settings.rollout)
        decisions = REPLAYS * settings.epochs * settings.tables * settings.rollout
        losses = [self._update() for _ in range(-(-decisions // settings.batch_size))]
        self.rivals.present = export(self.policy, settings.rules, settings.num_players)
        return {"loss": float(np.mean(losses))}

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Array, Any]:
        tensors, batched = self.policy.obs_to_tensor(observation)
        assert isinstance(tensors, dict)
        with torch.no_grad():
            values = self.q_net(tensors)
        if not deterministic:
            exploring = torch.rand_like(values[:, :1]) < self.exploration_rate
            values = torch.where(exploring, torch.rand_like(values), values)
        actions = best_legal(values, tensors["action_mask"]).cpu().numpy()
        return actions if batched else actions[0], state

    def targets(self, following: dict[str, Tensor], rewards: Tensor, ended: Tensor) -> Tensor:
        with torch.no_grad():
            best = best_legal(self.q_net(following), following["action_mask"])
            onward: Tensor = self.q_net_target(following).gather(1, best[:, None])
            return rewards + (1 - ended) * onward

    def _update(self) -> float:
        assert self.replay_buffer is not None
        batch: Any = self.replay_buffer.sample(self.settings.batch_size)
        targets = self.targets(batch.next_observations, batch.rewards, batch.dones)
        values = self.q_net(batch.observations).gather(1, batch.actions.long())
        loss = torch.nn.functional.mse_loss(values, targets)  # a chance to win is a mean
        self.policy.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self.policy.optimizer.step()
        blend(self.q_net_target.parameters(), self.q_net.parameters(), TARGET_SHARE)
        return loss.item()
