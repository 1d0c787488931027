"""Short samples of one voice, and their embeddings."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import kaldi_native_fbank as knf
import numpy as np

from bedside.core.audio import RATE, Audio, mel_power, samples
from bedside.core.frames import Array, unit_length
from bedside.core.runtime import Session
from bedside.core.speech import STEP
from bedside.diarize.segmentation import BATCH, STRIDE, WINDOW

SAMPLE = 80  # frames: the 1.6 s that Resemblyzer was trained on
SHORTEST = 5
GAP = 20


class Sample(NamedTuple):
    """Frames of a window in which one of its three voices speaks."""

    window: int
    voice: int
    frames: Array


def take_samples(activity: Array) -> list[Sample]:
    """Cut each window's voices into samples, leaving out overlapped speech where there is enough other."""
    found = []
    for window, active in enumerate(activity > 0.5):
        for voice in range(active.shape[1]):
            frames = np.flatnonzero(active[:, voice] & (active.sum(axis=1) == 1))
            if len(frames) < SHORTEST:
                frames = np.flatnonzero(active[:, voice])
            # In a noisy room the model may hear two people as one voice, so no sample spans a likely change of turn.
            for stretch in filter(len, np.split(frames, np.flatnonzero(np.diff(frames) > GAP) + 1)):
                parts = np.array_split(stretch, max(1, round(len(stretch) / SAMPLE)))
                found += [Sample(window, voice, part) for part in parts]
    return found


def _kaldi_filterbank(sound: Array) -> Array:
    """Return WeSpeaker's input: 80 log mel bands of 16-bit samples."""
    options = knf.FbankOptions()
    options.frame_opts.dither, options.frame_opts.snip_edges, options.frame_opts.window_type = 0, False, "hamming"
    options.mel_opts.num_bins = 80
    bank = knf.OnlineFbank(options)
    bank.accept_waveform(RATE, (sound * 32768).tolist())
    bank.input_finished()
    return np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])


def embed(audio: Audio, found: Sequence[Sample], encoder: Session) -> Array:
    """Return a unit vector for each sample. A short sample is repeated to fill the encoder's input."""
    (port,) = encoder.get_inputs()
    resemblyzer = port.shape[-1] == 40
    embeddings = []
    for batch, group in groupby(found, lambda sample: sample.window // BATCH):
        start = batch * BATCH * STRIDE * STEP
        sound = audio.read(start, start + (BATCH * STRIDE + WINDOW) * STEP)
        bands = mel_power(sound, 40) if resemblyzer else _kaldi_filterbank(sound)
        paired = bands.reshape(len(sound) // samples(STEP), -1)
        rows = [np.resize(sample.frames + sample.window % BATCH * STRIDE, SAMPLE) for sample in group]
        inputs = paired[np.array(rows)].reshape(len(rows), 2 * SAMPLE, -1)
        if resemblyzer:  # it hears power, not its logarithm, and was trained at -30 dB
            inputs = (0.35 * inputs / (inputs.sum(axis=2).mean(axis=1)[:, None, None] + 1e-12)).swapaxes(0, 1)
        else:
            inputs = inputs - inputs.mean(axis=1, keepdims=True)
        embeddings.append(encoder.run(None, {port.name: inputs})[-1])
    return unit_length(np.vstack(embeddings))
