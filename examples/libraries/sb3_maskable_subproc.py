"""MaskablePPO on one-seat Gymnasium environments, each in a spawned process."""

import argparse

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

from hotdog_agents import bench
from hotdog_train import save_agent


def make_env() -> gymnasium.Env:
    return gymnasium.make("hotdog_env:HotDog-v1", shaping=0.05, flat=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--envs", type=int, default=2, help="about one for each core")
    args = parser.parse_args()

    torch.set_num_threads(1)  # leave the cores to the environments
    envs = SubprocVecEnv([make_env] * args.envs, start_method="spawn")
    settings = {"n_steps": 512, "batch_size": 256, "n_epochs": 4, "learning_rate": 2e-3}
    model = MaskablePPO("MlpPolicy", envs, gamma=1.0, gae_lambda=0.8, seed=0, **settings)
    model.learn(args.steps)
    envs.close()
    save_agent(model, "maskable.safetensors")

    print(f"wins {bench(['maskable.safetensors', 'random']).agents[0].win_rate:.1%} against random")
