"""Writing a whole copy: its tables, exports, project, audio, and the page that says what was done."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bedside import __version__
from bedside.core.files import Json
from bedside.core.identifiers import UNCHECKED, Found, read_found, verdict_on
from bedside.core.job import Job
from bedside.core.lines import read_lines
from bedside.core.records import ROLES
from bedside.core.study_tables import RecordingWithPeople, Tables, by_recording
from bedside.core.tables import csv_lines, read_table, write_table
from bedside.outputs.exports import formats
from bedside.outputs.findings import Row
from bedside.outputs.sharing.audio import copy_audio
from bedside.outputs.sharing.redaction import Redacted, replacements
from bedside.outputs.sharing.refi_qda import Project
from bedside.outputs.sharing.tables import TABLES, safe_columns, shared_tables
from bedside.readers.codebook import last_codebook
from bedside.workflow.compared import kept_columns
from bedside.workflow.plan import Plan
from bedside.workflow.sharing import LastRun

README = Path(__file__).with_name("README.txt")


class _Listed(NamedTuple):
    recordings: list[RecordingWithPeople]


@dataclass
class Summary:
    recordings: int = 0
    with_audio: int = 0
    replaced: int = 0
    listed: int = 0  # replacements and doubtful words
    undecided: int = 0
    doubtful: int = 0  # of the undecided
    unchecked: list[str] = field(default_factory=list)  # the names of the recordings that are not in English

    @property
    def is_checked(self) -> bool:
        return bool(self.listed) and not self.undecided

    def count(self, text: Redacted, found: list[Found], decisions: list[Json]) -> None:
        undecided = [each for each in found if not verdict_on(each, decisions)]
        self.replaced += len(text.replaced)
        self.listed += len(found)
        self.undecided += len(undecided)
        self.doubtful += sum(not each.replaced for each in undecided)

    def sentences(self) -> Iterator[str]:
        """Say what was done, naming nobody."""
        yield f"Identifiers replaced by tags: {self.replaced}."
        if self.is_checked:
            yield f"Checked by a person: yes. Each replacement and doubtful word has a verdict ({self.listed} in all)."
        elif self.listed:
            yield (
                f"Checked by a person: no. Replacements and doubtful words without a verdict: {self.undecided} of "
                f"{self.listed}. Doubtful words among them, which are still in the text: {self.doubtful}."
            )
        else:
            yield "Checked by a person: no. The search found nothing to put before one."
        if self.unchecked:
            yield f"Recordings with no words or audio, as only English can be searched: {len(self.unchecked)}."
        if self.with_audio:
            yield f"Recordings with audio: {self.with_audio}. A voice identifies its speaker, whatever is silenced."


def _sheet_columns(last: LastRun, plan: Plan, taken: set[str]) -> dict[str, list[str]]:
    """Return the people's pseudonyms, and the columns that the user named, unless one holds names of the study."""
    recordings = [member.recording for member in last.members]
    named = {name for each in recordings for role in ROLES for name in (each.name.casefold(), *each.identifiers(role))}
    columns = {
        role: [";".join(last.identity.pseudonym(role, name) for name in each.identifiers(role)) for each in recordings]
        for role in ROLES
    }
    for name, cells in kept_columns(plan.settings, recordings).items():
        parts = {part.casefold() for cell in cells for part in cell.split("; ") if part}
        if not parts <= named:
            columns["sheet_" * (name.casefold() in taken) + name] = cells
    return columns


def _export(folder: Path, name: str, tables: Tables, audio: str | None) -> None:
    path, layers = folder / "exports" / name, formats.tiers(tables)
    path.parent.mkdir(exist_ok=True)
    formats.write_textgrid(path.with_suffix(".TextGrid"), layers, float(tables["recordings"][0]["duration"]))
    formats.write_elan(path.with_suffix(".eaf"), layers, audio and f"../{audio}")
    formats.write_rttm(path.with_suffix(".rttm"), name, tables)
    formats.write_webvtt(path.with_suffix(".vtt"), tables)
    formats.write_text(path.with_suffix(".txt"), tables)


def _recordings(last: LastRun) -> Iterator[tuple[RecordingWithPeople, Tables]]:
    listed = [RecordingWithPeople(each.id, each.recording.name, {}, {}) for each in last.members]
    paths = {name: last.out / name for name in last.tables if name.removesuffix(".csv") in TABLES}
    return by_recording(Job(_Listed(listed), paths, []))


def _write_tables(
    folder: Path, dictionary: list[Row], lines: dict[str, list[str]], columns: dict[str, list[str]]
) -> None:
    write_table(folder / "data_dictionary.csv", dictionary)
    for table, names in columns.items():  # in the order of their names, the rows would give the pseudonyms away
        header = csv_lines([{name: name for name in names}], names)
        (folder / f"{table}.csv").write_text(header + "".join(sorted(lines[table])), encoding="utf-8")


def write_copy(last: LastRun, plan: Plan, folder: Path, with_audio: bool) -> Summary:
    out, summary, found = last.out, Summary(len(last.members)), read_found(last.out)
    foreign = {row["recording"] for row in read_table(out / UNCHECKED)} if plan.members else set()
    searched = {each.id: each for each in plan.members if each.recording.name not in foreign}
    summary.unchecked = [each.recording.name for each in last.transcribed if each.id not in searched]
    listed = read_table(out / "data_dictionary.csv")
    safe = list(safe_columns(listed))
    sheet = _sheet_columns(last, plan, {row["column"] for row in safe if row["table"] == "recordings"})
    units = {name: "pseudonym" if name in ROLES else "category" for name in sheet}
    dictionary = safe + [
        {"table": "recordings", "column": name, "unit": unit, "meaning": "From the sample sheet"}
        for name, unit in units.items()
    ]
    columns, lines = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for row in dictionary:
        columns[row["table"]].append(row["column"])
    folder.mkdir()
    project = Project(folder / "study.qdpx", last_codebook(out), list(sheet))
    for number, (recording, original) in enumerate(_recordings(last)):
        cached, text = out / "recordings" / recording.id, None
        if member := searched.get(recording.id):
            said, own = read_lines(cached / "attribute"), found.get(recording.name, [])
            text = Redacted(said, replacements(said, own, member.decisions), member.identifiers["people"])
            summary.count(text, own, member.decisions)
        tables = shared_tables(original, safe, text)
        tables["recordings"][0] |= {name: cells[number] for name, cells in sheet.items()}
        for table, rows in tables.items():
            lines[table].append(csv_lines((row | {"recording": recording.id} for row in rows), columns[table]))
        if text:
            audio = f"audio/{recording.id}.wav" if with_audio and recording.id in last.with_audio else None
            if audio:
                copy_audio(cached, folder / audio, text, tables)
                summary.with_audio += 1
            _export(folder, recording.id, tables, audio)
            project.add(recording.id, tables)
    if (
        last.has_numbers and (estimates := out / "numbers/estimates.csv").exists()
    ):  # it is there if no group is a person
        shutil.copyfile(estimates, folder / estimates.name)
        dictionary += [row for row in listed if row["table"] == "estimates"]
    _write_tables(folder, dictionary, lines, columns)
    project.close(" ".join(summary.sentences()))
    model = plan.models["names"].identity.partition("@")[0].replace("folder", "a model of the lab's choice")
    page = README.read_text("utf-8").format(version=__version__, model=model, summary="\n".join(summary.sentences()))
    (folder / README.name).write_text(page, encoding="utf-8")
    return summary
