"""The errors that bad input raises, and the wording that their messages share."""

import difflib
import reprlib
from collections.abc import Collection

_SIMILAR_ENOUGH = 0.6  # difflib's score, from 0 to 1, at which a word may be a misspelling


class HotDogError(ValueError):
    """Bad input. The message names the cause, and is fit to show to a user as it stands."""


class OutOfOrderError(HotDogError, RuntimeError):
    """A call that needs a running game, made before `reset` or after the end."""


class MissingExtraError(HotDogError, ImportError):
    """A feature whose optional dependencies are not installed."""


class AgentUnavailableError(HotDogError):
    """An agent cannot answer, whatever the position: its server has failed, for instance."""


class OutOfCallsError(AgentUnavailableError):
    """An agent has made all the calls that it was allowed. Work that has a result stops with it."""


def brief(value: object) -> str:
    """A value as an error quotes it: on one line, and short."""
    try:
        return reprlib.repr(value)
    except ValueError:  # an integer with more digits than Python will print
        return "a huge number"


def suggestion(word: str, known: Collection[str]) -> str:
    """' (did you mean ...?)' for the nearest known word, or nothing."""
    nearest = difflib.get_close_matches(word.lower(), known, n=1, cutoff=_SIMILAR_ENOUGH)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""
