"""A benchmark's results as one HTML page that needs nothing else."""

import base64
import json
import warnings
from html import escape

from hotdog_agents import BenchResult
from hotdog_app.reports import tables
from hotdog_env.game.rules import as_dict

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
    from hotdog_app.reports.bench_charts import head_to_head_chart, standings_chart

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
