"""A population of masked DQN agents in AgileRL, whose hyperparameters evolve as they learn."""

import argparse

import gymnasium
import numpy as np
import torch
from agilerl.algorithms import DQN
from agilerl.components.replay_buffer import ReplayBuffer
from agilerl.hpo.mutation import Mutations
from agilerl.hpo.tournament import TournamentSelection
from agilerl.training.train_off_policy import train_off_policy

from hotdog_agents import bench
from hotdog_train import TorchPolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000, help="of each agent")
parser.add_argument("--population", type=int, default=2)
args = parser.parse_args()
torch.set_num_threads(1)  # the networks are too small to gain from more

GENERATIONS = 4

# AgileRL finds the masks in the infos. It stores every step, so none may be a mere restart.
envs = gymnasium.make_vec(
    "hotdog_env:HotDog-v1", num_envs=256, shaping=0.05, flat=True, autoreset_mode="SameStep"
)
envs.reset(seed=0)
selection = TournamentSelection(tournament_size=2, elitism=True, population_size=args.population)
mutation = Mutations(
    no_mutation=0.5,
    rl_hp=0.5,
    architecture=0,
    new_layer_prob=0,
    parameters=0,
    activation=0,
    mutate_elite=False,
    rand_seed=0,  # it seeds torch and NumPy too
)
population = DQN.population(
    args.population,
    envs.single_observation_space,
    envs.single_action_space,
    net_config={"encoder_config": {"hidden_size": [64]}, "head_config": {"hidden_size": [64]}},
    batch_size=256,
    lr=1e-3,
    learn_step=64,
    gamma=0.9,
    tau=0.05,
)
population, fitnesses = train_off_policy(
    envs,
    "HotDog-v1",
    "DQN",
    population,
    ReplayBuffer(100_000),
    max_steps=args.steps,
    evo_steps=args.steps // GENERATIONS,
    eps_decay=0.95,
    eps_end=0.1,
    selection_strategy=selection,
    mutation=mutation,
    verbose=False,
)

learned = TorchPolicy(population[np.argmax(fitnesses)].actor, greedy=True)
print(f"wins {bench([learned, 'random']).agents[0].win_rate:.1%} against random")
