"""Reading files as people save them, and writing files so that nothing is lost."""

import codecs
import contextlib
import os
import secrets
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from hotdog_env.support.errors import HotDogError, brief, suggestion

StrPath = str | os.PathLike[str]
MAX_TOML_BYTES = 64 * 1024
_NAME_IN_DRAFT = 100  # characters; leaves room for the suffix within the limit on file names


def encoding_of(head: bytes) -> str:
    """The encoding of a text that starts with these bytes, with or without a byte-order mark."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 2 and head[:2].count(0) == 1:  # an ASCII letter, padded to two bytes
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_bytes(path: StrPath, limit: int, what: str) -> bytes:
    """A whole file of at most `limit` bytes. `what` names its kind in an error."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise HotDogError(f"cannot read {what} {path}: {error.strerror}") from None
    if len(data) > limit:
        raise HotDogError(f"{what} {path} is larger than the limit of {limit // 1024:,} KiB")
    return data


def read_toml(path: StrPath, keys: Collection[str], what: str) -> dict[str, Any]:
    """A small TOML file whose keys, in any letter case, are among `keys`."""
    data = read_bytes(path, MAX_TOML_BYTES, what)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:  # a Windows code page, which only a comment can need
        text = data.decode("cp1252", errors="replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HotDogError(f"{what} {path} is not valid TOML: {error}") from None
    table: dict[str, Any] = {}
    for spelling, value in written.items():
        key = spelling.lower().replace("-", "_")
        if key not in keys:
            raise HotDogError(
                f"{what} {path}: unknown key {brief(spelling)}{suggestion(key, keys)}; "
                f"the keys are {', '.join(keys)}"
            )
        if key in table:
            raise HotDogError(f"{what} {path}: the key {key!r} is given twice")
        table[key] = value
    return table


@contextlib.contextmanager
def atomic_writer(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    target = Path(path)
    draft = target.parent / f".{target.name[:_NAME_IN_DRAFT]}.{secrets.token_hex(4)}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise HotDogError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_atomically(path: StrPath, data: bytes | str) -> None:
    """Write a whole file, or leave the old one. Text is written as UTF-8."""
    with atomic_writer(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def check_writable(path: StrPath) -> None:
    """Refuse now, not after long work, a path that could not be written."""
    target = Path(path).absolute()
    if os.path.isdir(target):
        raise HotDogError(f"cannot write {path}: it is a folder")
    parent = next(folder for folder in target.parents if os.path.exists(folder))
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise HotDogError(f"cannot write {path}: {parent} is not a folder that can be written to")
