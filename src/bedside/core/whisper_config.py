"""What decoding must know of a converted Whisper model. It is settled when the model is fetched."""

from pathlib import Path
from typing import NamedTuple

from bedside.core.errors import BedsideError
from bedside.core.files import read_json, write_json

ENCODER_PARTS = 4  # graphs, with equal shares of its layers
FASTER_WHISPER = "faster-whisper"  # the folder, within a model's, of its copy for a GPU


class WhisperConfig(NamedTuple):
    """All but `mel_bands` and `heads` are token ids."""

    mel_bands: int
    heads: int
    previous: int
    start: int
    end: int
    transcribe: int
    no_timestamps: int
    languages: dict[str, int]  # by code; empty for an English-only model, which takes no language or task token
    suppressed: list[int]
    suppressed_first: list[int]

    def save(self, folder: Path) -> None:
        write_json(folder / "whisper.json", self._asdict())

    @classmethod
    def load(cls, folder: Path) -> "WhisperConfig":
        return cls(**read_json(folder / "whisper.json"))

    def prompt(self, language: str) -> list[int]:
        """Return the tokens that start a transcript, or raise an error if this model does not know the language."""
        if language not in (known := list(self.languages) or ["en"]):
            raise BedsideError(f"asr.model does not know '{language}'. It knows {', '.join(known)}.")
        task = [self.languages[language], self.transcribe] if self.languages else []
        return [self.start, *task, self.no_timestamps]
