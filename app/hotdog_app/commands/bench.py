"""Benchmark agents against each other.

As many agents as players make one line-up; more make a round robin.
"""

import argparse

from hotdog_agents import BenchResult, bench, win_chances
from hotdog_agents.console import note
from hotdog_agents.judge.methods import seat_agents
from hotdog_agents.outputs import OutputError
from hotdog_agents.policies.mixture import checked_usage
from hotdog_agents.policies.text.policy import Usage
from hotdog_app.commands import outputs, shared_flags, suites
from hotdog_app.commands.shared_flags import OF_ONE_TOURNAMENT, add_flag, add_keywords, keywords
from hotdog_app.reports.page import to_html
from hotdog_app.reports.text import print_results, to_csv
from hotdog_env import HotDogError
from hotdog_env.game.rules import as_dict, label
from hotdog_env.support.text import printable


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog bench`."""
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=shared_flags.AGENT_HELP)
    shared_flags.add_game(parser, "of the dice, the coins and the agents' mixing (default: 0)")
    add_keywords(parser, bench, "--against AGENT", "--runs AGENT...", "--allow-other-rules")
    add_keywords(parser, bench, "--games N", "--precision X", "--fixed-seats", "--remove-luck")
    add_keywords(parser, bench, "--workers N", "--ray", "--batch-size N", "--exploitability")
    add_flag(parser, "--exact", "play no games, and compute each seat's chance to win (no refill)")
    suites.add_suite(
        parser, "play it at a table of odds, or of --against, under each of these rules"
    )
    shared_flags.add_resume(parser)
    add_keywords(parser, bench, "--record FILE")
    add_flag(parser, "--csv FILE", "write the results as CSV, a row for each agent")
    add_flag(parser, "--html FILE", "write a self-contained report with plots")


def run(flags: argparse.Namespace) -> None:
    """Play the games, print the results, and write the files that are asked for."""
    if flags.suite:
        suites.play(flags)
        return
    if flags.exact:
        _print_exact_chances(flags)
        return
    files = outputs.OutputFiles(
        [(flags.record, "bench-record"), (flags.csv, "bench-table"), (flags.html, "bench-report")],
        read=[*flags.agents, *flags.runs, flags.against, flags.rules],
        overwrite=flags.overwrite,
    )
    game = shared_flags.game(flags, [*flags.runs, *flags.agents, flags.against])
    try:
        with outputs.working() as progress:
            result = bench(flags.agents, *game, **keywords(flags, bench), progress=progress)
    except KeyboardInterrupt:
        note("Finished line-ups are kept: the same command, with --resume, goes on from them.")
        raise
    except OutputError as error:
        try:
            _report(flags, files, error.result)
        except (HotDogError, OSError) as other:  # this must not hide the record's failure
            raise HotDogError(f"{error}; {other}") from None
        raise
    _report(flags, files, result)


def _print_exact_chances(flags: argparse.Namespace) -> None:
    shared_flags.refuse_beside(flags, "--exact", f"--games --against {OF_ONE_TOURNAMENT}")
    rules, players = shared_flags.game(flags, flags.agents, len(flags.agents))
    with outputs.working() as progress:
        seating = seat_agents(
            flags.agents, rules, players, progress, flags.allow_other_rules, flags.trust_code
        )
        chances = win_chances(
            seating.agents, rules, **keywords(flags, win_chances), progress=progress
        )
    usage = checked_usage(seating.agents)
    if flags.json:
        game = {"rules": as_dict(rules), "num_players": len(chances)}
        figures = {"win_chances": chances, "exact": True, "usage": [*map(Usage.to_dict, usage)]}
        outputs.print_json({"agents": flags.agents, **figures, **game})
        return
    print(printable(f"Each seat's exact chance to win, under the rules {label(rules)}:"))
    for seat, (agent, chance) in enumerate(zip(flags.agents, chances, strict=True), start=1):
        print(printable(f"  seat {seat}, {agent}: {chance:.9f}"))
    for each in usage:
        print(f"  those are the figures for these replies: {each}")


def _report(flags: argparse.Namespace, files: outputs.OutputFiles, result: BenchResult) -> None:
    with files.afterwards({flags.csv: lambda: to_csv(result), flags.html: lambda: to_html(result)}):
        if flags.json:
            print(result.to_json())
        else:
            print_results(result)
