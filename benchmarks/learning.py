"""How strong `hotdog train` gets, and how the algorithms compare.

python benchmarks/learning.py --out runs/learning

Each study is trained from three seeds, into OUT/STUDY/seed-N, and its final agents are scored.
Budgets are in decisions, so that a busy machine changes no figure but the processor's time.
A rerun skips what is finished.
"""

import argparse
import json
import statistics
import time
from pathlib import Path
from typing import NamedTuple

from hotdog_agents import bench, estimate_exploitability, exploit
from hotdog_env.support import write_atomically
from hotdog_train import train

SEEDS = (1, 2, 3)  # the recipes were chosen on seed 100
GAMES = 120_000
ROUNDS = 200  # for the quick estimate
ALGORITHMS = ("ppo", "mmd", "nfsp", "dqn", "maskable-ppo")
BASELINE_STEPS = 1_200_000
BASELINE_POINTS = 3


class Study(NamedTuple):
    rules: str
    players: int
    steps: int
    algo: str = "ppo"
    keep_every: int | None = None  # if so, `hotdog compare` gives its exact curve


STUDIES = {
    "no-refill-short": Study("no-refill", 2, 7_000_000),
    "no-refill-long": Study("no-refill", 2, 60_000_000),
    "poker-long": Study("poker", 2, 15_000_000),
    "standard-3": Study("standard", 3, 22_000_000),
    "standard-4": Study("standard", 4, 22_000_000),
} | {
    f"{rules}/{algo}": Study(rules, 2, BASELINE_STEPS, algo, BASELINE_STEPS // BASELINE_POINTS)
    for rules in ("poker", "no-refill")
    for algo in ALGORITHMS
}


def score(study: Study, agent: Path) -> dict[str, float]:
    if study.keep_every is not None:
        return {"quick estimate": estimate_exploitability(agent, study.rules, rounds=ROUNDS)}
    if study.players == 2:
        return {"exploitability": exploit(agent, study.rules).exploitability}
    table = [agent, *["trained@0.1"] * (study.players - 1)]
    own = bench(table, study.rules, study.players, games=GAMES).agents[0]
    return {"wins at a table of trained@0.1": own.win_rate, "the interval's low end": own.low}


def result(study: Study, seed: int, folder: Path) -> dict[str, float]:
    stored = folder.with_suffix(".json")
    if not stored.exists():
        began = time.process_time()
        run = train(
            folder,
            resume=(folder / "settings.json").exists(),
            rules=study.rules,
            num_players=study.players,
            algo=study.algo,
            steps=study.steps,
            seed=seed,
            eval_every=study.keep_every,
            keep_every=study.keep_every,
            judge=False,
        )
        if run.interrupted:
            raise SystemExit("Stopped. Run it again to go on.")
        found = {"processor seconds": time.process_time() - began}
        write_atomically(stored, json.dumps(found | score(study, run.agent)))
    figures: dict[str, float] = json.loads(stored.read_text())
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES, metavar="STUDY")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    flags = parser.parse_args()
    for name in flags.only:
        results = [
            result(STUDIES[name], seed, flags.out / name / f"seed-{seed}") for seed in flags.seeds
        ]
        print(name)
        for figure in results[0]:
            values = [found[figure] for found in results]
            by_seed = ", ".join(f"{value:.4g}" for value in values)
            print(f"  {figure}: {statistics.median(values):.4g} (by seed: {by_seed})", flush=True)


if __name__ == "__main__":
    main()
