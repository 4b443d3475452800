"""Write a learner of your own, and let `train` measure, save and resume it.

python examples/own_algorithm.py --out runs/reinforce --rules no-refill --minutes 1

From this folder, the command can run it too: hotdog train --algo own_algorithm:Reinforce --out RUN
"""

import dataclasses
from typing import Any

import numpy as np
import torch
from torch import nn

from hotdog_env import BatchEnv
from hotdog_train import TrainSettings, run_script, setting, train


class Reinforce:
    """REINFORCE by self-play: one game at each table, and then one gradient step."""

    @dataclasses.dataclass
    class Settings:
        """Each is a flag, a keyword of `train`, and an attribute of `settings` below."""

        tables: int = setting(128, "games in one gradient step", low=1)
        learning_rate: float = 0.005
        entropy: float = setting(0.1, "the bonus at the start; it falls to nothing", low=0)

    def __init__(self, settings: TrainSettings) -> None:
        self.steps = 0
        self.settings = settings
        self.games = BatchEnv(
            settings.tables, num_players=settings.num_players, rules=settings.rules
        )
        features = self.games.reset(seed=0).observations.shape[-1]
        self.policy = nn.Sequential(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 5))
        self.optimiser = torch.optim.Adam(self.policy.parameters(), settings.learning_rate)

    def begin(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def iterate(self, done: float, limit: int) -> dict[str, float]:
        step = self.games.reset(seed=int(self.random.integers(2**62)))
        playing = np.ones(self.settings.tables, bool)  # still in its first game
        returns = np.zeros(step.masks.shape[:2], np.float32)  # (tables, seats)
        log_chances = torch.zeros(returns.shape)  # of all that each seat has done
        entropies = torch.zeros(returns.shape)
        while playing.any():
            logits = self.policy(torch.tensor(step.observations))
            legal_logits = logits.masked_fill(torch.tensor(step.masks) == 0, -torch.inf)
            choice = torch.distributions.Categorical(logits=legal_logits, validate_args=False)
            actions = choice.sample()
            counted = torch.tensor(playing)[:, None]
            log_chances = log_chances + choice.log_prob(actions) * counted
            entropies = entropies + choice.entropy() * counted
            self.steps += int((step.masks[playing].sum(axis=-1) > 1).sum())
            step = self.games.step(actions.numpy())
            returns[playing] += step.rewards[playing]
            playing &= ~(step.terminated | step.truncated)

        # Without the bonus, it soon settles on one move for every position, and learns no more.
        bonus = self.settings.entropy * (1 - done)
        loss = -(log_chances * torch.tensor(returns) + bonus * entropies).mean()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return {"policy_loss": loss.item()}

    def agent(self) -> nn.Module:
        return self.policy

    def state(self) -> dict[str, np.ndarray]:
        """The weights alone, so after a resume Adam starts afresh."""
        return {name: weights.numpy() for name, weights in self.policy.state_dict().items()}

    def load(self, state: dict[str, np.ndarray]) -> None:
        self.policy.load_state_dict({name: torch.tensor(array) for name, array in state.items()})


def main(**arguments: Any) -> None:
    first, *_, last = train(**arguments).metrics
    print(f"It began by winning {first['win_rate']:.1%}, and now wins {last['win_rate']:.1%}.")


if __name__ == "__main__":
    run_script(main, algo=Reinforce)
