"""MaskablePPO, with a rollout and an update that are cut to this game.

The stock ones spend their time on per-environment bookkeeping and distribution objects. Beyond
speed, two things differ. The learner may hold several seats at a table, and learns from all. And
the critic values the *table*, for every seat, at every opening of fists: so a stop is judged by the
position that it leaves, not by the luck of the rivals who draw on after it.
"""

import copy
from typing import Any

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn

from hotdog_env.game import NUM_ACTIONS
from hotdog_env.support import Array
from hotdog_train.algorithms.networks import Scaled
from hotdog_train.algorithms.playground import Playground
from hotdog_train.algorithms.rivals import Rivals
from hotdog_train.algorithms.sb3_internals import MaskablePPOWithoutEnv
from hotdog_train.settings import TrainSettings

MASKED = -1e9  # added to the logits of illegal actions


def log_probabilities(policy: Any, features: Tensor, penalties: Tensor) -> Tensor:
    """(5, n). With actions by rows, softmax runs along the long axis, which is far faster."""
    latent, head = policy.mlp_extractor.forward_actor(features), policy.action_net
    return torch.log_softmax(torch.addmm(penalties + head.bias[:, None], head.weight, latent.T), 0)


def returns(values: Array, rewards: Array, ended: Array, decay: float) -> Array:
    """Lambda-returns, undiscounted. `values` has one step more than the rest."""
    out, ahead = np.empty_like(rewards), values[-1]
    for step in reversed(range(len(rewards))):
        onward = values[step + 1] + decay * (ahead - values[step + 1])
        ahead = out[step] = rewards[step] + onward * ~ended[step][:, None]
    return out


class TablePPO(MaskablePPOWithoutEnv):
    def __init__(self, settings: TrainSettings) -> None:
        players = settings.num_players
        scaling = {"rules": settings.rules, "players": players}
        self.settings, self.rivals = settings, Rivals(settings, learner_plays_itself=True)
        self._playground = Playground(settings, self.rivals)
        super().__init__(
            self._playground.layout.vector_space(),
            gymnasium.spaces.Discrete(NUM_ACTIONS),
            device=settings.device,
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "activation_fn": lambda: nn.ReLU(inplace=True),
                "features_extractor_class": Scaled,
                "features_extractor_kwargs": scaling,
            },
        )
        self.policy.value_net = nn.Linear(settings.hidden[-1], players, device=self.device)
        self.policy.init_weights(self.policy.value_net, gain=0.1)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        self.policy.optimizer = torch.optim.Adam(
            self.policy.parameters(), betas=(0.9, 0.99), fused=True
        )

    def begin(self, seed: int) -> None:
        self._playground.reset(seed)

    def iterate(self, done: float) -> dict[str, float]:
        """Play one rollout and learn from it, with `done` of the run's budget spent."""
        settings = self.settings
        entropy = settings.entropy * (settings.final_entropy / settings.entropy) ** done
        with torch.no_grad():
            decisions, positions = self._play()
        batches, sums = -(-len(decisions[0]) // settings.batch_size), []
        for _ in range(settings.epochs if batches else 0):
            shuffled = (
                torch.randperm(len(part[0])).to(self.device) for part in (decisions, positions)
            )
            for some, places in zip(
                *(order.tensor_split(batches) for order in shuffled), strict=True
            ):
                chosen = [column.index_select(0, some) for column in decisions]
                actor, spread = self._actor_loss(entropy, *chosen)
                features, targets = (column.index_select(0, places) for column in positions)
                critic = (self._values(features) - targets).square().sum() / max(targets.numel(), 1)
                self.policy.optimizer.zero_grad()
                (actor + critic).backward()  # type: ignore[no-untyped-call]
                self.policy.optimizer.step()
                sums.append(torch.stack([actor + critic, spread]).detach())
        means = torch.stack(sums).mean(dim=0).tolist() if sums else [0.0, 0.0]
        return {"loss": means[0], "entropy": means[1]}

    def _values(self, features: Tensor) -> Tensor:
        values: Tensor = self.policy.value_net(self.policy.mlp_extractor.forward_critic(features))
        return values - values.mean(dim=1, keepdim=True)  # rewards add up to nothing

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _play(self) -> tuple[list[Tensor], list[Tensor]]:
        """The actor's columns, a row for each decision; the critic's, a row for each position."""
        ground, scale = self._playground, self.policy.features_extractor
        overviews, moves, results = [scale(self._tensor(ground.overview()))], [], []
        for step in range(self.settings.rollout):
            asked = ground.asked()
            features = scale(self._tensor(asked.observations))
            penalties = self._tensor((1 - asked.masks) * np.float32(MASKED))
            logs = log_probabilities(self.policy, features, penalties.T).T
            actions, *result = ground.step(asked, np.ascontiguousarray(logs.exp().cpu().numpy()))
            taken = self._tensor(actions.astype(np.int64))
            where = np.column_stack([np.full_like(asked.rows, step), asked.rows, asked.seats])
            moves.append((features, penalties, taken, logs.gather(1, taken[:, None])[:, 0], where))
            results.append(result)
            overviews.append(scale(self._tensor(ground.overview())))
        *columns, wheres = zip(*moves, strict=True)
        values = np.stack([self._values(features).cpu().numpy() for features in overviews])
        rewards, ended = map(np.stack, zip(*results, strict=True))
        gains = returns(values, rewards, ended, self.settings.gae_lambda) - values[:-1]
        targets = returns(values, rewards, ended, self.settings.critic_lambda)
        advantages = self._tensor(gains[tuple(np.concatenate(wheres).T)])
        self.num_timesteps += len(advantages)
        return (
            [*(torch.cat(column) for column in columns), advantages],
            [torch.cat(overviews[:-1]), self._tensor(targets).flatten(0, 1)],
        )

    def _actor_loss(
        self,
        bonus: float,
        features: Tensor,
        penalties: Tensor,
        actions: Tensor,
        old_logs: Tensor,
        advantages: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The loss, and the mean entropy."""
        logs, clip = log_probabilities(self.policy, features, penalties.T), self.settings.clip_range
        ratios, chances = (logs.gather(0, actions[None])[0] - old_logs).exp(), logs.exp()
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)
        entropy = -(chances * logs).sum() / len(actions)
        loss = -gain.mean() - bonus * entropy
        if self.settings.magnet:
            apart = logs - log_probabilities(self.average, features, penalties.T)
            loss = loss + self.settings.magnet * (chances * apart).sum() / len(actions)
        return loss, entropy
