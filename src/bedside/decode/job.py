"""Writes `audio.flac` and `quality.json`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import soundfile

from bedside.core.audio import RATE, samples
from bedside.core.errors import RecordingError
from bedside.core.files import write_json
from bedside.core.frames import Array
from bedside.core.job import Job
from bedside.core.spans import Span, crop
from bedside.decode.mixing import channel_weights, muted, survey
from bedside.decode.reading import read_into

PIECE = 60 * RATE


def decode(path: Path, out: Path, start: float | None, end: float | None, max_hours: float) -> None:
    """Keep the part between `start` and `end`. Zeros stand before it, so no time shifts."""
    with TemporaryFile(dir=out) as raw:
        reading = read_into(path, raw, max_hours)
        part = Span(start or 0.0, min(end or reading.duration, reading.duration))
        if samples(part.start) >= samples(part.end):
            raise RecordingError(f"{path.name} ends at {reading.duration:.1f} s, before its start ({start} s).")
        first, last = map(samples, part)

        def pieces() -> Iterator[Array]:
            raw.seek(first * reading.channels * 4)
            for at in range(first, last, PIECE):
                data = raw.read(min(PIECE, last - at) * reading.channels * 4)
                yield np.frombuffer(data, np.float32).reshape(-1, reading.channels)

        found = survey(pieces())
        weights = channel_weights(found)
        with soundfile.SoundFile(out / "audio.flac", "w", RATE, 1, "PCM_16") as flac:
            for at in range(0, first, PIECE):
                flac.write(np.zeros(min(PIECE, first - at), np.int16))
            for piece in pieces():
                flac.write(np.clip(((piece - found.offset) * weights).sum(axis=1), -1, 1))
    quality = {
        "duration": reading.duration,
        "analysed": part,
        "channels": reading.channels,
        "clipped": found.clipped,
        "damaged": crop(reading.damaged, part),
        "muted": [(span.start + part.start, span.end + part.start) for span in muted(found.levels)],
    }
    write_json(out / "quality.json", quality)


def run(job: Job) -> None:
    decode(job.inputs["audio"], job.out, **job.settings)
