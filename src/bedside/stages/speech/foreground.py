"""A small network that tells the conversation's own speech from a television, a corridor or a cry.

Its input is the spectrum relative to the recording's own voices and noise floor, with five seconds of context on each
side. A frail voice is as faint as a television, but it takes turns, and it holds a large share of the speech.
"""

import numpy as np

from bedside.core.frames import Array, around
from bedside.core.spectrum import DYNAMIC_RANGE
from bedside.core.speech import DIGITAL_SILENCE

DILATIONS = (1, 2, 4, 8, 16, 32, 64, 128, 1, 2)  # frames, of each convolution
KERNEL_SIZE = 3
CHUNK = 12_000  # frames that the network is run on at once

# The network was trained on features with these constants.
CLEAR_SPEECH = 0.8  # the probability of speech above which a frame is a sample of the voices
SPEECH_PERCENTILE, FLOOR_PERCENTILE = 90, 10
PEAK_CONTEXT = 15  # frames on each side
BELOW_FLOOR = 10  # decibels under the noise floor that are told apart
WIDE_BANDS = 8
DECIBEL_SCALE, LOGIT_SCALE = 20, 4  # bring the features near 1
LOGIT = 0  # the column of the features that holds the segmentation model's logit
OTHER_COLUMNS, OVER_FLOOR, OVER_SPEECH = slice(1, 5), slice(5, 5 + WIDE_BANDS), slice(5 + WIDE_BANDS, None)


def features(decibels: Array, level: Array, anyone: Array, overlap: Array) -> Array:
    """Return the network's input. `anyone` and `overlap` are the probabilities of one or more voices, and of two."""
    talking = anyone >= min(CLEAR_SPEECH, anyone.max())
    sounding = level >= min(DIGITAL_SILENCE, level.max())
    loud, floor = (
        np.array([np.percentile(band[chosen].astype("f"), percentile) for band in decibels.T], np.float16)
        for chosen, percentile in ((talking, SPEECH_PERCENTILE), (sounding, FLOOR_PERCENTILE))
    )
    floor = np.maximum(floor, loud - DYNAMIC_RANGE)
    peak = around(level, -PEAK_CONTEXT, PEAK_CONTEXT).max(axis=1)
    ranked = np.sort(peak[talking])
    rank = np.searchsorted(ranked, peak) / len(ranked)
    relative_peak = (peak - ranked[len(ranked) * SPEECH_PERCENTILE // 100]).clip(-DYNAMIC_RANGE)
    columns = np.column_stack([log_odds(anyone) / LOGIT_SCALE, anyone, overlap, rank, relative_peak / DECIBEL_SCALE])
    over_floor = (decibels - floor).clip(-BELOW_FLOOR, DYNAMIC_RANGE).reshape(len(level), WIDE_BANDS, -1).mean(axis=2)
    over_speech = (decibels - loud).clip(-DYNAMIC_RANGE)
    return np.hstack([columns.astype(np.float16), over_floor / DECIBEL_SCALE, over_speech / DECIBEL_SCALE + 1])


def log_odds(probability: Array) -> Array:
    odds: Array = np.log((probability + 1e-3) / (1 - probability + 1e-3))
    return odds


def sigmoid(logits: Array) -> Array:
    probability: Array = np.exp(-np.logaddexp(0, -logits))
    return probability


def residual_convolution(hidden: Array, dilation: int, kernel: Array, bias: Array) -> Array:
    padded = np.pad(np.maximum(hidden, 0), ((dilation, dilation), (0, 0)))
    taps = (padded[tap * dilation :][: len(hidden)] @ kernel[tap] for tap in range(KERNEL_SIZE))
    total: Array = hidden + bias + sum(taps)
    return total


def _forward(network: dict[str, Array], inputs: Array) -> Array:
    """Return logits. The network learns a correction to the segmentation model's."""
    hidden = inputs @ network["entry"] + network["entry_bias"]
    for layer in zip(DILATIONS, network["kernels"], network["biases"], strict=True):
        hidden = residual_convolution(hidden, *layer)
    logits: Array = np.maximum(hidden, 0) @ network["exit"] + network["exit_bias"] + LOGIT_SCALE * inputs[:, LOGIT]
    return logits


def foreground(network: dict[str, Array], inputs: Array) -> Array:
    """Return, for each frame, the probability that someone in the conversation speaks."""
    weights, context, logits = {name: each.astype("f") for name, each in network.items()}, sum(DILATIONS), []
    for first in range(0, len(inputs), CHUNK):
        start = max(0, first - context)
        logits.append(_forward(weights, inputs[start : first + CHUNK + context].astype("f"))[first - start :][:CHUNK])
    return sigmoid(np.concatenate(logits))
