"""Whisper's encoder, run on fewer than a window's 1,500 frames.

Whisper pads every window to 30 s. Few frames of that padding are kept, and like neighbours may be merged on the way up
(Bolya et al., 2023). In attention, each frame then counts as many times as the frames that it stands for.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bedside.core.audio import HOP, RATE, mel_power
from bedside.core.frames import Array, unit_length
from bedside.core.runtime import open_model
from bedside.core.whisper_config import ENCODER_PARTS

FRAME, FRAMES = 0.02, 1500  # seconds a frame, and frames a window
DYNAMIC_RANGE = 8  # of the input, in powers of ten
PADDING_MARGIN, PADDING_STRIDE = 16, 12  # frames of padding that are all kept, and between those kept after them

Shares = tuple[float, ...]  # of the frames, that are merged away after each part of the encoder
UNMERGED: Shares = (0,) * ENCODER_PARTS


class Encoded(NamedTuple):
    arrays: dict[str, Array]  # the decoder's inputs
    counts: Array  # how many of the window's frames each one stands for


def log_mel(sound: Array, bands: int) -> Array:
    """Return Whisper's input for up to 30 s of sound, as (frames, bands)."""
    padded = np.pad(sound, (0, min(RATE // 10, 2 * FRAMES * HOP - len(sound))))
    power = mel_power(padded, bands)
    power = np.log10(np.maximum(np.pad(power, [(0, 2 * FRAMES - len(power)), (0, 0)]), 1e-10))
    scaled: Array = (np.maximum(power, power.max() - DYNAMIC_RANGE) + 4) / 4
    return scaled


def _positions(sound: Array) -> Array:
    dense = min(FRAMES, len(sound) // (2 * HOP) + PADDING_MARGIN)
    return np.concatenate([np.arange(dense), np.arange(FRAMES - 1, dense - 1, -PADDING_STRIDE)[::-1]])


def frame_count(sound: Array, merged: Shares) -> int:
    """Return how many frames a sound is encoded to."""
    count = len(_positions(sound))
    for share in merged:
        count -= int(share * count)
    return count


def merge_neighbours(hidden: Array, counts: Array, share: float) -> tuple[Array, Array]:
    """Average runs of like frames, to leave `share` fewer. The runs grow by Ward's method."""
    centred = hidden - hidden.mean(axis=0)
    centres = unit_length(centred / (centred.std(axis=0) + 1e-6))
    sizes = np.where(counts < PADDING_STRIDE, counts, 1)  # a frame of padding stands for others, but is no average
    firsts, wanted = np.arange(len(hidden)), len(hidden) - int(share * len(hidden))
    sums, totals = hidden * counts[:, None], counts.copy()
    while len(firsts) > wanted:
        left, right, steps = firsts[:-1], firsts[1:], np.diff(centres[firsts], axis=0)
        cost = np.einsum("ij,ij->i", steps, steps) / (1 / sizes[left] + 1 / sizes[right])
        beside = np.pad(cost, 1, constant_values=np.inf)
        cheapest = np.argsort(cost, kind="stable")[: len(firsts) - wanted]
        pairs = cheapest[((cost < beside[:-2]) & (cost <= beside[2:]))[cheapest]]  # no two share a run
        left, right, firsts = left[pairs], right[pairs], np.delete(firsts, pairs + 1)
        for values in (sums, totals, sizes):
            values[left] += values[right]
        centres[left] += (centres[right] - centres[left]) * (sizes[right] / sizes[left])[:, None]
    return sums[firsts] / totals[firsts, None], totals[firsts]


class Encoder:
    def __init__(self, folder: Path, bands: int) -> None:
        self._parts = [open_model(folder / f"encoder{part}.onnx") for part in range(ENCODER_PARTS)]
        self._keys_and_values, self._bands = open_model(folder / "keys_and_values.onnx"), bands

    def __call__(self, sound: Array, merged: Shares = UNMERGED) -> Encoded:
        """Encode up to 30 s of sound."""
        positions = _positions(sound)
        counts = np.diff(positions, prepend=-1).astype(np.float32)
        taps = 2 * positions[:, None] + np.arange(-1, 2)
        mel = np.pad(log_mel(sound, self._bands), [(2, 2), (0, 0)])[taps[:, :, None] + np.arange(1, 4)]
        inside = (taps[:, :, None] >= 0).astype(np.float32)
        feed = {"mel": mel.reshape(len(taps), 3, -1), "inside": inside, "positions": positions}
        for part, share in zip(self._parts, merged, strict=True):
            hidden = part.run(None, feed | {"bias": np.log(counts)})[0][0]
            if share:
                hidden, counts = merge_neighbours(hidden, counts, share)
            feed = {"hidden": hidden[None]}
        names = [port.name for port in self._keys_and_values.get_outputs()]
        return Encoded(dict(zip(names, self._keys_and_values.run(names, feed), strict=True)), counts)
