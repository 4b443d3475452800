"""Stable-Baselines3's stock PPO, which knows nothing of masks: masked moves are replaced."""

import argparse

from stable_baselines3 import PPO

from hotdog_agents import bench
from hotdog_env.sb3 import HotDogVecEnv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=500_000)
args = parser.parse_args()

envs = HotDogVecEnv(256, opponents=["threshold:6"], shaping=0.05, flat=True)
model = PPO(
    "MlpPolicy",
    envs,
    n_steps=16,
    batch_size=1024,
    n_epochs=4,
    learning_rate=1e-3,
    gamma=1.0,
    gae_lambda=0.8,
    ent_coef=0.01,
    seed=0,
)
model.learn(args.steps)
model.save("ppo.zip")

print(f"wins {bench(['ppo.zip', 'random']).agents[0].win_rate:.1%} against random")
