"""Reading learning curves from a log, as a program writes one or a spreadsheet saves it."""

import contextlib
import csv
import functools
import io
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import read_text

MAX_LOG_BYTES = 64 * 2**20
MAX_STEPS = 2**53  # a float holds every whole number up to here
MAX_SCORE = 1e100  # so that a variance stays finite
MAX_TITLE_LINES = 20  # above the header
STEPS = "steps"
_STEP_HEADINGS = ("step", "_step", "global_step", "timesteps", "time/total_timesteps")
_RUN_HEADINGS = ("seed", "run")
_DELIMITERS = ",;\t|"
_NOT_MEASURED = ("", "nan", "na", "n/a", "none", "null")
_TRACKERS_HEADING = re.compile(r"(?P<run>.+) - (?P<column>.+?)(?P<extreme>__MIN|__MAX)?")
# By its decimal mark: a number, whose thousands may be set apart by the other mark.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{other} \xa0\u202f']\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}

Rows = dict[int, dict[str, str]]  # by their line in the file: the cells that are filled, by column


def column_name(text: str) -> str:
    """A heading as it is looked up: in lower case, with underscores between its words."""
    name = "_".join(text.lower().replace("-", " ").split())
    return STEPS if name in _STEP_HEADINGS else name


def read_logs(path: Path, headings: Mapping[str, str]) -> dict[str, "Log"]:
    """The runs in a table that has a column of steps.

    Args:
        path: The file. Lines above its header, and empty ones, are passed over.
        headings: By the name that a column is to go by, its heading in the file, if it has that.

    Returns:
        One run, under the name "". Or several by their names, if a column `seed` or `run` tells
        them apart, or if the headings are of the form `RUN - COLUMN`, as a tracker exports them.

    Raises:
        HotDogError: It is unreadable or too large, is no table, or has no column of steps.
    """
    renames = {column_name(own): column_name(name) for name, own in headings.items()}
    lines = io.StringIO(
        read_text(path, MAX_LOG_BYTES, "the metrics").replace("\0", ""), newline=None
    ).readlines()
    first, delimiter, header = _find_header(path, lines, renames)

    runs: dict[str, Rows] = {}
    reader = csv.reader(lines[first + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first + 2
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                raise csv.Error(
                    "more cells than the header has. A number with a comma in it needs quotes"
                )
            filled = {
                heading: cell.strip()
                for heading, cell in zip(header, cells, strict=False)
                if heading[1] and cell.strip().lower() not in _NOT_MEASURED
            }
            label = next(
                (f"{name}-{filled['', name]}" for name in _RUN_HEADINGS if ("", name) in filled), ""
            )
            for (run, column), cell in filled.items():
                if column not in (STEPS, *_RUN_HEADINGS):
                    steps = {STEPS: filled.get(("", STEPS), "")}
                    runs.setdefault(run or label, {}).setdefault(line, steps)[column] = cell
            line = first + 2 + reader.line_num
    except csv.Error as error:
        cause = (
            "a quote is opened and never closed"
            if reader.line_num > line - first - 1 or "end of data" in str(error)
            else error
        )
        raise HotDogError(f"{path}, line {line}: {cause}") from None

    logs = {run: Log(path, rows, delimiter) for run, rows in runs.items()}
    return logs if len(logs) > 1 else {"": next(iter(logs.values()), Log(path, {}, delimiter))}


def _find_header(
    path: Path, lines: list[str], renames: Mapping[str, str]
) -> tuple[int, str, list[tuple[str, str]]]:
    """The header's index among the lines, the delimiter, and each cell's run and column."""
    found = None
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        if found and line.lstrip(' "' + _DELIMITERS)[:1].isdigit():
            break  # a title may say "steps" too, so the last such line above the numbers counts
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader(
                    [line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True
                ),
                [],
            )
            header = [_heading(cell.strip(), renames) for cell in cells]
            if ("", STEPS) in header and len(header) > 1:
                found = index, delimiter, header
    if found is None:
        raise HotDogError(
            f"{path} needs a header with the column {STEPS}, and a score. If the steps have "
            f"another heading, give it as --columns {STEPS}=HEADING"
        )
    for heading, count in Counter(found[2]).items():
        if heading[1] and count > 1:
            raise HotDogError(f"{path} has two columns named {heading[1]}")
    return found


def _heading(text: str, renames: Mapping[str, str]) -> tuple[str, str]:
    """A column's run, if it has one, and its name, which is empty if it is to be passed over."""
    trackers = _TRACKERS_HEADING.fullmatch(text)
    run, name = "", column_name(text)
    if trackers and name not in renames:
        run, name = trackers["run"], column_name(trackers["column"])
        if trackers["extreme"] or name == STEPS:
            return run, ""
    return run, renames.get(name, "" if name in renames.values() else name)


class Log:
    """One run's rows, and its filled `columns`. Only one that is read must hold numbers."""

    def __init__(self, path: Path, rows: Rows, delimiter: str) -> None:
        self._path = path
        self._rows = rows
        self._delimiter = delimiter
        self.columns = list(
            dict.fromkeys(name for row in rows.values() for name in row if name != STEPS)
        )

    def last_step(self) -> int | None:
        """Where the run ends; None if it has no rows."""
        return next(
            (self._steps(line) for line in reversed(self._rows) if self._rows[line][STEPS]), None
        )

    def scores(self, column: str) -> dict[int, float]:
        """One column by steps, in order.

        Rows that follow each other with the same steps give their mean. Where the steps go back,
        the run was resumed from a checkpoint, and what it had logged past that is dropped.

        Raises:
            HotDogError: A cell is no finite number or is ambiguous, or the steps start afresh.
        """
        points = [
            (self._steps(line), self._number(line, column), line)
            for line, row in self._rows.items()
            if column in row
        ]
        if all(later[0] < earlier[0] for earlier, later in itertools.pairwise(points)):
            points.reverse()  # the newest stands first

        scores: dict[int, list[float]] = {}
        for steps, score, line in points:
            if scores and steps < next(reversed(scores)):
                if steps <= next(iter(scores)):
                    raise self._error(
                        line,
                        "the steps start afresh, so this holds several runs. Give each its own "
                        "folder, or add a column seed",
                    )
                scores = {earlier: each for earlier, each in scores.items() if earlier < steps}
            scores.setdefault(steps, []).append(score)
        return {steps: statistics.fmean(each) for steps, each in scores.items()}

    def _steps(self, line: int) -> int:
        steps = self._number(line, STEPS)
        if not (steps.is_integer() and 0 <= steps <= MAX_STEPS):
            raise self._error(line, f"steps must be whole, not {brief(self._rows[line][STEPS])}")
        return int(steps)

    def _number(self, line: int, column: str) -> float:
        """A cell such as 1,375 is read by the decimal mark of the file's other numbers."""
        cell = self._rows[line][column]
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
        """Those that the run's unambiguous numbers have."""
        all_readings = (_readings(cell) for row in self._rows.values() for cell in row.values())
        return {mark for readings in all_readings if len(readings) == 1 for mark in readings}

    def _error(self, line: int, cause: str) -> HotDogError:
        return HotDogError(f"{self._path}, line {line}: {cause}")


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
