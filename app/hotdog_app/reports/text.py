"""A benchmark's results in the terminal."""

from rich.table import Column, Table

from hotdog_agents import BenchResult
from hotdog_app.console import plain_console
from hotdog_app.reports import sheets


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
    """Print one table under its title."""
    console = plain_console()
    console.print(f"\n{sheet.title}", style="bold")
    console.print(_table(sheet))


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
