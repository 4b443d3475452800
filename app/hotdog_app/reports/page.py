"""A benchmark's results as one HTML page that needs nothing else."""

import base64
import json
import warnings
from html import escape

import numpy as np
from matplotlib.ticker import PercentFormatter

from hotdog_agents import BenchResult, plots
from hotdog_agents.console import printable
from hotdog_app.reports.sheets import Sheet, provenance, ranked, sheets, summary
from hotdog_env.rules import as_dict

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


def _cells(cells: list[str]) -> str:
    return "".join(f"<td>{escape(cell)}</td>" for cell in cells)


def _table(sheet: Sheet) -> str:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in sheet.header)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>{_cells(cells)}</tr>'
        for name, *cells in sheet.rows
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f"<h2>{escape(sheet.title)}</h2><div>{table}</div>"


def _image(png: bytes, about: str) -> str:
    return (
        f'<p><img alt="{about}" src="data:image/png;base64,{base64.b64encode(png).decode()}"></p>'
    )


def _labels(result: BenchResult) -> list[str]:
    names = (printable(result.agents[index].name)[-28:] for index in ranked(result))
    return [f"{place}. {name}" for place, name in enumerate(names, 1)]


def _standings(result: BenchResult) -> str:
    agents = [result.agents[index] for index in ranked(result)]
    page, (left, right) = plots.figure(8.8, 1.2 + 0.36 * len(agents), 2)
    rates = [(agent.win_rate, agent.low, agent.high) for agent in agents]
    ratings = [(agent.rating, agent.rating_low, agent.rating_high) for agent in agents]
    for axes, figures, even in ((left, rates, 1 / result.num_players), (right, ratings, 0)):
        value, low, high = np.array(figures).T
        errors = [value - low, high - value]
        axes.errorbar(
            value, range(len(agents)), xerr=errors, fmt="o", ms=4, capsize=4, c=plots.BLUE
        )
        axes.axvline(even, c=plots.GREY, lw=1, ls=":")
        axes.set_ylim(len(agents) - 0.5, -0.5)
        axes.grid(axis="x", alpha=0.25)
    left.set_yticks(range(len(agents)), _labels(result), parse_math=False)
    left.xaxis.set_major_formatter(PercentFormatter(1))
    left.set_title("Win rate")
    right.set(title="Rating", yticks=[])
    return _image(plots.to_bytes(page), "Win rates and ratings, with their intervals")


def _meetings(result: BenchResult) -> str:
    order = ranked(result)
    rows = ([result.head_to_head[own][other] for other in order] for own in order)
    rates = np.array([[rate.value if rate else np.nan for rate in row] for row in rows])
    side = 1.2 + min(0.5 * len(order), 12)
    page, (axes,) = plots.figure(side + 2.6, side)
    even = 1 / result.num_players
    reach = max(float(np.nanmax(np.abs(rates - even))), 0.01)
    image = axes.imshow(rates, cmap="RdBu", vmin=even - reach, vmax=even + reach)
    axes.set_yticks(range(len(order)), _labels(result), parse_math=False)
    axes.set_xticks(range(len(order)), [f"{place + 1}." for place in range(len(order))])
    page.colorbar(image, format=PercentFormatter(1, decimals=1), shrink=0.8)
    return _image(plots.to_bytes(page), "The head-to-head table as colours")


def to_html(result: BenchResult) -> str:
    standings, *others = sheets(result, intervals=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the tables show what the plots' font lacks
        meetings = [_table(sheet) + _meetings(result) for sheet in others[:-1]]
        sections = [_table(standings), _standings(result), *meetings, _table(others[-1])]
    facts = [
        f"rules {json.dumps(as_dict(result.rules))}",
        f"seed {result.seed}",
        *provenance(result),
    ]
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Casino Hot Dog benchmark</title><style>{STYLE}</style></head><body>",
        "<h1>Casino Hot Dog benchmark</h1>",
        *(f"<p>{escape(line)}</p>" for line in summary(result)),
        *sections,
        f"<h2>How this was made</h2><p>{escape(METHOD)}</p><ul>",
        *(f"<li><code>{escape(fact)}</code></li>" for fact in facts),
        "</ul></body></html>\n",
    ]
    return "\n".join(parts)
