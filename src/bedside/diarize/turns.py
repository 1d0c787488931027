"""What both engines share: speech from the segmentation model, and voices made into turns."""

import math
from collections.abc import Callable

import numpy as np

from bedside.core.audio import Audio, samples
from bedside.core.frames import Array, runs
from bedside.core.job import Job
from bedside.core.records import Turn, save
from bedside.core.runtime import open_model
from bedside.core.spans import Span, crop, duration, support
from bedside.core.speech import STEP, Speech, speaker_name
from bedside.diarize.segmentation import overlap_add, segment

BRIDGE = 0.3  # seconds of silence that do not end a turn
SHORTEST = 0.1
STEADY = 12  # frames on each side over which the likeliest voice is chosen


def levels(audio: Audio, frames: int) -> Array:
    pieces = (audio.read(start, start + 60) for start in range(0, math.ceil(audio.duration), 60))
    power = np.concatenate([(piece.reshape(-1, samples(STEP)) ** 2).mean(axis=1) for piece in pieces])
    level: Array = 10 * np.log10(power[:frames] + 1e-10)
    return level


def speaking(probability: Array, voices: Array) -> list[list[Span]]:
    """Return each voice's stretches. Where there is speech, at least the likeliest voice has it."""
    totals = np.cumsum(np.pad(voices, ((STEADY + 1, STEADY), (0, 0))), axis=0, dtype=float)
    nearby = totals[2 * STEADY + 1 :] - totals[: len(voices)]
    likeliest = (nearby == nearby.max(axis=1, keepdims=True, initial=1e-3)) & (probability > 0.5)[:, None]
    # Two voices near one half each are one person in doubt, not two people at once.
    overlapping = (voices > 0.5) & (voices.sum(axis=1, keepdims=True) > 1.3)
    stretches = [support(runs(column, STEP), BRIDGE) for column in (likeliest | overlapping).T]
    return [[span for span in spans if duration(span) >= SHORTEST] for spans in stretches]


def diarize(job: Job, find_voices: Callable[[Audio, Array, int], Array]) -> None:
    """Write `speech.npz` and `turns.json`. `find_voices` gets the audio, each window's voices, and the frame count."""
    audio = Audio(job.inputs["decode"])
    frames = math.ceil(audio.duration / STEP)
    model = open_model(job.inputs["segmentation"] / "model.onnx", job.threads, job.settings["device"])
    anyone, activity = segment(audio, model)
    probability = overlap_add(anyone[..., None], frames)[:, 0]
    voices = find_voices(audio, activity, frames)
    stretches = speaking(probability, voices)
    heard = sorted((index for index, spans in enumerate(stretches) if spans), key=lambda index: stretches[index][0])
    Speech(probability, levels(audio, frames), voices[:, heard]).save(job.out)
    whole = Span(0, audio.duration)
    turns = [Turn(*span, speaker_name(n)) for n, index in enumerate(heard) for span in crop(stretches[index], whole)]
    save(job.out / "turns.json", sorted(turns))
