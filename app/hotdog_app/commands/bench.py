"""Benchmark agents against each other.

As many agents as players make one line-up; more make a round robin.
"""

import argparse

from hotdog_agents import BenchResult, bench, win_chances
from hotdog_agents.arena.schedule import DEFAULT_BATCH_SIZE, DEFAULT_GAMES
from hotdog_agents.console import count, note
from hotdog_agents.judge.methods import seat_agents
from hotdog_agents.outputs import OutputError
from hotdog_agents.policies.mixture import checked_usage
from hotdog_app.commands import outputs, shared_flags, suites
from hotdog_app.commands.shared_flags import OF_ONE_TOURNAMENT
from hotdog_app.reports.page import to_html
from hotdog_app.reports.text import print_results, to_csv
from hotdog_env import HotDogError
from hotdog_env.game.rules import as_dict, label
from hotdog_env.support.text import printable


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog bench`."""
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=shared_flags.AGENT_HELP)
    shared_flags.add_game(
        parser, seed_help="of the dice, the coins and the agents' mixing (default: 0)"
    )
    parser.add_argument("--against", metavar="AGENT", help="play each AGENT at a table of this one")
    parser.add_argument(
        "--games",
        type=count,
        metavar="N",
        help=f"for each line-up, rounded up to fill all seat orders (default: {DEFAULT_GAMES})",
    )
    parser.add_argument(
        "--precision", type=float, metavar="X", help="instead, play until intervals are within ±X"
    )
    parser.add_argument(
        "--fixed-seats", action="store_true", help="keep the agents in the order given"
    )
    parser.add_argument(
        "--remove-luck", action="store_true", help="correct for luck, for narrower intervals"
    )
    parser.add_argument(
        "--exploitability", action="store_true", help="also judge each agent, as exploit does"
    )
    parser.add_argument(
        "--exact",
        action="store_true",
        help="play no games, and compute each seat's chance to win; for rules without refill",
    )
    parser.add_argument(
        "--runs",
        nargs="+",
        default=[],
        metavar="AGENT",
        help="training seeds of one method: each meets the AGENTs, for an interquartile mean",
    )
    parser.add_argument(
        "--workers", type=count, metavar="N", help="processes to play in (default: 1)"
    )
    parser.add_argument(
        "--ray", action="store_true", help="play on Ray: at RAY_ADDRESS, or else on every core here"
    )
    parser.add_argument(
        "--batch-size",
        type=count,
        default=DEFAULT_BATCH_SIZE,
        metavar="N",
        help="games played at once",
    )
    suites.add_flag(
        parser, "play it at a table of odds, or of --against, under each of these rules"
    )
    shared_flags.add_resume(parser)
    parser.add_argument("--record", metavar="FILE", help="write every game as JSON Lines")
    parser.add_argument(
        "--csv", metavar="FILE", help="write the results as CSV, a row for each agent"
    )
    parser.add_argument("--html", metavar="FILE", help="write a self-contained report with plots")
    outputs.add_overwrite(parser)
    shared_flags.add_other_rules(parser)
    shared_flags.add_json(parser)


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
    try:
        result = _play(flags)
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
            seating.agents,
            rules,
            allow_other_rules=flags.allow_other_rules,
            resume=flags.resume,
            progress=progress,
        )
    usage = checked_usage(seating.agents)
    if flags.json:
        game = {"rules": as_dict(rules), "num_players": len(chances)}
        figures = {
            "win_chances": chances,
            "exact": True,
            "usage": [each.to_dict() for each in usage],
        }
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


def _play(flags: argparse.Namespace) -> BenchResult:
    game = shared_flags.game(flags, [*flags.runs, *flags.agents, flags.against])
    with outputs.working() as progress:
        return bench(
            flags.agents,
            *game,
            against=flags.against,
            games=flags.games,
            precision=flags.precision,
            seed=flags.seed or 0,
            fixed_seats=flags.fixed_seats,
            remove_luck=flags.remove_luck,
            exploitability=flags.exploitability,
            runs=flags.runs,
            record=flags.record,
            overwrite=flags.overwrite,
            workers=flags.workers,
            ray=flags.ray,
            batch_size=flags.batch_size,
            resume=flags.resume,
            trust_code=flags.trust_code,
            allow_other_rules=flags.allow_other_rules,
            progress=progress,
        )
