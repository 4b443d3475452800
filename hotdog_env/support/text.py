"""Keeping users' text mere text, in a terminal and in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@")
_CELL_BREAKS = ("\t", "\r", "\n")


def printable(text: object) -> str:
    """The text with its control characters made visible, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def csv_text(
    columns: Iterable[str], rows: Iterable[Mapping[str, Any]], line_end: str = "\r\n"
) -> str:
    """A table as CSV. A cell that a row lacks is left empty."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator=line_end)
    writer.writeheader()
    writer.writerows({key: _kept_as_text(cell) for key, cell in row.items()} for row in rows)
    return text.getvalue().encode(errors="replace").decode()  # a file's name may not be Unicode


def _kept_as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if not isinstance(cell, str):
        return cell
    is_risky = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(_CELL_BREAKS)
    return f"'{cell}" if is_risky else cell


def interval_columns(name: str, interval: Any) -> dict[str, float | None]:
    """The CSV cells of a `value` with its `low` and `high` ends. With None they are empty."""
    columns = {name: "value", f"{name}_low": "low", f"{name}_high": "high"}
    return {column: getattr(interval, end, None) for column, end in columns.items()}
