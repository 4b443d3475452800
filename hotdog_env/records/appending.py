"""Adding games to a record file, so that the games already in it are never lost."""

import io
import os

from hotdog_env.records.reading import read_records
from hotdog_env.support import HotDogError, StrPath, atomic_writer, encoding_of


def _has_content(path: StrPath) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def check_appendable(path: StrPath) -> None:
    """Refuse a file that holds something other than a record."""
    if _has_content(path):
        try:
            next(read_records(path), None)
        except HotDogError as error:
            raise HotDogError(f"will not write over a file that is no record: {error}") from None


def append_to_record(path: StrPath, lines: str) -> None:
    """Add a header and its games to the end of a record, or start one."""
    with atomic_writer(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="\n")
        if _has_content(path):
            with open(path, "rb") as old:
                earlier = io.TextIOWrapper(old, encoding_of(old.peek(4)), errors="replace")
                text.writelines(line.rstrip("\n") + "\n" for line in earlier)
        text.write(lines)
        text.detach()
