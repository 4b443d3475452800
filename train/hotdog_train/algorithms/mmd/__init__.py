"""Magnetic mirror descent (Sokota et al., 2023), with PPO's rollouts and critic.

It replaces PPO's clipping with a penalty on moving away from the policy that played the rollout,
which is the mirror-descent step. Its *magnet* is a policy that it is drawn toward, and that makes
self-play converge where it would otherwise circle. The entropy bonus is a pull toward the uniform
magnet, and `magnet` one toward the slowly moving average of its own weights.
"""

import dataclasses

from hotdog_train.algorithms.ppo import ActorCriticSettings
from hotdog_train.fields import setting


@dataclasses.dataclass(frozen=True)
class MMDSettings(ActorCriticSettings):
    """Those of `mmd`."""

    kl_penalty: float = setting(
        0.05, "the pull toward the policy of the last rollout, in units of reward", low=0, high=100
    )
