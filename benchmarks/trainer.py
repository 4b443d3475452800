"""What a second core is worth to `hotdog train`, on an idle machine and on a busy one.

python benchmarks/trainer.py
"""

import multiprocessing

from hotdog_env.support.common import cores
from hotdog_train import TrainSettings
from hotdog_train.runs.agents import make_algorithm
from hotdog_train.runs.borrowing import borrowed_torch
from timing import Work, describe_machine, rates, verdict

SETTINGS = {"rules": "no-refill", "minutes": 10}


def iterations(threads: int) -> Work:
    algorithm = make_algorithm(TrainSettings(**SETTINGS, threads=threads))
    algorithm.begin(seed=0)

    def iterate() -> int:
        before = algorithm.steps
        algorithm.iterate(done=0.5, limit=2**62)
        return algorithm.steps - before

    return iterate


def gain(machine: str) -> float:
    with borrowed_torch(TrainSettings(**SETTINGS)):
        found = rates({"one": iterations(1), "two": iterations(2)}, turns=15, seconds=1)
    print(f"{machine}: {found['one']:,.0f} decisions a second, and with two {found['two']:,.0f}")
    return found["two"] / found["one"]


def spin() -> None:
    while True:
        pass


if __name__ == "__main__":
    describe_machine()
    verdict("two threads over one", gain("idle"), 1.5)
    for _ in range(cores()):
        multiprocessing.Process(target=spin, daemon=True).start()
    verdict("the same, with every core busy", gain("busy"), 0.9)
