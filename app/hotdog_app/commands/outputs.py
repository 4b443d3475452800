"""Where the commands' output goes: standard output for results alone, and files that are safe."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hotdog_agents.console.output import note
from hotdog_agents.console.progress_bar import ProgressBar
from hotdog_agents.outputs import check_output, write_output
from hotdog_env.support.checks import one_of
from hotdog_env.support.errors import HotDogError
from hotdog_train.runs.folder import check_not_of_a_run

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
    """The format that the ending of `--plot` asks for, or "" if there is no plot."""
    if path is None:
        return ""
    return one_of("the ending of --plot", Path(path).suffix.lower(), PLOT_ENDINGS)[1:]


def check_files(written: Sequence[str], read: Sequence[str]) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace another.

    Args:
        written: The files that the command is to write.
        read: Its inputs, as they were named: agents, rules and records.

    Raises:
        HotDogError: `check_output` refuses one, or it is a run's own, or is to be written twice.
    """
    targets = set()
    for path in written:
        check_not_of_a_run(path)
        check_output(path, inputs=read)
        target = os.path.normcase(os.path.realpath(path))
        if target in targets:
            raise HotDogError(f"cannot write {path}: this command already uses that file")
        targets.add(target)


@contextlib.contextmanager
def files_afterwards(makers: Mapping[str | None, Callable[[], bytes | str]]) -> Iterator[None]:
    """Write files after a `with` block that prints the result. No failure costs another output.

    Args:
        makers: By path, what makes each file's contents. None is a file that was not asked for.

    Raises:
        HotDogError: Naming each file that could not be written.
    """
    try:
        yield
        sys.stdout.flush()
    finally:
        failures = []
        for path, make in makers.items():
            if path is None:
                continue
            try:
                write_output(path, make())
                note(f"Wrote {path}")
            except HotDogError as error:
                failures.append(str(error))
        if failures:
            raise HotDogError("; ".join(failures))
