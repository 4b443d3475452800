"""How strong `hotdog train` gets, and how fast beside a stock MaskablePPO.

python benchmarks/learning.py --out runs/learning

Each row is trained from three seeds, and the median of the final agents' scores is reported. Every
run has one thread, and `--jobs` of them go at once. A rerun skips what is finished.
"""

import argparse
import json
import multiprocessing
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from hotdog_agents import AgentResult, bench, estimate_exploitability, exploit
from hotdog_env.support import write_atomically
from hotdog_train import charts, save_agent, train

SEEDS = (1, 2, 3)  # the recipe was chosen on seed 100
GAMES, SCREENING_GAMES = 100_000, 4_800


class Row(NamedTuple):
    name: str
    rules: str
    players: int
    minutes: float
    seeds: tuple[int, ...] = SEEDS


ROWS = [
    Row("baseline", "no-refill", 2, 10, SEEDS[:1]),
    Row("no-refill", "no-refill", 2, 10),
    Row("one-minute", "no-refill", 2, 1),
    Row("standard-2", "standard", 2, 5),
    Row("standard-3", "standard", 3, 3),
    Row("standard-4", "standard", 4, 3),
]


def train_baseline(row: Row, seed: int, folder: Path) -> list[dict[str, float]]:
    """MaskablePPO with its default settings. Measuring it is not counted in its time."""
    torch.set_num_threads(1)
    game = {"opponents": ["odds"], "rules": row.rules, "flat": True}
    envs = DummyVecEnv([lambda: gymnasium.make("hotdog_env:HotDog-v1", **game)] * 8)
    model, seconds, curve = MaskablePPO("MlpPolicy", envs, seed=seed), 0.0, []
    while seconds < 60 * row.minutes:
        began = time.monotonic()
        model.learn(1, reset_num_timesteps=False)  # one rollout and its update
        seconds += time.monotonic() - began
        save_agent(model, folder / "agent.safetensors", row.rules)
        if not curve or seconds > 1.3 * curve[-1]["seconds"] or seconds >= 60 * row.minutes:
            estimate = estimate_exploitability(folder, row.rules, rounds=50)
            curve.append(
                {"seconds": seconds, "steps": model.num_timesteps, "exploitability": estimate}
            )
    return curve


def learn(job: tuple[Row, int, Path]) -> None:
    row, seed, folder = job
    if (folder / "curve.json").exists():
        return
    if row.name == "baseline":
        curve = train_baseline(row, seed, folder)
    else:
        settings = {"rules": row.rules, "num_players": row.players, "minutes": row.minutes}
        resume = (folder / "settings.json").exists()
        curve = train(folder, seed=seed, threads=1, resume=resume, **settings).metrics
    write_atomically(folder / "curve.json", json.dumps(curve))


def score(row: Row, seed: int, folder: Path) -> dict[str, float]:
    def against(rival: str, games: int) -> AgentResult:
        agents = [folder, *[rival] * (row.players - 1)]
        return bench(agents, row.rules, row.players, games=games, seed=seed).agents[0]

    if row.rules == "no-refill":
        return {"exploitability": exploit(folder, row.rules).exploitability}
    if row.players == 2:
        found = against("optimal", GAMES)
        return {"against optimal": found.win_rate, "its low end": found.low}
    screened = {
        target: against(f"threshold:{target}", SCREENING_GAMES).low for target in range(1, 31)
    }
    hardest = min(screened, key=screened.__getitem__)
    odds, threshold = against("odds", GAMES), against(f"threshold:{hardest}", GAMES)
    return {
        "against odds": odds.win_rate,
        "its low end": odds.low,
        "against the hardest threshold": threshold.win_rate,
        "lowest low end of any threshold": screened[hardest],
    }


def plot(out: Path) -> bytes:
    page, (axes,) = charts.new_figure(7, 4)
    names = {"baseline": "MaskablePPO, default settings", "no-refill": "hotdog train"}
    for row, colour in zip(ROWS, (charts.ORANGE, charts.BLUE), strict=False):
        for seed in row.seeds:
            curve = json.loads((out / f"{row.name}-{seed}" / "curve.json").read_text())
            judged = (at for at in curve if at["seconds"] and "exploitability" in at)
            points = [(at["seconds"], at["exploitability"]) for at in judged]
            label = names[row.name] if seed == SEEDS[0] else None
            axes.loglog(*zip(*points, strict=True), ".-", c=colour, lw=1, label=label)
    axes.set(xlabel="seconds of training, on one core", ylabel="exploitability (quick estimate)")
    axes.set_title("Two players, no refill")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25, which="both")
    axes.legend()
    return charts.to_bytes(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    parser.add_argument("--jobs", type=int, default=2, help="runs at once")
    args = parser.parse_args()
    jobs = [(row, seed, args.out / f"{row.name}-{seed}") for row in ROWS for seed in row.seeds]
    with multiprocessing.get_context("spawn").Pool(args.jobs) as pool:
        pool.map(learn, jobs, chunksize=1)
    write_atomically(args.out / "learning.png", plot(args.out))
    for row in ROWS:
        scores = []
        for _, seed, folder in (job for job in jobs if job[0] == row):
            if not (folder / "score.json").exists():
                steps = json.loads((folder / "curve.json").read_text())[-1]["steps"]
                found = {**score(row, seed, folder), "million decisions": steps / 1e6}
                write_atomically(folder / "score.json", json.dumps(found))
            scores.append(json.loads((folder / "score.json").read_text()))
        print(f"{row.name}, {row.minutes:g} min")
        for name in scores[0]:
            each = [found[name] for found in scores]
            seeds = ", ".join(f"{value:.4f}" for value in each)
            print(f"  {name}: {statistics.median(each):.4f} (by seed: {seeds})", flush=True)


if __name__ == "__main__":
    main()
