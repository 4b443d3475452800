"""A benchmark's results in the terminal."""

from rich.console import Console
from rich.table import Column, Table

from hotdog_agents import BenchResult
from hotdog_app.reports.sheets import provenance, sheets, summary


def show(result: BenchResult, console: Console) -> None:
    for line in summary(result):
        console.print(line)
    for title, header, rows in sheets(result, intervals=False):
        columns = [Column(name, justify="right", overflow="fold") for name in header[1:]]
        table = Table(Column(header[0], overflow="fold"), *columns, box=None, pad_edge=False)
        for row in rows:
            table.add_row(*row)
        console.print(f"\n{title}", style="bold")
        console.print(table)
    console.print("", *provenance(result), sep="\n", style="dim", soft_wrap=True)
