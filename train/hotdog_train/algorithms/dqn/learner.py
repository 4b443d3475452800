"""DQN's acting and learning."""

import copy
import math

import numpy as np
import torch
from torch import Tensor

from hotdog_agents.policies.networks.network import Network
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array
from hotdog_train.algorithms.common.base import BuiltIn, descend
from hotdog_train.algorithms.common.games import Decisions, TrainingGames
from hotdog_train.algorithms.common.networks import Perceptron, move_toward
from hotdog_train.algorithms.dqn import DQNSettings
from hotdog_train.algorithms.dqn.replay import Memory, TransitionMaker

EXPLORING_SHARE = 0.15  # of the run, over which exploration falls from 1
TARGET_STEP = 0.02  # how far the target network follows at each gradient step
REPLAYS = 2  # how often a decision is learnt from, for each epoch
LOGITS_TO_VALUES = 0.02  # a policy's logits are about fifty times its actions' advantages
REPLAY_STREAM = 1  # added to the seed's key, to keep these draws apart from the opponents'


def best_legal(values: Tensor, masks: Tensor) -> Tensor:
    """(n,) the legal action of highest value, from (n, 5) values and masks."""
    return values.masked_fill(masks == 0, -torch.inf).argmax(dim=1)


class DQN(BuiltIn):
    """The algorithm `dqn`. The replay memory is not saved, and refills after a stop."""

    settings: DQNSettings
    head = "greedy"

    def __init__(self, settings: DQNSettings) -> None:
        super().__init__(settings, kept_decisions=settings.buffer_size)
        self.q_network = self.new_q_network()
        self.target = copy.deepcopy(self.q_network).requires_grad_(False)
        self.networks["target"] = self.target
        self._q_optimiser = self.add_optimiser("q_network", self.q_network)
        self._games = TrainingGames(settings, self.opponents)
        self._transitions = TransitionMaker(
            settings.tables, settings.num_players, self.layout.width
        )
        self._replay = Memory(max(settings.buffer_size, 2 * settings.tables))

    def new_q_network(self) -> Perceptron:
        """The network of action values, which here is the policy itself."""
        return self.policy

    def start_from(self, network: Network) -> None:
        """Start from action values that rank the actions as this network does."""
        super().start_from(network)
        self.q_network.load_network(network)
        if network.head != "greedy":
            with torch.no_grad():
                for weights in self.q_network.head.parameters():
                    weights.mul_(LOGITS_TO_VALUES)
        self.target.load_state_dict(self.q_network.state_dict())

    def reset(self, seed: int) -> None:
        """Deal new games."""
        self._games.reset(seed)
        self.random = np.random.default_rng([seed, REPLAY_STREAM])
        self._transitions.forget()

    def learn(self, done: float, limit: int) -> dict[str, float]:
        """Play one rollout, of at most `limit` decisions, and learn from the replay memory."""
        settings = self.settings
        exploration = settings.exploration
        if settings.init is None:
            exploration = max(exploration, 1 - done / EXPLORING_SHARE)
        if self._games.change_rules():
            self._transitions.forget()
        count = 0
        for _ in range(settings.rollout):
            decisions = self._games.decisions()
            outcome = self._games.step(self.behaviour(decisions, exploration))
            self._replay.add(self._transitions.step(decisions, outcome), self.random)
            self.games_ended(outcome.ended)
            count = min(count + len(decisions.rows), limit)
            if count == limit:
                break
        self.steps += count
        updates = math.ceil(REPLAYS * settings.epochs * count / settings.batch_size)
        return self.update(updates) if updates and len(self._replay) else {}

    def behaviour(self, decisions: Decisions, exploration: float) -> Array:
        """(n, 5): the best legal action, but for a chance of any legal one."""
        with torch.no_grad():
            values = self.q_network(self.tensor(decisions.observations))
        greedy = one_hot(best_legal(values, self.tensor(decisions.masks)).cpu().numpy())
        uniform = decisions.masks / decisions.masks.sum(axis=1, keepdims=True)
        mixed: Array = (1 - exploration) * greedy + exploration * uniform
        return mixed

    def games_ended(self, ended: Array) -> None:
        """Is told, by (tables,) flags, where new games have begun."""

    def targets(self, rewards: Tensor, next_observations: Tensor, next_masks: Tensor) -> Tensor:
        """(n,) the rewards, plus the target network's value of the best legal action after."""
        with torch.no_grad():
            best = best_legal(self.q_network(next_observations), next_masks)
            onward: Tensor = self.target(next_observations).gather(1, best[:, None])[:, 0]
            return rewards + onward * next_masks.any(dim=1)

    def update(self, updates: int) -> dict[str, float]:
        """Take this many gradient steps."""
        total = 0.0
        for _ in range(updates):
            batch = self._replay.sample(self.settings.batch_size, self.random)
            observations, actions, *what_followed = map(self.tensor, batch)
            values = self.q_network(observations).gather(1, actions[:, None])[:, 0]
            # Squared error, not Huber's, since a chance to win is a mean.
            loss = (values - self.targets(*what_followed)).square().mean()
            descend(self._q_optimiser, loss)
            move_toward(self.target, self.q_network, TARGET_STEP)
            total += loss.item()
        return {"loss": total / updates, "value_loss": total / updates}
