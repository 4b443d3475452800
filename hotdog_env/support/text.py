"""Keeping users' text mere text, in a terminal and in a spreadsheet."""

from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@")
_CELL_BREAKS = ("\t", "\r", "\n")


def printable(text: object) -> str:
    """The text with its control characters made visible, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def kept_as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if not isinstance(cell, str):
        return cell
    is_risky = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(_CELL_BREAKS)
    return f"'{cell}" if is_risky else cell
