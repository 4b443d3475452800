"""PPO by self-play in plain PyTorch, straight on BatchEnv, in one file that reads top to bottom."""

import argparse

import torch
from torch import nn
from torch.distributions import Categorical

from hotdog_agents import bench
from hotdog_env import BatchEnv
from hotdog_train import TorchPolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1_000_000, help="of all tables together")
parser.add_argument("--tables", type=int, default=512, help="games played side by side")
parser.add_argument("--rollout", type=int, default=16, help="steps of each table between updates")
parser.add_argument("--minibatches", type=int, default=8, help="gradient steps in each update")
parser.add_argument("--learning-rate", type=float, default=3e-3, help="falls to 0 over the run")
parser.add_argument("--gae-lambda", type=float, default=0.7, help="how far advantages look ahead")
parser.add_argument("--clip", type=float, default=0.2, help="how far a probability may move")
parser.add_argument("--entropy", type=float, default=0.01, help="the bonus for mixing")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
print(vars(args))
torch.manual_seed(args.seed)

batch = BatchEnv(args.tables, num_players=2)
step = batch.reset(seed=args.seed)
width = step.observations.shape[-1]
actor, critic = (
    nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, out))
    for out in (5, 1)
)
optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()])


def policy(observations: torch.Tensor, masks: torch.Tensor) -> Categorical:
    return Categorical(logits=actor(observations).masked_fill(masks == 0, -1e9))


updates = max(args.steps // (args.tables * args.rollout), 1)
for update in range(updates):
    optimiser.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)

    # Play. Every seat is the same policy; an idle one has a single legal move, and so no gradient.
    rows, rewards, going_on = [], [], []
    with torch.no_grad():
        for _ in range(args.rollout):
            observations, masks = torch.from_numpy(step.observations), torch.from_numpy(step.masks)
            spread = policy(observations, masks)
            actions = spread.sample()
            rows.append((observations, masks, actions, spread.log_prob(actions)))
            step = batch.step(actions.numpy())
            rewards.append(torch.from_numpy(step.rewards))
            going_on.append(torch.from_numpy(~(step.terminated | step.truncated))[:, None])
        columns = [torch.stack(column) for column in zip(*rows, strict=True)]
        values = critic(torch.cat([columns[0], torch.from_numpy(step.observations)[None]]))[..., 0]

    # Advantages, undiscounted.
    advantages, ahead = torch.zeros_like(values[:-1]), 0
    for t in reversed(range(args.rollout)):
        onward = values[t + 1] + args.gae_lambda * ahead
        ahead = advantages[t] = rewards[t] + going_on[t] * onward - values[t]
    columns = [column.flatten(0, 2) for column in (*columns, advantages, advantages + values[:-1])]

    # Learn.
    for some in torch.randperm(len(columns[0])).chunk(args.minibatches):
        observations, masks, actions, old_logs, gains, returns = (c[some] for c in columns)
        spread = policy(observations, masks)
        ratios = (spread.log_prob(actions) - old_logs).exp()
        surrogate = torch.minimum(
            ratios * gains, ratios.clamp(1 - args.clip, 1 + args.clip) * gains
        )
        errors = (critic(observations)[:, 0] - returns).square()
        optimiser.zero_grad()
        (errors - surrogate - args.entropy * spread.entropy()).mean().backward()
        optimiser.step()

print(f"wins {bench([TorchPolicy(actor), 'random']).agents[0].win_rate:.1%} against random")
