"""Self-play on the suites' training rules, measured on their test rules.

    python benchmarks/generalisation.py curve suites generalist

`curve` draws docs/generalisation.png. All of it takes about fifteen minutes on one core.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from hotdog_agents import exploit
from hotdog_agents.suites import suite_exploitability, suite_win_rates
from hotdog_env import rule_suite
from hotdog_env.support.common import silent
from hotdog_train import charts, train

COUNTS = (1, 10, 100)  # of training rules
SEEDS = (1, 2, 3)
CURVE_STEPS = 1_500_000
SUITE_RUNS = (("bags", 2, 3_000_000), ("bags", 3, 3_000_000), ("races", 2, 8_000_000))


def on_test_rules(agent, suite, players):
    return suite_exploitability(agent, rule_suite(suite, "test"), players, silent)


def curve():
    seen, unseen = np.zeros((2, len(COUNTS), len(SEEDS)))
    for row, count in enumerate(COUNTS):
        for column, seed in enumerate(SEEDS):
            bags = list(np.random.default_rng(seed).permutation(rule_suite("bags"))[:count])
            with tempfile.TemporaryDirectory() as folder:
                run = train(folder, variants=bags, steps=CURVE_STEPS, seed=seed)
                seen[row, column] = np.mean(
                    [exploit(run.agent, bag).exploitability for bag in bags]
                )
                unseen[row, column] = np.mean(on_test_rules(run.agent, "bags", 2))
        print(f"{count} bags: train {seen[row].round(4)}, test {unseen[row].round(4)}", flush=True)

    figure, (axes,) = charts.new_figure(6, 3.6)
    for label, figures, colour in (
        ("test", unseen, charts.ORANGE),
        ("training", seen, charts.BLUE),
    ):
        axes.plot(COUNTS, figures.mean(axis=1), "o-", c=colour, label=f"on the {label} rules")
        axes.fill_between(COUNTS, figures.min(axis=1), figures.max(axis=1), color=colour, alpha=0.2)
    axes.set(xscale="log", xlabel="number of training rules", ylabel="mean exact exploitability")
    axes.set_xticks(COUNTS, map(str, COUNTS))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False, title="bags, two players; band: three seeds")
    Path(__file__).parents[1].joinpath("docs/generalisation.png").write_bytes(
        charts.to_bytes(figure)
    )


def suites():
    for suite, players, steps in SUITE_RUNS:
        with tempfile.TemporaryDirectory() as folder:
            run = train(folder, suite=suite, num_players=players, steps=steps, seed=1)
            figures = on_test_rules(run.agent, suite, players)
        odds = np.mean(on_test_rules("odds", suite, players))
        print(
            f"{suite}, {players} players, {run.seconds:.0f} s: mean {np.mean(figures):.4f}, "
            f"worst {max(figures):.4f}; odds {odds:.4f}",
            flush=True,
        )


def generalist():
    for suite in ("boxes", "races"):
        for players in (2, 3, 4):
            results = suite_win_rates("generalist", rule_suite(suite, "test"), players, silent)
            ahead = sum(each.low > 1 / players for each in results)
            mean = np.mean([each.win_rate for each in results])
            print(f"{suite}, {players} players: wins {mean:.1%}, clearly ahead under {ahead} rules")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curve, suites, generalist)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
