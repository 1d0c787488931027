"""Which samples belong to the same person.

Embeddings alone split one person into several. The segmentation model helps: within a window it
says which samples share a voice and which do not, and those links decide which clusters merge.
"""

from collections.abc import Sequence
from itertools import groupby, product

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.special import expit, softmax

from bedside.core.frames import Array, unit_length
from bedside.diarize.voices import SAMPLE, Sample

CLUSTERS = 12  # before merging, so also the most speakers that are ever estimated
MOST_SAMPLES = 3000  # that are clustered; the rest are only assigned
FEWEST_SAMPLES = 3  # that make a person
ALIKE = 0.88  # cosine at which two centroids are as likely one person as two
PRIOR_LINKS = 4  # how many links the embeddings' opinion is worth
SHARPNESS = 10.0  # log odds for each unit of cosine
SAME_VOICE = 2.0  # log odds that a sample follows the rest of its voice in the window
SHARED = 3.0  # log odds against two voices in a window being one person


def _adapt(embeddings: Array, found: Sequence[Sample], reliable: Array) -> Array:
    """Shrink the directions in which one voice varies from sample to sample in this recording."""
    voice = np.array([3 * sample.window + sample.voice for sample in found])
    steps = np.diff(embeddings, axis=0)[(np.diff(voice) == 0) & reliable[1:]]
    scatter = steps.T @ steps / max(len(steps), 1)
    values, vectors = np.linalg.eigh(scatter)
    centred = embeddings - embeddings[reliable].mean(axis=0)
    return unit_length(centred @ vectors / np.sqrt(values + 4 * values.mean() + 1e-6))


def _centroids(points: Array, labels: Array) -> Array:
    return unit_length(np.stack([points[labels == label].mean(axis=0) for label in np.unique(labels)]))


def _links(found: Sequence[Sample], labels: Array) -> tuple[Array, Array]:
    """Count, for each pair of clusters, the windows that call them one voice and those that call them two."""
    counts = np.zeros((found[-1].window + 1, 3, labels.max() + 1))
    np.add.at(counts, (*np.array([sample[:2] for sample in found]).T, labels), 1)
    same = np.einsum("wva,wvb->wab", counts, counts)
    every = np.einsum("wa,wb->wab", counts.sum(axis=1), counts.sum(axis=1))
    return (same / np.maximum(every, 1)).sum(axis=0), ((every - same) / np.maximum(every, 1)).sum(axis=0)


def _cluster(embeddings: Array, points: Array, found: Sequence[Sample], speakers: int | None) -> Array:
    if len(points) < 2:
        return np.zeros(len(points), int)
    count = min(len(points), max(speakers or 1, min(CLUSTERS, len(points) // FEWEST_SAMPLES)))
    labels: Array = cut_tree(linkage(points, "ward"), count)[:, 0]
    while labels.max() + 1 > (speakers or 1):
        centroids = _centroids(embeddings, labels)
        same, different = _links(found, labels)
        prior = expit((centroids @ centroids.T - ALIKE) / 0.04)
        one_person = (same + PRIOR_LINKS * prior) / (same + different + PRIOR_LINKS)
        one_person[np.bincount(labels) < FEWEST_SAMPLES] += 1
        np.fill_diagonal(one_person, -1)
        merged, kept = np.unravel_index(one_person.argmax(), one_person.shape)
        if speakers is None and one_person[merged, kept] < 0.5:
            break
        labels = np.unique(np.where(labels == merged, kept, labels), return_inverse=True)[1]
    return labels


def _in_context(evidence: Array, found: Sequence[Sample]) -> Array:
    """Turn each sample's log odds into probabilities, in the light of the rest of its window."""
    odds = evidence.copy()
    for _, group in groupby(range(len(found)), lambda index: found[index].window):
        voices = [list(indices) for _, indices in groupby(group, lambda index: found[index].voice)]
        totals = np.stack([evidence[indices].sum(axis=0) for indices in voices])
        options = np.array(list(product(range(evidence.shape[1]), repeat=len(voices))))
        repeats = (np.diff(np.sort(options), axis=1) == 0).sum(axis=1)
        best = options[(totals[np.arange(len(voices)), options].sum(axis=1) - SHARED * repeats).argmax()]
        for indices, speaker in zip(voices, best, strict=True):
            odds[indices, speaker] += SAME_VOICE + (len(indices) == 1) * SHARED
    probabilities: Array = softmax(odds, axis=1)
    return probabilities


def identify(embeddings: Array, found: Sequence[Sample], speakers: int | None = None) -> Array:
    """Return the probability (samples, speakers) that each sample is each person."""
    length = np.array([len(sample.frames) for sample in found]) / SAMPLE
    reliable = length >= min(0.5, length.max())
    points = _adapt(embeddings, found, reliable)
    stride = reliable.sum() // MOST_SAMPLES + 1
    chosen = np.flatnonzero(reliable & (np.array([sample.window for sample in found]) % stride == 0))
    labels = _cluster(embeddings[chosen], points[chosen], [found[index] for index in chosen.tolist()], speakers)
    for _ in range(3):
        evidence = SHARPNESS * np.minimum(length, 1)[:, None] * (points @ _centroids(points[chosen], labels).T)
        probabilities = _in_context(evidence, found)
        labels = probabilities[chosen].argmax(axis=1)
    return probabilities
