"""What a file holds, before games are added to it or anything is written over it."""

import os

from hotdog_env.records.reading import read_entries
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath, is_stream


def check_appendable(path: StrPath) -> None:
    """Refuse a file that holds something other than a record. A damaged record takes more games."""
    if os.path.isfile(path) and os.path.getsize(path) > 0 and not is_stream(path):
        try:
            next(read_entries(path), None)
        except HotDogError as error:
            raise HotDogError(f"will not write over a file that is no record: {error}") from None
