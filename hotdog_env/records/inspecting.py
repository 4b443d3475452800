"""What a file holds, before games are added to it or anything is written over it."""

import io
import json
import os

from hotdog_env.records.format import FORMAT
from hotdog_env.records.reading import MAX_LINE, read_entries
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath, is_stream

_START = 2**16  # characters, within which a record has a header or a game


def check_appendable(path: StrPath) -> None:
    """Refuse a file that holds something other than a record. A damaged record takes more games."""
    if os.path.isfile(path) and os.path.getsize(path) > 0 and not is_stream(path):
        try:
            next(read_entries(path), None)
        except HotDogError as error:
            raise HotDogError(f"will not write over a file that is no record: {error}") from None


def holds_games_of(path: StrPath, name: str) -> bool:
    """Whether the file is a record, even a damaged one, in which a seat has this ASCII name."""
    with open(path, "rb") as raw:
        text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")
        start = text.read(_START)
        if FORMAT not in start and '"first_roller"' not in start:
            return False
        text.seek(0)
        return any(f'"{name}"' in line for line in iter(lambda: text.readline(MAX_LINE), ""))
