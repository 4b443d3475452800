"""Offline RL from a Minari data set: clone `optimal` from its games, and have the clone judged."""

import argparse

import minari
import numpy as np
import torch
from torch import nn

from hotdog_agents import bench, exploit
from hotdog_agents.minari import create_dataset
from hotdog_train import save_agent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dataset", default="hotdog/optimal-v0", help="made if it is not there yet")
parser.add_argument("--rules", default="no-refill", help="of a new data set")
parser.add_argument("--games", type=int, default=4000, help="in a new data set")
parser.add_argument("--steps", type=int, default=10_000, help="gradient steps")
parser.add_argument("--out", default="clone.safetensors", help="the agent file to write")
args = parser.parse_args()
torch.manual_seed(0)
torch.set_num_threads(1)  # the network is too small to gain from more

BATCH_SIZE = 512
HIDDEN = 128
HELD_OUT = 10  # one deal in so many

if args.dataset not in minari.list_local_datasets():
    create_dataset(args.dataset, ["optimal", "optimal"], args.rules, games=args.games)
dataset = minari.load_dataset(args.dataset)
rules = dataset.recover_environment().unwrapped.rules
print(f"{dataset.id} has {dataset.total_steps:,} decisions in {dataset.total_episodes:,} episodes")

# A row for each decision. An episode's observations and infos end with one more, for its end.
columns = [
    (
        episode.observations["observation"][:-1],
        episode.observations["action_mask"][:-1],
        episode.actions,
        episode.infos["deal"][:-1],
    )
    for episode in dataset
]
observations, masks, actions, deals = (
    torch.from_numpy(np.concatenate(column)) for column in zip(*columns, strict=True)
)
held_out = deals % HELD_OUT == 0  # by deal, as both seats' episodes tell of the same game
training_rows = torch.nonzero(~held_out)[:, 0]

network = nn.Sequential(
    nn.Linear(observations.shape[1], HIDDEN),
    nn.ReLU(),
    nn.Linear(HIDDEN, HIDDEN),
    nn.ReLU(),
    nn.Linear(HIDDEN, masks.shape[1]),
)


def logits(rows):
    return network(observations[rows]).masked_fill(masks[rows] == 0, -torch.inf)


optimiser = torch.optim.AdamW(network.parameters(), lr=1e-2, weight_decay=0.05)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, args.steps)
for _ in range(args.steps):
    rows = training_rows[torch.randint(len(training_rows), (BATCH_SIZE,))]
    loss = nn.functional.cross_entropy(logits(rows), actions[rows])
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    schedule.step()

agreement = (logits(held_out).argmax(dim=1) == actions[held_out]).float().mean()
print(f"it takes the recorded action in {agreement:.1%} of the held-out decisions")
save_agent(network, args.out, rules)

print(f"wins {bench([args.out, 'random'], rules).agents[0].win_rate:.1%} against random")
print(f"exploitability: {exploit(args.out, rules).exploitability:.4f}")
