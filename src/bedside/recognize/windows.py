"""Packing speech into the windows that a recognizer hears, with the silences left out."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bedside.core.audio import Audio
from bedside.core.frames import Array, frames_of
from bedside.core.records import Word
from bedside.core.spans import Span, Timed, crop, duration, middle, support
from bedside.core.speech import STEP

LENGTH = 29.5  # seconds; Whisper hears 30
MARGIN = 0.25  # seconds kept on each side of speech


class Window(NamedTuple):
    """Pieces of a recording, heard one after another."""

    pieces: list[Span]

    def read(self, audio: Audio) -> Array:
        return np.concatenate([audio.read(*piece) for piece in self.pieces])

    def restore(self, word: Word) -> Word:
        """Move a word from the window's clock to the recording's, inside the piece that holds most of it.

        recording  |==a==|        |===b===|
        window     |==a==|===b===|
        """
        edges = [0.0, *accumulate(map(duration, self.pieces))]
        index = min(int(np.searchsorted(edges, middle(word), "right")), len(self.pieces)) - 1
        piece = self.pieces[index]
        start, end = np.clip(np.array([word.start, word.end]) + piece.start - edges[index], *piece).round(2).tolist()
        return word._replace(start=start, end=end)


def _split(piece: Span, level: Array) -> list[Span]:
    """Cut speech that outlasts a window at its quietest moments."""
    pieces = []
    while duration(piece) > LENGTH:
        search = frames_of(Span(piece.start + LENGTH / 2, piece.start + LENGTH - STEP), STEP)
        smooth = np.convolve(level[search], np.ones(9), "valid")
        cut = (search.start + 4 + int(smooth.argmin())) * STEP
        pieces.append(Span(piece.start, cut))
        piece = Span(cut, piece.end)
    return [*pieces, piece]


def pack(speech: Sequence[Timed], level: Array, length: float) -> list[Window]:
    """Fill windows in order with the speech of a recording that lasts `length` seconds."""
    padded = crop(support(Span(span.start - MARGIN, span.end + MARGIN) for span in speech), Span(0, length))
    windows: list[Window] = []
    for piece in (part for span in padded for part in _split(span, level)):
        if not windows or sum(map(duration, windows[-1].pieces)) + duration(piece) > LENGTH:
            windows.append(Window([]))
        windows[-1].pieces.append(piece)
    return windows
