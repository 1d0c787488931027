"""Writes `speech.npz`, each window's voices in `windows.npy`, and the room's background, sounds and interruptions."""

import math
from typing import NamedTuple

import numpy as np

from bedside.core.audio import Audio
from bedside.core.files import write_json
from bedside.core.frames import Array, around, mask, runs
from bedside.core.job import Job
from bedside.core.layout import INTERRUPTIONS, SOUNDS
from bedside.core.models import Model
from bedside.core.records import save
from bedside.core.runtime import open_model
from bedside.core.spans import Span, duration, support
from bedside.core.spectrum import spectrum
from bedside.core.speech import DIGITAL_SILENCE, STEP, WITH_SOUNDS, Speech
from bedside.stages.speech.foreground import features, foreground
from bedside.stages.speech.interruptions import find_interruptions
from bedside.stages.speech.segmentation import aggregate, segment
from bedside.stages.speech.sounds import find_sounds
from bedside.stages.speech.word_detector import CLASSES, Detection, detect_words

BACKGROUND = 0.2  # the probability of being the conversation's, below which speech is set aside
MIN_BACKGROUND = 0.5  # seconds that are worth setting aside
WITHIN_TURN = 1.0  # seconds between two words, which the segmentation model counts as speech even if they are silent
NEARBY = 10  # frames from a word, within which another model's probability of speech must pass `BACKGROUND`
SPEECH_PERCENTILE = 75  # of the levels of speech, which is compared with the room's median


class Settings(NamedTuple):
    restored: list[Span]  # by coders, from what was set aside
    keep_background: bool


def background(anyone: Array, probability: Array) -> list[Span]:
    """Return the speech that is clearly not the conversation's."""
    own = mask(support(runs(probability >= BACKGROUND, STEP), WITHIN_TURN), STEP, len(anyone))
    rejected = runs((anyone > 0.5) & ~own, STEP)
    return [span for span in rejected if duration(span) >= MIN_BACKGROUND]


def speech_to_noise(speech: Speech, interrupted: Array) -> float | None:
    """Return the decibels by which speech is louder than the room."""
    talking = speech.level[speech.spoken > 0]
    quiet = speech.level[(speech.spoken == 0) & (speech.level > DIGITAL_SILENCE) & ~interrupted]
    if not (len(talking) and len(quiet)):
        return None
    return round(float(np.percentile(talking, SPEECH_PERCENTILE) - np.median(quiet)), 1)


def _detect(job: Job[Settings], audio: Audio, anyone: Array, inputs: Array) -> tuple[Array, Detection]:
    """Return the foreground network's probability, which takes some sounds for speech, and the word detector's."""
    if anyone.max() <= 0.5:  # both judge relative to the voices, so they would find some where there are none
        return anyone, Detection(anyone, np.zeros((len(anyone), len(CLASSES))))
    first, second = (Model.load(job.inputs[name]).arrays["network"] for name in ("foreground", "sounds"))
    voiced, encoder = foreground(first, inputs), open_model(job.inputs["sound_encoder"] / "model.onnx")
    word, classes = detect_words(audio, inputs, voiced, encoder, second, job.threads)
    suspected = around(np.maximum(anyone, voiced), -NEARBY, NEARBY).max(axis=1) > BACKGROUND
    return voiced, Detection(word * suspected, classes)  # by itself, it takes some noises in a silent room for words


def run(job: Job[Settings]) -> None:
    audio = Audio(job.inputs["decode"])
    frames = math.ceil(audio.duration / STEP)
    model = open_model(job.inputs["segmentation"] / "model.onnx")
    windows, activity = segment(audio, model, job.threads)
    (anyone, overlap), (decibels, level) = aggregate(windows, activity, frames), spectrum(audio, frames)
    voiced, detection = _detect(job, audio, anyone, features(decibels, level, anyone, overlap))
    interruptions = find_interruptions(audio, decibels, level, anyone, voiced)
    interrupted, restored = (mask(spans, STEP, frames) for spans in (interruptions, job.settings.restored))

    def corrected(probability: Array) -> Array:
        # The networks were not trained on music, and take some of it for speech.
        probability = np.where(interrupted, np.minimum(probability, anyone), probability)
        return np.where(restored | job.settings.keep_background, np.maximum(probability, anyone), probability)

    probability = corrected(detection.word)
    aside = mask(background(anyone, probability), STEP, frames)
    heard = np.maximum(anyone, probability) > 0.5
    sounds = find_sounds(detection, heard, level, ~(restored | interrupted))
    wordless = mask(sounds, STEP, frames)
    speech = Speech(probability * ~wordless, anyone, level, heard & ~aside & ~wordless)
    speech.save(job.out)
    np.save(job.out / WITH_SOUNDS, corrected(voiced).astype(np.float16))
    np.save(job.out / "windows.npy", activity.astype(np.float16))
    save(job.out / "background.json", support(runs(aside & ~wordless, STEP), STEP))
    save(job.out / SOUNDS, sounds)
    save(job.out / INTERRUPTIONS, interruptions)
    write_json(job.out / "room.json", {"speech_to_noise": speech_to_noise(speech, interrupted | wordless)})
