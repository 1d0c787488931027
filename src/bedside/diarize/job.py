"""The builtin engine: from each window's three anonymous voices to the people in a recording."""

from functools import partial
from itertools import groupby, pairwise

import numpy as np

from bedside.core.audio import Audio
from bedside.core.frames import Array
from bedside.core.job import Job
from bedside.core.runtime import Session, open_model
from bedside.diarize.clustering import identify
from bedside.diarize.segmentation import WINDOW, overlap_add
from bedside.diarize.turns import diarize
from bedside.diarize.voices import embed, take_samples


def find_voices(audio: Audio, activity: Array, frames: int, encoder: Session, speakers: int | None) -> Array:
    """Return the probability (frames, speakers) that each person speaks."""
    found = take_samples(activity)
    if not found:
        return np.zeros((frames, 0), np.float32)
    identities = identify(embed(audio, found, encoder), found, speakers)
    people = np.zeros((len(activity), WINDOW, identities.shape[1]), np.float32)
    for (window, voice), group in groupby(enumerate(found), lambda each: each[1][:2]):
        indices, samples = zip(*group, strict=True)
        borders = [(a.frames[-1] + b.frames[0]) / 2 for a, b in pairwise(samples)]
        nearest = np.array(indices)[np.searchsorted(borders, np.arange(WINDOW))]
        people[window] += activity[window, :, voice, None] * identities[nearest]
    return overlap_add(people.clip(0, 1), frames)


def run(job: Job) -> None:
    encoder = open_model(job.inputs["speakers"] / "model.onnx", job.threads, job.settings["device"])
    diarize(job, partial(find_voices, encoder=encoder, speakers=job.settings["speakers"]))
