"""Compute the chance of winning under perfect play, for two players."""

import argparse
from pathlib import Path

from hotdog_agents import solve
from hotdog_agents.console import note
from hotdog_agents.solver import SOLVE_GAP, SOLVE_MINUTES
from hotdog_app.commands import common
from hotdog_env.errors import HotDogError, one_of
from hotdog_env.files import write_atomically
from hotdog_env.rules import as_dict, label


def add_flags(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser, "has no effect: solving involves no sampling")
    parser.add_argument("--at", default="0,0", metavar="ROLLER,OTHER", help="the dogs' spaces")
    common.add_narrowing(parser, SOLVE_GAP, SOLVE_MINUTES)
    parser.add_argument("--no-cache", action="store_true", help="use and keep no stored result")
    parser.add_argument(
        "--plot",
        nargs="?",
        const="solution.png",
        metavar="FILE",
        help="draw the chances, and when to stop, as PNG, SVG or PDF (default: solution.png)",
    )
    common.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    try:
        roller, other = map(int, flags.at.split(","))
    except ValueError:
        raise HotDogError(f"--at takes two spaces, as in --at 10,14, not {flags.at!r}") from None
    if flags.plot is not None:
        common.check_outputs([flags.plot], [flags.rules])
        one_of("the ending of --plot", Path(flags.plot).suffix.lower(), (".png", ".svg", ".pdf"))
    with common.working() as bar:
        found = solve(
            flags.rules,
            common.players(flags),
            at=(roller, other),
            gap=flags.gap,
            minutes=flags.minutes,
            cache=not flags.no_cache,
            progress=bar,
        )
    if flags.json:
        bounds = {"value": found.value, "lower": found.lower, "upper": found.upper}
        game = {"at": found.at, "rules": as_dict(found.rules)}
        common.print_json({**bounds, "exact": found.exact, **game})
    else:
        print(f"Rules {label(found.rules)}; the roller on space {roller}, the other on {other}.")
        proven = f"{found.value:.4f} (proven to lie from {found.lower:.5f} to {found.upper:.5f})"
        chance = f"{found.value:.9f} (exact)" if found.exact else proven
        print(f"With perfect play the roller's chance to win is {chance}.")
    if found.upper - found.lower > flags.gap:
        note(f"The bounds are still more than {flags.gap:g} apart. More --minutes may narrow them.")
    if flags.plot is not None:
        from hotdog_app.reports.solution import draw  # matplotlib is slow to load

        write_atomically(flags.plot, draw(found, Path(flags.plot).suffix.lower()[1:]))
        note(f"Wrote {flags.plot}")
