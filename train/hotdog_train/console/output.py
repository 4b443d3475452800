"""Printing, in such a way that users' text stays text."""

import sys

from rich.console import Console


def printable(text: object) -> str:
    """The text with its control characters made visible, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def note(text: object) -> None:
    """Print one line for the person, on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def plain_console(stderr: bool = False) -> Console:
    """A Rich console with markup off, so that square brackets in an agent's name are just text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
