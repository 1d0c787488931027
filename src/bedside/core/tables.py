"""The CSV tables that Bedside writes."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Rows = Iterable[Mapping[str, Any]]

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: Any) -> Any:
    """Spell a value so that R, Stata and spreadsheets all read it as what it is."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return round(float(value), 6) + 0.0 if math.isfinite(value) else ""
    if isinstance(value, str) and value.startswith(_FORMULA) and not _is_number(value):
        return "'" + value
    return value


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "", 1).isdecimal()


def as_typed(cell: str) -> str:
    """Undo the apostrophe that keeps a text from being taken for a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Rows], None]]:
    """Start a table, and give a function that adds rows to it. None and NaN become empty cells."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        yield lambda rows: writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def write_table(path: Path, rows: Rows, columns: Sequence[str] = ()) -> None:
    """Write the named columns, or else all that the rows have."""
    rows = list(rows)
    with open_table(path, columns or list(dict.fromkeys(column for row in rows for column in row))) as write:
        write(rows)


def read_table(path: Path) -> list[dict[str, str]]:
    """Read back a table that `write_table` wrote."""
    with path.open(encoding="utf-8", newline="") as stream:
        return [{as_typed(key): as_typed(cell) for key, cell in row.items()} for row in csv.DictReader(stream)]


def drop_recording(path: Path, name: str) -> None:
    """Take a recording's rows, and others' references to it, out of a table that has a `recording` column."""
    rows = read_table(path) if path.exists() else []
    if any(row.get("recording") == name for row in rows):
        kept = (
            row | {"same_as": ""} if row.get("same_as") == name else row for row in rows if row["recording"] != name
        )
        partial = path.with_name(f".{path.name}.partial")
        write_table(partial, kept, list(rows[0]))
        partial.replace(path)
