"""How long a user waits, beside the last release. It needs the project's git history.

python benchmarks/waits.py [first-step work]

The release and the checkout take turns, each in fresh processes and with caches of its own.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from timing import describe_machine, verdict

RELEASE = "d58c693"
CHECKOUT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = (".", "agents", "train", "app")
TURNS = 3
MOST_SLOWER = 1.05

# `setup` is not timed. `work` leaves in `said` whatever is to be shown beside its time.
PROGRAM = """
import time
said = ""
{setup}
wall, processor = time.perf_counter(), time.process_time()
{work}
print(time.perf_counter() - wall, time.process_time() - processor, said)
"""
FIRST_STEPS = {
    "PettingZoo": """
from hotdog_env import hotdog_v1
env = hotdog_v1.env()
env.reset(seed=0)
for _ in env.agents:  # the fists open once all have answered
    env.last()
    env.step(1)
""",
    "Gymnasium": """
import gymnasium
env = gymnasium.make("hotdog_env:HotDog-v1")
env.reset(seed=0)
env.step(1)
""",
}


SETUP = """
import dataclasses, tempfile, gymnasium, numpy as np
from hotdog_agents import bench, exploit, solve
from hotdog_env import BatchEnv, hotdog_v1
from hotdog_train import train

def batch(steps):
    env = BatchEnv(4096, version="v1")
    step = env.reset(seed=0)
    for _ in range(steps):
        step = env.step(np.ones((4096, 2), np.int64))

def zoo(steps):
    env = hotdog_v1.parallel_env()
    env.reset(seed=0)
    for _ in range(steps):
        env.step(dict.fromkeys(env.agents, 1)) if env.agents else env.reset()

def gym(steps):
    env = gymnasium.make("hotdog_env:HotDog-v1")
    env.reset(seed=0)
    for _ in range(steps):
        if any(env.step(1)[2:4]):
            env.reset()

def learn(steps):
    with tempfile.TemporaryDirectory() as folder:
        train(folder, rules="no-refill", steps=steps, eval_every=steps, judge=False)
"""
# By name: what loads the kernels, and the work that is timed.
WORK = {
    "BatchEnv": ("batch(1)", "batch(4000)"),
    "PettingZoo": ("zoo(9)", "zoo(100_000)"),
    "Gymnasium": ("gym(99)", "gym(20_000)"),
    "the judge": ("exploit('trained', 'poker-short')", "exploit('trained', 'poker', resume=False)"),
    "the solver": ("solve('no-refill', cache=False)", "solve('no-refill', cache=False)"),
    "training": ("learn(20_000)", "learn(400_000)"),
}


class Timing(NamedTuple):
    wall: float
    processor: float
    said: str


class Tree:
    """One copy of the source, with its own caches."""

    def __init__(self, source: Path, caches: Path) -> None:
        self._caches = caches
        self._environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(str(source / folder) for folder in SOURCE_FOLDERS),
            "NUMBA_CACHE_DIR": str(caches / "numba"),
            "HOTDOG_CACHE_DIR": str(caches / "hotdog"),
        }
        self.run("import hotdog_agents")  # writes the bytecode, as an install does

    def forget(self, cache: str) -> None:
        """Empty the cache `numba` or `hotdog`."""
        shutil.rmtree(self._caches / cache, ignore_errors=True)

    def run(self, work: str, setup: str = "") -> Timing:
        command = [sys.executable, "-P", "-c", PROGRAM.format(setup=setup, work=work)]
        output = subprocess.check_output(command, env=self._environment, text=True)
        wall, processor, said = output.splitlines()[-1].split(" ", 2)
        return Timing(float(wall), float(processor), said)


Trees = Mapping[str, Tree]


def show(what: str, timings: Mapping[str, list[Timing]]) -> dict[str, Timing]:
    """Print each tree's median times, and return them."""
    medians = {}
    for name, found in timings.items():
        walls, processors, said = zip(*found, strict=True)
        median = Timing(statistics.median(walls), statistics.median(processors), said[-1])
        times = f"{median.wall:6.1f} s, {median.processor:6.1f} processor s"
        print(f"{what:<26}{name:<10}{times}  {median.said}")
        medians[name] = median
    return medians


def first_step(trees: Trees) -> None:
    for interface, work in FIRST_STEPS.items():
        empty: dict[str, list[Timing]] = {name: [] for name in trees}
        warm: dict[str, list[Timing]] = {name: [] for name in trees}
        for _ in range(TURNS):
            for name, tree in trees.items():
                tree.forget("numba")
                empty[name].append(tree.run(work))
                warm[name].append(tree.run(work))
        show(f"{interface}, warm cache", warm)
        release, checkout = show(f"{interface}, empty cache", empty).values()
        share = checkout.processor / release.processor
        verdict(
            f"{interface}, empty cache, over the release's processor time",
            share,
            MOST_SLOWER,
            False,
        )


def work(trees: Trees) -> None:
    for what, (warm_up, timed) in WORK.items():
        timings: dict[str, list[Timing]] = {name: [] for name in trees}
        for _ in range(TURNS):
            for name, tree in trees.items():
                timings[name].append(tree.run(timed, SETUP + warm_up))
        release, checkout = show(what, timings).values()
        verdict(
            f"{what}, over the release's time", checkout.wall / release.wall, MOST_SLOWER, False
        )


def unpack_release(folder: Path) -> Path:
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=CHECKOUT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


if __name__ == "__main__":
    parts = {"first-step": first_step, "work": work}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sources = {"release": unpack_release(folder), "checkout": CHECKOUT}
        both = {name: Tree(source, folder / f"{name}-caches") for name, source in sources.items()}
        for part in sys.argv[1:] or parts:
            parts[part](both)
