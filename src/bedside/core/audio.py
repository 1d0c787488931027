"""Reading the decoded audio, a piece at a time so that memory does not follow its length."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from bedside.core.frames import Array

RATE = 16000
HOP = 160  # samples between spectrogram frames


def samples(seconds: float) -> int:
    return round(seconds * RATE)


class Audio:
    """The output of the decode stage."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "audio.flac"
        self.duration: float = soundfile.info(self.path).frames / RATE

    def read(self, start: float, end: float) -> Array:
        """Return the samples between two times, with zeros for any part past the end."""
        sound: Array = soundfile.read(
            self.path, samples(end) - samples(start), samples(start), dtype="float32", fill_value=0
        )[0]
        return sound


@cache
def _mel_filters(bands: int) -> Array:
    """Return Slaney's mel filters for a 400-point transform, without librosa's slow import."""
    ratio = np.log(6.4) / 27  # the scale is linear up to mel 15 (1 kHz), and logarithmic above
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / ratio, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(ratio * (mels - 15)))
    hertz = np.fft.rfftfreq(400, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners]).T


def mel_power(sound: Array, bands: int) -> Array:
    """Return a mel power spectrogram of 25 ms frames, one row every 10 ms."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, 200, "reflect"), 400)[:-1:HOP]
    # In single precision the last bit would vary with BLAS and its threads, and that is enough to change a word.
    spectrum = np.fft.rfft(frames * np.hanning(401)[:-1])
    power: Array = (spectrum.real**2 + spectrum.imag**2) @ _mel_filters(bands)
    return power.astype(np.float32)
