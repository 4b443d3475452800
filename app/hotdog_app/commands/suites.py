"""`--suite` of `hotdog exploit` and `hotdog bench`: one agent under each of many rules."""

import argparse
import functools
import statistics
from collections.abc import Callable
from typing import Any

from hotdog_agents.policies.loading import game_of
from hotdog_agents.suites import SPLITS, suite_exploitability, suite_win_rates
from hotdog_app.commands import outputs
from hotdog_app.commands.shared_flags import OF_ONE_TOURNAMENT, refuse_beside
from hotdog_env import HotDogError
from hotdog_env.game.rules import SUITES, Rules, as_dict, rule_suite
from hotdog_env.support.text import printable


def add_suite(parser: argparse.ArgumentParser, what: str) -> None:
    """Add `--suite`, whose help says `what` is then done."""
    parser.add_argument("--suite", type=str.lower, choices=SUITES, help=what)


def judge(flags: argparse.Namespace) -> None:
    """Print the mean and the worst exploitability, on the training and on the test rules."""
    figures, players = _on_each_split(flags, "--out --plot --mistakes", suite_exploitability)
    _report(flags, players, "exploitability", figures, max)


def play(flags: argparse.Namespace) -> None:
    """Print the mean and the worst win rate at a table of `--against`, likewise."""
    given = {name: getattr(flags, name) for name in ("against", "games", "seed")}
    options = {name: value for name, value in given.items() if value is not None}
    measure = functools.partial(suite_win_rates, **options)
    results, players = _on_each_split(flags, f"--exact --fixed-seats {OF_ONE_TOURNAMENT}", measure)
    figures = {split: [each.win_rate for each in results[split]] for split in SPLITS}
    _report(flags, players, "win_rate", figures, min)
    if not flags.json:
        ahead = sum(each.low > 1 / players for each in results["test"])
        rival = printable(flags.against or "odds")
        print(
            f"At a table of {rival}, it wins clearly more than its share under {ahead} test rules."
        )


def _on_each_split(
    flags: argparse.Namespace, inapplicable: str, measure: Callable[..., list[Any]]
) -> tuple[dict[str, list[Any]], int]:
    """By split, what `measure` finds under each of its rules; and the number of players."""
    refuse_beside(flags, "--suite", f"--rules {inapplicable}")
    if len(flags.agents) > 1:
        raise HotDogError(f"--suite takes one agent, not {len(flags.agents)}")
    _, players = game_of(flags.agents, Rules(), flags.players)
    found = {}
    with outputs.working() as progress:
        for split in SPLITS:
            rules = rule_suite(flags.suite, split)
            found[split] = measure(
                flags.agents[0], rules, players, progress, trust_code=flags.trust_code
            )
    return found, players


def _report(
    flags: argparse.Namespace,
    players: int,
    measure: str,
    figures: dict[str, list[float]],
    worst: Callable[..., float],
) -> None:
    report: dict[str, Any] = {
        "agent": flags.agents[0],
        "suite": flags.suite,
        "num_players": players,
    }
    lines = [printable(f"{flags.agents[0]} on the suite {flags.suite}, at {players} players:")]
    for split, each in figures.items():
        mean = statistics.fmean(each)
        by_rules = zip(rule_suite(flags.suite, split), each, strict=True)
        listed = [{"rules": as_dict(rules), measure: figure} for rules, figure in by_rules]
        report[split] = {"mean": mean, "worst": worst(each), "figures": listed}
        lines.append(
            f"  {len(each):3} {split:5} rules: mean {measure.replace('_', ' ')} {mean:.4f}, "
            f"worst {worst(each):.4f}"
        )
    if flags.json:
        outputs.print_json(report)
    else:
        print("\n".join(lines))
