"""Reading the games of a record, a line at a time."""

import io
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from hotdog_env.game import Rules, check_players, from_dict
from hotdog_env.records.format import FORMAT, FORMAT_VERSION
from hotdog_env.records.game_record import GameRecord, blaming
from hotdog_env.support import HotDogError, StrPath, brief, encoding_of, whole_number

MAX_LINE = 64 * 2**20  # characters; the longest game that the rules allow is shorter


class _Header(NamedTuple):
    rules: Rules
    num_players: int


def read_records(path: StrPath) -> Iterator[GameRecord]:
    """Read the games that `hotdog play --record` or `hotdog bench --record` wrote.

    Args:
        path: A record file. Files that were joined end to end work too.

    Yields:
        Each game in turn, so a large file takes little memory.

    Raises:
        HotDogError: If the file cannot be read, or on reaching a line that is damaged.
    """
    try:
        with open(path, "rb") as raw:
            yield from _games(raw, path)
    except OSError as error:
        raise HotDogError(f"cannot read the record {path}: {error.strerror}") from None


def records_in(data: bytes) -> Iterator[GameRecord]:
    """As `read_records`, for a file that is in memory."""
    return _games(io.BufferedReader(io.BytesIO(data)), "the file")


def _games(raw: io.BufferedReader, path: StrPath) -> Iterator[GameRecord]:
    header: _Header | None = None
    for number, line in _lines(raw, path):
        where = f"{path}, line {number}"
        with blaming(where):
            fields = json.loads(line)
            if header is None or "format" in fields:
                header = _read_header(fields)
                continue
            game = _read_game(fields, header, where)
        yield game
    if header is None:
        raise HotDogError(f"{path} is empty, so it is not a game record")


def _lines(raw: io.BufferedReader, path: StrPath) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    try:
        with io.TextIOWrapper(raw, encoding_of(raw.peek(4))) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise HotDogError(f"{path}, line {number}, is longer than the limit of 64 MiB")
                if text := line.strip("\ufeff \t\n"):
                    yield number, text
    except UnicodeError:
        raise HotDogError(f"{path} is not a game record: it is not UTF-8 or UTF-16 text") from None


def _read_header(fields: Any) -> _Header:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise HotDogError("this is not the header of a Casino Hot Dog record")
    if whole_number("format_version", fields["format_version"], 1) != FORMAT_VERSION:
        raise HotDogError(
            f"the record has the format version {brief(fields['format_version'])}, and this "
            f"release reads version {FORMAT_VERSION}: upgrade casino-hotdog"
        )
    return _Header(from_dict(fields["rules"]), check_players(fields["num_players"]))


def _read_game(fields: dict[str, Any], header: _Header, where: str) -> GameRecord:
    names = fields["seats"]
    if not isinstance(names, list) or [type(name) for name in names] != [str] * header.num_players:
        raise HotDogError(f"seats must hold {header.num_players} names, not {brief(names)}")
    winner = fields["winner"]
    if winner is not None:
        winner = whole_number("winner", winner, 0, header.num_players - 1)
    deal = fields.get("deal")
    if deal is not None:
        deal = whole_number("deal", deal, 0)
    return GameRecord(header.rules, tuple(names), winner, fields, where, deal)
