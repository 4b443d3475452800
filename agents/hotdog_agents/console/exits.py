"""How a command ends: with one line and an exit status, never with a traceback for bad input."""

import signal
import sys
import warnings
from collections.abc import Callable
from typing import Any

from numba.core import event

from hotdog_agents.console.output import discard, note
from hotdog_env.support.errors import HotDogError

BAD_INPUT = 2  # as argparse exits
INTERRUPTED = 128 + signal.SIGINT.value  # as a shell reports Ctrl-C


def run_guarded(command: Callable[[], int | None]) -> int:
    """Run a command, and tell the person in one line of each warning, and of a failure.

    SIGTERM stops it as Ctrl-C does.

    Args:
        command: Does the work. It returns an exit status, or None for success.

    Returns:
        The exit status.
    """
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), event.install_listener("numba:compile", _CompileNotice()):
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            status = command() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except (HotDogError, OSError) as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("error: out of memory")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("Stopped.")
        return INTERRUPTED
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes once more at exit, which must not fail again
            discard(sys.stdout)
        signal.signal(signal.SIGTERM, earlier_handler)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait when Numba first compiles something."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            note("Compiling to machine code. This happens once, and can take up to a minute.")

    def on_end(self, _: Any) -> None:
        """There is nothing to take back."""
