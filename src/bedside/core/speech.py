"""The frame-by-frame evidence of speech and of voices, which later stages read."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bedside.core.frames import Array

STEP = 0.02  # seconds a frame
WINDOW = 500  # frames that the segmentation model takes at once
STRIDE = 250  # frames between the starts of its windows
WINDOW_VOICES = 3  # that it tells apart in one window
DIGITAL_SILENCE = -99  # decibels; a frame at or under this level holds only zeros
SPLIT = "split"  # a folder of the diarize stage, in which two voices that it merged are kept apart
WITH_SOUNDS = "with_sounds.npy"  # the foreground network's probability, which takes some coughs and sighs for speech


class Speech(NamedTuple):
    probability: Array  # that someone in the conversation says a word
    anyone: Array  # that anyone speaks, on a television too; a cough or a laugh may raise it
    level: Array  # of the sound, in decibels
    spoken: Array  # 1 where the sound is kept as the conversation's speech

    def save(self, folder: Path) -> None:
        arrays = {name: values.astype(np.float16) for name, values in self._asdict().items()}
        np.savez_compressed(folder / "speech.npz", allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Speech":
        with np.load(folder / "speech.npz") as stored:
            return cls(*(stored[name].astype(np.float32) for name in cls._fields))


class Voices(NamedTuple):
    names: list[str]
    probability: Array  # (frames, speakers) that each speaks

    def save(self, folder: Path) -> None:
        probability = self.probability.astype(np.float16)
        np.savez_compressed(folder / "voices.npz", names=np.array(self.names, str), probability=probability)

    @classmethod
    def load(cls, folder: Path) -> "Voices":
        with np.load(folder / "voices.npz") as stored:
            return cls(stored["names"].tolist(), stored["probability"].astype(np.float32))


def overlap_add(windows: Array, frames: int) -> Array:
    """Average overlapping windows (windows, frames, columns), giving their middles the most weight."""
    taper = np.hamming(WINDOW).astype(np.float32)[:, None]
    total = np.zeros(((len(windows) - 1) * STRIDE + WINDOW, windows.shape[2]), np.float32)
    weight = np.zeros((len(total), 1), np.float32)
    for index, window in enumerate(windows):
        total[index * STRIDE :][:WINDOW] += taper * window
        weight[index * STRIDE :][:WINDOW] += taper
    return (total / weight)[:frames]


def in_windows(values: Array, count: int) -> Array:
    """Cut a value for each frame into `count` overlapping windows."""
    padded = np.pad(values, (0, max(0, (count - 1) * STRIDE + WINDOW - len(values))))
    return np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::STRIDE][:count]
