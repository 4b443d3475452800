"""The entry point of `hotdog`."""

import io
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors="replace")
    try:
        from hotdog_agents.console import guarded
        from hotdog_app.commands import run
    except KeyboardInterrupt:  # loading takes long enough to be interrupted
        return 130
    return guarded(lambda: run(argv))
