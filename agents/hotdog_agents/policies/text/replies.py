"""A model's replies, and a file that keeps them so that none is paid for twice."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath

APPLICATION_ID = 0x484F5444  # "HOTD", by which SQLite files of this kind are known
FORMAT_VERSION = 1
WAIT_SECONDS = 60  # for another process that is writing


class Reply(NamedTuple):
    """What one call gave.

    Attributes:
        text: The reply.
        tokens: If the server gives log-probabilities: each token, with the chance of each token
            that might have stood in its place.
        prompt_tokens: As the server counted them, or 0.
        completion_tokens: Likewise.
    """

    text: str
    tokens: tuple[tuple[str, Mapping[str, float]], ...] = ()
    prompt_tokens: int = 0
    completion_tokens: int = 0


class ReplyFile:
    """An SQLite file of replies, by a hash of what was asked. Processes may share it."""

    def __init__(self, path: StrPath) -> None:
        """Make the file if it is missing.

        Raises:
            HotDogError: If it is some other file, is of a later format, or cannot be written.
        """
        self._path = Path(path).absolute()
        with self._opened() as file:
            file.execute("BEGIN IMMEDIATE")
            if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                file.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                file.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                file.execute("CREATE TABLE replies (key TEXT PRIMARY KEY, text TEXT, tokens TEXT)")
            (kind,), (version,) = (
                file.execute(f"PRAGMA {name}").fetchone()
                for name in ("application_id", "user_version")
            )
        if kind != APPLICATION_ID:
            raise HotDogError(f"{path} is a database of something else, and no cache of replies")
        if version != FORMAT_VERSION:
            raise HotDogError(f"the replies in {path} are of a later format: upgrade casino-hotdog")

    def read(self, keys: list[str]) -> dict[str, Reply]:
        """Those of these replies that are kept."""
        query = "SELECT text, tokens FROM replies WHERE key = ?"
        with self._opened() as file:
            rows = {key: file.execute(query, [key]).fetchone() for key in keys}
        return {key: Reply(row[0], tuple(json.loads(row[1]))) for key, row in rows.items() if row}

    def keep(self, key: str, reply: Reply) -> None:
        """Store a reply at once."""
        text = reply.text.encode(errors="replace").decode()  # SQLite takes no lone surrogate
        with self._opened() as file:
            row = key, text, json.dumps(reply.tokens)
            file.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", row)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self._path, WAIT_SECONDS)) as file, file:
                yield file
        except (sqlite3.Error, OSError) as error:
            raise HotDogError(f"cannot keep replies in {self._path}: {error}") from None
