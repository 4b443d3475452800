"""Sweep training settings and seeds over Ray. The agents come back as bytes: no disk is shared."""

import argparse
import os
import tempfile
from pathlib import Path

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
if "RAY_ADDRESS" not in os.environ:
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray reads this on import: loopback only

import ray

from hotdog_agents import bench, ray_cluster
from hotdog_train import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=500_000, help="for each run")
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--entropies", type=float, nargs="+", default=[0.01, 0.1])
parser.add_argument("--out", type=Path, default=Path("runs/sweep"))
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists: choose another --out")


@ray.remote(num_cpus=1)
def one_run(**settings: float) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return train(folder, threads=1, **settings).agent.read_bytes()


with ray_cluster():
    runs = {
        entropy: [
            one_run.remote(entropy=entropy, seed=s, steps=args.steps) for s in range(args.seeds)
        ]
        for entropy in args.entropies
    }
    args.out.mkdir(parents=True)
    for entropy, pending in runs.items():
        files = [args.out / f"entropy-{entropy}-seed-{s}.safetensors" for s in range(args.seeds)]
        for file, agent in zip(files, ray.get(pending), strict=True):
            file.write_bytes(agent)
        mean = bench(["random"], runs=files, ray=True).interquartile_mean
        bounds = f"{mean.low:.1%} to {mean.high:.1%}"
        print(f"entropy {entropy}: wins {mean.value:.1%} against random ({bounds})")
