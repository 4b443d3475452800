"""The charts of a comparison, sized for a paper. This module imports Matplotlib."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter

from hotdog_env.support.text import printable
from hotdog_train import charts
from hotdog_train.studies.results import Estimate, Matrix, Measure, MethodResult

# Okabe and Ito's colours, which the colour-blind tell apart; the markers do so in grey print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vP"
MARKERS_ON_A_CURVE = 20
LONGEST_LABEL = 28  # of a name; the tables have it whole
FEW_DECADES = 2.5  # up to which a logarithmic axis is labelled at 2 and 5 too
LEAST_COLOUR_RANGE = 0.01  # so that even results are not painted as large differences
DARK_CELL = 0.6  # of the colour range, past which a cell's text is white
# Sizes in inches.
WIDTH = 6.5
CURVES_HEIGHT = 3.6
MARGIN = 1.0
ROW_HEIGHT = 0.35
CELL_WIDTH = 0.95
CELL_HEIGHT = 0.5
LABELS_WIDTH = 2.0


def curves(methods: Sequence[MethodResult], measure: Measure, spread: bool) -> Figure:
    """Each method's mean against decisions, in a band: its interval, or with `spread` its range."""
    figure, (axes,) = charts.new_figure(WIDTH, CURVES_HEIGHT)
    lines = []
    for method, (colour, marker) in zip(methods, _styles(), strict=False):
        steps = [point.steps for point in method.curve]
        means = [point.mean.value for point in method.curve]
        every = max(len(steps) // MARKERS_ON_A_CURVE, 1)
        lines += axes.plot(steps, means, c=colour, marker=marker, ms=3.5, lw=1.4, markevery=every)
        lines[-1].set_linestyle("--" if method.lower_bound else "-")
        ends = [(each.least, each.most) if spread else _ends(each.mean) for each in method.curve]
        if len(ends) > 1:
            axes.fill_between(steps, *np.transpose(ends), color=colour, alpha=0.18, lw=0)
        elif ends:
            axes.vlines(steps, *ends[0], color=colour)
        else:
            for run in method.runs:
                axes.plot(run.steps, run.scores, c=colour, marker=marker, ms=3.5, lw=0.7)
    if measure.geometric:
        axes.set_yscale("log")
        _label_logarithmic(axes.yaxis)
    axes.set_xlabel("decisions")
    axes.set_ylabel(printable(measure.label), parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)

    # Matplotlib drops a label that starts with an underscore, so the names are put in afterwards.
    title = "band: range of runs" if spread else "band: 95% interval"
    legend = figure.legend(lines, ["name"] * len(lines), loc="outside right upper", frameon=False)
    legend.set_title(title)
    legend.get_title().set_fontsize("small")
    for text, method in zip(legend.get_texts(), methods, strict=True):
        label = method.label(LONGEST_LABEL, f"n={len(method.runs)}")
        text.set(text=label, parse_math=False, size="small")
    return figure


def final_scores(methods: Sequence[MethodResult], measure: Measure) -> Figure:
    """A row for each method: its final mean and interval, and a tick for each run."""
    figure, (axes,) = charts.new_figure(WIDTH, MARGIN + ROW_HEIGHT * len(methods))
    for row, (method, (colour, marker)) in enumerate(zip(methods, _styles(), strict=False)):
        axes.hlines(row, *_ends(method.final), color=colour, alpha=0.3, lw=7)
        scores = [run.scores[-1] for run in method.runs]
        axes.plot(scores, [row] * len(scores), "|", c=colour, ms=11)
        axes.plot(method.final.value, row, c=colour, marker=marker, ms=5)
    if measure.geometric:
        axes.set_xscale("log")
        _label_logarithmic(axes.xaxis)
    _name_rows(axes, methods)
    axes.set_xlabel(f"final {printable(measure.label)}", parse_math=False)
    axes.set_title("mean, 95% interval, and each run", size="small")
    axes.grid(axis="x", alpha=0.25)
    return figure


def matrix(methods: Sequence[MethodResult], cells: Matrix, even: float, title: str) -> Figure:
    """Shares between pairs of methods, as numbers on colours that are white at `even`."""
    count = len(methods)
    size = LABELS_WIDTH + CELL_WIDTH * count, MARGIN + CELL_HEIGHT * (count + 1)
    figure, (axes,) = charts.new_figure(*size)
    leads = np.array([[cell.value - even if cell else 0.0 for cell in row] for row in cells])
    reach = max(float(np.abs(leads).max()), LEAST_COLOUR_RANGE)
    places = np.arange(count)
    axes.pcolormesh(places, places, leads, cmap="RdBu", vmin=-reach, vmax=reach)
    for row, column in itertools.product(range(count), repeat=2):
        if cell := cells[row][column]:
            low, high = _ends(cell)
            colour = "white" if abs(leads[row, column]) > DARK_CELL * reach else "black"
            words = f"{cell.value:.1%}\n{100 * low:.1f} to {100 * high:.1f}"
            axes.text(column, row, words, ha="center", va="center", size=8, c=colour)
    _name_rows(axes, methods)
    names = list(map(_label, methods))
    axes.set_xticks(places, names, parse_math=False, rotation=30, ha="right")
    axes.set_title(title, size="small")
    return figure


def _styles() -> "zip[tuple[str, str]]":
    return zip(itertools.cycle(COLOURS), itertools.cycle(MARKERS))


def _ends(estimate: Estimate) -> tuple[float, float]:
    if estimate.low is None or estimate.high is None:
        return estimate.value, estimate.value
    return estimate.low, estimate.high


def _label(method: MethodResult) -> str:
    return method.label(LONGEST_LABEL)


def _name_rows(axes: Axes, methods: Sequence[MethodResult]) -> None:
    axes.set_yticks(range(len(methods)), list(map(_label, methods)), parse_math=False)
    axes.set_ylim(len(methods) - 0.5, -0.5)


def _label_logarithmic(axis: Axis) -> None:
    """With plain decimals, and enough of them however short the axis is."""
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    if decades < FEW_DECADES:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
