"""The recordings of a study, from one file, a folder or a sample sheet."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bedside.core.errors import InputError
from bedside.core.files import files_under
from bedside.core.languages import LANGUAGES, language_problem
from bedside.core.layout import CONTENTS
from bedside.core.provenance import read_record
from bedside.readers.names import respelt
from bedside.readers.tables import WORKBOOKS, Problems, Row, find_table, read_rows
from bedside.readers.transcripts import SUFFIXES, UNREADABLE, load_transcript

# Dictaphone formats that cannot be decoded are listed too, so that they fail by name instead of going unseen.
AUDIO = ".wav .wave .w64 .mp3 .m4a .m4b .aac .flac .ogg .oga .opus .wma .aif .aiff .amr .caf .au .wv .sph .mka"
AUDIO += " .mp4 .m4v .mov .mkv .webm .avi .wmv .3gp .mpg .mpeg .mts .flv .dss .ds2 .dvf .msv"
SHEETS = (".csv", ".tsv", ".txt", *WORKBOOKS)
TRANSCRIPTS = (*SUFFIXES, *UNREADABLE)
FILES = ("audio", "transcript", "reference", "rttm")
PEOPLE = ("clinician", "patient")  # columns of identifiers
RESULTS_MARK = ".bedside"  # the folder that makes its parent an output folder


@dataclass(frozen=True)
class Recording:
    name: str
    files: dict[str, Path]  # by the sample sheet's column
    speakers: int | None = None
    start: float | None = None
    end: float | None = None
    columns: dict[str, str] = field(default_factory=dict)  # all others, carried through
    later_parts: tuple[Path, ...] = ()  # of a visit that a recorder split; the first part is files["audio"]
    language: str | None = None  # its code, if the sheet gives one

    @property
    def audio_parts(self) -> tuple[Path, ...]:
        """Return the audio files in order: none, one, or the parts of a split visit."""
        return (self.files["audio"], *self.later_parts) if "audio" in self.files else ()

    def paths(self, column: str) -> tuple[Path, ...]:
        """Return the files that a column of the sample sheet names."""
        return self.audio_parts if column == "audio" else (self.files[column],) if column in self.files else ()

    def typed_identifiers(self, column: str) -> list[str]:
        """Return the people or sites that a column names, separated by semicolons, as they were typed."""
        cell = next((value for name, value in self.columns.items() if name.casefold() == column), "")
        return [name for part in cell.split(";") if (name := part.strip()).casefold() not in ("", "na", "n/a")]

    def identifiers(self, column: str) -> list[str]:
        return [name.casefold() for name in self.typed_identifiers(column)]


def plain_name(name: str) -> str:
    """Spell accents one way: macOS and Windows store them differently."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _is_written_by_bedside(folder: Path) -> bool:
    """Say whether a folder holds results, or a shared copy of them."""
    return (folder / RESULTS_MARK).is_dir() or read_record(folder / CONTENTS) is not None


def in_folder(folder: Path, column: str, suffixes: Collection[str]) -> Iterator[tuple[str, Recording]]:
    for path in files_under(folder):
        relative = path.relative_to(folder)
        in_results = any(_is_written_by_bedside(folder / parent) for parent in relative.parents[:-1])
        is_lock = path.name.startswith("~$")  # which Word and Excel keep beside an open file
        if path.suffix.lower() in suffixes and not in_results and not is_lock:
            yield str(relative), Recording(plain_name(relative.with_suffix("").as_posix()), {column: path})


def _is_sheet(path: Path) -> bool:
    """Tell a sample sheet from a transcript with the same extension. A table that is neither is a faulty sheet."""
    if path.suffix.lower() not in SHEETS:
        return False
    if find_table(path, ["recording"]) is not None:
        return True
    try:
        return not any(load_transcript(path).turn_counts)
    except InputError as error:
        if path.suffix.lower() == ".txt":
            raise InputError(*error.problems, "If it is a sample sheet, it needs a column called recording.") from None
        return True


def _beside_sheet(row: Row, name: str) -> Path:
    return row.path.parent / os.path.expanduser(name.strip())


def named_files(row: Row, column: str) -> Iterator[Path]:
    """Yield the files in a cell, which need not exist. Semicolons part audio files, unless they are in a name."""
    cell = row.optional(column).replace("\\", "/")
    pieces = cell.split(";") if column == "audio" else [cell]
    while pieces:
        joined = {count: _beside_sheet(row, ";".join(pieces[:count])) for count in range(len(pieces), 0, -1)}
        count = next((count for count, path in joined.items() if os.path.isfile(path)), 1)
        if pieces[0].strip() or count > 1:
            yield joined[count]
        pieces = pieces[count:]


