"""Transcripts: a table of `start,end,speaker,text`, or text or Word with a `Name:` before each turn."""

import re
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from bedside.core.errors import InputError
from bedside.core.files import files_under
from bedside.core.records import CLINICIAN, PATIENT
from bedside.inputs.tables import WORKBOOKS, Problems, Row, check_file, find_table, read_text

COLUMNS = ("start", "end", "speaker", "text")
SUFFIXES = (".csv", ".tsv", ".txt", ".docx", *WORKBOOKS)
_CLINICIANS = "clinician d doc doctor dr physician oncologist surgeon resident nurse np rn md gp hcp provider"
_CLINICIANS += " therapist t counsellor counselor psychologist chaplain pharmacist"
_PATIENTS = "patient p pt pat client"
_COMPANIONS = "family ff relative friend companion caregiver carer spouse partner wife husband daughter son"
_COMPANIONS += " mother father parent sister brother"
_ROLE = dict.fromkeys(_CLINICIANS.split(), CLINICIAN) | dict.fromkeys(f"{_PATIENTS} {_COMPANIONS}".split(), PATIENT)
_TURN = re.compile(r"\s*([^\W\d_][\w.'\u2019-]*(?: [\w.'\u2019()-]+){0,2}) ?:(?!\d|//)\s*(.*)")
_NOTE = re.compile(r"\[[^\]]*\]|<[A-Z_/ ]+>")  # [laughs], <UNIN/>


class Line(NamedTuple):
    """One turn of a transcript. An untimed one has None for both times."""

    start: float | None
    end: float | None
    speaker: str
    text: str


def role_of(name: str) -> str:
    """Return the role that a speaker's name gives, as in `D2`, `Dr Lee` or `patient's wife`, or nothing."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"['\u2019]s\b", "", name.casefold()))
    # A single letter beside other words is an initial, as in "John D".
    roles = {_ROLE[word] for word in words if word in _ROLE and (len(word) > 1 or len(words) == 1)}
    return roles.pop() if len(roles) == 1 else ""


def is_companion(name: str) -> bool:
    """Say whether a name is that of the patient's family or friend."""
    return role_of(name) == PATIENT and not set(re.findall(r"[a-z]+", name.casefold())).isdisjoint(_COMPANIONS.split())


def spoken(text: str) -> str:
    """Return a turn's text without the transcriber's notes."""
    return " ".join(_NOTE.sub(" ", text).split())


def _timed(rows: list[Row]) -> list[Line]:
    lines, problems = [], Problems()
    for row in rows:
        if not row["text"]:
            continue
        with problems.gather():
            start, end = row.times()
            if start is None or end is None or not row["speaker"]:
                raise row.error("a turn needs a start, an end and a speaker. Fill in the empty cell.")
            lines.append(Line(start, end, row["speaker"].rstrip(".:") or row["speaker"], row["text"]))
    problems.check()
    return sorted(lines, key=lambda line: line.start or 0)


def _paragraphs(path: Path) -> list[str]:
    if path.suffix.lower() != ".docx":
        return read_text(path).splitlines()
    import docx
    from docx.opc.exceptions import OpcError
    from docx.table import Table

    check_file(path)
    try:
        blocks = list(docx.Document(str(path)).iter_inner_content())
    except (OpcError, BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not a Word document that can be read. Save it again as .docx.") from error
    lines = []
    for block in blocks:
        if isinstance(block, Table):
            lines += [": ".join(cell.text.rstrip(": ") for cell in row.cells) for row in block.rows]
        else:
            lines += block.text.splitlines()
    return lines


def _untimed(paragraphs: list[str]) -> list[Line]:
    """Split at names. A name used once that gives no role is taken for a heading or prose, like `Date:`."""
    matches = [_TURN.fullmatch(paragraph) for paragraph in paragraphs]
    names = [match[1].casefold() for match in matches if match]
    lines: list[Line] = []
    for paragraph, match in zip(paragraphs, matches, strict=True):
        named = match and (role_of(match[1]) or names.count(match[1].casefold()) > 1)
        if match and (named or (match[1].istitle() and (lines or len(set(names)) == len(names)))):
            lines.append(Line(None, None, match[1], match[2]))
        elif lines:
            lines[-1] = lines[-1]._replace(text=f"{lines[-1].text} {paragraph}")
    return lines


def read_transcript(path: Path) -> list[Line]:
    """Return the turns in order. Names that differ only in letter case are one speaker."""
    suffix = path.suffix.lower()
    rows = None if suffix == ".docx" else find_table(path, COLUMNS)
    is_table = rows is not None or suffix in (".csv", ".tsv", *WORKBOOKS)
    lines = _timed(rows or []) if is_table else _untimed(_paragraphs(path))
    if not lines:
        raise InputError(
            f"{path.name} has no turns. A transcript is a table with the columns {', '.join(COLUMNS)}, "
            "or a .txt or .docx file with a name and a colon before each turn."
        )
    spellings: dict[str, str] = {}
    return [
        Line(start, end, spellings.setdefault(speaker.casefold(), speaker), " ".join(text.split()))
        for start, end, speaker, text in lines
    ]


def corpus_files(path: Path) -> list[Path]:
    files = [file for file in files_under(path) if file.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{path} holds no transcripts ({' '.join(SUFFIXES)}).")
    return files


def read_corpus(path: Path) -> list[Line]:
    """Return the turns of one transcript, or of all in a folder."""
    return [line for file in corpus_files(path) for line in read_transcript(file)]
