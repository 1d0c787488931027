"""Scoring by the enhanced method.

One SVM scores each of the patient's passages and another each of the clinician's. A segment is then
scored from the passages in it and their partners, which may lie across its borders.
"""

from collections.abc import Mapping

import numpy as np

from bedside.core.frames import Array
from bedside.core.records import CLINICIAN, PATIENT
from bedside.empathy.conversation import Conversation
from bedside.empathy.kernels import Parameters, decide, probability

ABSENT = -1.5  # stands for the decision on a passage that is not there


def passage_decisions(model: Mapping[str, Parameters], talk: Conversation) -> Array:
    decisions = np.zeros(len(talk.passages))
    for role, own in ((PATIENT, talk.from_patient), (CLINICIAN, ~talk.from_patient)):
        decisions[own] = decide(model[role], talk.features["expression"][own])
    return decisions


def exchanges(talk: Conversation, decisions: Array) -> Array:
    """Return, for each passage, the patient's and the clinician's decision in the exchange that it is part of."""
    partners = np.append(decisions, ABSENT)[talk.partner]
    return np.where(talk.from_patient, [decisions, partners], [partners, decisions]).T


def segment_evidence(talk: Conversation, decisions: Array) -> Array:
    """Return each role's highest decision among a segment's exchanges, and among its own passages."""
    own = np.where([talk.from_patient, ~talk.from_patient], decisions, ABSENT).T
    columns = np.hstack([exchanges(talk, decisions), own])
    return np.array([columns[inside].max(axis=0, initial=ABSENT) for inside in talk.members]).reshape(-1, 4)


def score(model: Mapping[str, Parameters], talk: Conversation) -> dict[str, Array]:
    """Return probabilities: `segment` for each segment, and `opportunity` and `response` for each passage."""
    decisions = passage_decisions(model, talk)
    scores = {
        "segment": probability(model["segment"], segment_evidence(talk, decisions)),
        "opportunity": probability(model["opportunity"], exchanges(talk, decisions)),
    }
    if "response" in model:
        scores["response"] = probability(model["response"], talk.features["reply"])
    return scores
