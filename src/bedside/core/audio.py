"""Storing and reading the decoded audio, a chunk at a time so that memory does not follow its length.

The audio is kept in two files, which add up to its 16-bit samples exactly:

- `audio.wav` holds it as G.711 mu-law, one byte a sample. Browsers play this and seek in it exactly.
- `residual.flac` holds what mu-law rounded off, so that the analysis loses nothing.

Together they are smaller than 16-bit WAV. FLAC alone would be smaller still, but Safari seeks seconds astray in it.
"""

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import soundfile

from bedside.core.errors import FULL, BedsideError
from bedside.core.frames import Array
from bedside.core.quality import AUDIO

RATE = 16000  # samples a second
HOP = 160  # samples between spectrogram frames
FFT_SIZE = 400  # samples in each
FULL_SCALE = 32768  # of 16-bit samples
RESIDUAL = "residual.flac"
MAX_HOURS = 2**32 // (3600 * RATE)  # that fit in a WAV file, whose size is a 32-bit number


def samples(seconds: float) -> int:
    return round(seconds * RATE)


def to_decibels(power: Array) -> Array:
    """Return decibels of full scale. Digital silence is -100."""
    decibels: Array = 10 * np.log10(power + 1e-10)
    return decibels


def _after_mu_law(pcm: Array) -> Array:
    """Return 16-bit samples as they come back from a mu-law file."""
    soundfile.write(stored := BytesIO(), pcm, RATE, "ULAW", format="WAV")
    stored.seek(0)
    rounded: Array = soundfile.read(stored, dtype="int16")[0]
    return rounded


def write_audio(folder: Path, chunks: Iterable[Array]) -> None:
    """Store mono sound, given in order as chunks of samples between -1 and 1."""
    try:
        with (
            soundfile.SoundFile(folder / AUDIO, "w", RATE, 1, "ULAW") as playable,
            soundfile.SoundFile(folder / RESIDUAL, "w", RATE, 1, "PCM_16") as residual,
        ):
            for chunk in chunks:
                # libsndfile's mu-law table has no place for -32768.
                pcm = (chunk * FULL_SCALE).round().clip(1 - FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
                playable.write(pcm)
                residual.write(pcm - _after_mu_law(pcm))
        soundfile.read(folder / RESIDUAL, start=-1)  # libsndfile does not report a write that fails as it closes
    except (soundfile.LibsndfileError, AssertionError) as error:
        raise BedsideError(FULL) from error


class Audio:
    """The output of the decode stage. `path` is the file to play."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / AUDIO
        self.duration: float = soundfile.info(self.path).frames / RATE

    def read(self, start: float, end: float) -> Array:
        """Return the samples between two times, with zeros for any part past the end."""
        rounded, residual = (
            soundfile.read(path, samples(end) - samples(start), samples(start), dtype="float32", fill_value=0)[0]
            for path in (self.path, self.path.with_name(RESIDUAL))
        )
        sound: Array = rounded + residual
        return sound


@cache
def _mel_filters(bands: int) -> Array:
    """Return Slaney's mel filters, without librosa's slow import."""
    ratio = np.log(6.4) / 27  # the scale is linear up to mel 15 (1 kHz), and logarithmic above
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / ratio, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(ratio * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners]).T


def mel_power(sound: Array, bands: int) -> Array:
    """Return a mel power spectrogram of 25 ms frames, one row every 10 ms."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, FFT_SIZE // 2, "reflect"), FFT_SIZE)[:-1:HOP]
    # In single precision the last bit would vary with BLAS and its threads, and that is enough to change a word.
    spectrum = np.fft.rfft(frames * np.hanning(FFT_SIZE + 1)[:-1])
    power: Array = (spectrum.real**2 + spectrum.imag**2) @ _mel_filters(bands)
    return power.astype(np.float32)
