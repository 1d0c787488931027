"""The CSV tables that Bedside writes."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Rows = Iterable[Mapping[str, Any]]

_FORMULA = ("=", "+", "-", "@", "\t", "\r")

csv.field_size_limit(2**31 - 1)  # for all of Bedside's readers; one long turn passes the default of 131,072 characters


def _cell(value: Any) -> Any:
    """Spell a value so that R, Stata and spreadsheets all read it as what it is."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return round(float(value), 6) + 0.0 if math.isfinite(value) else ""
    if isinstance(value, str) and value.lstrip("'").startswith(_FORMULA) and not _is_number(value):
        return "'" + value
    return value


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "", 1).isdecimal()


def as_typed(cell: str) -> str:
    """Undo the apostrophe that keeps a text from being taken for a formula."""
    return cell[1:] if cell.startswith("'") and cell.lstrip("'").startswith(_FORMULA) else cell


def csv_lines(rows: Rows, columns: Sequence[str], separator: str = ",") -> str:
    """Spell rows without their header. None and NaN become empty cells."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Rows], object]]:
    """Start a table, and give a function that adds rows to it."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(csv_lines([{column: column for column in columns}], columns))
        yield lambda rows: stream.write(csv_lines(rows, columns))


def write_table(path: Path, rows: Rows, columns: Sequence[str] = ()) -> None:
    """Write the named columns, or else all that the rows have."""
    rows = list(rows)
    with open_table(path, columns or list(dict.fromkeys(column for row in rows for column in row))) as write:
        write(rows)


def stream_table(path: Path) -> Iterator[dict[str, str]]:
    """Read back a table that `write_table` wrote."""
    with path.open(encoding="utf-8", newline="") as stream:
        lines = csv.reader(stream)
        columns = list(map(as_typed, next(lines, ())))
        yield from (dict(zip(columns, map(as_typed, cells), strict=False)) for cells in lines)


def read_table(path: Path) -> list[dict[str, str]]:
    return list(stream_table(path))


def replace_table(path: Path, rows: Rows, columns: Sequence[str]) -> None:
    """Write a table so that a kill leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}.partial")
    write_table(partial, rows, columns)
    partial.replace(path)


def drop_recording(path: Path, name: str) -> None:
    """Take a recording's rows, and others' references to it, out of a table that has a `recording` column."""
    rows = read_table(path) if path.exists() else []
    if any(row.get("recording") == name for row in rows):
        kept = (
            row | {"same_as": ""} if row.get("same_as") == name else row for row in rows if row["recording"] != name
        )
        replace_table(path, kept, list(rows[0]))
