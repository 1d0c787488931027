"""Which samples belong to the same person.

The samples are cut into one cluster, then two, and so on. The count is the largest at which every two
clusters look like different people. Embeddings alone do not tell that, so the segmentation model
helps: within a window, it says which samples share a voice and which do not.
"""

from collections.abc import Sequence
from itertools import combinations, groupby, product

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import softmax

from bedside.core.frames import Array, unit_length
from bedside.diarize.voices import SAMPLE, Sample

MOST_SPEAKERS = 12  # that are ever estimated
PATIENCE = 3  # counts that are tried beyond the last good one
MOST_SAMPLES = 3000  # that are clustered; the rest are only assigned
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


def _distinct(embeddings: Array, found: Sequence[Sample], labels: Array) -> bool:
    """Say whether every two clusters are more likely two people than one.

    Distance is taken relative to the clusters' own spread, because a noisy room makes all voices alike.
    The weights are a logistic fit on simulated mixtures of one to four voices. They lean towards two
    people: a person who is split keeps their role, but a doctor merged with a patient does not.
    """
    same, different = _links(found, labels)
    for a, b in combinations(np.unique(labels), 2):
        pair = embeddings[labels == a], embeddings[labels == b]
        sizes, spreads = np.array([len(each) for each in pair]), np.array([each.var(axis=0).sum() for each in pair])
        distance = ((pair[0].mean(axis=0) - pair[1].mean(axis=0)) ** 2).sum() - (spreads / sizes).sum()
        separation = max(distance, 1e-3) / (np.average(spreads, weights=sizes) + 1e-3)
        # That the model hears one voice is weak evidence: it misses changes between similar ones.
        links = max((different[a, b] + 1) / (same[a, b] + 1), np.exp(-1))
        if sizes.min() < 2 or np.log([links, separation, min(sizes.min(), 30)]) @ [1.2, 4.1, 2.1] < 1.2:
            return False
    return True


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
    if len(chosen) < 2:
        return np.ones((len(found), 1))
    tree, samples = linkage(points[chosen], "ward"), [found[index] for index in chosen.tolist()]

    def split(count: int) -> Array:
        labels = fcluster(tree, count, "maxclust")
        for _ in range(3):
            evidence = SHARPNESS * np.minimum(length, 1)[:, None] * (points @ _centroids(points[chosen], labels).T)
            probabilities = _in_context(evidence, found)
            labels = probabilities[chosen].argmax(axis=1)
        return probabilities

    if speakers:
        return split(speakers)
    best, best_count = np.ones((len(found), 1)), 1
    for count in range(2, MOST_SPEAKERS + 1):
        if count > best_count + PATIENCE:
            break
        probabilities = split(count)
        if _distinct(embeddings[chosen], samples, probabilities[chosen].argmax(axis=1)):
            best, best_count = probabilities, count
    return best
