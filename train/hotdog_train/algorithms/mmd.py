"""Magnetic mirror descent (Sokota et al., 2023), with PPO's rollouts and critic.

It replaces PPO's clipping with a penalty on moving away from the policy that played the rollout,
which is the mirror-descent step. Its *magnet* is a policy that it is drawn toward, and that makes
self-play converge where it would otherwise circle. The entropy bonus is a pull toward the uniform
magnet, and `magnet` one toward the slowly moving average of its own weights.
"""

from torch import Tensor

from hotdog_train.algorithms.ppo import PPO, PolicyBatch


class MMD(PPO):
    """The algorithm `mmd`."""

    def policy_loss(self, batch: PolicyBatch, log_probabilities: Tensor, ratios: Tensor) -> Tensor:
        """As `PPO.policy_loss`."""
        probabilities = log_probabilities.exp()
        gain = (ratios * batch.advantages).sum() + (probabilities * batch.action_advantages.T).sum()
        divergence = (probabilities * (log_probabilities - batch.old_log_probabilities.T)).sum()
        return self.settings.kl_penalty * divergence - gain
