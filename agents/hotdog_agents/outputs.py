"""The one guard for every file that a user asks to have written.

An output replaces only an earlier output of the same kind. That is known by a mark which was
written into the file, in a place that the file's own format has for remarks.
"""

import csv
import io
import json
import mmap
import os
import zlib
from collections.abc import Sequence
from typing import Any, Literal

import safetensors

from hotdog_env import HotDogError
from hotdog_env.records.game_record import FORMAT as RECORD_FORMAT
from hotdog_env.support.files import StrPath, check_writable, is_stream

Kind = Literal[
    "bench-record",
    "bench-table",
    "bench-report",
    "replay-animation",
    "solve-plot",
    "exploit-plot",
    "best-response",
    "compare-table",
    "compare-curves-table",
    "compare-plot",
    "saved-agent",
]
MARK_KEY = "written_as"  # in a record's header, in an agent file's metadata, and as a CSV column
_AGENT_KINDS = ("best-response", "saved-agent")
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_GIF_END = b";"


def mark(kind: Kind) -> str:
    """The text by which a file is known as an output of this kind."""
    return f"casino-hotdog:{kind}"


def check_output(
    path: StrPath, inputs: Sequence[object], kind: Kind, overwrite: bool = False
) -> None:
    """Refuse an output that cannot be written, or would replace a file of another kind.

    Args:
        path: Where it is to go. A link counts as its target. A stream or an empty file holds
            nothing to lose.
        inputs: What else the command uses. These files are never replaced, and whatever names no
            file is passed over.
        kind: What is to be written.
        overwrite: Replace a file of any kind.

    Raises:
        HotDogError: Naming the cause.
    """
    check_destination(path, inputs)
    if overwrite or is_stream(path) or not os.path.isfile(path) or not os.path.getsize(path):
        return
    try:
        is_earlier_output = _has_mark(path, kind)
    except OSError as error:
        raise HotDogError(f"will not write over {path}, which cannot be read: {error}") from None
    if not is_earlier_output:
        raise HotDogError(
            f"will not write over {path}: it is not an earlier {kind.replace('-', ' ')}. Choose "
            "another name, or pass --overwrite (overwrite=True in Python)"
        )


def check_destination(path: StrPath, inputs: Sequence[object]) -> None:
    """Refuse a path that cannot be written to, or that is one of the command's `inputs`."""
    if not isinstance(path, str | os.PathLike):
        raise HotDogError(f"an output must be a path, not {type(path).__name__}")
    check_writable(path)
    if not os.path.isfile(path) or is_stream(path):
        return
    names = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    names += [name.split(":", 2)[-1] for name in names]  # of package.module:name:PATH
    if any(os.path.isfile(name) and os.path.samefile(name, path) for name in names):
        raise HotDogError(f"cannot write {path}: this command already uses that file")


def marked(contents: bytes | str, kind: Kind) -> bytes:
    """CSV or HTML as text, or a PNG, GIF, PDF or SVG, with the mark of its kind at its end."""
    if kind.endswith("table"):
        header, *rows = csv.reader(io.StringIO(str(contents), newline=""))
        table = io.StringIO()
        csv.writer(table).writerows([[*header, MARK_KEY], *([*row, mark(kind)] for row in rows)])
        return table.getvalue().encode()
    data = contents.encode() if isinstance(contents, str) else contents
    endings = _endings(kind)
    if data.startswith(b"\x89PNG"):
        return data.removesuffix(_PNG_END) + endings["png"]
    if data.startswith(b"GIF"):
        return data.removesuffix(_GIF_END) + endings["gif"]
    return data + endings["pdf" if data.startswith(b"%PDF") else "markup"]


def _endings(kind: Kind) -> dict[str, bytes]:
    """By format, the last bytes of a marked file."""
    text = mark(kind).encode()
    comment = b"Comment\0" + text
    chunk = b"tEXt" + comment
    return {
        "png": len(comment).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + _PNG_END,
        "gif": b"!\xfe" + len(text).to_bytes(1) + text + b"\0" + _GIF_END,
        "pdf": b"%" + text + b"\n",
        "markup": b"<!-- " + text + b" -->\n",
        "csv": b"," + text + b"\r\n",
    }


def _has_mark(path: StrPath, kind: Kind) -> bool:
    if kind in _AGENT_KINDS:
        try:
            with safetensors.safe_open(path, "numpy") as agent:
                return bool((agent.metadata() or {}).get(MARK_KEY) == mark(kind))
        except safetensors.SafetensorError:
            return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if kind == "bench-record":
            header_end = max(data.find(b"\n"), 0)
            field = json.dumps({MARK_KEY: mark(kind)}).strip("{}").encode()
            # Games that were added later, such as a person's, stand under a header of their own.
            was_added_to = data.find(RECORD_FORMAT.encode(), header_end) >= 0
            return data.find(field, 0, header_end) >= 0 and not was_added_to
        return any(data[-len(ending) :] == ending for ending in _endings(kind).values())


class OutputError(HotDogError):
    """The work is done, and gave `result`, but one of its files could not be written."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
