"""Fit and print the weights in `bedside.stages.diarize.clustering`: `python -m training.fit_speaker_count DATA`.

They learn from meetings, wards and conversations that are made of the training visits' voices, and from those visits
themselves, whose two people are taken from a clustering that is told their number.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from bedside.core.audio import Audio
from bedside.core.files import read_json
from bedside.core.tables import write_table
from bedside.stages.diarize.clustering import WEIGHTS, Difference, Weights, identify, merges
from bedside.stages.diarize.evidence import Evidence
from bedside.stages.diarize.job import Diarizer, foreground_activity, foreground_speech
from benchmarks.meetings import meetings, wards
from benchmarks.mixtures import Mixture, mixtures
from benchmarks.running import run
from benchmarks.voices import load_voices, pretrained

MEETINGS = {30: [1, 2, 2, 3, 3, 4, 2, 3, 4, 2] * 6, 94: [4, 3, 4, 2, 4, 1, 3, 4] * 3, 300: [4, 3, 4, 4, 2, 4, 1, 3]}
WARD_WEIGHT, VISIT_WEIGHT = 2, 4  # real visits are few, and matter most
CAUTION = 0.6  # scales the assignment's weights: they learn from the true people, but are used on impure clusters
PENALTY = 2e-5  # on the squares of the assignment's weights


class Case(NamedTuple):
    evidence: Evidence
    difference: Difference
    frames: np.ndarray  # (samples, people) in which each really speaks
    weight: float


def made(data: Path, work: Path) -> Iterator[Mixture]:
    voices, noise = load_voices(data, "train", work), data / "noise"
    for seconds, counts in MEETINGS.items():
        yield from meetings(voices, noise, counts, seconds, seed=seconds)
    yield from wards(voices, work / "voices-train", noise, 12, 240, seed=1)
    yield from mixtures(voices, noise, [1, 2, 3, 4, 2, 3, 1, 2], 120, seed=240)


def true_frames(samples, speech: np.ndarray) -> np.ndarray:
    """A sample that is overlapped throughout belongs to the one who says less around it."""
    frames = np.array([speech.take(each.frames, axis=1, mode="clip").sum(axis=1) for each in samples], float)
    for row, each in zip(frames, samples, strict=True):
        if each.overlapped:
            row /= 1 + speech[:, max(0, each.frames[0] - 100) : each.frames[-1] + 100].sum(axis=1) / len(each.frames)
    return frames


def cases(data: Path, work: Path) -> Iterator[Case]:
    sheet, truths = [], {}
    for mixture in made(data, work):
        sheet.append(mixture.write(work / "mixtures"))
        truths[mixture.name] = mixture.talk.speech
    sheet += [{"recording": f"{path.parts[-3]}-{path.stem}", "audio": path} for path in sorted(data.glob("*/train/*"))]
    write_table(work / "mixtures.csv", sheet, ["recording", "audio"])
    out = run(work / "counting", work / "mixtures.csv", "only=pauses")
    models = pretrained("speakers"), pretrained("segmentation")
    for unit, name in read_json(out / "provenance/manifest.json")["recordings"].items():
        audio, folder = Audio(out / "recordings" / unit / "decode"), out / "recordings" / unit / "detect_speech"
        speech = foreground_speech(folder)
        if heard := Diarizer(audio, speech, *models, threads=1).examine(foreground_activity(folder, speech)):
            evidence, splicer = heard
            if name in truths:
                weight = WARD_WEIGHT if name.startswith("ward") else 1
                yield Case(evidence, splicer.difference, true_frames(splicer.found, truths[name]), weight)
            else:
                lengths = np.array([[len(each.frames)] for each in splicer.found])
                members = identify(evidence, splicer.difference, 2)[0].members
                yield Case(evidence, splicer.difference, lengths * members, VISIT_WEIGHT)


def _rounded(names, weights: np.ndarray) -> dict[str, float]:
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_assignment(every: list[Case]) -> dict[str, float]:
    """Let each sample choose among the true people, as the other samples show them."""
    choices = []
    for case in every:
        people, who = np.unique(case.frames.argmax(axis=1), return_inverse=True)
        if len(people) > 1:
            features = case.evidence.of_samples(members := np.eye(len(people))[who])
            weights = case.weight * case.frames.max(axis=1) * (np.bincount(who)[who] > 1) / np.sqrt(len(who))
            choices.append((np.stack(list(features.values()), axis=2), members, weights[:, None]))
    total = sum(weights.sum() for *_, weights in choices)

    def loss(model: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = PENALTY * model @ model, 2 * PENALTY * model
        for described, members, weights in choices:
            logs = log_softmax(described @ model, axis=1)
            value -= (weights * members * logs).sum() / total
            slope += np.einsum("sc,scf->f", weights * (np.exp(logs) - members), described) / total
        return value, slope

    return _rounded(features, CAUTION * minimize(loss, np.zeros(len(features)), jac=True, method="L-BFGS-B").x)


def _logistic(rows: list[tuple[dict, bool, float]]) -> dict[str, float]:
    features, two, weights = zip(*rows, strict=True)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return _rounded(features[0], model.fit([list(each.values()) for each in features], two, weights).coef_[0])


def _pairs(every: list[Case], weights: Weights, splice: bool) -> Iterator[tuple[dict, bool, float]]:
    """Yield the pairs of clusters that merging comes upon, whether they are two people, and how much that matters."""
    for case in every:
        for clustering in merges(case.evidence, case.difference if splice else lambda *_: 0.0, weights):
            frames, described = clustering.members.T @ case.frames, case.evidence.of_pairs(clustering.members)
            pairs = list(zip(*np.triu_indices(len(frames), 1), strict=True))
            for a, b in clustering.spliced if splice else pairs:
                features = clustering.spliced[a, b] if splice else {name: x[a, b] for name, x in described.items()}
                weight = case.weight * np.sqrt(min(frames[a].sum(), frames[b].sum(), 1500) / 50)
                yield features, frames[a].argmax() != frames[b].argmax(), weight / (1 if splice else len(pairs))


def fit(every: list[Case], start: Weights) -> Weights:
    weights = start._replace(assignment=fit_assignment(every), after_splicing={"before": 1})
    for _ in range(2):  # the weights choose which clusters merge, and so which pairs they learn from
        weights = weights._replace(two_people=_logistic(list(_pairs(every, weights, splice=False))))
    return weights._replace(after_splicing=_logistic(list(_pairs(every, weights, splice=True))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default="results/starters")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(fit(list(cases(arguments.data.resolve(), arguments.work.resolve())), WEIGHTS))
