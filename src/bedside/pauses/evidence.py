"""What the forest sees of a recording, under each method."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bedside.core.files import read_json
from bedside.core.frames import Array, mask, runs
from bedside.core.spans import Span, duration, gaps
from bedside.core.speech import STEP, Speech

STEPS = {"paper": 0.5, "enhanced": 0.1}  # seconds between decisions


class Evidence(NamedTuple):
    intervals: Array
    speech: Speech
    audible: list[Span]  # the analysed part, less what is damaged or muted

    @classmethod
    def load(cls, decode: Path, intervals: Path, diarize: Path) -> "Evidence":
        quality = read_json(decode / "quality.json")
        lost = [Span(*span) for span in quality["damaged"] + quality["muted"]]
        return cls(np.load(intervals / "intervals.npy"), Speech.load(diarize), gaps(lost, Span(*quality["analysed"])))

    def features(self, method: str) -> Array:
        return self.intervals if method == "paper" else _enhanced(self.intervals, self.speech)

    def brief_silences(self, method: str, length: int) -> Array:
        """Mark the steps that lie in silences too short for a coder to have labelled."""
        silences = runs(self.speech.probability < 0.5, STEP)
        return mask((span for span in silences if duration(span) < 2), STEPS[method], length)


def _around(values: Array, first: int, last: int) -> Array:
    """Return, for each step, the values from `first` to `last` steps after it."""
    reach = max(abs(first), abs(last))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
    return windows[:, reach + first : reach + last + 1]


def _enhanced(intervals: Array, speech: Speech) -> Array:
    """Describe each 0.1 s relative to the recording's own speech and quiet, so that a model suits other rooms."""
    size = round(STEPS["enhanced"] / STEP)
    probability, level = (np.pad(each, (0, -len(each) % size), "edge").reshape(-1, size) for each in speech[:2])
    probability, level = probability.mean(axis=1), 10 * np.log10((10 ** (level / 10)).mean(axis=1))
    talking = probability >= min(0.9, probability.max())
    loud = np.percentile(level[talking], 75)
    quiet = max(np.percentile(level[level >= min(-99, level.max())], 5), loud - 45)
    level = np.maximum(level, quiet)
    columns = []
    for track in (probability, level - loud, (level - quiet) / max(loud - quiet, 1)):
        columns += [_around(track, shift, shift)[:, 0] for shift in range(-2, 3)]
        for first, last in ((-2, 2), (-5, 0), (0, 5), (-10, 0), (0, 10), (-20, 20)):
            nearby = _around(track, first, last)
            columns += [nearby.mean(axis=1), nearby.max(axis=1), nearby.min(axis=1)]
    sound = intervals[
        np.minimum(np.arange(len(level)) * STEPS["enhanced"] // STEPS["paper"], len(intervals) - 1).astype(int)
    ]
    typical = sound[talking]
    standard = (sound - typical.mean(axis=0)) / (typical.std(axis=0) + 1e-6)
    return np.column_stack([*columns, standard]).astype(np.float32)