def _audio_parts(row: Row) -> list[Path]:
    parts: list[Path] = []
    for path in named_files(row, "audio"):
        if not os.path.isfile(path):
            raise row.error(f"the audio file {path} does not exist. Paths are relative to the sheet.")
        if any(map(path.samefile, parts)):
            raise row.error(f"audio lists {path.name} twice. List each part once, in order.")
        parts.append(path)
    return parts


def _language(row: Row) -> str | None:
    """Read a code or a name, such as es, es-MX or Spanish. Of several, the first is the recording's."""
    if not (written := re.split(r"[;,/+&(]| and ", row.optional("language"))[0].strip()):
        return None
    codes = {name.casefold(): code for code, name in LANGUAGES.items()} | {"mandarin": "zh", "farsi": "fa"}
    code = codes.get(written.casefold(), re.split("[-_]", written.casefold())[0])
    if code not in LANGUAGES:
        raise row.error(f"language: {language_problem(written)} Leave it empty to use asr.language.")
    return code


def _from_row(row: Row) -> Recording:
    parts, has_rttm = _audio_parts(row), row["speakers"].casefold().endswith(".rttm")
    files = {column: path for column in (*FILES, *["speakers"] * has_rttm) for path in named_files(row, column)}
    files |= {"audio": parts[0]} if parts else {}
    if not row["recording"]:
        raise row.error("recording is empty. Give it a name.")
    if not files.keys() & {"audio", "transcript"}:
        raise row.error(f"{row['recording']} has neither audio nor a transcript. Give at least one.")
    for column, path in files.items():
        if not (path.exists() if column == "transcript" else path.is_file()):
            raise row.error(f"the {column} file {path} does not exist. Paths are relative to the sheet.")
    if "speakers" in files and "audio" not in files:
        raise row.error("speakers names an RTTM file, which says who speaks in the audio, but there is no audio.")
    speakers = "" if "speakers" in files else row.optional("speakers").removesuffix(".0").removesuffix(",0")
    if speakers and not (speakers.isdecimal() and 1 <= int(speakers) <= 20):
        raise row.error(f"speakers ({speakers}) is neither 1 to 20 nor an .rttm file. Leave it empty to estimate it.")
    start, end = row.times()
    if end is not None and end == (start or 0):
        raise row.error("start and end leave nothing to analyse. Leave them empty for the whole recording.")
    known = {"recording", "speakers", "start", "end", *FILES}
    columns = {
        name if name in PEOPLE else heading: row[name] for name, heading in row.headings.items() if name not in known
    }
    count = int(speakers) if speakers else None
    return Recording(plain_name(row["recording"]), files, count, start, end, columns, tuple(parts[1:]), _language(row))


def _check_identifiers(found: list[tuple[str, Recording]], problems: Problems) -> None:
    """One person under two spellings would get two reports, and be in both training and test folds."""
    for column in PEOPLE:
        places: dict[str, str] = {}
        for place, recording in found:
            for name in recording.typed_identifiers(column):
                places.setdefault(plain_name(name), place)
        for first, second in respelt(places):
            problems.append(
                f"{places[second]}: {column} '{second}' differs only in case, spacing or punctuation from '{first}' "
                f"({places[first]}). Spell one person one way, and give two people names that differ more."
            )


def find_recordings(path: Path, problems: Problems) -> tuple[list[Recording], list[str]]:
    """Return the usable recordings and the names of the others. Add to `problems` what is wrong with those."""
    named: list[str] = []
    if path.is_dir():
        found = list(in_folder(path, "audio", AUDIO.split())) or list(in_folder(path, "transcript", TRANSCRIPTS))
    elif not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    elif _is_sheet(path):
        found = []
        for row in read_rows(path, ["recording"]):
            named.append(plain_name(row["recording"]))
            with problems.gather():
                found.append((f"{path.name}, row {row.number}", _from_row(row)))
    else:
        column = "transcript" if path.suffix.lower() in TRANSCRIPTS else "audio"
        found = [(path.name, Recording(plain_name(path.stem), {column: path}))]
    if not found and not problems:
        raise InputError(f"{path} holds no recordings. Give audio, transcripts or a sample sheet.")
    places: dict[str, str] = {}
    for place, recording in found:
        if (first := places.setdefault(recording.name, place)) != place:
            problems.append(f"{first} and {place} would both be called {recording.name}. Rename or remove one.")
    _check_identifiers(found, problems)
    return [recording for _, recording in found], [name for name in named if name not in places]
