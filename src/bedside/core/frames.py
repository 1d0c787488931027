"""Between spans and arrays that hold one value for each `step` seconds."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bedside.core.spans import Span, Timed

Array = NDArray[Any]


def frames_of(span: Timed, step: float) -> slice:
    """Return the frames whose middle lies in a span."""
    return slice(max(0, round(span.start / step)), max(0, round(span.end / step)))


def mask(spans: Iterable[Timed], step: float, length: int) -> Array:
    """Return True for each of `length` frames whose middle lies in a span."""
    marked = np.zeros(length, bool)
    for span in spans:
        marked[frames_of(span, step)] = True
    return marked


def runs(marked: Array, step: float) -> list[Span]:
    """Return the span of each run of True frames."""
    edges = np.flatnonzero(np.diff(marked.astype(np.int8), prepend=0, append=0)) * step
    return [Span(*pair) for pair in edges.round(3).reshape(-1, 2).tolist()]


def unit_length(vectors: Array) -> Array:
    """Scale each row to length 1, leaving rows of zeros as they are."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def around(values: Array, first: int, last: int) -> Array:
    """Return, for each frame and along a new last axis, the values from `first` to `last` frames after it."""
    reach = max(abs(first), abs(last))
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)[
        ..., reach + first : reach + last + 1
    ]
