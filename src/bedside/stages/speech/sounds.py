"""Coughs, sighs, laughs and sobs, which a voice detector often takes for speech."""

import numpy as np

from bedside.core.frames import Array, frames_of, mask, runs
from bedside.core.records import Sound
from bedside.core.spans import duration, support
from bedside.core.speech import STEP
from bedside.stages.speech.word_detector import CLASSES, Detection

BRIDGE = 0.25  # seconds of silence that a sound may hold
MIN_LENGTH = 0.2  # seconds
BELOW_SPEECH, ABOVE_ROOM = 15, 8  # decibels that a sound worth marking may lie under speech, and must lie over the room
# The share of a sound's probability that a name must have. High laughs and groans are easily taken for crying.
NAMED = {"cough": 0.7, "breath": 0.9, "laugh": 0.95, "cry": 0.985}


def _name(classes: Array) -> str:
    shares = classes[:, 1:].sum(axis=0)
    name = CLASSES[1 + shares.argmax()]
    return name if shares.max() > NAMED.get(name, 0) * shares.sum() else "sound"


def find_sounds(detection: Detection, heard: Array, level: Array, judged: Array) -> list[Sound]:
    """Return the sounds among the `judged` frames that were `heard` as speech, or that stand out from the room.

    A sound never holds a word, even a short one between two coughs.
    """
    if not (words := detection.word > 0.5).any():
        return []
    room = np.median(level[~heard]) if not heard.all() else -np.inf
    loud = level > max(np.median(level[words]) - BELOW_SPEECH, room + ABOVE_ROOM)
    sounding = (heard | loud) & (detection.classes[:, 1:].sum(axis=1) > 0.5)
    bridged = mask(support(runs(sounding, STEP), BRIDGE), STEP, len(level))
    spans = (span for span in runs(bridged & judged & ~words, STEP) if duration(span) >= MIN_LENGTH)
    return [Sound(*span, _name(detection.classes[frames_of(span, STEP)])) for span in spans]
