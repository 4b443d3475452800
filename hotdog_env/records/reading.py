"""Reading the games of a record, a line at a time.

A record is first cut into `Entry` objects, one for each game, and a line is parsed only when its
game is asked for. So a damaged line keeps its number, and does not hide the games after it.
"""

import io
import itertools
import json
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from hotdog_env.game.rules import NewerFormatError, Rules, check_players, from_dict
from hotdog_env.records.game_record import FORMAT, FORMAT_VERSION, GameRecord, blaming
from hotdog_env.support.errors import HotDogError, brief, whole_number
from hotdog_env.support.files import StrPath

MAX_LINE = 64 * 2**20  # characters; the longest game that the rules allow is shorter
_MOST_AGENTS = 64  # that `bench` takes
_TELLING_LINES = 10  # a file with no header and no game among its first so many is no record


class NotARecordError(HotDogError):
    """A file of another kind, as opposed to a record that is damaged."""


class _Line(NamedTuple):
    where: str  # the file and the line's number, for an error
    text: str


class _Header(NamedTuple):
    rules: Rules
    num_players: int
    agents: tuple[str, ...]
    text: str


class Entry(NamedTuple):
    """A line of a record that should hold a game.

    Attributes:
        number: The game's, counting from 1.
        line: The line, not yet parsed.
        header: The one that it stands under, or what is wrong with that.
    """

    number: int
    line: _Line
    header: _Header | HotDogError

    @property
    def agents(self) -> tuple[str, ...]:
        """The names in its header, which may include agents that meet only in other games."""
        return () if isinstance(self.header, HotDogError) else self.header.agents

    def game(self) -> GameRecord:
        """Parse the line. A `HotDogError` is raised if it is damaged, or its header is."""
        header = self._sound_header()
        with blaming(self.line.where):
            return _read_game(json.loads(self.line.text), header, self.line.where)

    def alone(self) -> str:
        """The text of a record that holds this game and no other."""
        return f"{self._sound_header().text}\n{self.line.text}\n"

    def _sound_header(self) -> _Header:
        if isinstance(self.header, HotDogError):
            raise self.header.with_traceback(None)
        return self.header


def read_records(path: StrPath, *, skip_damaged: bool = False) -> Iterator[GameRecord]:
    """Read the games that `hotdog play --record` or `hotdog bench --record` wrote.

    Args:
        path: A record file. Files that were joined end to end work too.
        skip_damaged: Warn of a line that cannot be read, and go on to the games after it.

    Yields:
        Each game in turn, so a large file takes little memory.

    Raises:
        HotDogError: If the file cannot be read or is no record. Without `skip_damaged`, also on
            reaching a line that is damaged.
    """
    for entry in read_entries(path, strict=not skip_damaged):
        try:
            game = entry.game()
        except HotDogError as error:
            if not skip_damaged:
                raise
            warnings.warn(f"game {entry.number} is left out: {error}", stacklevel=2)
        else:
            yield game


def entries_in(data: bytes) -> Iterator[Entry]:
    """The games and the damage of a record that is in memory."""
    return _entries(io.BufferedReader(io.BytesIO(data)), "the file", strict=False)


def read_entries(path: StrPath, strict: bool = False) -> Iterator[Entry]:
    """Cut a record file into its games, damaged or not. Any other is a `NotARecordError`."""
    try:
        with open(path, "rb") as raw:
            yield from _entries(raw, path, strict)
    except OSError as error:
        raise HotDogError(f"cannot read the record {path}: {error.strerror}") from None


def _entries(raw: io.BufferedReader, path: StrPath, strict: bool) -> Iterator[Entry]:
    """If `strict`, a damaged header raises at once. Otherwise it spoils the games under it."""
    header: _Header | HotDogError | None = None
    numbers = itertools.count(1)
    has_games = False
    for line in _if_of_a_record(_lines(raw, path), path):
        if header is not None and not _is_header(line.text):
            has_games = True
            yield Entry(next(numbers), line, header)
            continue
        try:
            header = _read_header(line)
        except HotDogError as error:
            if strict:
                raise
            header = error
            if _is_game(line.text):  # the header is missing altogether
                has_games = True
                yield Entry(next(numbers), line, header)
    if isinstance(header, HotDogError) and not has_games:
        raise header


def _lines(raw: io.BufferedReader, path: StrPath) -> Iterator[_Line]:
    """The lines that are not blank. Bytes that are no text spoil only their own line."""
    with io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise HotDogError(f"{path}, line {number}, is longer than the limit of 64 MiB")
            if text := line.strip("\ufeff \t\n"):
                yield _Line(f"{path}, line {number}", text)


def _if_of_a_record(lines: Iterator[_Line], path: StrPath) -> Iterator[_Line]:
    """The same lines, once one of the first has shown that they are a record's."""
    first_lines = []
    for line in itertools.islice(lines, _TELLING_LINES):
        first_lines.append(line)
        if line.text.startswith("{") and (f'"{FORMAT}"' in line.text or _is_game(line.text)):
            return itertools.chain(first_lines, lines)
    cause = "it starts with neither a header nor a game" if first_lines else "it is empty"
    raise NotARecordError(f"{path} is not a game record: {cause}")


def _is_header(text: str) -> bool:
    """Whether a line is meant as a header, even if it is damaged."""
    return ('"format"' in text or '"format_version"' in text) and not _is_game(text)


def _is_game(text: str) -> bool:
    return '"first_roller"' in text and '"rounds"' in text


def _read_header(line: _Line) -> _Header:
    with blaming(line.where):
        fields = json.loads(line.text)
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise HotDogError("this is not the header of a Casino Hot Dog record")
        if whole_number("format_version", fields["format_version"], 1) != FORMAT_VERSION:
            raise NewerFormatError(
                f"the record has the format version {brief(fields['format_version'])}, and this "
                f"release reads version {FORMAT_VERSION}: upgrade casino-hotdog"
            )
        rules = from_dict(fields["rules"])
        num_players = check_players(fields["num_players"])
        return _Header(rules, num_players, _names_of(fields.get("agents")), line.text)


def _names_of(agents: object) -> tuple[str, ...]:
    """A replay does not need these, so whatever is not a name is passed over."""
    listed = agents[:_MOST_AGENTS] if isinstance(agents, list) else []
    names = [agent.get("name") for agent in listed if isinstance(agent, dict)]
    return tuple(name for name in names if isinstance(name, str))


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
