"""Compare training methods over their seeds.

It gives curves with bands, final scores with intervals, the chance that one method beats another,
and their final agents' results head to head.
"""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from hotdog_agents.console import count, note
from hotdog_agents.outputs import Kind
from hotdog_app.commands import outputs, shared_flags, suites
from hotdog_app.reports.text import print_comparison
from hotdog_env import HotDogError
from hotdog_train import Comparison
from hotdog_train.studies.comparing import MATCH_GAMES, RESPONSE_MINUTES, compare
from hotdog_train.studies.measures import AGAINST_ODDS, EXACT, LEARNED

FIGURE_FORMATS = ("pdf", "svg", "png")
# By kind of figure: its flag, and what it shows.
FIGURE_FLAGS = {
    "curves": ("--plot", "the curves"),
    "scores": ("--plot-scores", "the final scores"),
    "chances": ("--plot-chances", "the chances of beating"),
    "head-to-head": ("--plot-head-to-head", "the head-to-head matrix"),
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog compare`."""
    parser.add_argument(
        "methods", nargs="+", metavar="METHOD", help="a folder of runs, or a single run"
    )
    parser.add_argument(
        "--names", nargs="+", metavar="NAME", help="one for each method (default: the folders')"
    )
    parser.add_argument(
        "--metric",
        help=f"of the agent files: {EXACT} (exploitability), {LEARNED} (a lower bound on it) or "
        f"{AGAINST_ODDS}; or a column of the logs (default: the most telling that gives every run "
        "a curve)",
    )
    parser.add_argument(
        "--columns",
        nargs="+",
        default=[],
        metavar="NAME=HEADING",
        help="what other learners' logs call a column, as in steps=frames win_rate=eval/wins",
    )
    parser.add_argument(
        "--response-minutes",
        type=float,
        default=RESPONSE_MINUTES,
        metavar="X",
        help=f"for each lower bound, as of an agent with memory (default: {RESPONSE_MINUTES})",
    )
    parser.add_argument(
        "--lower-is-better",
        action=argparse.BooleanOptionalAction,
        help="the metric's direction (it is known for the usual names, such as nash_conv)",
    )
    parser.add_argument(
        "--games",
        type=count,
        default=MATCH_GAMES,
        metavar="N",
        help=f"head to head, for each pair of methods; 0 for none (default: {MATCH_GAMES})",
    )
    parser.add_argument("--csv", metavar="FILE", help="write the tables, a row for each method")
    parser.add_argument("--curves-csv", metavar="FILE", help="write the curves, a row a point")
    for kind, (flag, shown) in FIGURE_FLAGS.items():
        parser.add_argument(
            flag,
            dest=kind,
            action="append",
            default=[],
            metavar="FILE",
            help=f"draw {shown}, as .pdf, .svg or .png",
        )
    parser.add_argument(
        "--band",
        choices=("interval", "range"),
        default="interval",
        help="around the curves: the mean's 95%% interval (the default), or the runs' range",
    )
    suites.add_flag(parser, "score each agent file by its mean over this suite's test rules")
    shared_flags.add_resume(parser)
    outputs.add_overwrite(parser)
    shared_flags.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    """Compare the methods, print the tables, and write the files that are asked for."""
    figures = [(path, kind) for kind in FIGURE_FLAGS for path in getattr(flags, kind)]
    for path, _ in figures:
        if _format_of(path) not in FIGURE_FORMATS:
            raise HotDogError(f"cannot draw {path}: a figure's name ends in .pdf, .svg or .png")
    written: list[tuple[str | None, Kind]] = [(path, "compare-plot") for path, _ in figures]
    written += [(flags.csv, "compare-table"), (flags.curves_csv, "compare-curves-table")]
    output_files = outputs.OutputFiles(written, _logs(flags.methods), flags.overwrite)
    try:
        comparison = _compare(flags)
    except KeyboardInterrupt:
        note("What has been measured is kept: the same command goes on from it.")
        raise

    files: dict[str | None, Callable[[], bytes | str]] = {
        flags.csv: comparison.to_csv,
        flags.curves_csv: comparison.curves_to_csv,
    }
    for path, kind in figures:
        files[path] = functools.partial(_draw, comparison, kind, flags.band, _format_of(path))
    with output_files.afterwards(files):
        if flags.json:
            print(comparison.to_json())
        else:
            print_comparison(comparison)


def _compare(flags: argparse.Namespace) -> Comparison:
    methods = flags.methods
    if flags.names is not None:
        if not len(flags.names) == len(set(flags.names)) == len(methods):
            raise HotDogError(f"--names needs {len(methods)} different names, one for each method")
        methods = dict(zip(flags.names, methods, strict=True))
    for pair in flags.columns:
        if "=" not in pair:
            raise HotDogError(f"--columns takes NAME=HEADING, as in steps=frames, not {pair!r}")
    with outputs.working() as progress:
        return compare(
            methods,
            metric=flags.metric,
            lower_is_better=flags.lower_is_better,
            games=flags.games,
            columns=dict(pair.split("=", 1) for pair in flags.columns),
            response_minutes=flags.response_minutes,
            trust_code=flags.trust_code,
            resume=flags.resume,
            suite=flags.suite,
            progress=progress,
        )


def _logs(methods: list[str]) -> list[str]:
    """The logs that may be read, even those whose headings the guard on outputs does not know."""
    folders = [Path(method) for method in methods if Path(method).is_dir()]
    folders += [inner for folder in folders for inner in folder.iterdir() if inner.is_dir()]
    files = (path for folder in folders for path in folder.glob("*"))
    return [str(path) for path in files if path.name.lower() in ("metrics.csv", "progress.csv")]


def _format_of(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def _draw(comparison: Comparison, kind: str, band: str, file_format: str) -> bytes:
    from hotdog_train import charts  # Matplotlib is slow to load

    return charts.for_print(comparison.figure(kind, band), file_format)
