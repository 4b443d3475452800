"""SuperSuit turns copies of the Parallel environment into one vector, for one shared policy."""

import argparse

import numpy as np
import pettingzoo
import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

import hotdog_env  # noqa: F401  (registers the game)
from hotdog_agents import bench

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=400_000, help="over all seats, idle ones too")
args = parser.parse_args()

seats = supersuit.pettingzoo_env_to_vec_env_v1(
    pettingzoo.make("parallel", "hotdog_v1", shaping=0.05, flat=True)
)
envs = supersuit.concat_vec_envs_v1(seats, 64, base_class="stable_baselines3")

# SuperSuit's vector has no `seed`, so PPO(seed=) fails. Seed torch and the copies by hand.
set_random_seed(0)
first, _ = envs.venv.reset(seed=0)
print(f"64 copies start {len(np.unique(first[::2], axis=0))} different games")

settings = {"n_steps": 32, "batch_size": 1024, "n_epochs": 4, "learning_rate": 1e-3}
model = PPO("MlpPolicy", envs, gamma=1.0, gae_lambda=0.8, ent_coef=0.01, **settings)
model.learn(args.steps)
model.save("shared.zip")

print(f"wins {bench(['shared.zip', 'random']).agents[0].win_rate:.1%} against random")
