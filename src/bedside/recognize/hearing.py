"""What both recognizers share: only speech goes in, and words come back on the recording's clock."""

from collections.abc import Callable, Sequence

from bedside.core.audio import Audio
from bedside.core.frames import Array
from bedside.core.job import Job
from bedside.core.records import Turn, Word, load, save
from bedside.core.speech import Speech
from bedside.recognize.windows import pack


def recognize(job: Job, transcribe: Callable[[Sequence[Array]], list[list[Word]]], batch: int) -> None:
    """Write `words.json`. `transcribe` is given up to `batch` windows at once."""
    audio, turns = Audio(job.inputs["decode"]), load(job.inputs["diarize"] / "turns.json", Turn)
    windows = pack(turns, Speech.load(job.inputs["diarize"]).level, audio.duration)
    words: list[Word] = []
    for first in range(0, len(windows), batch):
        some = windows[first : first + batch]
        for window, heard in zip(some, transcribe([window.read(audio) for window in some]), strict=True):
            words += map(window.restore, heard)
    save(job.out / "words.json", words)
