"""Where the commands' output goes: standard output for results alone, and files that are safe."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hotdog_agents.console import ProgressBar, note
from hotdog_agents.outputs import Kind, check_output, marked
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import write_atomically

PLOT_ENDINGS = (".png", ".svg", ".pdf")
_AT_THE_LIMIT = "That is as close as the method gets under these rules, however long it is given."


@contextlib.contextmanager
def working() -> Iterator[ProgressBar]:
    """Yield a progress bar. Meanwhile whatever a user's agent prints goes to standard error."""
    with ProgressBar() as progress, contextlib.redirect_stdout(sys.stderr):
        yield progress


def print_json(result: dict[str, Any]) -> None:
    """Print the one object of `--json`."""
    print(json.dumps(result, indent=2, allow_nan=False))


def note_if_bounds_are_wide(lower: float, upper: float, gap: float, out_of_time: bool) -> None:
    """Tell the person if the bounds are not within `--gap`, and whether more time would help."""
    if upper - lower > gap:
        advice = "More --minutes may narrow them." if out_of_time else _AT_THE_LIMIT
        note(f"The bounds are still more than {gap:g} apart. {advice}")


def plot_format(path: str | None) -> str:
    """The format that a figure's name asks for, or "" if there is no figure."""
    if path is not None and Path(path).suffix.lower() not in PLOT_ENDINGS:
        raise HotDogError(f"cannot draw {path}: a figure's name ends in .pdf, .svg or .png")
    return Path(path or "").suffix.lower().removeprefix(".")


class OutputFiles:
    """The files that a command is to write. They are checked at once, before any work.

    Args:
        written: Each one's path and kind. A path of None is a file that was not asked for.
        read: The command's inputs, as they were named: agents, rules and records.
        overwrite: `--overwrite`.

    Raises:
        HotDogError: `check_output` refuses one, or it is to be written twice.
    """

    def __init__(
        self, written: Sequence[tuple[str | None, Kind]], read: Sequence[str], overwrite: bool
    ) -> None:
        self._kinds: dict[str, Kind] = {}
        self._overwrite = overwrite
        targets = set()
        for path, kind in written:
            if path is None:
                continue
            check_output(path, read, kind, overwrite)
            target = os.path.normcase(os.path.realpath(path))
            if target in targets:
                raise HotDogError(f"cannot write {path}: this command already uses that file")
            targets.add(target)
            self._kinds[path] = kind

    @contextlib.contextmanager
    def afterwards(self, makers: Mapping[str | None, Callable[[], bytes | str]]) -> Iterator[None]:
        """Write files after a `with` block that prints the result. No failure costs another output.

        `makers` give the contents, by path. A `HotDogError` names each file that was not written.
        """
        try:
            yield
            sys.stdout.flush()
        finally:
            failures = []
            for path, make in makers.items():
                if path is None:
                    continue
                kind = self._kinds[path]
                try:
                    contents = marked(make(), kind)
                    check_output(path, (), kind, self._overwrite)  # a file may have come meanwhile
                    write_atomically(path, contents)
                    note(f"Wrote {path}")
                except HotDogError as error:
                    failures.append(str(error))
            if failures:
                raise HotDogError("; ".join(failures))
