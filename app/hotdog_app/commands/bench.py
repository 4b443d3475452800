"""Benchmark agents against each other.

As many agents as players make one line-up; more make a round robin.
"""

import argparse

from hotdog_agents import bench
from hotdog_agents.arena.bench import BATCH_SIZE, DEFAULT_GAMES
from hotdog_agents.console import console, count, note
from hotdog_app.commands import common
from hotdog_app.reports import spreadsheet, terminal
from hotdog_env.files import write_atomically


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agents", nargs="+", metavar="AGENT", help=common.AGENTS)
    common.add_game(parser, "of the dice, the coins and the agents' mixing (default: 0)")
    add(
        "--games",
        type=count,
        metavar="N",
        help=f"for each line-up, rounded up to fill all seat orders (default: {DEFAULT_GAMES})",
    )
    add("--precision", type=float, metavar="X", help="instead, play until intervals are within ±X")
    add("--fixed-seats", action="store_true", help="keep the agents in the order given")
    add("--remove-luck", action="store_true", help="two players: correct for luck by the solver")
    add("--exploitability", action="store_true", help="two players: also judge each agent")
    add(
        "--runs",
        nargs="+",
        default=[],
        metavar="AGENT",
        help="training seeds of one method: each meets the AGENTs, for an interquartile mean",
    )
    add("--workers", type=count, metavar="N", help="processes to play in (default: 1)")
    add(
        "--ray", action="store_true", help="play on Ray: at RAY_ADDRESS, or else on every core here"
    )
    add("--batch-size", type=count, default=BATCH_SIZE, metavar="N", help="games played at once")
    add("--fresh", action="store_true", help="ignore the line-ups kept from an unfinished run")
    add("--record", metavar="FILE", help="write every game as JSON Lines")
    add("--csv", metavar="FILE", help="write the results as CSV, a row for each agent")
    add("--html", metavar="FILE", help="write a self-contained report with plots")
    common.add_other_rules(parser)
    common.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    outputs = [path for path in (flags.record, flags.csv, flags.html) if path is not None]
    inputs = [*flags.agents, *flags.runs, flags.rules]
    common.check_outputs(outputs, inputs)
    try:
        with common.working() as bar:
            result = bench(
                flags.agents,
                flags.rules,
                common.players(flags),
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
                progress=bar,
            )
    except KeyboardInterrupt:
        note("Finished line-ups are kept: the same command goes on from them.")
        raise
    if flags.json:
        print(result.to_json())
    else:
        terminal.show(result, console())
    if flags.csv is not None:
        write_atomically(flags.csv, spreadsheet.to_csv(result))
    if flags.html is not None:
        from hotdog_app.reports import page  # matplotlib is slow to load

        write_atomically(flags.html, page.to_html(result))
