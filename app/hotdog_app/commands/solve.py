"""Compute the chance of winning under perfect play: for two players, or more with hidden coins."""

import argparse

from hotdog_agents import Equilibrium
from hotdog_agents.console import note
from hotdog_agents.policies.loading import game_of
from hotdog_agents.solver.solution import (
    SOLVE_GAP,
    SOLVE_MINUTES,
    Solution,
    load_value_function,
    solve,
)
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.reports.solution import draw_solution
from hotdog_env import HotDogError
from hotdog_env.game.rules import as_dict, label


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog solve`."""
    shared_flags.add_game(parser, seed_help="has no effect: solving involves no sampling")
    parser.add_argument("--at", default="0,0", metavar="ROLLER,OTHER", help="the dogs' spaces")
    shared_flags.add_narrowing(parser, SOLVE_GAP, SOLVE_MINUTES)
    parser.add_argument("--no-cache", action="store_true", help="use and keep no stored result")
    parser.add_argument(
        "--plot",
        nargs="?",
        const="solution.png",
        metavar="FILE",
        help="draw the chances, and when to stop, as PNG, SVG or PDF (default: solution.png)",
    )
    outputs.add_overwrite(parser)
    shared_flags.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    """Solve the game, print the roller's chance, and draw the plot if one is asked for."""
    spaces = _spaces(flags.at)
    rules, players = game_of((), flags.rules, flags.players)
    files = outputs.OutputFiles([(flags.plot, "solve-plot")], [flags.rules], flags.overwrite)
    if flags.plot is not None and players > 2:
        raise HotDogError("this plot is for two players: try hotdog exploit optimal --plot FILE")
    plot_format = outputs.plot_format(flags.plot)
    with outputs.working() as progress:
        solution = solve(
            rules,
            players,
            at=spaces,
            gap=flags.gap,
            minutes=flags.minutes,
            cache=not flags.no_cache,
            progress=progress,
        )
    if isinstance(solution, Equilibrium):
        _print_equilibrium(solution, flags.json)
        return

    def plot() -> bytes:
        return draw_solution(solution, load_value_function(solution.rules), plot_format)

    with files.afterwards({flags.plot: plot}):
        if flags.json:
            _print_json(solution)
        else:
            _print_words(solution)
        outputs.note_if_bounds_are_wide(
            solution.lower, solution.upper, flags.gap, solution.out_of_time
        )


def _spaces(text: str) -> tuple[int, int]:
    try:
        roller, other = map(int, text.split(","))
    except ValueError:
        raise HotDogError(f"--at takes two spaces, as in --at 10,14, not {text!r}") from None
    return roller, other


def _print_equilibrium(found: Equilibrium, as_json: bool) -> None:
    if as_json:
        names = ("value", "win_chances", "exploitability", "nash_conv", "iterations", "num_players")
        figures = {name: getattr(found, name) for name in names}
        outputs.print_json({**figures, "rules": as_dict(found.rules)})
    else:
        chances = ", ".join(f"{chance:.4f}" for chance in found.win_chances)
        print(f"Rules {label(found.rules)}, at {found.num_players} players.")
        print(
            f"After {found.iterations} iterations of CFR+ the exploitability, NashConv / "
            f"{found.num_players}, is {found.exploitability:.2e} (exact)."
        )
        print(
            f"Clockwise from the first roller, the seats win {chances}. The agent optimal plays so."
        )
    if found.out_of_time:
        note("The time ran out before --gap was reached. More --minutes may get nearer.")


def _print_json(solution: Solution) -> None:
    outputs.print_json(
        {
            "value": solution.value,
            "lower": solution.lower,
            "upper": solution.upper,
            "exact": solution.exact,
            "at": solution.at,
            "rules": as_dict(solution.rules),
        }
    )


def _print_words(solution: Solution) -> None:
    roller, other = solution.at
    if solution.exact:
        chance = f"{solution.value:.9f} (exact)"
    else:
        digits = 6 if solution.rules.hidden else 4
        bounds = f"from {solution.lower:.{digits + 1}f} to {solution.upper:.{digits + 1}f}"
        chance = f"{solution.value:.{digits}f} (proven to lie {bounds})"
    print(f"Rules {label(solution.rules)}; the roller on space {roller}, the other on {other}.")
    print(f"With perfect play the roller's chance to win is {chance}.")
