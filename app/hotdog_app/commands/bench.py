"""Benchmark agents against each other.

As many agents as players make one line-up; more make a round robin.
"""

import argparse
import contextlib

from hotdog_agents import BenchResult, bench
from hotdog_agents.arena import DEFAULT_BATCH_SIZE, DEFAULT_GAMES, RecordError
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.console import count, note
from hotdog_app.reports import print_results, to_csv, to_html


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog bench`."""
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=shared_flags.AGENT_HELP)
    shared_flags.add_game(
        parser, seed_help="of the dice, the coins and the agents' mixing (default: 0)"
    )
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
        "--exploitability", action="store_true", help="two players: also judge each agent"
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
    parser.add_argument(
        "--fresh", action="store_true", help="ignore the line-ups kept from an unfinished run"
    )
    parser.add_argument("--record", metavar="FILE", help="write every game as JSON Lines")
    parser.add_argument(
        "--csv", metavar="FILE", help="write the results as CSV, a row for each agent"
    )
    parser.add_argument("--html", metavar="FILE", help="write a self-contained report with plots")
    shared_flags.add_other_rules(parser)
    shared_flags.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    """Play the games, print the results, and write the files that are asked for."""
    written = [path for path in (flags.record, flags.csv, flags.html) if path is not None]
    outputs.check_files(written, read=[*flags.agents, *flags.runs, flags.rules])
    try:
        result = _play(flags)
    except KeyboardInterrupt:
        note("Finished line-ups are kept: the same command goes on from them.")
        raise
    except RecordError as error:
        with contextlib.suppress(BrokenPipeError):
            _report(flags, error.result)
        raise
    _report(flags, result)


def _report(flags: argparse.Namespace, result: BenchResult) -> None:
    files = {flags.csv: lambda: to_csv(result), flags.html: lambda: to_html(result)}
    with outputs.files_afterwards(files):
        if flags.json:
            print(result.to_json())
        else:
            print_results(result)


def _play(flags: argparse.Namespace) -> BenchResult:
    with outputs.working() as progress:
        return bench(
            flags.agents,
            flags.rules,
            shared_flags.players(flags),
            games=flags.games,
            precision=flags.precision,
            seed=flags.seed or 0,
            fixed_seats=flags.fixed_seats,
            remove_luck=flags.remove_luck,
            exploitability=flags.exploitability,
            runs=flags.runs,
            record=flags.record,
            workers=flags.workers,
            ray=flags.ray,
            batch_size=flags.batch_size,
            resume=not flags.fresh,
            allow_other_rules=flags.allow_other_rules,
            progress=progress,
        )
