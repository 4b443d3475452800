"""The results of `bench` as text: a table for the terminal, and CSV."""

import json
from typing import Any

from rich.table import Column, Table

from hotdog_agents import BenchResult, Interval
from hotdog_agents.console.output import plain_console
from hotdog_app.reports import sheets
from hotdog_env.support.text import csv_text

_PADDING = 2  # characters between columns
_LEAST_NAMES_WIDTH = 16  # to which longer names are folded, before a table is split


def print_results(result: BenchResult) -> None:
    """Print the result's tables to standard output."""
    shown = [sheets.standings(result)]
    if sheets.is_round_robin(result):
        shown.append(sheets.head_to_head(result, with_intervals=False))
    shown.append(sheets.style(result))

    console = plain_console()
    for line in sheets.summary(result):
        console.print(line, soft_wrap=True)
    for sheet in shown:
        print_sheet(sheet)
    console.print("", *sheets.provenance(result), sep="\n", style="dim", soft_wrap=True)


def print_sheet(sheet: sheets.Sheet) -> None:
    """Print one table under its title. Columns that do not fit follow in further parts."""
    console = plain_console()
    console.print(f"\n{sheet.title}", style="bold", soft_wrap=True)
    widths = [
        max(len(line) for cell in column for line in cell.split("\n")) + _PADDING
        for column in zip(map(_on_two_lines, sheet.header), *sheet.rows, strict=True)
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
            [row[0], *(row[index] for index in part)] for row in [sheet.header, *sheet.rows]
        )
        console.print(_table(sheets.Sheet(sheet.title, header, rows)))


def _table(sheet: sheets.Sheet) -> Table:
    """Where room is short, the names give way, and the figures stay whole."""
    columns = [Column(sheet.header[0], overflow="fold")]
    for index, heading in enumerate(sheet.header[1:], 1):
        widest = max(len(line) for row in sheet.rows for line in row[index].split("\n"))
        columns.append(
            Column(_on_two_lines(heading), justify="right", overflow="fold", min_width=widest)
        )
    table = Table(*columns, box=None, pad_edge=False)
    for row in sheet.rows:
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
    columns = vars(agent) | _interval_columns("exploitability", agent.exploitability)
    del columns["usage"]
    if known := next((each.usage for each in result.agents if each.usage), None):
        own = agent.usage.to_dict() if agent.usage else {}
        columns |= {f"usage_{name}": own.get(name) for name in known.to_dict()}
    for number, rate in enumerate(result.head_to_head[index], 1):
        columns |= _interval_columns(f"against_{number}", rate)
    is_run = index < len(result.runs)
    mean_of_runs = result.interquartile_mean if is_run else None
    return columns | _interval_columns("interquartile_mean", mean_of_runs)


def _interval_columns(name: str, interval: Interval | None) -> dict[str, float | None]:
    value, low, high = interval or (None, None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
