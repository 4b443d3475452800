"""Compare training methods over their seeds.

It gives curves with bands, final scores with intervals, the chance that one method beats another,
and their final agents' results head to head.
"""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from hotdog_agents.console import note
from hotdog_agents.outputs import Kind
from hotdog_app.commands import outputs, shared_flags, suites
from hotdog_app.commands.shared_flags import add_flag, add_keywords, keywords
from hotdog_app.reports.text import print_comparison
from hotdog_env import HotDogError
from hotdog_train import Comparison
from hotdog_train.studies.comparing import compare
from hotdog_train.studies.comparison import BANDS

FIGURE_FLAGS = {  # by kind of figure: its flag, and what it shows
    "curves": ("--plot", "the curves"),
    "scores": ("--plot-scores", "the final scores"),
    "chances": ("--plot-chances", "the chances of beating"),
    "head-to-head": ("--plot-head-to-head", "the head-to-head matrix"),
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog compare`."""
    parser.add_argument("methods", nargs="+", metavar="METHOD", help="a folder of runs, or one run")
    add_flag(parser, "--names NAME...", "one for each method (default: the folders')")
    add_keywords(parser, compare, "--metric METRIC", "--response-minutes X", "--games N")
    about = "what other learners' logs call a column, as in steps=frames win_rate=eval/wins"
    add_flag(parser, "--columns NAME=HEADING...", about)
    about = "the metric's direction (it is known for the usual names, such as nash_conv)"
    add_flag(parser, "--lower-is-better", about, action=argparse.BooleanOptionalAction)
    add_flag(parser, "--csv FILE", "write the tables, a row for each method")
    add_flag(parser, "--curves-csv FILE", "write the curves, a row a point")
    for kind, (flag, shown) in FIGURE_FLAGS.items():
        about = f"draw {shown}, as .pdf, .svg or .png"
        add_flag(parser, f"{flag} FILE", about, dest=kind, action="append", default=[])
    about = "around the curves: the mean's 95% interval (the default), or the runs' range"
    add_flag(parser, "--band interval|range", about, choices=BANDS, default="interval")
    suites.add_suite(parser, "score each agent file by its mean over this suite's test rules")
    shared_flags.add_resume(parser)


def run(flags: argparse.Namespace) -> None:
    """Compare the methods, print the tables, and write the files that are asked for."""
    figures = [(path, kind) for kind in FIGURE_FLAGS for path in getattr(flags, kind)]
    formats = {path: outputs.plot_format(path) for path, _ in figures}
    written: list[tuple[str | None, Kind]] = [(path, "compare-plot") for path, _ in figures]
    written += [(flags.csv, "compare-table"), (flags.curves_csv, "compare-curves-table")]
    output_files = outputs.OutputFiles(written, _logs(flags.methods), flags.overwrite)
    try:
        comparison = _compare(flags)
    except KeyboardInterrupt:
        note("What has been measured is kept: the same command goes on from it.")
        raise

    def draw(kind: str, path: str) -> bytes:
        from hotdog_train import charts  # Matplotlib is slow to load

        return charts.to_bytes(comparison.figure(kind, flags.band), formats[path], for_print=True)

    files: dict[str | None, Callable[[], bytes | str]] = {
        flags.csv: comparison.to_csv,
        flags.curves_csv: comparison.curves_to_csv,
    }
    for path, kind in figures:
        files[path] = functools.partial(draw, kind, path)
    with output_files.afterwards(files):
        if flags.json:
            print(comparison.to_json())
        else:
            print_comparison(comparison)


def _compare(flags: argparse.Namespace) -> Comparison:
    methods = flags.methods
    if flags.names:
        if not len(flags.names) == len(set(flags.names)) == len(methods):
            raise HotDogError(f"--names needs {len(methods)} different names, one for each method")
        methods = dict(zip(flags.names, methods, strict=True))
    for pair in flags.columns:
        if "=" not in pair:
            raise HotDogError(f"--columns takes NAME=HEADING, as in steps=frames, not {pair!r}")
    columns = dict(pair.split("=", 1) for pair in flags.columns)
    with outputs.working() as progress:
        return compare(methods, **keywords(flags, compare, columns=columns), progress=progress)


def _logs(methods: list[str]) -> list[str]:
    """The logs that may be read, even those whose headings the guard on outputs does not know."""
    folders = [Path(method) for method in methods if Path(method).is_dir()]
    folders += [inner for folder in folders for inner in folder.iterdir() if inner.is_dir()]
    files = (path for folder in folders for path in folder.glob("*"))
    return [str(path) for path in files if path.name.lower() in ("metrics.csv", "progress.csv")]
