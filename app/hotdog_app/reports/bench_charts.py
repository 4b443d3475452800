"""The charts of a benchmark's page. This module imports Matplotlib."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from hotdog_agents import BenchResult
from hotdog_app.reports.tables import display_order
from hotdog_env.support.text import printable
from hotdog_train import charts

LONGEST_LABEL = 28  # of a name; the tables have it whole
LEAST_COLOUR_RANGE = 0.01  # so that even results are not painted as large differences
# Sizes in inches.
MARGIN = 1.2
STANDINGS_WIDTH = 8.8
ROW_HEIGHT = 0.36
CELL_SIDE = 0.5
MAX_GRID_SIDE = 12
LABELS_WIDTH = 2.6


def standings_chart(result: BenchResult) -> bytes:
    """A PNG of each agent's win rate and rating, with their intervals."""
    agents = [result.agents[index] for index in display_order(result)]
    height = MARGIN + ROW_HEIGHT * len(agents)
    figure, (rate_axes, rating_axes) = charts.new_figure(STANDINGS_WIDTH, height, panels=2)

    rates = [(agent.win_rate, agent.low, agent.high) for agent in agents]
    _draw_intervals(rate_axes, rates, even=1 / result.num_players)
    rate_axes.set_yticks(range(len(agents)), _labels(result), parse_math=False)
    rate_axes.xaxis.set_major_formatter(PercentFormatter(1))
    rate_axes.set_title("Win rate")

    ratings = [(agent.rating, agent.rating_low, agent.rating_high) for agent in agents]
    _draw_intervals(rating_axes, ratings, even=0)
    rating_axes.set(title="Rating", yticks=[])
    return charts.to_bytes(figure)


def head_to_head_chart(result: BenchResult) -> bytes:
    """A PNG of the head-to-head table as colours, white where a pair is even."""
    order = display_order(result)
    rows = ([result.head_to_head[own][other] for other in order] for own in order)
    rates = np.array([[rate.value if rate else np.nan for rate in row] for row in rows])
    even = 1 / result.num_players
    colour_range = max(float(np.nanmax(np.abs(rates - even))), LEAST_COLOUR_RANGE)

    side = MARGIN + min(CELL_SIDE * len(order), MAX_GRID_SIDE)
    figure, (axes,) = charts.new_figure(side + LABELS_WIDTH, side)
    image = axes.imshow(rates, cmap="RdBu", vmin=even - colour_range, vmax=even + colour_range)
    axes.set_yticks(range(len(order)), _labels(result), parse_math=False)
    axes.set_xticks(range(len(order)), [f"{place + 1}." for place in range(len(order))])
    figure.colorbar(image, format=PercentFormatter(1, decimals=1), shrink=0.8)
    return charts.to_bytes(figure)


def _draw_intervals(axes: Axes, intervals: list[tuple[float, float, float]], even: float) -> None:
    """A row for each (value, low, high) from the top down, and a dotted line at `even`."""
    values, lows, highs = np.array(intervals).T
    errors = [values - lows, highs - values]
    axes.errorbar(values, range(len(values)), xerr=errors, fmt="o", ms=4, capsize=4, c=charts.BLUE)
    axes.axvline(even, c=charts.GREY, lw=1, ls=":")
    axes.set_ylim(len(values) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.25)


def _labels(result: BenchResult) -> list[str]:
    names = (printable(result.agents[index].name) for index in display_order(result))
    return [f"{place}. {name[-LONGEST_LABEL:]}" for place, name in enumerate(names, 1)]
