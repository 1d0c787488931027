"""A network that tells where someone in the conversation says a word, and where there is a cough or another sound.

Whisper's encoder has learnt what words sound like, so its features tell a word from a sound, even of a kind that the
network was not trained on. The foreground network's inputs and output tell a quiet word from a television.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bedside.core.audio import Audio, mel_power
from bedside.core.frames import Array
from bedside.core.runtime import Session, map_batches
from bedside.core.speech import STEP
from bedside.stages.speech import foreground

# The network was trained with these constants.
CLASSES = ("none", "cough", "breath", "laugh", "cry", "sound")
POOLED = 4  # frames in one of its steps
BANDS, DYNAMIC_RANGE, PEAK = 80, 6, 1.25  # of the encoder's input; the range is in powers of ten
PIECE, CONTEXT = 256, 16  # frames that are encoded at once, and on each side of them
DILATIONS = (1, 2, 4, 8, 16, 1)  # steps, of each convolution
# Before this convolution, each step is told the mean of those around it, which shows how loud the room's talk is.
SUMMARY_LAYER, SUMMARY_STEPS = 3, 384


class Detection(NamedTuple):
    word: Array  # each frame's probability
    classes: Array  # each frame's probability of each of `CLASSES`


def encode(encoder: Session, audio: Audio, first: int) -> Array:
    """Return Whisper's features for each step of the piece that starts at a frame, whatever its loudness."""
    start = max(0, first - CONTEXT)
    power = np.log10(mel_power(audio.read(start * STEP, (first + PIECE + CONTEXT) * STEP), BANDS) + 1e-12)
    mel = np.maximum(power - power.max(), -DYNAMIC_RANGE) / 4 + PEAK
    frames: Array = encoder.run(None, {"mel": mel.T[None]})[0][0, first - start :][:PIECE]
    pooled: Array = frames.reshape(-1, POOLED, frames.shape[1]).mean(axis=1)
    return pooled


def acoustics(features: Array, probability: Array) -> Array:
    """Summarize the foreground network's inputs and output for each step. What marks an edge is kept for each frame."""

    def bands(columns: slice, merged: int) -> Array:
        means: Array = features[:, columns].reshape(len(features), -1, merged).mean(axis=2)
        return means

    def in_steps(columns: Iterable[Array]) -> Array:
        table = np.pad(np.column_stack(list(columns)), [(0, -len(features) % POOLED), (0, 0)], "edge")
        return table.reshape(-1, POOLED, table.shape[1])

    odds = foreground.log_odds(probability) / foreground.LOGIT_SCALE
    fine = in_steps([odds, features[:, foreground.LOGIT], bands(foreground.OVER_FLOOR, 2)])
    coarse = in_steps([features[:, foreground.OTHER_COLUMNS], bands(foreground.OVER_SPEECH, 4)])
    return np.hstack([fine.reshape(len(fine), -1), coarse.mean(axis=1)]).astype(np.float16)


def _dense(network: dict[str, Array], name: str, inputs: Array) -> Array:
    outputs: Array = inputs @ network[name] + network[f"{name}_bias"]
    return outputs


def reduce(network: dict[str, Array], encoded: Array) -> Array:
    """Return the few numbers that the network keeps of Whisper's features."""
    return _dense(network, "reduce", np.maximum(_dense(network, "phonetic", encoded), 0))


def _moving_mean(values: Array) -> Array:
    sums, steps = np.cumsum(np.pad(values, [(1, 0), (0, 0)]), axis=0, dtype=float), np.arange(len(values))
    first, stop = np.maximum(steps - SUMMARY_STEPS, 0), np.minimum(steps + SUMMARY_STEPS + 1, len(values))
    means: Array = ((sums[stop] - sums[first]) / (stop - first)[:, None]).astype(np.float32)
    return means


def classify(network: dict[str, Array], acoustic: Array, reduced: Array) -> Detection:
    hidden = _dense(network, "entry", np.hstack([acoustic, reduced]))
    for number, layer in enumerate(zip(DILATIONS, network["kernels"], network["biases"], strict=True)):
        if number == SUMMARY_LAYER:
            hidden = hidden + _dense(network, "summary", _moving_mean(np.maximum(hidden, 0)))
        hidden = foreground.residual_convolution(hidden, *layer)
    words, classes = np.split(_dense(network, "exit", np.maximum(hidden, 0)), [POOLED], axis=1)
    classes = np.exp(classes - np.logaddexp.reduce(classes, axis=1, keepdims=True))
    return Detection(foreground.sigmoid(words.ravel()), np.repeat(classes, POOLED, axis=0))


def detect_words(
    audio: Audio, features: Array, probability: Array, encoder: Session, network: dict[str, Array], threads: int = 1
) -> Detection:
    """`features` and `probability` are the foreground network's inputs and output."""
    weights, acoustic = {name: each.astype("f") for name, each in network.items()}, acoustics(features, probability)
    firsts = range(0, len(features), PIECE)
    reduced = np.vstack(map_batches(lambda first: reduce(weights, encode(encoder, audio, first)), firsts, threads))
    return Detection(*(each[: len(features)] for each in classify(weights, acoustic, reduced[: len(acoustic)])))
