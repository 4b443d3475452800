"""How strong `hotdog train` gets, and how the algorithms compare.

python benchmarks/learning.py --out runs/learning
python benchmarks/learning.py --out runs/learning --draw poker-hand-3

Each study is trained from three seeds, into OUT/STUDY/seed-N, and its final agents are scored.
Times are by the clock, so give each thread a core. A rerun skips what is finished. `--draw`
compares the algorithms in one game, and writes their exact curves to OUT/learning-GAME.png.
"""

import argparse
import json
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotdog_agents import bench, exploit
from hotdog_env.support.files import write_atomically
from hotdog_train import charts, compare, train

SEEDS = (1, 2, 3)  # the recipes were chosen on seed 100
GAMES = 120_000
ALGORITHMS = ("ppo", "mmd", "nfsp", "dqn", "maskable-ppo")
COMPARED_GAMES = {
    "poker": ("poker", 2),
    "no-refill": ("no-refill", 2),
    "poker-hand-3": ("poker-hand", 3),
    "poker-short-3": ("poker-short", 3),
}
# The agents whose exploitability is drawn as a flat line beside the curves, by their labels.
BASELINES = {
    game: {"odds": "odds", "CFR+": "optimal"} for game in ("poker-hand-3", "poker-short-3")
}
BASELINE_STEPS = 1_200_000
BASELINE_POINTS = 3
WARM_STEPS = 400_000


class Study(NamedTuple):
    """Settings of `train`."""

    rules: str
    num_players: int
    steps: int | None = None
    minutes: float | None = None
    threads: int = 1
    algo: str = "ppo"
    keep_every: int | None = None  # if so, `hotdog compare` gives its exact curve
    init: str | None = None  # an earlier study, whose run of the same seed it goes on from


STUDIES = {
    "no-refill-short": Study("no-refill", 2, 7_000_000),
    "no-refill-warm": Study("no-refill", 2, WARM_STEPS, init="no-refill-short"),
    "no-refill-long": Study("no-refill", 2, 60_000_000, threads=2),
    "poker-long": Study("poker", 2, minutes=10, threads=2),
    "poker-warm": Study("poker", 2, WARM_STEPS, init="poker-long"),
    "poker-hand-3-long": Study("poker-hand", 3, minutes=2),
    "poker-short-3-long": Study("poker-short", 3, minutes=3),
    "standard-3": Study("standard", 3, 22_000_000),
    "standard-4": Study("standard", 4, 22_000_000),
} | {
    f"{name}/{algo}": Study(
        *game, BASELINE_STEPS, algo=algo, keep_every=BASELINE_STEPS // BASELINE_POINTS
    )
    for name, game in COMPARED_GAMES.items()
    for algo in ALGORITHMS
}


def score(study: Study, agent: Path) -> dict[str, float]:
    game = study.rules, study.num_players
    if study.keep_every is not None:
        return {}
    if study.rules != "standard":
        return {"exploitability": exploit(agent, *game, method="exact").exploitability}
    table = [agent, *["odds"] * (study.num_players - 1)]
    own = bench(table, *game, games=GAMES).agents[0]
    return {"wins at a table of odds": own.win_rate, "the interval's low end": own.low}


def result(out: Path, name: str, seed: int) -> dict[str, float]:
    study = STUDIES[name]
    folder = out / name / f"seed-{seed}"
    stored = folder.with_suffix(".json")
    if not stored.exists():
        settings = study._asdict()
        if study.init is not None:
            result(out, study.init, seed)
            settings["init"] = out / study.init / folder.name
        resume = (folder / "settings.json").exists()
        run = train(
            folder, resume=resume, seed=seed, eval_every=study.keep_every, judge=False, **settings
        )
        if run.interrupted:
            raise SystemExit("Stopped. Run it again to go on.")
        found = {"decisions": run.steps, "seconds": run.seconds}
        write_atomically(stored, json.dumps(found | score(study, run.agent)))
    figures: dict[str, float] = json.loads(stored.read_text())
    return figures


def report(out: Path, name: str, seeds: Sequence[int]) -> None:
    results = [result(out, name, seed) for seed in seeds]
    print(name)
    for figure in results[0]:
        show(figure, [found[figure] for found in results])


def show(figure: str, values: Sequence[float]) -> None:
    by_seed = ", ".join(f"{value:.4g}" for value in values)
    print(f"  {figure}: {statistics.median(values):.4g} (by seed: {by_seed})", flush=True)


def draw(out: Path, game: str, algorithms: Sequence[str], seeds: Sequence[int]) -> None:
    for algo in algorithms:
        report(out, f"{game}/{algo}", seeds)
    comparison = compare([out / game / algo for algo in algorithms], metric="exact", games=0)
    print(f"{game}: the final exploitability")
    for method in comparison.methods:
        show(method.name, [run.scores[-1] for run in method.runs])

    figure = comparison.figure(band="range")
    (axes,) = figure.axes
    for label, agent in BASELINES.get(game, {}).items():
        baseline = exploit(agent, *COMPARED_GAMES[game], method="exact").exploitability
        print(f"  {label}: {baseline:.4g}")
        axes.axhline(baseline, color=charts.GREY, linestyle=":")
        axes.text(1.01, baseline, label, va="center", transform=axes.get_yaxis_transform())
    write_atomically(out / f"learning-{game}.png", charts.to_bytes(figure, for_print=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES, metavar="STUDY")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--draw", choices=COMPARED_GAMES)
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    flags = parser.parse_args()
    if flags.draw:
        draw(flags.out, flags.draw, flags.algorithms, flags.seeds)
    else:
        for name in flags.only:
            report(flags.out, name, flags.seeds)


if __name__ == "__main__":
    main()
