"""An output folder as the review sees it. Files are read again only when they change."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bedside.core.codebook import Codebook
from bedside.core.errors import BedsideError
from bedside.core.files import Json
from bedside.core.finds import CODES_STAGE, FINDS, Find, read_code_finds, read_finds
from bedside.core.identifiers import FOUND, Found, read_found
from bedside.core.provenance import read_record, record_path
from bedside.core.quality import AUDIO
from bedside.core.records import Label
from bedside.core.tables import read_table
from bedside.learning.consensus import Coding, Event, events, from_decisions
from bedside.learning.truth import from_label_file
from bedside.outputs.tables.columns import NOT_ENGLISH, code_column
from bedside.provenance.history import HISTORY, MANIFEST, read
from bedside.readers.codebook import last_codebook
from bedside.readers.decisions import decision_files, lines_of
from bedside.workflow.register import REGISTER, Register
from bedside.workflow.reviewing import verdicts

T = TypeVar("T")
TABLES_RECORD = record_path("study/tabulate")


class Recording(NamedTuple):
    id: str
    name: str
    duration: float
    stages: set[str]  # that the last run gave it
    finds: dict[str, list[Find]]  # by task


class Results:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._known: dict[Any, tuple[Any, Any]] = {}

    def _cached(self, key: Any, version: Any, make: Callable[[], T]) -> T:
        if (known := self._known.get(key)) is None or known[0] != version:
            self._known[key] = known = version, make()
        value: T = known[1]  # another thread may have replaced the entry by now
        return value

    def _version(self, path: Path) -> tuple[int, int]:
        status = (self.out / path).stat()
        return status.st_mtime_ns, status.st_size

    def _version_if_any(self, path: Path) -> tuple[int, int] | None:
        return self._version(path) if (self.out / path).exists() else None

    def _recording(self, unit: str, row: dict[str, str], stages: set[str]) -> Recording:
        folder = self.out / "recordings" / unit
        finds = {task: read_finds(folder / each.stage, task) for task, each in FINDS.items() if each.stage in stages}
        scored = read_code_finds(folder / CODES_STAGE) if CODES_STAGE in stages else {}
        finds |= {name: scored[name] for name in self.codebook.passages if name in scored}
        if NOT_ENGLISH in row["flags"].split(";"):  # a model that cannot read it has no candidates
            finds = {task: own if task == "pauses" or row.get(code_column(task)) else [] for task, own in finds.items()}
        return Recording(unit, row["recording"], float(row["duration"]), stages, finds)

    def _recordings(self) -> dict[str, Recording]:
        if (manifest := read_record(self.out / MANIFEST)) is None:
            raise BedsideError(f"{self.out / MANIFEST} is missing or altered. Run the study again.")
        units, stages = {name: unit for unit, name in manifest["recordings"].items()}, defaultdict[str, set[str]](set)
        for unit, _, stage in (job.partition("/") for job in manifest["jobs"]):
            stages[unit].add(stage)
        rows = {units.get(row["recording"]): row for row in read_table(self.out / "recordings.csv")}
        return {u: self._recording(u, row, stages[u]) for u, row in rows.items() if u and row["status"] == "ok"}

    @property
    def recordings(self) -> dict[str, Recording]:
        """Return the recordings of the last run that ended, by id."""
        return self._cached("recordings", self._version(MANIFEST), self._recordings)

    @property
    def codebook(self) -> Codebook:
        return self._cached("codebook", self._version(MANIFEST), partial(last_codebook, self.out))

    @property
    def identifiers(self) -> dict[str, list[Found]]:
        """Return what the last `bedside share` found, by the name of its recording."""
        return self._cached("identifiers", self._version_if_any(FOUND), partial(read_found, self.out))

    @property
    def seed(self) -> int:
        def find() -> int:
            return next((int(e["settings"]["seed"]) for e in reversed(read(self.out) or []) if "settings" in e), 0)

        return self._cached("seed", self._version(HISTORY), find)

    def decisions(self) -> dict[str, list[Json]]:
        """Return the standing decisions by the id of their recording, with their codes under today's names."""
        saved, versions = (
            self._version_if_any(REGISTER),
            {path: self._version(path) for path in decision_files(self.out)},
        )

        def assign() -> dict[str, list[Json]]:
            register, recode = self._cached("register", saved, partial(Register.load, self.out)), self.codebook.recode
            files = (self._cached(path, version, partial(lines_of, path)) for path, version in versions.items())
            by_name, _ = register.assign([decision for lines in files for decision in lines])
            named = ((unit, by_name.get(each.name)) for unit, each in self.recordings.items())
            return {unit: list(map(recode, own)) for unit, own in named if own}

        return self._cached("decisions", (self._version(MANIFEST), saved, versions), assign)

    def decisions_of(self, recording: Recording) -> list[Json]:
        return self.decisions().get(recording.id, [])

    def derived(self, key: Any, decisions: list[Json], make: Callable[[], T]) -> T:
        """Keep what is made from some decisions until they change, or a run ends."""
        return self._cached(key, (self._version(MANIFEST), [each["id"] for each in decisions]), make)

    def _tabulated(self) -> Json:
        """Return what the last run told the job that made its tables."""
        record = self.derived("tabulated", [], partial(read_record, self.out / TABLES_RECORD))
        return dict(record["settings"]) if record else {}

    def has_estimated_times(self, recording: Recording) -> bool:
        rows = self._tabulated().get("recordings", ())
        return any(each["id"] == recording.id and each.get("estimated_times") for each in rows)

    def labels(self, recording: Recording) -> list[Coding]:
        """Return the labels from label files that the last run put in its tables."""

        def read_all() -> dict[str, list[Coding]]:
            settings = self._tabulated()
            return {
                each["id"]: [
                    from_label_file(
                        [Label(*row) for row in rows], task, settings["fully_coded"], settings["adjudicator"]
                    )
                    for task, rows in each.get("labels", {}).items()
                ]
                for each in settings.get("recordings", ())
            }

        return self.derived("labels", [], read_all).get(recording.id, [])

    def events(self, recording: Recording, decisions: list[Json]) -> list[Event]:
        """Return a recording's events, as the next run will find them."""

        def find() -> list[Event]:
            return events(*self.labels(recording), from_decisions(verdicts(decisions)))

        return self.derived(("events", recording.id), decisions, find)

    def sound(self, recording: Recording) -> Json:
        """Return the address of a recording's audio, and its waveform."""
        if "decode" not in recording.stages:
            return {"audio": None, "waveform": ""}
        folder = self.out / "recordings" / recording.id / "decode"
        audio = next(folder.glob("audio.*"), folder / AUDIO)  # earlier results hold it as FLAC
        waveform = b64encode((folder / "waveform.bin").read_bytes()).decode()
        return {"audio": audio.relative_to(self.out).as_posix(), "waveform": waveform}
