"""A model's replies, and a file that keeps them so that none is paid for twice."""

import contextlib
import hashlib
import json
import math
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.render.prompts import MOVE_WORDS, legal_words, read_move
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, one_of, real_number
from hotdog_env.support.files import StrPath

APPLICATION_ID = 0x484F5444  # "HOTD", by which SQLite files of this kind are known
FORMAT_VERSION = 1
CUT_OFF = "(cut off by the server) "  # begins the text of such a reply
# Markup, and the signs by which tokenizers write a space or a new line.
_AROUND_A_WORD = " \n*`\"'[]{}.\u0120\u010a\u2581"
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
        """Make the file if it is missing. Any other file, or a later format, is refused."""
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

    def series(self, model: object, same_model: bool) -> int:
        """The number of the series of replies that a model is to use.

        What stands behind a name may have changed. So unless it is known to be the `same_model` as
        the last under that name, it begins a new series, and the earlier ones are left alone.
        """
        key = f"series of {hashlib.sha256(json.dumps(model).encode()).hexdigest()}"
        with self._opened() as file:
            file.execute("BEGIN IMMEDIATE")
            last = file.execute("SELECT text FROM replies WHERE key = ?", [key]).fetchone()
            number = (int(last[0]) if last else 0) + (not same_model)
            file.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, '[]')", [key, str(number)])
        return number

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
            with (
                contextlib.closing(sqlite3.connect(self._path, timeout=WAIT_SECONDS)) as file,
                file,
            ):
                yield file
        except (sqlite3.Error, OSError) as error:
            raise HotDogError(f"cannot keep replies in {self._path}: {error}") from None


def chances_in(reply: Reply, mask: Array) -> Array | None:
    """(5,): all on the reply's move, or shared as the last token that named it might have been."""
    move = None if reply.text.startswith(CUT_OFF) else read_move(reply.text, mask)
    if move is None:
        return None
    chances = np.zeros(NUM_ACTIONS)
    naming = [others for token, others in reply.tokens if _move_begun_by(token, mask) == move]
    for token, chance in (naming[-1] if naming else {}).items():
        if (action := _move_begun_by(token, mask)) is not None:
            chances[action] += chance
    if reply.tokens and not chances.any():
        return None  # its probabilities were asked for, and no token gives them
    return chances / chances.sum() if chances.any() else one_hot(np.array(move))


def reply_of(answer: object, mask: Array) -> Reply:
    """What a user's function has returned, as a reply. Probabilities become those of one token."""
    if isinstance(answer, Reply):
        return answer
    if not isinstance(answer, Mapping):
        return Reply(answer if isinstance(answer, str) else "")

    given = {
        one_of("each move", str(move).lower(), MOVE_WORDS): real_number(
            "each probability", chance, 0, math.inf
        )
        for move, chance in answer.items()
    }
    chances = {move: given.get(move, 0.0) for move in legal_words(mask)}
    likeliest = max(chances, key=chances.__getitem__)
    return Reply(likeliest, ((likeliest, chances),))


def _move_begun_by(token: str, mask: Array) -> int | None:
    """The legal move that a token is, or begins. Of a die, the number counts."""
    text = token.strip(_AROUND_A_WORD).lower().removeprefix("die ")
    for action in np.flatnonzero(mask).tolist():
        word = MOVE_WORDS[action].removeprefix("die ")
        if word.startswith(text) and len(text) >= min(len(word), 2):
            return int(action)
    return None
