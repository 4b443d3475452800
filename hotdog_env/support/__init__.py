"""Helpers that know nothing of the game: errors, checks of input, files, memory and progress.

Imports nothing else of the project.
"""

from hotdog_env.support.arrays import Array
from hotdog_env.support.checks import is_list, one_of, real_number, switch, whole_number
from hotdog_env.support.errors import (
    AgentUnavailableError,
    HotDogError,
    MissingExtraError,
    OutOfCallsError,
    OutOfOrderError,
    brief,
    suggestion,
)
from hotdog_env.support.extras import require_extra
from hotdog_env.support.files import (
    StrPath,
    append_lines,
    atomic_writer,
    check_writable,
    is_stream,
    read_bytes,
    read_text,
    read_toml,
    write_atomically,
)
from hotdog_env.support.memory import ArrayPool, available_bytes, check_fits
from hotdog_env.support.progress import Progress, cores, silent
from hotdog_env.support.provenance import versions
from hotdog_env.support.text import csv_text, printable

__all__ = [
    "AgentUnavailableError",
    "Array",
    "ArrayPool",
    "HotDogError",
    "MissingExtraError",
    "OutOfCallsError",
    "OutOfOrderError",
    "Progress",
    "StrPath",
    "append_lines",
    "atomic_writer",
    "available_bytes",
    "brief",
    "check_fits",
    "check_writable",
    "cores",
    "csv_text",
    "is_list",
    "is_stream",
    "one_of",
    "printable",
    "read_bytes",
    "read_text",
    "read_toml",
    "real_number",
    "require_extra",
    "silent",
    "suggestion",
    "switch",
    "versions",
    "whole_number",
    "write_atomically",
]
