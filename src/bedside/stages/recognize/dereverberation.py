"""Removing late reverberation from speech, by weighted prediction error (Nakatani et al., 2010)."""

import numpy as np

from bedside.core.audio import FULL_SCALE
from bedside.core.frames import Array

SIZE, HOP = 512, 128  # samples
DELAY, TAPS = 2, 24  # frames: an echo is what the `TAPS` frames before the last `DELAY` predict
ROUNDS = 2
STRIDE = 2  # frames overlap, so the taps are fitted to only one in this many
BANDS = 160  # up to 5 kHz; little of the echo lies above
POWER_FLOOR = 0.01  # of a band's mean power, so that near-silent frames do not get all the weight


def _dereverberate_band(band: Array) -> Array:
    padded, heard = np.concatenate([np.zeros(DELAY + TAPS - 1), band]), band[::STRIDE]
    before = np.lib.stride_tricks.sliding_window_view(padded, TAPS)[: len(band) : STRIDE].copy()
    direct, floor = heard, np.mean(np.abs(band) ** 2) * POWER_FLOOR + 1e-12
    for _ in range(ROUNDS):
        weights = 1 / np.sqrt(direct.real**2 + direct.imag**2 + floor)
        weighted = before.view(float) * weights[:, None]
        products = weighted.T @ weighted  # of real and imaginary parts, in half the time of a complex product
        covariance = products[::2, ::2] + products[1::2, 1::2] + 1j * (products[::2, 1::2] - products[1::2, ::2])
        correlation = ((heard * weights).conj() @ weighted.view(complex)).conj()
        taps = np.linalg.solve(covariance + 1e-6 * np.eye(TAPS), correlation)
        direct = heard - before @ taps
    echo: Array = np.convolve(padded, taps[::-1], "valid")
    return band - echo[: len(band)]


def dereverberate(sound: Array) -> Array:
    taper, overlap = np.hanning(SIZE + 1)[:-1], SIZE // HOP
    padded = np.pad(sound, (SIZE, SIZE + -len(sound) % HOP))
    bands = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, SIZE)[::HOP] * taper).T
    bands[:BANDS] = [_dereverberate_band(band) for band in bands[:BANDS].copy()]
    frames = np.fft.irfft(bands.T) * taper
    total = np.zeros((len(frames) + overlap - 1, HOP))
    for part in range(overlap):
        total[part:][: len(frames)] += frames[:, part * HOP :][:, :HOP]
    # On the grid of 16-bit samples, the last bits of the sums above cannot change a word.
    pcm: Array = (total.ravel()[SIZE:][: len(sound)] * HOP / (taper @ taper) * FULL_SCALE).round()
    return (pcm / FULL_SCALE).astype(np.float32)
