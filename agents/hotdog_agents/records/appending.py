"""Adding games to a record file, so that the games already in it are never lost."""

import io
import os

from hotdog_agents.records.reading import read_records
from hotdog_env.errors import HotDogError
from hotdog_env.files import StrPath, atomic_writer, encoding_of


def _has_content(path: StrPath) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def check_appendable(path: StrPath) -> None:
    if _has_content(path):
        try:
            next(read_records(path), None)
        except HotDogError as error:
            raise HotDogError(f"will not write over a file that is no record: {error}") from None


def append(path: StrPath, lines: str) -> None:
    with atomic_writer(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="\n")
        if _has_content(path):
            with open(path, "rb") as old:
                earlier = io.TextIOWrapper(old, encoding_of(old.peek(4)), errors="replace")
                text.writelines(line.rstrip("\n") + "\n" for line in earlier)
        text.write(lines)
        text.detach()
