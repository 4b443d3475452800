"""What NFSP adds to DQN: the average policy, and its reservoir."""

from typing import Any

import numpy as np
import torch

from hotdog_env.support.common import Array
from hotdog_train.algorithms.common.base import descend
from hotdog_train.algorithms.common.games import Decisions
from hotdog_train.algorithms.common.networks import Perceptron
from hotdog_train.algorithms.dqn.learner import DQN
from hotdog_train.algorithms.dqn.replay import Memory
from hotdog_train.algorithms.nfsp import NFSPSettings


class NFSP(DQN):
    """The algorithm `nfsp`. Its reservoir is saved, since the agent is its average."""

    settings: NFSPSettings
    head = "softmax"

    def __init__(self, settings: NFSPSettings) -> None:
        super().__init__(settings)
        self._policy_optimiser = self.add_optimiser("policy", self.policy)
        self._reservoir = Memory(settings.buffer_size, reservoir=True)
        self._responding = np.zeros((settings.tables, settings.num_players), np.bool_)

    def new_q_network(self) -> Perceptron:
        """The best response has a network of its own."""
        return self.new_network()

    def reset(self, seed: int) -> None:
        """Deal new games."""
        super().reset(seed)
        self.games_ended(np.ones(self.settings.tables, np.bool_))

    def games_ended(self, ended: Array) -> None:
        """Draw which seats of the new games play the best response."""
        draws = self.random.random((ended.sum(), self.settings.num_players))
        self._responding[ended] = draws < self.settings.anticipation

    def behaviour(self, decisions: Decisions, exploration: float) -> Array:
        """(n, 5): the agent's probabilities, or the best response's."""
        with torch.no_grad():
            observations = self.tensor(decisions.observations)
            logs = self.policy.log_probabilities(observations, self.tensor(decisions.masks))
        probabilities = logs.T.exp().cpu().double().numpy()
        responding = self._responding[decisions.rows, decisions.seats]
        responses = Decisions(*(column[responding] for column in decisions))
        probabilities[responding] = super().behaviour(responses, exploration)
        # Only the best actions are imitated, not the exploring ones.
        best = probabilities[responding].argmax(axis=1)
        self._reservoir.add([responses.observations, responses.masks, best], self.random)
        return probabilities

    def update(self, updates: int) -> dict[str, float]:
        """Take this many gradient steps on each network."""
        metrics = super().update(updates)
        if not len(self._reservoir):
            return metrics
        total = 0.0
        for _ in range(updates):
            batch = self._reservoir.sample(self.settings.batch_size, self.random)
            observations, masks, actions = map(self.tensor, batch)
            logs = self.policy.log_probabilities(observations, masks)
            loss = -logs.gather(0, actions[None]).mean()
            descend(self._policy_optimiser, loss)
            total += loss.item()
        policy_loss = total / updates
        return {**metrics, "policy_loss": policy_loss, "loss": policy_loss + metrics["loss"]}

    def more_state(self) -> dict[str, Any]:
        """The reservoir."""
        rows = [column[: len(self._reservoir)] for column in self._reservoir.columns]
        return {"reservoir": rows, "offered": self._reservoir.offered}

    def load_tree(self, saved: dict[str, Any]) -> None:
        """Load the networks, and the reservoir."""
        super().load_tree(saved)
        if saved["reservoir"]:
            self._reservoir.add(
                [rows.numpy() for rows in saved["reservoir"]], np.random.default_rng(0)
            )
        self._reservoir.offered = saved["offered"]
