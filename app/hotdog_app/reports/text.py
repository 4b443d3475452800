"""Results in the terminal: a benchmark's, and a comparison's."""

import json
from typing import Any

from rich.table import Column, Table

from hotdog_agents import BenchResult
from hotdog_agents.console import plain_console
from hotdog_app.reports import tables
from hotdog_app.reports.tables import TextTable, format_rate
from hotdog_env.game.rules import label
from hotdog_env.support.text import csv_text, interval_columns, printable
from hotdog_train import Comparison
from hotdog_train.studies.results import Estimate

_PADDING = 2  # characters between columns
_LEAST_NAMES_WIDTH = 16  # to which longer names are folded, before a table is split


def print_results(result: BenchResult) -> None:
    """Print the result's tables to standard output."""
    shown = [tables.standings(result)]
    if tables.is_round_robin(result):
        shown.append(tables.head_to_head(result, with_intervals=False))
    shown.append(tables.style(result))

    console = plain_console()
    for line in tables.summary(result):
        console.print(line, soft_wrap=True)
    for text_table in shown:
        print_table(text_table)
    console.print("", *tables.provenance(result), sep="\n", style="dim", soft_wrap=True)


def print_table(text_table: tables.TextTable) -> None:
    """Print one table under its title. Columns that do not fit follow in further parts."""
    console = plain_console()
    console.print(f"\n{text_table.title}", style="bold", soft_wrap=True)
    widths = [
        max(len(line) for cell in column for line in cell.split("\n")) + _PADDING
        for column in zip(map(_on_two_lines, text_table.header), *text_table.rows, strict=True)
    ]
    names_width = min(widths[0], _LEAST_NAMES_WIDTH)
    if not console.is_terminal:  # a file has no width to keep to
        console.width = max(console.width, sum(widths))
    parts: list[list[int]] = [[]]
    for index, width in enumerate(widths[1:], 1):
        used = names_width + sum(widths[each] for each in parts[-1])
        if parts[-1] and used + width - _PADDING > console.width:
            parts.append([])
        parts[-1].append(index)
    for part in parts:
        header, *rows = (
            [row[0], *(row[index] for index in part)]
            for row in [text_table.header, *text_table.rows]
        )
        console.print(_table(header, rows))


def _table(header: list[str], rows: list[list[str]]) -> Table:
    """Where room is short, the names give way, and the figures stay whole."""
    columns = [Column(header[0], overflow="fold")]
    for index, heading in enumerate(header[1:], 1):
        widest = max(len(line) for row in rows for line in row[index].split("\n"))
        columns.append(
            Column(_on_two_lines(heading), justify="right", overflow="fold", min_width=widest)
        )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table


def _on_two_lines(heading: str) -> str:
    """A column of intervals, marked "(95%)", is wide enough for its heading as it is."""
    return heading if "(" in heading else heading.replace(" ", "\n", 1)


# These are repeated in every row, so that rows from several files can be put together.
_PLAIN_CONDITIONS = ("num_players", "seed", "fixed_seats", "remove_luck", "format_version")
_JSON_CONDITIONS = ("rules", "versions")


def to_csv(result: BenchResult) -> str:
    """A row for each agent, in the order given. `against_k` is its win rate beside row k."""
    stored = result.to_dict()
    conditions = {key: stored[key] for key in _PLAIN_CONDITIONS}
    conditions |= {key: json.dumps(stored[key]) for key in _JSON_CONDITIONS}
    rows = [_agent_columns(result, index) | conditions for index in range(len(result.agents))]
    return csv_text(rows[0], rows)


def _agent_columns(result: BenchResult, index: int) -> dict[str, Any]:
    agent = result.agents[index]
    columns = vars(agent) | interval_columns("exploitability", agent.exploitability)
    del columns["usage"]
    if known := next((each.usage for each in result.agents if each.usage), None):
        own = agent.usage.to_dict() if agent.usage else {}
        columns |= {f"usage_{name}": own.get(name) for name in known.to_dict()}
    for number, rate in enumerate(result.head_to_head[index], 1):
        columns |= interval_columns(f"against_{number}", rate)
    is_run = index < len(result.runs)
    mean_of_runs = result.interquartile_mean if is_run else None
    return columns | interval_columns("interquartile_mean", mean_of_runs)


MOST_COLUMNS_WITH_INTERVALS = 3  # that fit in 80 characters


def print_comparison(comparison: Comparison) -> None:
    """Print the comparison's tables and caveats to standard output."""
    console = plain_console()
    measure = comparison.measure
    if comparison.rules is not None:
        game = f"Rules: {label(comparison.rules)}, with {comparison.num_players} players."
        console.print(game, soft_wrap=True)
    direction = "Lower" if measure.lower_is_better else "Higher"
    console.print(f"Measure: {printable(measure.label)}. {direction} is better.", soft_wrap=True)

    print_table(_final_scores(comparison))
    matrices = {
        "Chance that a run of the row ends with a better score than one of the column": (
            comparison.chance_of_beating
        ),
        "Head to head: the win rate of the row's final agents against the column's": (
            comparison.head_to_head
        ),
    }
    for title, cells in matrices.items():
        if any(map(any, cells)):
            print_table(_matrix(title, comparison, cells))
    if comparison.caveats:
        console.print("", *map(printable, comparison.caveats), sep="\n", soft_wrap=True)


def _names(comparison: Comparison) -> list[str]:
    methods = enumerate(comparison.methods, 1)
    return [f"{number}. {method.label()}" for number, method in methods]


def _final_scores(comparison: Comparison) -> TextTable:
    mean = "geometric mean" if comparison.measure.geometric else "mean"
    rows = []
    for name, method in zip(_names(comparison), comparison.methods, strict=True):
        ends = sorted(run.steps[-1] for run in method.runs)
        steps = f"{ends[0]:,}" if ends[0] == ends[-1] else f"{ends[0]:,} to {ends[-1]:,}"
        score = ("at least " if method.lower_bound else "") + _score(method.final)
        rows.append([name, str(len(method.runs)), steps, score])
    return TextTable("Final scores", ["method", "runs", "decisions", f"{mean} (95%)"], rows)


def _score(score: Estimate) -> str:
    if score.low is None or score.high is None:
        return f"{score.value:.4g} (one run)"
    return f"{score.value:.4g} ({score.low:.4g} to {score.high:.4g})"


def _matrix(title: str, comparison: Comparison, cells: list[list[Estimate | None]]) -> TextTable:
    is_narrow = len(cells) <= MOST_COLUMNS_WITH_INTERVALS

    def share(cell: Estimate | None) -> str:
        if cell is None or cell.low is None or cell.high is None:
            return "-"
        if is_narrow:
            return format_rate(cell.value, cell.low, cell.high)
        return f"{cell.value:.1%}\n{100 * cell.low:.0f} to {100 * cell.high:.0f}"

    rows = [[name, *map(share, row)] for name, row in zip(_names(comparison), cells, strict=True)]
    return TextTable(title, ["method", *(f"{index + 1}." for index in range(len(cells)))], rows)
