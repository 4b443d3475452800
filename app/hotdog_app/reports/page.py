"""A benchmark's results as one HTML page that needs nothing else."""

import base64
import json
import warnings
from html import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from hotdog_agents import BenchResult
from hotdog_app.reports import tables
from hotdog_app.reports.tables import display_order
from hotdog_env.game.rules import as_dict
from hotdog_env.support.text import printable
from hotdog_train import charts

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
       color: #222; background: #fff }
h2 { font-size: 1.15rem; margin-top: 2rem }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: right;
         white-space: nowrap }
th:first-child { text-align: left; padding-left: 0 }
tbody th { font-weight: normal }
img { max-width: 100% }
code { overflow-wrap: anywhere }
"""
METHOD = (
    "Intervals are at 95%, and take one seed's games as one observation. A truncated game is "
    "nobody's win. Ratings are Bradley-Terry strengths on the Elo scale, with mean zero. A gain "
    "says how many plain games one of these games is worth."
)


def to_html(result: BenchResult) -> str:
    """The page, with its charts inside it. Agents' names stay text."""
    facts = [
        f"rules {json.dumps(as_dict(result.rules))}",
        f"seed {result.seed}",
        *tables.provenance(result),
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the tables show what the charts' font lacks
        sections = _sections(result)
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Casino Hot Dog benchmark</title><style>{STYLE}</style></head><body>",
        "<h1>Casino Hot Dog benchmark</h1>",
        *(f"<p>{escape(line)}</p>" for line in tables.summary(result)),
        *sections,
        f"<h2>How this was made</h2><p>{escape(METHOD)}</p><ul>",
        *(f"<li><code>{escape(fact)}</code></li>" for fact in facts),
        "</ul></body></html>\n",
    ]
    return "\n".join(lines)


def _sections(result: BenchResult) -> list[str]:
    pass

    sections = [
        _table(tables.standings(result)),
        _image(standings_chart(result), "Win rates and ratings, with their intervals"),
    ]
    if tables.is_round_robin(result):
        table = _table(tables.head_to_head(result, with_intervals=True))
        chart = _image(head_to_head_chart(result), "The head-to-head table as colours")
        sections.append(table + chart)
    sections.append(_table(tables.style(result)))
    return sections


def _table(text_table: tables.TextTable) -> str:
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in text_table.header)
    body = "".join(_row(name, cells) for name, *cells in text_table.rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f"<h2>{escape(text_table.title)}</h2><div>{table}</div>"


def _row(name: str, cells: list[str]) -> str:
    figures = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
    return f'<tr><th scope="row">{escape(name)}</th>{figures}</tr>'


def _image(png: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<p><img alt="{description}" src="{source}"></p>'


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
