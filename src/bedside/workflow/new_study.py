"""Writing a study's first files, and adding rows to its sample sheet."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from bedside.core.errors import InputError
from bedside.core.tables import csv_lines
from bedside.readers.pairing import Files
from bedside.readers.recordings import FILES, SHEETS, named_files
from bedside.readers.tables import WORKBOOKS, Row, find_header, find_table, read_grids, read_text
from bedside.workflow.study_file import RESULTS, SHEET

COLUMNS = ["recording", "audio", "transcript", "clinician", "patient", "arm"]
TEMPLATE = """\
# This study's settings. `bedside run` in this folder reads them, and paths are relative to it.
# To use a line that starts with #, delete the #. Any other setting can be added in the same way.

recordings: {sheet}  # the sample sheet
out: {results}  # where the results go

# study.compare: arm  # the column of the sample sheet whose groups are compared
# asr.language: en  # the language spoken, such as es or de
# asr.vocabulary: names.txt  # drug and place names to expect, one a line
# pauses.min_duration: 2.0  # the shortest silence that is a pause, in seconds
# labels.empathy: labels.csv  # moments that you have coded already
# study.codebook: codebook.csv  # your own codes
# feedback.suggestions: true  # also show clinicians what no coder has confirmed
"""


def _encoding(text: str) -> str:
    """Excel reads accents rightly only after a byte-order mark."""
    return "utf-8" if text.isascii() else "utf-8-sig"


def _create(path: Path, text: str, encoding: str) -> None:
    with path.open("x", encoding=encoding, newline="") as stream:
        stream.write(text)


def write_study_file(path: Path, sheet: Path) -> None:
    name = SHEET if sheet.name == SHEET else json.dumps(sheet.name, ensure_ascii=False)
    _create(path, TEMPLATE.format(sheet=name, results=RESULTS), "utf-8")


def _is_sample_sheet(path: Path) -> bool:
    try:
        return any(find_table(path, ["recording", column]) for column in ("audio", "transcript"))
    except InputError:
        return False


def find_sheet(folder: Path) -> Path:
    """Return the sample sheet that a folder has already, or else where to write one."""
    tables = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in SHEETS)
    found = [] if (folder / SHEET).exists() else list(filter(_is_sample_sheet, tables))
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise InputError(f"{folder} holds several sample sheets: {names}. Move away those that are not the study's.")
    return found[0] if found else folder / SHEET


def listed_files(rows: Sequence[Row]) -> dict[Path, str]:
    """Return each file that a sample sheet names, with its recording. The sheet may be unfinished."""
    return {path.resolve(): row["recording"] for row in rows for column in FILES for path in named_files(row, column)}


def spell_rows(sheet: Path, recordings: Mapping[str, Files], columns: Sequence[str], separator: str = ",") -> str:
    rows = []
    for name, files in sorted(recordings.items()):
        paths = {column: os.path.relpath(path, sheet.parent) for column, path in files.items()}
        # A cell loses its first spaces when it is read.
        paths = {column: f"./{path}" if path[0].isspace() else path for column, path in paths.items()}
        rows.append(paths | {"recording": name})
    return csv_lines(rows, columns, separator)


def write_sheet(sheet: Path, recordings: Mapping[str, Files]) -> None:
    text = f"{','.join(COLUMNS)}\n{spell_rows(sheet, recordings, COLUMNS)}"
    _create(sheet, text, _encoding(text))


def add_rows(sheet: Path, recordings: Mapping[str, Files]) -> None:
    """Add rows at the end, in the sheet's own columns and separator. Every line that it has stays as it is."""
    if sheet.suffix.lower() in WORKBOOKS:
        raise InputError(f"{sheet.name} is a workbook, which Bedside does not change. Add the rows yourself.")
    text, header = read_text(sheet), find_header(read_grids(sheet), ["recording"])
    separator, columns = (header.grid.separator, header.names) if header else (",", [])
    if missing := {column for files in recordings.values() for column in files} - set(columns):
        raise InputError(f"{sheet.name} has no column called {min(missing)}. Add one, and try again.")
    ending = "\r\n" if "\r\n" in text else "\n"
    text = text.rstrip("\r\n") + ending + spell_rows(sheet, recordings, columns, separator).replace("\n", ending)
    partial = sheet.resolve().with_name(f".{sheet.name}.partial")
    partial.write_text(text, _encoding(text), newline="")
    shutil.copymode(sheet, partial)
    partial.replace(sheet.resolve())
