"""Multi-agent PPO in TorchRL: masked actors that share weights, and a central critic on state()."""

import argparse

import pettingzoo
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import hotdog_env  # noqa: F401  (registers the game)
from hotdog_agents import bench
from hotdog_train import TorchPolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=20_000, help="openings of fists and die picks")
args = parser.parse_args()
torch.manual_seed(0)

game = pettingzoo.make("parallel", "hotdog_v1", shaping=0.05)
env = PettingZooWrapper(game, return_state=True, use_mask=True, categorical_actions=True, seed=0)
features = game.state_space.shape[0]
players = game.max_num_agents

logits = MLP(features, 5, num_cells=[64, 64])  # a layer acts on each seat's row alike
actor = ProbabilisticActor(
    TensorDictModule(logits, [("player", "observation", "observation")], [("player", "logits")]),
    in_keys={"logits": ("player", "logits"), "mask": ("player", "action_mask")},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
values = nn.Sequential(MLP(features, players, num_cells=[64, 64]), nn.Unflatten(-1, (players, 1)))
critic = TensorDictModule(values, ["state"], [("player", "state_value")])

loss = ClipPPOLoss(actor, critic, entropy_coeff=0.003)
loss.set_keys(
    reward=env.reward_key,
    action=env.action_key,
    value=("player", "state_value"),
    done=("player", "done"),
    terminated=("player", "terminated"),
)
loss.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.7)
optimiser = torch.optim.Adam(loss.parameters(), 2e-3)

for batch in Collector(env, actor, frames_per_batch=500, total_frames=args.steps):
    with torch.no_grad():
        loss.value_estimator(batch, params=loss.critic_network_params)
    for _ in range(4):
        for rows in torch.randperm(len(batch)).split(250):
            parts = loss(batch[rows])
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()

print(f"wins {bench([TorchPolicy(logits), 'random']).agents[0].win_rate:.1%} against random")
