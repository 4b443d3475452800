"""The entry point of `hotdog`."""

import io
import signal
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 0, 2 after bad input, or 130 after Ctrl-C."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        # A name that the terminal's encoding lacks must not end the command.
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors="replace")
    try:
        from hotdog_agents.console import run_guarded
        from hotdog_app.commands.dispatch import run
    except KeyboardInterrupt:  # loading takes long enough to be interrupted
        return 128 + signal.SIGINT
    return run_guarded(lambda: run(argv))
