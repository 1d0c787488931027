"""The frame-by-frame evidence of speech that the diarize stage leaves for later stages."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bedside.core.frames import Array

STEP = 0.02  # seconds a frame


class Speech(NamedTuple):
    probability: Array  # that anyone speaks
    level: Array  # of the sound, in decibels
    voices: Array  # (frames, speakers): the probability that each speaks

    def save(self, folder: Path) -> None:
        arrays = {name: values.astype(np.float16) for name, values in self._asdict().items()}
        np.savez_compressed(folder / "speech.npz", allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Speech":
        with np.load(folder / "speech.npz") as stored:
            return cls(*(stored[name].astype(np.float32) for name in cls._fields))


def speaker_name(index: int) -> str:
    """Name the voice in a column of `Speech.voices`."""
    return f"speaker{index + 1}"
