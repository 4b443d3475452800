"""Train a torch network by self-play on exact policy gradients: no games, no critic, no noise."""

import argparse

import numpy as np
import torch
from torch import nn

from hotdog_agents import TabularGame, exploit
from hotdog_train import TorchPolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=1500)
args = parser.parse_args()
torch.manual_seed(0)

game = TabularGame("poker-hand", num_players=3)
observations = torch.tensor(game.observations())
illegal = torch.tensor(game.masks == 0)
network = nn.Sequential(
    nn.Linear(observations.shape[1], 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 5)
)
optimiser = torch.optim.Adam(network.parameters(), 1e-2, betas=(0.9, 0.99))
schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, args.iterations)

for temperature in np.geomspace(0.1, 0.008, args.iterations):  # of the bonus for entropy
    logs = network(observations).masked_fill(illegal, -1e9).log_softmax(dim=1)
    found = game.evaluate(logs.detach().exp().numpy())
    # With these weights and no bonus, the objective's gradient is that of found.win_chance.
    weights = torch.tensor(found.visits[:, None], dtype=torch.float32)
    soft_values = torch.tensor(found.action_values, dtype=torch.float32) - temperature * logs
    optimiser.zero_grad()
    (-(weights * logs.exp() * soft_values).sum()).backward()
    optimiser.step()
    schedule.step()

found = exploit(TorchPolicy(network), "poker-hand", 3)
print(f"exploitability: {found.exploitability:.5f}")
