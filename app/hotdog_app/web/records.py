"""Uploaded records: holding them, listing their games, and opening one."""

import contextlib
import itertools
import secrets
import threading
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from hotdog_app.play.listing import open_nearest, summary
from hotdog_app.play.match import Replay
from hotdog_app.play.names import seat_names
from hotdog_app.web.games import ID_BYTES, Game, check_length
from hotdog_app.web.guards import Refusal
from hotdog_env import HotDogError
from hotdog_env.game.rules import NewerFormatError
from hotdog_env.records.reading import Entry, NotARecordError, entries_in

MAX_UPLOAD_BYTES = 128 * 2**20  # 10,000 games of four players take about 10 MiB
MAX_LISTED_GAMES = 250_000
MAX_RECORDS = 8  # that are held at once
MAX_HELD_BYTES = 2 * MAX_UPLOAD_BYTES
GAMES_ON_A_PAGE = 20


class Record:
    """An uploaded file, cut into its games.

    A `Refusal` is raised if it is no record, or holds no game, or too many.

    Attributes:
        id: The secret by which a page names it.
        size: In bytes.
    """

    def __init__(self, upload: bytes) -> None:
        self.id = secrets.token_urlsafe(ID_BYTES)
        self.size = len(upload)
        with _refusing("bad_header"):
            self._entries = list(itertools.islice(entries_in(upload), MAX_LISTED_GAMES + 1))
        if not self._entries:
            raise Refusal("the record holds no game", "empty_record")
        if len(self._entries) > MAX_LISTED_GAMES:
            message = f"the limit is {MAX_LISTED_GAMES:,} games"
            raise Refusal(message, "too_large", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def page(self, number: int) -> dict[str, Any]:
        """The `count` of games, and the page of `games` that has this one, or else the nearest."""
        count = len(self._entries)
        index = min(max(number, 1), count) - 1
        first = index - index % GAMES_ON_A_PAGE
        games = [_listed(entry) for entry in self._entries[first : first + GAMES_ON_A_PAGE]]
        return {"id": self.id, "count": count, "games": games}

    def open_game(self, number: int, direction: int = 0) -> Game:
        """A replay of a game, counting from 1. `direction` is as for `open_nearest`."""
        with _refusing():
            found, game = open_nearest(self._entries, number, direction, _replay_of)
        game.place = {
            "id": self.id,
            "number": found,
            "count": len(self._entries),
            "passed_over": abs(found - number),
        }
        return game


class RecordStore:
    """The latest records by their ids. The longest unused makes room for a new one."""

    def __init__(self) -> None:
        self._records: dict[str, Record] = {}  # in the order of their last use
        self._lock = threading.Lock()

    def add(self, record: Record) -> Record:
        """Hold a record, and return it."""
        with self._lock:
            self._records[record.id] = record
            while len(self._records) > MAX_RECORDS or self._held_bytes() > MAX_HELD_BYTES:
                del self._records[next(iter(self._records))]
        return record

    def get(self, record_id: str) -> Record:
        """Find a record, which counts as using it. A `Refusal` is raised if it is not held."""
        with self._lock:
            record = self._records.pop(record_id, None)
            if record is None:
                message = "the server does not hold this record any more"
                raise Refusal(message, "no_record", HTTPStatus.NOT_FOUND)
            self._records[record_id] = record
        return record

    def _held_bytes(self) -> int:
        return sum(record.size for record in self._records.values())


def _listed(entry: Entry) -> dict[str, Any]:
    game = summary(entry)
    return {**game, "labels": seat_names(game.get("seats", []), entry.agents)}


def _replay_of(entry: Entry) -> Game:
    record = entry.game()
    check_length(record.length)
    return Game(Replay(record, entry.alone()), other_names=entry.agents)


@contextlib.contextmanager
def _refusing(otherwise: str = "bad_record") -> Iterator[None]:
    """What is wrong with a record is the fault of the request. `otherwise` is a code."""
    try:
        yield
    except Refusal:
        raise
    except NotARecordError as error:
        raise Refusal(str(error), "not_a_record") from None
    except NewerFormatError as error:
        raise Refusal(str(error), "newer_record") from None
    except HotDogError as error:
        raise Refusal(str(error), otherwise) from None
