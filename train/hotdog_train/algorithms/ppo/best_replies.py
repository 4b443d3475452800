"""PPO that learns against its rival's best reply. It is for self-play of two, with open coins.

Few positions call for a mix of stopping and drawing, but they hold most of a strong network's
exploitability. Plain self-play hardly sees a wrong mix: it loses nothing until the rival has learnt
to punish it, and by then the softmax has often saturated. Three changes deal with that.

- The critic learns the *interplay*: how much more it is worth to go on if the rival goes on too. So
  it knows the whole matrix game of stopping and going on, whatever the policy is at the time.
- Actions are valued against a rival who has moved toward its best reply in that matrix. This is
  exploitability descent (Lockhart et al., 2019), within one opening of fists.
- Its trembles are many, so that the critic sees all of the matrix. They and the push toward
  positive regret last to the end.
"""

import torch
from torch import Tensor

from hotdog_env.game.actions import DRAW, NUM_ACTIONS, REFILL
from hotdog_train.algorithms.common.networks import MASKED_LOGIT
from hotdog_train.algorithms.ppo.learner import PPO, Choices, PolicyBatch, Softness
from hotdog_train.algorithms.ppo.variates import variate_width

REPLY_SHARE = 0.7  # how far the rival is taken to move toward its best reply
REPLY_TEMPERATURE = 0.01  # in units of reward; actions this close are both replied with

_GOING_ON = slice(DRAW, REFILL + 1)  # the actions that draw a coin
_EVEN = 0.5  # going on counts as this much more than nothing, and stopping as this much less


class BestRepliesPPO(PPO):
    """The algorithm `ppo-best-replies`: `ppo` with the setting `best_replies`.

    In the shapes below, m is the rollout's steps times its tables.
    """

    added_variates = 1  # the two seats' joint variate, of which each holds half

    def softness(self, done: float) -> Softness:
        """Only the entropy bonus falls."""
        entropy = super().softness(done).entropy
        return Softness(entropy, self.settings.trembles, self.settings.regret_push)

    def variates(self, choices: Choices, measured: Tensor) -> Tensor:
        """PPO's control variates, and the joint one."""
        count = len(measured)
        probabilities = choices.log_probabilities.exp()
        taken = torch.nn.functional.one_hot(choices.actions, NUM_ACTIONS).float()
        happened = _going_on(_by_table(choices, taken, count)).prod(dim=1)
        expected = _going_on(_by_table(choices, probabilities, count)).prod(dim=1)
        joint = (happened - expected) * _both_decide(_by_table(choices, choices.masks, count))
        return _with_joint(super().variates(choices, measured), joint)

    def policy_batch(
        self, choices: Choices, luck_weights: Tensor, advantages: Tensor
    ) -> PolicyBatch:
        """The policy's batch, with its advantages taken against the best reply."""
        batch = super().policy_batch(choices, luck_weights, advantages)
        count = len(luck_weights)
        probabilities = choices.log_probabilities.exp()
        masks = _by_table(choices, choices.masks, count)
        against_replies = advantages_against_replies(
            self.critic.action_advantages(luck_weights),
            self._interplay(luck_weights) * _both_decide(masks)[:, None],
            _by_table(choices, probabilities, count),
            masks,
        )
        return batch._replace(action_advantages=against_replies[choices.rows, choices.seats])

    def _interplay(self, luck_weights: Tensor) -> Tensor:
        """(m, 2): what a joint variate of 1 is worth to each seat."""
        no_variates = luck_weights.new_zeros(1, 2, variate_width(self.layout))
        return self.critic.luck(luck_weights, _with_joint(no_variates, luck_weights.new_ones(1)))


def advantages_against_replies(
    advantages: Tensor, interplay: Tensor, probabilities: Tensor, masks: Tensor
) -> Tensor:
    """Value each seat's actions against a rival who has moved toward its best reply.

    Args:
        advantages: (m, 2, 5) against a rival who is as likely to stop as to go on.
        interplay: (m, 2) how much more each seat gains by going on, if the rival goes on too.
        probabilities: (m, 2, 5) the policy's.
        masks: (m, 2, 5).

    Returns:
        (m, 2, 5).
    """

    def against(going_on: Tensor) -> Tensor:
        adjusted = advantages.clone()
        adjusted[:, :, _GOING_ON] += (interplay * going_on.flip(1))[:, :, None]
        return adjusted

    now = _going_on(probabilities)
    logits = against(now) / REPLY_TEMPERATURE + (1 - masks) * MASKED_LOGIT
    # Softmax is several times faster along the first axis.
    replies = logits.movedim(2, 0).contiguous().softmax(dim=0).movedim(0, 2)
    return against(now.lerp(_going_on(replies), REPLY_SHARE))


def _by_table(choices: Choices, values: Tensor, count: int) -> Tensor:
    """(n, 5) by decision -> (m, 2, 5), with zeros for a seat that had none."""
    spread = values.new_zeros(count, 2, NUM_ACTIONS)
    spread[choices.rows, choices.seats] = values
    return spread


def _going_on(probabilities: Tensor) -> Tensor:
    """(m, 2, 5) -> (m, 2): from -0.5 for a seat that surely stops, to 0.5."""
    return probabilities[:, :, DRAW] + probabilities[:, :, REFILL] - _EVEN


def _both_decide(masks: Tensor) -> Tensor:
    """(m, 2, 5) -> (m,): 1 where both seats may draw, and else 0."""
    return masks[:, 0, DRAW] * masks[:, 1, DRAW]


def _with_joint(variates: Tensor, joint: Tensor) -> Tensor:
    """(m, 2, width) and (m,) -> (m, 2, width + 1)."""
    halves = (joint / 2)[:, None, None].expand(-1, 2, 1)
    return torch.cat([variates, halves], dim=2)
