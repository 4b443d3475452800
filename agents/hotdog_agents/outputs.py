"""The one guard for every file that a user asks to have written.

An output may replace an earlier result. It may not replace an input of the same command, or a file
whose contents cannot be made again: an agent, a learner's log, or games that a person played.
"""

import contextlib
import json
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Literal

from hotdog_agents.policies.loading import argument_of
from hotdog_agents.policies.networks.agent_file import FORMAT as AGENT_FORMAT
from hotdog_agents.policies.networks.agent_file import weights_format
from hotdog_agents.policies.table import TABLE_FORMAT
from hotdog_env.records.inspecting import holds_games_of
from hotdog_env.render.text import YOU
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath, atomic_writer, check_writable, is_stream

__all__ = ["check_output", "output_writer", "write_output"]

# What is written. An agent may replace an agent, and more games are added to a person's.
Kind = Literal["result", "agent", "more games"]

_STEPS_HEADING = re.compile(
    r"(^|[,;\t|])[ \"]*([\w/]+[_/ ])?(time)?steps?[ \"]*([,;\t|]|$)", re.I | re.M
)
_OWN_TABLE = "method,measure,"  # how the tables of `compare` begin, which have steps too
_HEADINGS_BYTES = 4096
_HAND_WRITTEN = {".py": "Python code", ".toml": "rules or settings"}
_HEAD_BYTES = 2**20  # hold an agent file's header
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def check_output(path: StrPath, inputs: Sequence[object] = (), kind: Kind = "result") -> None:
    """Refuse an output that cannot be written, or would destroy what cannot be made again.

    Args:
        path: Where it is to go. A link counts as its target. A stream holds nothing to destroy.
        inputs: What else the command uses. Whatever names no file is passed over.
        kind: What is to be written.

    Raises:
        HotDogError: Saying what the file is.
    """
    if not isinstance(path, str | os.PathLike):
        raise HotDogError(f"an output must be a path, not {type(path).__name__}")
    check_writable(path)
    if is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if any(_is_same_file(target, other) for other in [*inputs, *map(argument_of, inputs)]):
        raise HotDogError(f"cannot write {path}: this command already uses that file")
    try:
        contents = _precious_contents(target, kind) if os.path.isfile(target) else None
    except OSError as error:
        raise HotDogError(f"will not write over {path}, which cannot be read: {error}") from None
    if contents is not None:
        raise HotDogError(f"will not write over {path}: it holds {contents}")


@contextlib.contextmanager
def output_writer(path: StrPath) -> Iterator[BinaryIO]:
    """`atomic_writer` for a result. It checks again, as the file may have come during the work."""
    with atomic_writer(path) as file:
        yield file
        check_output(path)


def write_output(path: StrPath, data: bytes | str) -> None:
    """Write a whole result through `output_writer`. Text is written as UTF-8."""
    with output_writer(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def _is_same_file(target: Path, other: object) -> bool:
    if not isinstance(other, str | os.PathLike):
        return False
    try:
        return os.path.samefile(target, other)
    except (OSError, ValueError):  # there is no such file
        return False


def _precious_contents(path: Path, kind: Kind) -> str | None:
    """What the file holds, in words, if an output of this kind must not replace that."""
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        return None
    stored_format = weights_format(head)
    if stored_format in (AGENT_FORMAT, TABLE_FORMAT):
        return None if kind == "agent" else "an agent"
    if stored_format is not None:
        return "a network's weights"
    if head.startswith(_PICKLE_STARTS) or (head.startswith(b"PK") and zipfile.is_zipfile(path)):
        return "a zip or a pickle, such as a model or its statistics"
    if kind != "more games" and holds_games_of(path, YOU):
        return "games that a person played"
    text = head[:_HEADINGS_BYTES].decode(json.detect_encoding(head), errors="replace")
    is_log = _STEPS_HEADING.search(text.replace("\r", "\n")) and not text.startswith(
        (_OWN_TABLE, "{", "<")
    )
    if is_log or "tfevents" in path.name:
        return "a learner's log"
    if path.suffix.lower() == ".json" and '"settings"' in text:
        return "settings"
    return _HAND_WRITTEN.get(path.suffix.lower())
