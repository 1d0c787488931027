"""What the rule `tabulate` tells its job."""

from dataclasses import dataclass
from typing import NamedTuple

from bedside.core.codebook import Codebook
from bedside.core.files import Json
from bedside.core.records import Label
from bedside.core.study import Part, StudyRecording


class Cell(NamedTuple):
    column: str
    value: str


@dataclass(frozen=True)
class SheetRow(StudyRecording, Part):
    """All that the tables say of a recording besides its results."""

    columns: list[Cell]  # of the sample sheet
    seconds: float | None  # None if the audio cannot be opened
    language: str  # the sheet's, or else the study's
    estimated_times: bool  # its transcript lacks some times, and it has no audio
    transcript_pauses: bool  # its pauses are the gaps between its transcript's turns
    failure: str | None  # why the run left it out
    same_as: str | None  # another recording with the same file
    decisions: list[Json]  # coders' verdicts
    labels: dict[str, list[Label]]  # by task


class Settings(NamedTuple):
    recordings: list[SheetRow]
    fully_coded: bool
    adjudicator: str
    language: str  # the study's
    min_pause: float | None  # seconds; None if the run is not to give pauses
    threshold: float  # the score from which a moment is counted
    codebook: Codebook
    scored_codes: list[str]  # that have a model
