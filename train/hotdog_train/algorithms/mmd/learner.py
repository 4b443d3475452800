"""MMD's objective."""

from torch import Tensor

from hotdog_train.algorithms.mmd import MMDSettings
from hotdog_train.algorithms.ppo.learner import PPO, PolicyBatch


class MMD(PPO):
    """The algorithm `mmd`."""

    settings: MMDSettings  # type: ignore[assignment]

    def policy_loss(self, batch: PolicyBatch, log_probabilities: Tensor, ratios: Tensor) -> Tensor:
        probabilities = log_probabilities.exp()
        gain = (ratios * batch.advantages).sum() + (probabilities * batch.action_advantages.T).sum()
        divergence = (probabilities * (log_probabilities - batch.old_log_probabilities.T)).sum()
        return (
            self.settings.kl_penalty * divergence
            - gain
            - self.regret_bonus(batch, log_probabilities)
        )
