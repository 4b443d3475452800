"""PPO's iteration: it plays a rollout, estimates advantages, and updates both networks.

It differs from textbook PPO in these ways:

- It learns from every seat that it holds, undiscounted, with a critic that sees the whole table.
- The advantages have the luck of the dice, the coins and everyone's mixing taken out.
- The critic values every action, not only the one taken. That part of the gradient is summed over
  the actions and is not clipped. Only the rest is sampled, and clipped.
- Equilibria here are mixed, so the entropy bonus starts high and falls.
- With `trembles`, some moves are made at random. Self-play would otherwise stop visiting the lines
  that it has given up, forget how to answer them, and be open to a rival who plays them.
- With `regret_push`, an action with positive regret is pushed up by its logarithm, whose gradient
  does not vanish with its chance. So a saturated softmax can still change its mind.
- As in the other built-in learners, the optimiser is SOAP, the network may get thermometer codes,
  and the agent is a moving average of the weights.
"""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import torch
from torch import Tensor

from hotdog_agents.parallel.workers import do_now
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_train.algorithms.common.base import BuiltIn, descend
from hotdog_train.algorithms.common.games import TrainingGames, joined
from hotdog_train.algorithms.ppo import PPOSettings
from hotdog_train.algorithms.ppo.critic import Critic, lambda_sums
from hotdog_train.algorithms.ppo.variates import VariateMeter, variate_width

# A policy that comes from `init` is left alone for this share of the run, up to so many steps,
# while the new critic learns to value it.
CRITIC_HEAD_START = 0.05
LONGEST_HEAD_START = 1_000_000


class Softness(NamedTuple):
    """What keeps the policy from hardening too soon: three settings, as they are at one time."""

    entropy: float
    trembles: float
    regret_push: float


class PolicyBatch(NamedTuple):
    """n decisions."""

    observations: Tensor  # (n, width)
    masks: Tensor  # (n, 5)
    actions: Tensor  # (n,)
    old_log_probabilities: Tensor  # (n, 5)
    action_advantages: Tensor  # (n, 5): the critic's, of every action
    advantages: Tensor  # (n,): of the action taken, beyond the critic's


class CriticBatch(NamedTuple):
    """n states."""

    states: Tensor  # (n, state width)
    value_targets: Tensor  # (n, seats)
    variates: Tensor  # (n, seats, variate width): of the step that followed
    errors: Tensor  # (n, seats): that step's temporal-difference error, luck included


class Appraised(NamedTuple):
    """The tables after one step, and what the critic makes of them."""

    states: Tensor  # (tables, state width)
    values: Tensor  # (tables, seats)
    arrival_values: Tensor  # the same, but before the dice where a round has just begun
    luck_weights: Tensor  # (tables, seats * variate width, seats - 1)


class Choices(NamedTuple):
    """n of the learner's decisions, as they were played."""

    rows: Tensor  # (n,): the step's number in its rollout times the tables, plus the table
    seats: Tensor  # (n,)
    observations: Tensor  # (n, width)
    masks: Tensor  # (n, 5)
    actions: Tensor  # (n,)
    log_probabilities: Tensor  # (n, 5): the policy's


class Step(NamedTuple):
    """One step of a rollout: the learner's decisions, and what followed at each table."""

    choices: Choices
    rewards: Tensor  # (tables, seats)
    ended: Tensor  # (tables,)
    new_round: Tensor  # (tables,)
    variates: Tensor  # (tables, seats, variate width)


