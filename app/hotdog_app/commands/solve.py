"""Compute the chance of winning under perfect play: for two players, or more with hidden coins."""

import argparse

from hotdog_agents import Equilibrium
from hotdog_agents.console import note
from hotdog_agents.policies.loading import game_of
from hotdog_agents.solver.solution import Solution, load_value_function, solve
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.commands.shared_flags import add_flag, add_keywords, keywords
from hotdog_env import HotDogError
from hotdog_env.game.rules import as_dict, label


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog solve`."""
    shared_flags.add_game(parser, "has no effect: solving involves no sampling")
    add_flag(parser, "--at ROLLER,OTHER", "the dogs' spaces", default="0,0")
    add_keywords(parser, solve, "--gap X", "--minutes X")
    add_flag(
        parser, "--no-cache", "use and keep no stored result", dest="cache", action="store_false"
    )
    about = "draw the chances, and when to stop, as PNG, SVG or PDF (default: solution.png)"
    add_flag(parser, "--plot FILE", about, nargs="?", const="solution.png")


def run(flags: argparse.Namespace) -> None:
    """Solve the game, print the roller's chance, and draw the plot if one is asked for."""
    options = keywords(flags, solve, at=_spaces(flags.at))
    rules, players = game_of((), flags.rules, flags.players)
    files = outputs.OutputFiles([(flags.plot, "solve-plot")], [flags.rules], flags.overwrite)
    if flags.plot is not None and players > 2:
        raise HotDogError("this plot is for two players: try hotdog exploit optimal --plot FILE")
    plot_format = outputs.plot_format(flags.plot)
    with outputs.working() as progress:
        solution = solve(rules, players, **options, progress=progress)
    if isinstance(solution, Equilibrium):
        _print_equilibrium(solution, flags.json)
        return

    def plot() -> bytes:
        from hotdog_app.reports.strategy_charts import draw_solution  # Matplotlib is slow to load

        return draw_solution(solution, load_value_function(solution.rules), plot_format)

    with files.afterwards({flags.plot: plot}):
        if flags.json:
            _print_json(solution, "value", "lower", "upper", "exact", "at")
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
        figures = "value", "win_chances", "exploitability", "nash_conv", "iterations", "num_players"
        _print_json(found, *figures)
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


def _print_json(found: Solution | Equilibrium, *figures: str) -> None:
    outputs.print_json(
        {name: getattr(found, name) for name in figures} | {"rules": as_dict(found.rules)}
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
