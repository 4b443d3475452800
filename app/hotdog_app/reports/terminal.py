"""A benchmark's results in the terminal."""

from rich.console import Console
from rich.table import Column, Table

from hotdog_agents import BenchResult
from hotdog_app.reports.sheets import provenance, sheets, summary


def _stacked(heading: str) -> str:
    return heading.replace(" ", "\n", 1) if "(" not in heading else heading


def show(result: BenchResult, console: Console) -> None:
    for line in summary(result):
        console.print(line, soft_wrap=True)
    for title, header, rows in sheets(result, intervals=False):
        columns = [Column(_stacked(name), justify="right", overflow="fold") for name in header[1:]]
        for column, cells in zip(columns, list(zip(*rows, strict=True))[1:], strict=True):
            column.min_width = max(map(len, cells))  # where room is short, the names give way
        table = Table(Column(header[0], overflow="fold"), *columns, box=None, pad_edge=False)
        for row in rows:
            table.add_row(*row)
        console.print(f"\n{title}", style="bold")
        console.print(table)
    console.print("", *provenance(result), sep="\n", style="dim", soft_wrap=True)
