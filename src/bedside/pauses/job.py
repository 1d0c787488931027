"""Writes `pauses.json` and `scored_by.json`."""

import numpy as np

from bedside.core.cards import choose_scorer
from bedside.core.job import Job
from bedside.core.models import Model
from bedside.core.records import save
from bedside.pauses import forest
from bedside.pauses.events import find_pauses
from bedside.pauses.evidence import Evidence

STAGES = ("decode", "interval_features", "diarize")


def run(job: Job) -> None:
    evidence = Evidence.load(*(job.inputs[stage] for stage in STAGES))
    scorer = choose_scorer(job)
    model = Model.load(scorer.folder)
    method = model.card["method"]
    if scorer.held_out:
        silence = np.load(scorer.held_out)["trained"]
    else:
        silence = forest.predict(model.arrays["forest"], evidence.features(method))
    save(job.out / "pauses.json", find_pauses(silence, method, evidence, job.settings["min_duration"]))
