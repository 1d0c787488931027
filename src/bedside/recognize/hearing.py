"""What both recognizers share: only speech goes in, and words come back on the recording's clock."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from bedside.core.audio import Audio
from bedside.core.files import read_json
from bedside.core.frames import Array, runs
from bedside.core.job import Job
from bedside.core.records import Turn, Word, load, save
from bedside.core.spans import Timed, crop, overlap
from bedside.core.speech import STEP, Speech
from bedside.core.wording import LONGEST_WORD, wordless
from bedside.recognize.dereverberation import dereverberate
from bedside.recognize.windows import Window, pack

CLEAR = 28  # decibels of speech over the room, which a microphone reaches only too near a mouth to hear its echoes
SKIPPED = 2.5  # seconds of speech without a word that are heard again


def recognize(job: Job, transcribe: Callable[[Sequence[Array]], list[list[Word]]], batch: int) -> None:
    """Write `words.json`. The job's threads share the `batch` windows that may be held at once."""
    audio, turns = Audio(job.inputs["decode"]), load(job.inputs["diarize"] / "turns.json", Turn)
    speech = Speech.load(job.inputs["detect_speech"])
    clearness = read_json(job.inputs["detect_speech"] / "room.json")["speech_to_noise"]

    def hear_batch(some: list[Window]) -> list[Word]:
        sounds = [window.read(audio) for window in some]
        heard = transcribe(list(map(dereverberate, sounds)) if clearness is not None and clearness < CLEAR else sounds)
        return [window.restore(word) for window, words in zip(some, heard, strict=True) for word in words]

    def hear(spans: Sequence[Timed]) -> list[Word]:
        windows = pack(spans, speech.level)
        count = job.threads * math.ceil(len(windows) / max(batch, job.threads))
        batches = (windows[len(windows) * n // count : len(windows) * (n + 1) // count] for n in range(count))
        with ThreadPoolExecutor(job.threads) as pool:
            return [word for words in pool.map(hear_batch, filter(None, batches)) for word in words]

    words = hear(turns)
    # Whisper sometimes skips a sentence in the middle of a window. Heard on its own, it seldom skips it again.
    clear = runs(speech.probability > 0.5, STEP)
    if skipped := wordless(clear, words, SKIPPED):
        again = hear([span for hole in skipped for span in crop(clear, hole)])
        words += [word for word in again if any(overlap(word, hole) for hole in skipped)]
        words = [
            word._replace(end=min(word.end, word.start + LONGEST_WORD))
            if any(overlap(word, h) for h in skipped)
            else word
            for word in words
        ]
    save(job.out / "words.json", sorted(words, key=lambda word: word.start))
