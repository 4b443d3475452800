"""How long a user waits, beside release 0.2.0. It needs the project's git history.

python benchmarks/waits.py [first-step exact sampled]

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

RELEASE = "94d341a"
CHECKOUT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = (".", "agents", "train", "app")
TURNS = 3  # of each first step; the judges run once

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
JUDGE_SETUP = """
import dataclasses, inspect
from hotdog_agents import exploit
from hotdog_env import Rules
afresh = {"resume": False} if "resume" in inspect.signature(exploit).parameters else {}
"""
JUDGE = """
found = exploit({agent!r}, {rules}, gap=0.01, minutes={minutes}, **afresh)
said = f"{{found.lower:.4f}} to {{found.upper:.4f}}"
"""
# A network cannot see that the track is short, so `trained` warms the cache on one as well as any.
SHORT_TRACK = "dataclasses.replace(Rules.load({!r}), kennel=3, bones=()), allow_other_rules=True"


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
        verdict(f"{interface}, empty cache, over the release's processor time", share, 0.4, False)


def judge(trees: Trees, preset: str, minutes: float) -> dict[str, Timing]:
    agent = f"trained:{preset}"  # the same network in both trees
    timings = {}
    for name, tree in trees.items():
        short_track = SHORT_TRACK.format(preset)
        tree.run(JUDGE.format(agent=agent, rules=short_track, minutes=0), JUDGE_SETUP)
        tree.forget("hotdog")
        work = JUDGE.format(agent=agent, rules=repr(preset), minutes=minutes)
        timings[name] = [tree.run(work, JUDGE_SETUP)]
    return show(agent, timings)


def exact(trees: Trees) -> None:
    release, checkout = judge(trees, "no-refill", minutes=10).values()
    verdict("the exact judge, over the release's time", checkout.wall / release.wall, 0.5, False)


def sampled(trees: Trees) -> None:
    _, checkout = judge(trees, "young", minutes=0.5).values()
    lower, upper = map(float, checkout.said.split(" to "))
    verdict("the sampled judge's bounds, apart", 100 * (upper - lower), 1, False, "%")


def unpack_release(folder: Path) -> Path:
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=CHECKOUT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


if __name__ == "__main__":
    parts = {"first-step": first_step, "exact": exact, "sampled": sampled}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sources = {"release": unpack_release(folder), "checkout": CHECKOUT}
        both = {name: Tree(source, folder / f"{name}-caches") for name, source in sources.items()}
        for part in sys.argv[1:] or parts:
            parts[part](both)
