"""Reading a run's `metrics.csv`, as a program writes one or a spreadsheet saves it."""

import csv
import io
import math
import re
from pathlib import Path

from hotdog_env.support import HotDogError, brief, read_text

MAX_LOG_BYTES = 64 * 2**20
MAX_STEPS = 2**53  # a float holds every whole number up to here
MAX_SCORE = 1e100  # so that a variance stays finite
STEPS = "steps"
_DELIMITERS = ",;\t|"
_MAY_BE_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,000 or 1.000


def column_name(text: str) -> str:
    """A heading as it is looked up: in lower case, with underscores between its words."""
    name = "_".join(text.lower().replace("-", " ").split())
    return STEPS if name == "step" else name


class Log:
    """A table with a column `steps`. Only a column that is asked for must hold numbers.

    Attributes:
        path: The file.
        columns: The other columns that have something in them.
    """

    def __init__(self, path: Path) -> None:
        """Read the file. Lines above the header, and empty ones, are passed over.

        Raises:
            HotDogError: It is unreadable or too large, or has no column `steps`.
        """
        self.path = path
        text = read_text(path, MAX_LOG_BYTES, "the metrics")
        self._delimiter, self._header, self._rows = self._table(text)
        self.columns = [
            name
            for index, name in enumerate(self._header)
            if name not in ("", STEPS) and any(cells[index] for cells in self._rows.values())
        ]

    def last_step(self) -> int | None:
        """How far the log goes; None if it has no rows."""
        return max(map(self._steps, self._rows), default=None)

    def scores(self, column: str) -> dict[int, float]:
        """One column by steps, in order. An empty cell was not measured.

        Raises:
            HotDogError: A cell is no finite number, or one step has two different scores.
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

    def _table(self, text: str) -> tuple[str, list[str], dict[int, list[str]]]:
        """The delimiter, the header, and each row's cells by its line number."""
        for delimiter in _DELIMITERS:
            lines = io.StringIO(text, newline="")
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            try:
                headers = (list(map(column_name, cells)) for cells in reader)
                header = next((names for names in headers if STEPS in names and names[1:]), None)
                rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
            except csv.Error as error:
                raise self._error(reader.line_num, str(error)) from None
            if header is not None:
                filled = {line: cells for line, cells in rows if any(cells)}
                for line, cells in filled.items():
                    if any(cells[len(header) :]):
                        raise self._error(line, "more cells than the header has")
                    cells += [""] * (len(header) - len(cells))
                return delimiter, header, filled
        raise HotDogError(f"{self.path} needs a header with the column {STEPS}, and a score")

    def _cell(self, line: int, column: str) -> str:
        if self._header.count(column) > 1:
            raise HotDogError(f"{self.path} has two columns named {column}")
        return self._rows[line][self._header.index(column)]

    def _steps(self, line: int) -> int:
        cell = self._cell(line, STEPS)
        steps = self._number(line, STEPS)
        if _MAY_BE_GROUPED.fullmatch(cell) or not (steps.is_integer() and 0 <= steps <= MAX_STEPS):
            raise self._error(
                line, f"steps must be a whole number without separators, not {brief(cell)}"
            )
        return int(steps)

    def _number(self, line: int, column: str) -> float:
        cell = self._cell(line, column)
        has_decimal_comma = self._delimiter != "," and not _MAY_BE_GROUPED.fullmatch(cell)
        try:
            number = float(cell.replace(",", ".") if has_decimal_comma else cell)
        except ValueError:
            number = math.nan
        if math.isnan(number) or abs(number) > MAX_SCORE:
            raise self._error(line, f"{column} must be a plain, finite number, not {brief(cell)}")
        return number

    def _error(self, line: int, cause: str) -> HotDogError:
        return HotDogError(f"{self.path}, line {line}: {cause}")
