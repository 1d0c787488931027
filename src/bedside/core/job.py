"""What a stage's `run` function is handed."""

from dataclasses import dataclass, field
from pathlib import Path

from bedside.core.files import Json


@dataclass(frozen=True)
class Job:
    """One stage's work on one recording, or on the whole study.

    `inputs` names folders of earlier stages, models, and the user's files. A study-wide job finds a
    recording's folders under `ID/STAGE`, and the recordings themselves in `settings["recordings"]`.
    """

    settings: Json
    inputs: dict[str, Path]
    outputs: list[Path]
    threads: int = 1
    records: dict[str, Json] = field(default_factory=dict)  # the provenance of each input that a job made
    failures: dict[str, str] = field(default_factory=dict)  # recording id -> why it failed

    @property
    def out(self) -> Path:
        return self.outputs[0]

    @property
    def recordings(self) -> list[Json]:
        """Return the recordings of a study-wide job that have not failed."""
        return [each for each in self.settings["recordings"] if each["id"] not in self.failures]

    def folder(self, recording: Json, stage: str) -> Path:
        return self.inputs[f"{recording['id']}/{stage}"]

    def has(self, recording: Json, stage: str) -> bool:
        return f"{recording['id']}/{stage}" in self.inputs
