"""Where the commands' output goes: standard output for results alone, and files that are safe."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from hotdog_env.support import HotDogError, check_writable
from hotdog_train.console import ProgressBar, note


@contextlib.contextmanager
def working() -> Iterator[ProgressBar]:
    """Yield a progress bar. Meanwhile whatever a user's agent prints goes to standard error."""
    with ProgressBar() as progress, contextlib.redirect_stdout(sys.stderr):
        yield progress


def print_json(result: dict[str, Any]) -> None:
    """Print the one object of `--json`."""
    print(json.dumps(result, indent=2, allow_nan=False))


def note_if_bounds_are_wide(lower: float, upper: float, gap: float) -> None:
    """Tell the person if the time ran out before the bounds were within `--gap`."""
    if upper - lower > gap:
        note(f"The bounds are still more than {gap:g} apart. More --minutes may narrow them.")


def check_files(written: Sequence[str], read: Sequence[str]) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace another.

    Args:
        written: The files that the command is to write.
        read: Its inputs. Those that are no path, such as a preset's name, are ignored.

    Raises:
        HotDogError: A file cannot be written, is an input, or is to be written twice.
    """
    taken = {os.path.realpath(path) for path in read if os.path.exists(path)}
    for path in written:
        check_writable(path)
        if os.path.realpath(path) in taken:
            raise HotDogError(f"cannot write {path}: this command already uses that file")
        taken.add(os.path.realpath(path))
