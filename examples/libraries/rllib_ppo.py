"""Multi-agent PPO with masks in RLlib: one shared policy, sampled by remote env runners."""

import argparse
import os

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
if "RAY_ADDRESS" not in os.environ:
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray reads this on import: loopback only

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec

from hotdog_agents import bench, ray_cluster
from hotdog_train import TorchPolicy
from hotdog_train.rllib import HotDogMultiAgentEnv, MaskedModule

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=40_000, help="openings of fists and die picks")
parser.add_argument("--runners", type=int, default=2)
args = parser.parse_args()

PATIENCE = 3600  # seconds; on a busy machine, RLlib would drop a batch after a minute
batch = min(2000, args.steps)
config = (
    PPOConfig()
    .environment(HotDogMultiAgentEnv, env_config={"shaping": 0.05})
    .env_runners(
        num_env_runners=args.runners, num_envs_per_env_runner=16, sample_timeout_s=PATIENCE
    )
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"hidden": [64, 64]}))
    .training(gamma=1.0, lambda_=0.7, lr=2e-3, entropy_coeff=0.01, use_kl_loss=False)
    .training(train_batch_size_per_learner=batch, minibatch_size=500, num_epochs=4)
    .debugging(seed=0)
)

with ray_cluster(num_cpus=args.runners + 1):
    algorithm = config.build_algo()
    for _ in range(args.steps // batch):
        algorithm.train()
    learned = TorchPolicy(algorithm.get_module("shared").actor)
    algorithm.stop()

print(f"wins {bench([learned, 'random']).agents[0].win_rate:.1%} against random")
