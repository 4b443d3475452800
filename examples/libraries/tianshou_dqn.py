"""Masked DQN in Tianshou, on the one-seat environment."""

import argparse

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from hotdog_agents import bench
from hotdog_env.tianshou import tianshou_env
from hotdog_train import TorchPolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=60_000)
args = parser.parse_args()
torch.manual_seed(0)
np.random.seed(0)

envs = DummyVectorEnv([lambda: tianshou_env(opponents=["threshold:6"], shaping=0.05)] * 16)
envs.seed(0)
observation_space = tianshou_env().observation_space["obs"]
action_space = envs.action_space[0]

net = Net(state_shape=observation_space.shape, action_shape=action_space.n, hidden_sizes=[128, 128])
policy = DiscreteQLearningPolicy(model=net, action_space=action_space, eps_training=0.2)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.95, target_update_freq=50)
collector = Collector(dqn, envs, VectorReplayBuffer(100_000, len(envs)), exploration_noise=True)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=args.steps,
        collection_step_num_env_steps=256,
        update_step_num_gradient_steps_per_sample=0.03,
        batch_size=512,
        show_progress=False,
        verbose=False,
    )
)

learned = TorchPolicy(lambda observations: net(observations)[0], greedy=True)
print(f"wins {bench([learned, 'random']).agents[0].win_rate:.1%} against random")
