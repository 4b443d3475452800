"""The games of a record: a line about each, and finding the next one that can be shown."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from hotdog_env import HotDogError
from hotdog_env.game.rules import NewerFormatError
from hotdog_env.records.game_record import check_game
from hotdog_env.records.reading import Entry

Opened = TypeVar("Opened")


def summary(entry: Entry) -> dict[str, Any]:
    """Check a game against its rules, and describe it.

    Returns:
        Its `number`, and its `seats`, `winner`, `ending` and `rounds`. If it cannot be shown, there
        are instead `why`, which is "damaged", "newer" or "illegal", and the details as `damage`.
    """
    try:
        game = entry.game()
        about = {name: getattr(game, name) for name in ("seats", "winner", "ending", "rounds")}
    except HotDogError as error:
        why = "newer" if isinstance(error, NewerFormatError) else "damaged"
        return {"number": entry.number, "why": why, "damage": str(error)}
    try:
        check_game(game)
    except HotDogError as error:
        return {"number": entry.number, "why": "illegal", "damage": str(error)}
    return {"number": entry.number, **about}


def no_such_game(number: int, count: int, where: str) -> HotDogError:
    """The error for a game's number, in a file that has `count` games."""
    return HotDogError(f"there is no game {number:,} in {where}, which holds {count:,}")


def open_nearest(
    entries: Sequence[Entry], number: int, direction: int, open_game: Callable[[Entry], Opened]
) -> tuple[int, Opened]:
    """Open a game, counting from 1, or the nearest sound one beyond it. Returns its number too.

    `direction` is 1 to go on to later games if `open_game` raises a `HotDogError`, -1 to earlier
    ones, or 0. If none opens, the first error is raised.
    """
    if not 1 <= number <= len(entries):
        raise no_such_game(number, len(entries), "the record")
    index = number - 1
    candidates = entries[index::direction] if direction else [entries[index]]
    first_error = None
    for entry in candidates:
        try:
            return entry.number, open_game(entry)
        except HotDogError as error:
            first_error = first_error or error
    assert first_error is not None, "there was at least one game to try"
    raise first_error
