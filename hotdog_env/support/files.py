"""Reading files as people save them, and writing files so that nothing is lost."""

import contextlib
import json
import os
import secrets
import shutil
import stat
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from hotdog_env.support.errors import HotDogError, brief, suggestion

StrPath = str | os.PathLike[str]
MAX_TOML_BYTES = 64 * 1024
_NAME_IN_DRAFT = 100  # characters; leaves room for the suffix within the limit on file names
_STANDARD_STREAMS = (1, 2)  # the descriptors of output and error
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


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


def read_text(path: StrPath, limit: int, what: str) -> str:
    """Read a text of a limited size, in any form of Unicode or in Windows' western code page."""
    import chardet

    data = read_bytes(path, limit, what)
    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="cp1252")
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def read_toml(path: StrPath, keys: Collection[str] | None, what: str) -> dict[str, Any]:
    """A small TOML file whose keys, in any letter case, are among `keys`. None allows any."""
    text = read_text(path, MAX_TOML_BYTES, what)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HotDogError(f"{what} {path} is not valid TOML: {error}") from None
    if not written:
        raise HotDogError(f"{what} {path} is empty: it sets nothing")
    table: dict[str, Any] = {}
    for spelling, value in written.items():
        key = spelling.lower().replace("-", "_")
        if keys is not None and key not in keys:
            raise HotDogError(
                f"{what} {path}: unknown key {brief(spelling)}{suggestion(key, keys)}; "
                f"the keys are {', '.join(keys)}"
            )
        if key in table:
            raise HotDogError(f"{what} {path}: the key {key!r} is given twice")
        table[key] = value
    return table


def is_stream(path: StrPath) -> bool:
    """Whether the path is to be written through, as it holds nothing that could be replaced.

    Such are a FIFO, a device, and whatever this process's standard output or error goes to.
    """
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or _standard_stream(path) is not None


@contextlib.contextmanager
def atomic_writer(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on the disk.

    A symbolic link stays, and its target is replaced. A stream is written through. A failure is a
    `HotDogError`.
    """
    with _naming_failures(path):
        writer = _stream_writer if is_stream(path) else _replacing_writer
        with writer(path) as file:
            yield file


def write_atomically(path: StrPath, data: bytes | str) -> None:
    """Write a whole file, or leave the old one. Text is written as UTF-8."""
    with atomic_writer(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def append_lines(path: StrPath, lines: str) -> None:
    """Add to a file of JSON Lines: all lines, or none. Writers take turns, if files can be locked.

    Each line has its end. A file that is missing is made, and a failure is a `HotDogError`.
    """
    import filelock

    if is_stream(path):
        write_atomically(path, lines)
        return
    with _naming_failures(path):
        Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a+b", buffering=0) as file:
            # Where files cannot be locked, one write is whole all the same.
            with contextlib.suppress(OSError, NotImplementedError):
                filelock.lock_descriptor(file.fileno())  # until it is closed
            file.seek(0)
            if not json.detect_encoding(file.read(4)).startswith("utf-8"):
                raise HotDogError(
                    f"cannot add to {path}: it is not in UTF-8. Save it so, or name another file"
                )
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            unwritten = (b"" if file.read(1) in (b"", b"\n") else b"\n") + lines.encode()
            try:
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
                os.fsync(file.fileno())
            except BaseException:
                file.truncate(size)
                raise


def check_writable(path: StrPath) -> None:
    """Refuse now, not after long work, a path that could not be written."""
    if is_stream(path):
        if _standard_stream(path) is None and not os.access(path, os.W_OK):
            raise HotDogError(f"cannot write {path}: permission is denied")
        return
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise HotDogError(f"cannot write {path}: it is a folder")
    if os.path.islink(target):
        raise HotDogError(f"cannot write {path}: it is a loop of links")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise HotDogError(f"cannot write {path}: it is read-only")
    parent = next(folder for folder in target.parents if os.path.exists(folder))
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise HotDogError(f"cannot write {path}: {parent} is not a folder that can be written to")


@contextlib.contextmanager
def _naming_failures(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HotDogError(f"cannot write {path}: {error.strerror or error}") from None


def _standard_stream(path: StrPath) -> int | None:
    """The descriptor of standard output or error, if the path leads where it does."""
    for descriptor in _STANDARD_STREAMS:
        with contextlib.suppress(OSError):
            own = os.fstat(descriptor)
            if own.st_ino and os.path.samestat(os.stat(path), own):  # 0 identifies nothing
                return descriptor
    return None


@contextlib.contextmanager
def _stream_writer(path: StrPath) -> Iterator[BinaryIO]:
    descriptor = _standard_stream(path)
    if descriptor is None:
        with open(path, "wb") as file:
            yield file
        return
    # Opening it anew would start from its beginning, over what has been printed. A reader that
    # has left, such as `head`, has seen enough.
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb", closefd=False) as file:
        yield file


@contextlib.contextmanager
def _replacing_writer(path: StrPath) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:_NAME_IN_DRAFT]}.{secrets.token_hex(4)}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
