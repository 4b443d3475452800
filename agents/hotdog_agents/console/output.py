"""Printing, in such a way that users' text stays text."""

import os
import sys
from typing import TextIO

from rich.console import Console

from hotdog_env.support.text import printable


def note(text: object) -> None:
    """Print one line for the person, on standard error. Work goes on if nobody can read it."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send what is left of a broken stream nowhere, so that no later write or flush fails."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Fail as `print` does, where Rich would exit at once."""
        raise BrokenPipeError


def plain_console(stderr: bool = False) -> Console:
    """A Rich console with markup off, so that square brackets in an agent's name are just text."""
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False)
