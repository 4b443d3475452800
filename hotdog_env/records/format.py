"""The words of the record format, which its reader and its writer share."""

from hotdog_env.engine.state import TRUNCATED, WON

FORMAT = "casino-hotdog-record"
FORMAT_VERSION = 1
ENDINGS = ("won", "truncated", "unfinished")


def ending_of(phase: int) -> str:
    """A game's `ending`, from the phase that its table is left in."""
    return {WON: "won", TRUNCATED: "truncated"}.get(phase, "unfinished")
