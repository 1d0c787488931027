"""The study as the estimates see it. The job and the review read it alike, so both mean the same sample."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bedside.core.cards import ScoredBy
from bedside.core.codebook import PASSAGE, Code, Codebook
from bedside.core.empathy_terms import RESPONSES
from bedside.core.files import Json, read_json
from bedside.core.finds import CODE_THRESHOLD, CODES_STAGE, FINDS, Find, read_code_finds, read_finds
from bedside.core.quality import Quality
from bedside.core.records import Label, Utterance, load
from bedside.core.study import Part, StudyRecording
from bedside.learning.consensus import Coding, from_decisions
from bedside.learning.truth import from_label_file
from bedside.outputs.estimates import windows
from bedside.outputs.estimates.coded import Item, column, model_counts
from bedside.outputs.estimates.draws import Draw
from bedside.outputs.estimates.eligible import DUPLICATE, FAILED, NOT_MEASURED, Row, copies, doubts
from bedside.outputs.estimates.observed import Observed, Scored, observe
from bedside.outputs.tables.columns import code_column

TRANSCRIPT = "transcript"  # the pause model of a recording whose pauses are the gaps between turns


def design(task: str) -> windows.Design:
    return {"empathy": windows.EMPATHY, "pauses": windows.PAUSES}.get(task, windows.PASSAGES)


@dataclass(frozen=True)
class Recording(StudyRecording, Part):
    labels: dict[str, list[Label]]  # by task
    clinicians: list[str]
    patients: list[str]


@dataclass(frozen=True)
class Study:
    recordings: Sequence[Recording]
    rows: Mapping[str, Row]  # of recordings.csv, by name
    folder: Callable[[Recording, str], Path | None]  # of a stage, if it ran
    codebook: Codebook
    threshold: float
    fully_coded: bool
    adjudicator: str
    seed: int

    def _is_measured(self, recording: Recording, task: str) -> bool:
        row = self.rows[recording.name]
        if task == "pauses":
            return bool(row["pauses"]) and row["pause_model"] != TRANSCRIPT
        return bool(row["estimated_opportunities"] or row.get(code_column(task)))

    def _is_coded_whole(self, recording: Recording, task: str) -> bool:
        row = self.rows[recording.name]
        seconds = float(row.get(f"coded_time_{task}") or row.get(code_column(task, "coded_time")) or 0)
        return task in recording.labels and seconds > max(0, float(row["analysed_duration"]) - 1)

    def copies(self) -> dict[str, str]:
        return copies([self.rows[each.name] for each in self.recordings], [each.bounds() for each in self.recordings])

    def left_out(self, task: str) -> list[str]:
        """Return why each recording is left out, or nothing. Labels for all of one lift any doubt about the model."""
        later = self.copies()

        def reason(recording: Recording) -> str:
            row = self.rows[recording.name]
            if row["status"] != "ok" or recording.name in later:
                return DUPLICATE if row["status"] == "ok" else FAILED
            if self._is_coded_whole(recording, task):
                return ""
            return next(iter(doubts(row, task)), "" if self._is_measured(recording, task) else NOT_MEASURED)

        return list(map(reason, self.recordings))

    def members(self, task: str) -> list[Recording]:
        return [each for each, why in zip(self.recordings, self.left_out(task), strict=True) if not why]

    @property
    def tasks(self) -> list[str]:
        return [task for task in self.codebook.tasks if self.members(task)]

    def codes(self, task: str) -> list[Code]:
        """Return the finer codes that an event of a task may have."""
        return [code for code in self.codebook.for_task(task) if code.name not in RESPONSES]

    def code_finds(self, recording: Recording) -> dict[str, list[Find]]:
        folder = self.folder(recording, CODES_STAGE)
        return read_code_finds(folder) if folder else {}

    def finds(self, recording: Recording, task: str) -> list[Find]:
        if not self._is_measured(recording, task):
            return []
        if task not in FINDS:
            return self.code_finds(recording).get(task, [])
        folder = self.folder(recording, FINDS[task].stage)
        return read_finds(folder, task) if folder else []

    def scored_by(self, recording: Recording, task: str) -> ScoredBy | None:
        folder = self.folder(recording, FINDS[task].stage) if task in FINDS else None
        return ScoredBy.load(folder) if folder and self._is_measured(recording, task) else None

    def scored(self, recording: Recording, task: str) -> Scored:
        threshold = {"empathy": self.threshold, "pauses": 0}.get(task, CODE_THRESHOLD)
        counted = [find for find in self.finds(recording, task) if find.score >= threshold]
        trained = self.code_finds(recording) if task in FINDS else {}
        named = [code for code in self.codes(task) if code.name not in trained]
        items = [Item(find.start, find.end, model_counts(find, named)) for find in counted]
        spans = {find[:2] for find in counted}
        for code in (code for code in self.codes(task) if code.applies_to != PASSAGE):
            own = (find for find in trained.get(code.name, ()) if find.score >= CODE_THRESHOLD and find[:2] in spans)
            items += [Item(find.start, find.end, {column(code): 1}) for find in own]
        decoded, length = self.folder(recording, "decode"), float(self.rows[recording.name]["duration"])
        return Scored(Quality.load(decoded).audible if decoded else recording.on_record(length), counted, items)

    def draw(self, recording: Recording, task: str) -> Draw:
        """Return the windows that the present model would give. Once stored, they no longer follow it."""
        attributed, scored = (self.folder(recording, stage) for stage in ("attribute", "score_empathy"))
        said = load(attributed / "utterances.json", Utterance) if attributed else []
        has_scores = task == "empathy" and scored and (scored / "sentences.json").exists()  # not from version 0.1.0
        faint = [Find(*each) for each in read_json(scored / "sentences.json")] if scored and has_scores else []
        length = max(float(self.rows[recording.name]["duration"]), 0.001)
        frame = windows.make_frame(design(task), length, said, self.finds(recording, task), faint)
        return Draw.new(frame, self.seed, recording.name, task)

    def observe(self, recording: Recording, task: str, draw: Draw, scored: Scored, verdicts: list[Json]) -> Observed:
        labels = Coding([], [])
        if task in recording.labels:
            labels = from_label_file(recording.labels[task], task, self.fully_coded, self.adjudicator)
        frame = windows.extended(draw.frame, design(task), float(self.rows[recording.name]["duration"]))
        return observe(task, draw._replace(frame=frame), scored, labels, from_decisions(verdicts), self.codes(task))
