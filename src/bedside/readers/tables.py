"""Tables as people save them: any separator, letter case and time spelling, in text or a workbook."""

import csv
import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from bedside.core.errors import InputError
from bedside.core.tables import as_typed

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_MEGABYTES = 50
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOTHING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d\d?)?)(?: ?s(?:ec(?:onds?)?)?)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # or a time with three decimals


class Problems(list[str]):
    """Gathers problems, so that the user sees them all at once."""

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def check(self) -> None:
        if self:
            raise InputError(*dict.fromkeys(self))


@dataclass(frozen=True)
class Row:
    """One row's cells, by column name in lower case. `headings` has the names as they were typed."""

    path: Path
    number: int
    cells: dict[str, str]
    headings: dict[str, str]
    decimal_marks: Collection[str]  # that the table's other times show to be in use
    place: str = ""  # in a file that has no rows

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def optional(self, column: str) -> str:
        """Return a cell, or nothing where R or a person wrote that it is missing."""
        return "" if self[column].casefold() in _NOTHING else self[column]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path.name}, {self.place or f'row {self.number}'}: {problem}")

    def time(self, column: str) -> float | None:
        """Read `83.5`, `83,5`, `1:23.5` or `0:01:23` as seconds."""
        if not (text := self.optional(column)):
            return None
        if (grouped := _THOUSANDS.fullmatch(text)) and grouped[1] not in (self.decimal_marks or {"."}):
            whole, small = text.replace(grouped[1], ""), text.replace(",", ".")
            raise self.error(f"{column} ({text}) could be {whole} or {small} seconds. Remove thousands separators.")
        clock = _CLOCK.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\.)", "", text).replace(",", ".").lower())
        if not clock or (clock[2] and float(clock[3]) >= 60) or (clock[1] and int(clock[2]) >= 60):
            raise self.error(f"{column} ({text}) is not a time. Write seconds, as in 83.5, or 1:23.5, or 0:01:23.")
        return round(3600 * int(clock[1] or 0) + 60 * int(clock[2] or 0) + float(clock[3]), 6)

    def times(self) -> tuple[float | None, float | None]:
        start, end = self.time("start"), self.time("end")
        if start is not None and end is not None and end < start:
            raise self.error(f"end ({end}) is before start ({start}). Swap or correct the two times.")
        return start, end


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path.name} is over {MAX_MEGABYTES} MB, which is too large for a table or a transcript.")


def read_text(path: Path) -> str:
    check_file(path)
    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1)
    # Left to itself, the library may rank Windows-1252 above valid UTF-8. WordPad ends its files with a zero byte.
    best = next((reading for reading in readings if reading.encoding == "utf_8"), readings.best())
    if best is None or "\0" in (text := str(best).rstrip("\0")):
        raise InputError(f"{path.name} is not text. Save it as CSV or plain text, in UTF-8.")
    return text


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return f"{int(value.total_seconds() // 3600)}:{value.seconds // 60 % 60:02}:{value.total_seconds() % 60:06.3f}"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Grid(NamedTuple):
    rows: list[list[str]]
    separator: str = ""  # if it was text
    unclosed_quote: int | None = None  # the number of the first row that has one


class Header(NamedTuple):
    grid: Grid
    top: int  # its place among the rows
    names: list[str]  # in lower case


def _split(lines: list[str], separator: str) -> Grid:
    """Split text into cells. A stray quote does no harm within a line, so only rows of several lines are checked."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    first = 0
    for cells in reader:
        rows.append(cells)
        if reader.line_num > first + 1 or any(cell.endswith("\n") for cell in cells):
            try:
                list(
                    csv.reader(lines[first : reader.line_num], delimiter=separator, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                return Grid(rows, separator, len(rows))
        first = reader.line_num
    return Grid(rows, separator)


def read_grids(path: Path) -> Iterator[Grid]:
    """Yield the ways to see a file as a grid: each sheet of a workbook, or the text under each separator."""
    if path.suffix.lower() in WORKBOOKS:
        check_file(path)
        try:
            book = CalamineWorkbook.from_path(path)
        except CalamineError as error:
            raise InputError(f"{path.name} is not a workbook that can be read ({error}). Save it again.") from error
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield Grid([list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)])
        return
    lines = [f"{line}\n" for line in re.split(r"\r\n?|\n", read_text(path))]
    for separator in ",;\t|":
        yield _split(lines, separator)


def _column_names(cells: list[str], other_names: Mapping[str, Sequence[str]]) -> list[str]:
    names = [unicodedata.normalize("NFKC", cell).strip().casefold() for cell in cells]
    for name, others in other_names.items():
        if found := next((each for each in (name, *others) if each in names), None):
            names[names.index(found)] = name
    return names


def _repeats_header(row: Row, required: Collection[str]) -> bool:
    """One cell alone is not enough, as a recording may well be called `recording`."""
    same = {name for name, heading in row.headings.items() if row[name].casefold() == heading.casefold()}
    return same.issuperset(required) and len(same) >= min(2, len(row.headings))


def _rows(path: Path, grid: list[list[str]], top: int, names: list[str], required: Collection[str]) -> list[Row]:
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise InputError(f"{path.name}, row {top + 1}: two columns are called {min(repeated)}. Rename or remove one.")
    headings = {name: cell.strip() for name, cell in zip(names, grid[top], strict=True) if name}
    rows, problems, body = [], Problems(), [[as_typed(cell.strip()) for cell in raw] for raw in grid[top + 1 :]]
    times = (cell for cells in body for name, cell in zip(names, cells, strict=False) if name in ("start", "end"))
    marks = {mark for time in times if not _THOUSANDS.fullmatch(time) for mark in re.findall(r"[.,]", time)[-1:]}
    for number, cells in enumerate(body, top + 2):
        row = Row(path, number, {name: cell for name, cell in zip(names, cells, strict=False) if name}, headings, marks)
        if any(cells[len(names) :]):
            problems += row.error("it has more cells than the header. Put quotes around text with commas.").problems
        elif any(row.cells.values()) and not _repeats_header(row, required):
            rows.append(row)
    problems.check()
    return rows


def find_header(
    grids: Iterable[Grid], required: Collection[str], other_names: Mapping[str, Sequence[str]] | None = None
) -> Header | None:
    """Return the first row near a grid's top that has the required columns, if there is one."""
    for grid in grids:
        for top, cells in enumerate(grid.rows[:50]):
            if set(names := _column_names(cells, other_names or {})).issuperset(required):
                return Header(grid, top, names)
    return None


def find_table(
    path: Path,
    required: Collection[str],
    other_names: Mapping[str, Sequence[str]] | None = None,
    grids: Iterable[Grid] | None = None,
) -> list[Row] | None:
    """Return the rows under the first header that has the required columns, if there is one.

    `other_names` lists the headings that may stand for a column. `grids` are the file's, if it is already read.
    """
    if not (header := find_header(read_grids(path) if grids is None else grids, required, other_names)):
        return None
    grid, top, names = header
    if grid.unclosed_quote:
        raise InputError(
            f"{path.name}, row {grid.unclosed_quote}: a quote is not closed, so its cell would take in "
            "the rows below. Close or remove it."
        )
    return _rows(path, grid.rows, top, names, required)


def read_rows(path: Path, required: Collection[str]) -> list[Row]:
    rows = find_table(path, required)
    if rows is None:
        raise InputError(f"{path.name} has no header row with the columns {', '.join(required)}. Add or rename them.")
    return rows
