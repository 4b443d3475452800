"""The one guard for every file that a user asks to have written.

An output may replace an earlier result. It may not replace an input of the same command, an agent,
a file of a training run, or games that a person played.
"""

import contextlib
import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Literal

from hotdog_agents.policies import AGENT_FORMAT, RUN_AGENT, argument_of, weights_format
from hotdog_env.records import holds_games_of
from hotdog_env.render import YOU
from hotdog_env.support import (
    HotDogError,
    StrPath,
    atomic_writer,
    check_writable,
    is_stream,
    read_bytes,
)

# What is written. An agent may replace an agent, and more games are added to a person's.
Kind = Literal["result", "agent", "more games"]

_RUN_SETTINGS = "settings.json"
_RUN_FILES = (RUN_AGENT, _RUN_SETTINGS, "best.safetensors", "metrics.csv", "curve.png", ".lock")
_RUN_FOLDERS = ("agents", "checkpoints", "tensorboard")
_HAND_WRITTEN = {".py": "Python code", ".toml": "rules or settings"}
_HEAD_BYTES = 2**20  # hold an agent file's header, and a run's settings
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
    as_named = Path(os.path.realpath(Path(path).parent), Path(path).name)
    if _belongs_to_a_run(target) or _belongs_to_a_run(as_named):
        raise HotDogError(f"will not write over {path}: it is one of a training run's own files")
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


def _belongs_to_a_run(path: Path) -> bool:
    """Whether a run has this file, or will write it."""
    if path.name.lower() in _RUN_FILES and _is_run(path.parent):
        return True
    return path.parent.name.lower() in _RUN_FOLDERS and _is_run(path.parent.parent)


def _is_run(folder: Path) -> bool:
    if not os.path.isfile(folder / _RUN_SETTINGS):
        return False
    try:
        stored = json.loads(read_bytes(folder / _RUN_SETTINGS, _HEAD_BYTES, "the settings"))
        return "format_version" in stored and "settings" in stored
    except (ValueError, TypeError):  # a run whose settings are damaged is still known by its agent
        return os.path.exists(folder / RUN_AGENT)


def _precious_contents(path: Path, kind: Kind) -> str | None:
    """What the file holds, in words, if an output of this kind must not replace that."""
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        return None
    stored_format = weights_format(head)
    if stored_format == AGENT_FORMAT:
        return None if kind == "agent" else "an agent"
    if stored_format is not None:
        return "a network's weights"
    if head.startswith(_PICKLE_STARTS) or (head.startswith(b"PK") and zipfile.is_zipfile(path)):
        return "a zip or a pickle, such as a model or its statistics"
    if kind != "more games" and holds_games_of(path, YOU):
        return "games that a person played"
    return _HAND_WRITTEN.get(path.suffix.lower())