class PPO(BuiltIn):
    """The algorithm `ppo`."""

    settings: PPOSettings
    added_variates = 0  # entries that a subclass's `variates` adds to each seat's

    def __init__(self, settings: PPOSettings) -> None:
        super().__init__(settings, settings.tables * settings.rollout * settings.num_players)
        width = variate_width(self.layout) + self.added_variates
        critic = Critic(self.layout.state_layout, settings.hidden, width, settings.move_marks)
        self.critic = critic.to(settings.device)
        self._policy_optimiser = self.add_optimiser("policy", self.policy)
        self._critic_optimiser = self.add_optimiser("critic", self.critic)
        self._games = TrainingGames(settings, self.opponents, VariateMeter)
        # Unlike torch's own threads, the critic's sleeps while it waits, and so costs nothing then.
        self._submit: Callable[..., Future[Any]]
        self._submit = ThreadPoolExecutor(1).submit if settings.threads > 1 else do_now
        self._softness = self.softness(0.0)

    def reset(self, seed: int) -> None:
        """Deal new games."""
        self._games.reset(seed)

    def learn(self, done: float, limit: int) -> dict[str, float]:
        """Play one rollout, of at most `limit` decisions, and learn from it."""
        settings = self.settings
        self._softness = self.softness(done)
        with torch.no_grad():
            steps, appraisals = self._play(limit)
            decisions, states = self._estimate_advantages(steps, appraisals)
        count = min(len(decisions.actions), limit)
        self.steps += count
        if not count:
            return {}

        minibatches = math.ceil(count / settings.batch_size)
        critic_order = self._shuffled(len(states.states), minibatches)
        value_loss = self._submit(self._update_critic, states, critic_order)
        metrics = {}
        is_early = done < CRITIC_HEAD_START and self.steps <= LONGEST_HEAD_START
        is_policy_frozen = settings.init is not None and is_early
        if not is_policy_frozen:
            metrics = self._update_policy(decisions, self._shuffled(count, minibatches))
        metrics["value_loss"] = value_loss.result()
        metrics["loss"] = metrics.get("policy_loss", 0.0) + metrics["value_loss"]
        return metrics

    def softness(self, done: float) -> Softness:
        """At this share of the run. It all falls geometrically, as `entropy` to `final_entropy`."""
        settings = self.settings
        left = (settings.final_entropy / settings.entropy) ** done
        return Softness(
            settings.entropy * left, min(settings.trembles * left, 1), settings.regret_push * left
        )

    def policy_loss(self, batch: PolicyBatch, log_probabilities: Tensor, ratios: Tensor) -> Tensor:
        """The objective, negated and summed over the batch, without its entropy bonus.

        `log_probabilities` are the policy's now, (5, n), and the (n,) `ratios` say how much
        likelier it now is to take each action than it was.
        """
        clip = self.settings.clip_range
        clipped = ratios.clamp(1 - clip, 1 + clip)
        sampled = torch.minimum(ratios * batch.advantages, clipped * batch.advantages)
        over_all_actions = log_probabilities.exp() * batch.action_advantages.T
        return -sampled.sum() - over_all_actions.sum() - self.regret_bonus(batch, log_probabilities)

    def regret_bonus(self, batch: PolicyBatch, log_probabilities: Tensor) -> Tensor | float:
        """The term of `regret_push`, summed over the batch, for (5, n) log-probabilities."""
        if not self._softness.regret_push:
            return 0.0
        advantages = batch.action_advantages.T
        expected = (log_probabilities.detach().exp() * advantages).sum(dim=0)
        regrets = (advantages - expected).relu() * batch.masks.T
        return self._softness.regret_push * (regrets * log_probabilities).sum()

    def behaviour(self, probabilities: Tensor, masks: Tensor) -> Tensor:
        """(n, 5): what actions are sampled from, given the policy's (n, 5) probabilities."""
        if not self._softness.trembles:
            return probabilities
        uniform = masks / masks.sum(dim=1, keepdim=True)
        return probabilities.lerp(uniform, self._softness.trembles)

    def variates(self, choices: Choices, measured: Tensor) -> Tensor:
        """(steps * tables, seats, width): those that the critic is to explain the errors by.

        They are against the policy, where `measured` has them against the behaviour. The critic
        then counts the trembles as luck, and so learns the policy's own values.
        """
        if not self._softness.trembles:
            return measured
        probabilities = choices.log_probabilities.exp()
        shift = self.behaviour(probabilities, choices.masks) - probabilities
        variates = measured.clone()
        variates[choices.rows, choices.seats, :NUM_ACTIONS] += shift
        return variates

    def policy_batch(
        self, choices: Choices, luck_weights: Tensor, advantages: Tensor
    ) -> PolicyBatch:
        """What the policy is to learn from.

        Args:
            choices: The rollout's.
            luck_weights: (steps * tables, seats * variate width, seats - 1), the critic's.
            advantages: (steps * tables, seats), beyond the critic's.
        """
        where = choices.rows, choices.seats
        sampled = advantages[where]
        if self._softness.trembles:  # importance sampling takes them back out
            probabilities = choices.log_probabilities.exp()
            ratios = probabilities / self.behaviour(probabilities, choices.masks)
            sampled = sampled * ratios.gather(1, choices.actions[:, None])[:, 0]
        return PolicyBatch(
            observations=choices.observations,
            masks=choices.masks,
            actions=choices.actions,
            old_log_probabilities=choices.log_probabilities,
            action_advantages=self.critic.action_advantages(luck_weights)[where],
            advantages=sampled,
        )

    def _play(self, limit: int) -> tuple[list[Step], list[Appraised]]:
        """A rollout's steps; and the critic's appraisals before the first, and after each."""
        games = self._games
        games.change_rules()
        meters = [group.listeners[0] for group in games.groups]
        none_new = torch.zeros(self.settings.tables, dtype=torch.bool, device=self.settings.device)
        appraisals = [self._appraise_soon(none_new)]
        steps: list[Step] = []
        count = 0
        while len(steps) < self.settings.rollout and count < limit:
            asked = games.decisions()
            observations = self.tensor(asked.observations)
            masks = self.tensor(asked.masks)
            log_probabilities = self.policy.log_probabilities(observations, masks).T
            behaviour = self.behaviour(log_probabilities.exp(), masks)
            outcome = games.step(behaviour.cpu().numpy())
            choices = Choices(
                self.tensor(len(steps) * self.settings.tables + asked.rows),
                self.tensor(asked.seats),
                observations,
                masks,
                self.tensor(outcome.actions),
                log_probabilities,
            )
            new_round = self.tensor(
                joined([meter.new_round for meter in meters]) & self.settings.remove_luck
            )
            variates = joined([meter.variates for meter in meters]) * self.settings.remove_luck
            rewards, ended = self.tensor(outcome.rewards), self.tensor(outcome.ended)
            steps.append(Step(choices, rewards, ended, new_round, self.tensor(variates)))
            appraisals.append(self._appraise_soon(new_round))
            count += len(asked.rows)
        return steps, [appraisal.result() for appraisal in appraisals]

    def _appraise_soon(self, new_round: Tensor) -> Future[Appraised]:
        return self._submit(self._appraise, self.tensor(self._games.states()), new_round)

    @torch.no_grad()
    def _appraise(self, states: Tensor, new_round: Tensor) -> Appraised:
        tables = len(states)
        before_dice = self.critic.between_rounds(states[new_round])
        values, luck_weights = self.critic(torch.cat([states, before_dice]))
        arrival_values = values[:tables].clone()
        arrival_values[new_round] = values[tables:]
        return Appraised(states, values[:tables], arrival_values, luck_weights[:tables])

    def _estimate_advantages(
        self, steps: list[Step], appraisals: list[Appraised]
    ) -> tuple[PolicyBatch, CriticBatch]:
        """What the policy and the critic are to learn from a rollout."""
        # From here on, tensors of the tables are (steps, tables, ...), and then flattened.
        states, values, arrival_values, luck_weights = map(
            torch.stack, zip(*appraisals, strict=True)
        )
        rewards = torch.stack([step.rewards for step in steps])
        ended = torch.stack([step.ended for step in steps])
        new_round = torch.stack([step.new_round for step in steps])
        columns = zip(*(step.choices for step in steps), strict=True)
        choices = Choices(*(torch.cat(column) for column in columns))
        variates = self.variates(choices, torch.cat([step.variates for step in steps]))
        luck_weights = luck_weights[:-1].flatten(0, 1)

        errors = rewards + arrival_values[1:] * ~ended[:, :, None] - values[:-1]
        residuals = errors - self.critic.luck(luck_weights, variates).view_as(errors)
        advantages = lambda_sums(residuals, ended, self.settings.gae_lambda).flatten(0, 1)
        value_targets = values[:-1] + lambda_sums(residuals, ended, self.settings.critic_lambda)

        # A table between rounds is worth the mean of its values after the dice. No step follows it.
        between = self.critic.between_rounds(states[1:][new_round])
        after_dice = values[1:][new_round]
        for_critic = CriticBatch(
            states=torch.cat([states[:-1].flatten(0, 1), between]),
            value_targets=torch.cat([value_targets.flatten(0, 1), after_dice]),
            variates=torch.cat([variates, variates.new_zeros(len(between), *variates.shape[1:])]),
            errors=torch.cat([errors.flatten(0, 1), torch.zeros_like(after_dice)]),
        )
        return self.policy_batch(choices, luck_weights, advantages), for_critic

    def _shuffled(self, count: int, minibatches: int) -> list[Tensor]:
        """The rows of each minibatch, for all the epochs."""
        orders = [
            torch.randperm(count).to(self.settings.device) for _ in range(self.settings.epochs)
        ]
        return [rows for order in orders for rows in order.tensor_split(minibatches)]

    def _update_policy(self, decisions: PolicyBatch, minibatches: list[Tensor]) -> dict[str, float]:
        entropy_bonus = self._softness.entropy
        totals = torch.zeros(3, device=self.settings.device)
        for rows in minibatches:
            batch = PolicyBatch(*(column.index_select(0, rows) for column in decisions))
            log_probabilities = self.policy.log_probabilities(batch.observations, batch.masks)
            changes = log_probabilities - batch.old_log_probabilities.T
            ratios = changes.gather(0, batch.actions[None])[0].exp()
            probabilities = log_probabilities.exp()
            entropy = -(probabilities * log_probabilities).sum()
            loss = self.policy_loss(batch, log_probabilities, ratios) - entropy_bonus * entropy
            if self.settings.magnet:
                magnet = self.average.log_probabilities(batch.observations, batch.masks)
                loss += self.settings.magnet * (probabilities * (log_probabilities - magnet)).sum()
            # Over the full size, so that a short last batch takes a short step.
            descend(self._policy_optimiser, loss / self.settings.batch_size)
            with torch.no_grad():
                totals += torch.stack([loss, entropy, (probabilities * changes).sum()])
        means = totals / sum(map(len, minibatches))
        return dict(zip(("policy_loss", "entropy", "kl"), means.tolist(), strict=True))

    def _update_critic(self, states: CriticBatch, minibatches: list[Tensor]) -> float:
        total = 0.0
        for rows in minibatches:
            batch = CriticBatch(*(column.index_select(0, rows) for column in states))
            values, luck_weights = self.critic(batch.states)
            luck = self.critic.luck(luck_weights, batch.variates)
            value_loss = (values - batch.value_targets).square().sum() / values.shape[1]
            luck_loss = (luck - batch.errors).square().sum() / values.shape[1]
            descend(self._critic_optimiser, (value_loss + luck_loss) / self.settings.batch_size)
            total += value_loss.item()
        return total / sum(map(len, minibatches))
