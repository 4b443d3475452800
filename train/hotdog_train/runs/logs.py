"""Reading a log of training, as a program writes one or a spreadsheet saves it."""

import contextlib
import csv
import functools
import io
import re
from collections.abc import Mapping
from pathlib import Path

from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import read_text

MAX_LOG_BYTES = 64 * 2**20
MAX_STEPS = 2**53  # a float holds every whole number up to here
MAX_SCORE = 1e100  # so that a variance stays finite
STEPS = "steps"
_OTHER_NAMES = {"step": STEPS, "time/total_timesteps": STEPS}  # the last is Stable-Baselines3's
_DELIMITERS = [",", ";", "\t", "|"]
_SAMPLE = 16_384  # characters, by which the delimiter is told
# By its decimal mark: a number, whose thousands may be set apart by the other mark.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{other} \xa0\u202f']\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}


def column_name(text: str) -> str:
    """A heading as it is looked up: in lower case, with underscores between its words."""
    name = "_".join(text.lower().replace("-", " ").split())
    return _OTHER_NAMES.get(name, name)


def last_logged_step(path: Path) -> int:
    """How far a log goes, or 0 if it cannot be read."""
    with contextlib.suppress(HotDogError):
        return Log(path).last_step() or 0
    return 0


class Log:
    """A table with a column `steps`. Only a column that is asked for must hold numbers.

    Lines above the header, and empty ones, are passed over.

    Args:
        path: The file.
        headings: By the name that a column is to go by, its heading in the file, if it has that.

    Attributes:
        columns: The names of those that have something in them, but `steps`.

    Raises:
        HotDogError: It is unreadable or too large, is no table, or has no column `steps`.
    """

    def __init__(self, path: Path, headings: Mapping[str, str] | None = None) -> None:
        import clevercsv

        self.path = path
        self._names = {
            column_name(own): column_name(name) for name, own in (headings or {}).items()
        }
        text = read_text(path, MAX_LOG_BYTES, "the metrics")
        sample = text[:_SAMPLE].replace("\0", "")  # a crash can leave those in a log
        dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS)
        self._delimiter = (dialect and dialect.delimiter) or ","
        self._header, self._rows = self._table(self._filled_rows(text))
        self.columns = [
            name
            for index, name in enumerate(self._header)
            if name not in ("", STEPS) and any(cells[index] for cells in self._rows.values())
        ]

    def last_step(self) -> int | None:
        """How far the log goes; None if it has no rows."""
        return max(
            (self._steps(line) for line in self._rows if self._cell(line, STEPS)), default=None
        )

    def scores(self, column: str) -> dict[int, float]:
        """One column by steps, in order. An empty cell was not measured.

        Raises:
            HotDogError: A cell is no finite number or is ambiguous, or one step has two scores.
        """
        scores: dict[int, float] = {}
        for line in self._rows:
            if self._cell(line, column):
                steps = self._steps(line)
                score = self._number(line, column)
                if scores.setdefault(steps, score) != score:
                    raise self._error(
                        line, f"a second {column} for step {steps}. Give each run its own folder"
                    )
        return dict(sorted(scores.items()))

    def _filled_rows(self, text: str) -> dict[int, list[str]]:
        """The cells of each row that has any, by the line that it starts on."""
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)
        delimiter = re.escape(self._delimiter)
        swallowed_row = re.compile(
            rf"\n(.*{delimiter})? *\d[\d.,]* *{delimiter}|\n.*{delimiter} *\d+$", re.M
        )
        unclosed = "a quote is opened and never closed, which would hide the rows after it"
        rows = {}
        line = 1
        try:
            for cells in reader:
                if reader.line_num > line and any(map(swallowed_row.search, cells)):
                    raise self._error(line, unclosed)
                if any(map(str.strip, cells)):
                    rows[line] = [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            raise self._error(line, unclosed if reader.line_num > line else str(error)) from None
        return rows

    def _table(self, rows: dict[int, list[str]]) -> tuple[list[str], dict[int, list[str]]]:
        """The header and its rows. A title may say "steps" too, but has no numbers under it."""
        header: list[str] = []
        table: dict[int, list[str]] = {}
        has_begun = False  # whether a row of numbers has come under the header
        for line, cells in rows.items():
            names = [] if has_begun else self._as_header(cells)
            if names:
                header, table = names, {}
            elif header:
                table[line] = cells + [""] * (len(header) - len(cells))
                numbers = sum(bool(_readings(cell)) for cell in cells) if not has_begun else 0
                has_begun |= numbers > 1 and bool(_readings(table[line][header.index(STEPS)]))
        if not header:
            raise HotDogError(
                f"{self.path} needs a header with the column {STEPS}, and a score. If the steps "
                f"have another heading, give it as --columns {STEPS}=HEADING"
            )
        for line, cells in table.items():
            if any(cells[len(header) :]):
                advice = (
                    ". A number with a comma in it needs quotes" if self._delimiter == "," else ""
                )
                raise self._error(line, f"more cells than the header has{advice}")
        return header, table

    def _as_header(self, cells: list[str]) -> list[str]:
        """The columns' names, if this row may be the header. The user's names come first."""
        own = list(map(column_name, cells))
        taken = {self._names[name] for name in own if name in self._names}
        names = [self._names.get(name, "" if name in taken else name) for name in own]
        return names if STEPS in names and len(names) > 1 else []

    def _cell(self, line: int, column: str) -> str:
        if self._header.count(column) > 1:
            raise HotDogError(f"{self.path} has two columns named {column}")
        return self._rows[line][self._header.index(column)]

    def _steps(self, line: int) -> int:
        steps = self._number(line, STEPS)
        if not (steps.is_integer() and 0 <= steps <= MAX_STEPS):
            raise self._error(line, f"steps must be whole, not {brief(self._cell(line, STEPS))}")
        return int(steps)

    def _number(self, line: int, column: str) -> float:
        """A cell such as 1,375 is read by the decimal mark of the file's other numbers."""
        cell = self._cell(line, column)
        readings = _readings(cell)
        if not readings:
            raise self._error(line, f"{column} must be a plain, finite number, not {brief(cell)}")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        marks = self._decimal_marks
        if not marks and self._delimiter != ";" and "." in cell:
            marks = {"."}  # as every program writes them
        if len(marks) == 1 and not (column == STEPS and any(mark in cell for mark in marks)):
            return readings[next(iter(marks))]
        low, high = sorted(readings.values(), key=abs)
        raise self._error(
            line,
            f"{column} {cell} is ambiguous: it may be {low:g} or {high:g}. Write numbers without "
            "separators of thousands, and decimals with other than three places",
        )

    @functools.cached_property
    def _decimal_marks(self) -> set[str]:
        """Those that the file's unambiguous numbers have."""
        all_readings = (_readings(cell) for cells in self._rows.values() for cell in cells)
        return {mark for readings in all_readings if len(readings) == 1 for mark in readings}

    def _error(self, line: int, cause: str) -> HotDogError:
        return HotDogError(f"{self.path}, line {line}: {cause}")


def _readings(cell: str) -> dict[str, float]:
    """The cell as a finite number, by each decimal mark with which it is one."""
    text = cell.replace("\N{MINUS SIGN}", "-").replace("_", "").removesuffix("%").rstrip()
    readings = {}
    for mark, pattern in _NUMBER.items():
        if pattern.fullmatch(text):
            with contextlib.suppress(ValueError):  # it has no digits
                number = float(re.sub(rf"[^\deE+{mark}-]", "", text).replace(",", "."))
                if abs(number) <= MAX_SCORE:
                    readings[mark] = number / 100 if cell.endswith("%") else number
    return readings
