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

NUM_ACTIONS = 5
MASKED_LOGIT = -1e9  # finite, so that the entropy is not NaN

env = BatchEnv(args.tables, num_players=2)
step = env.reset(seed=args.seed)
tables, seats, features = step.observations.shape


def perceptron(outputs: int) -> nn.Sequential:
    hidden = 64
    return nn.Sequential(
        nn.Linear(features, hidden),
        nn.ReLU(),
        nn.Linear(hidden, hidden),
        nn.ReLU(),
        nn.Linear(hidden, outputs),
    )


actor = perceptron(NUM_ACTIONS)
critic = perceptron(1)
optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()])


def policy(observations: torch.Tensor, masks: torch.Tensor) -> Categorical:
    return Categorical(logits=actor(observations).masked_fill(masks == 0, MASKED_LOGIT))


# One rollout, by step, table and seat. There is one more observation, to bootstrap from.
shape = (args.rollout, tables, seats)
observations = torch.zeros(args.rollout + 1, tables, seats, features)
masks = torch.zeros(*shape, NUM_ACTIONS)
actions = torch.zeros(shape, dtype=torch.int64)
log_probs = torch.zeros(shape)
rewards = torch.zeros(shape)
continues = torch.zeros(args.rollout, tables, 1)  # 0 where the step ended a game

updates = max(args.steps // (args.tables * args.rollout), 1)
for update in range(updates):
    optimiser.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)

    # Play. Every seat is the same policy; an idle one has a single legal move, and so no gradient.
    with torch.no_grad():
        for t in range(args.rollout):
            observations[t] = torch.from_numpy(step.observations)
            masks[t] = torch.from_numpy(step.masks)
            distribution = policy(observations[t], masks[t])
            actions[t] = distribution.sample()
            log_probs[t] = distribution.log_prob(actions[t])
            step = env.step(actions[t].numpy())
            rewards[t] = torch.from_numpy(step.rewards)
            continues[t, :, 0] = torch.from_numpy(~(step.terminated | step.truncated))
        observations[-1] = torch.from_numpy(step.observations)
        values = critic(observations).squeeze(-1)

    # Generalised advantage estimation, undiscounted.
    advantages = torch.zeros(shape)
    next_advantage = 0
    for t in reversed(range(args.rollout)):
        onward = values[t + 1] + args.gae_lambda * next_advantage
        advantages[t] = rewards[t] + continues[t] * onward - values[t]
        next_advantage = advantages[t]
    returns = advantages + values[:-1]

    # Learn. A minibatch indexes the first three axes, and so has a row for each decision.
    for shuffled in torch.randperm(actions.numel()).chunk(args.minibatches):
        rows = torch.unravel_index(shuffled, shape)
        seen = observations[rows]
        distribution = policy(seen, masks[rows])
        ratio = (distribution.log_prob(actions[rows]) - log_probs[rows]).exp()
        clipped_ratio = ratio.clamp(1 - args.clip, 1 + args.clip)
        policy_loss = -torch.minimum(ratio * advantages[rows], clipped_ratio * advantages[rows])
        value_loss = (critic(seen).squeeze(-1) - returns[rows]).square()
        loss = (value_loss + policy_loss - args.entropy * distribution.entropy()).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

print(f"wins {bench([TorchPolicy(actor), 'random']).agents[0].win_rate:.1%} against random")
