"""Writes `estimates.csv`, and `evaluation/estimates` with the model's accuracy and each recording's counts."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bedside.core.codebook import Codebook
from bedside.core.files import Json, write_json
from bedside.core.job import Job
from bedside.core.records import CLINICIAN, PATIENT
from bedside.core.tables import read_table, write_table
from bedside.outputs.estimates import measures
from bedside.outputs.estimates.accuracy import accuracy
from bedside.outputs.estimates.coded import DOUBTFUL, UNSETTLED, column
from bedside.outputs.estimates.columns import COUNTS, ESTIMATES
from bedside.outputs.estimates.draws import draws
from bedside.outputs.estimates.eligible import DUPLICATE, FAILED, Row, doubts
from bedside.outputs.estimates.groups import ALL, People, names_of
from bedside.outputs.estimates.measures import Measure, Population
from bedside.outputs.estimates.observed import Observed
from bedside.outputs.estimates.planning import progress
from bedside.outputs.estimates.study import TRANSCRIPT, Recording, Study
from bedside.outputs.estimates.totals import CODED, MODEL, Totals, totals, windows_of
from bedside.outputs.estimates.windows import ANSWERED, EVENTS, REPLIES
from bedside.outputs.tables.columns import ESTIMATED_TIMES


@dataclass(frozen=True)
class Compared(Recording):
    group: str  # its value in the compared column, if any
    decisions: list[Json]  # coders' verdicts, and its part of the sample
    learnt_by: dict[str, list[str]]  # for each task, the origins of the models that learnt from its files


class Settings(NamedTuple):
    recordings: list[Compared]
    compare: str | None
    width: float
    codebook: Codebook
    threshold: float
    fully_coded: bool
    adjudicator: str
    seed: int


def _gaps(row: Row) -> float:
    return float(row["pauses"]) if row["pause_model"] == TRANSCRIPT else math.nan


def _talk(*roles: str) -> measures.Cell:
    return lambda row: sum(float(row[f"{role}_talk_time"] or math.nan) for role in roles)


TALK = Measure("clinician_talk_share", "Clinician's share of talk", _talk(CLINICIAN), _talk(CLINICIAN, PATIENT), True)
GAPS = Measure("transcript_pauses_per_minute", "Gaps between a transcript's turns a minute", _gaps, measures.minutes)


class Estimation:
    """The tables, as they are filled task by task."""

    def __init__(self, job: Job[Settings]) -> None:
        def folder(recording: Recording, stage: str) -> Path | None:
            return job.folder(recording, stage) if job.has(recording, stage) else None

        self.settings = settings = job.settings
        self.rows = {row["recording"]: row for row in read_table(job.inputs["recordings.csv"])}
        labelling = settings.fully_coded, settings.adjudicator
        self.study = Study(
            settings.recordings, self.rows, folder, settings.codebook, settings.threshold, *labelling, settings.seed
        )
        groups = {each.name: each.group for each in settings.recordings}
        self.names, sizes = names_of(list(groups.values())), Counter(groups.values())
        self.listed = {ALL: len(groups)} | {name: sizes[name] for name in self.names}
        self.later = self.study.copies()
        # One file in two groups belongs to neither.
        self.ambiguous = {first for name, first in self.later.items() if groups[name] != groups[first]}
        self.estimates: list[Json] = []
        self.accuracy: list[Json] = []
        self.counts: dict[str, Json] = {name: {"recording": name} for name in groups}
        self.described: dict[str, Json] = {}  # each measure's title and task
        self.tasks: dict[str, Json] = {}

    def _population(self, members: Sequence[Compared], found: Totals | None) -> Population:
        compares_clinicians = self.settings.compare == CLINICIAN
        return Population(
            [self.rows[each.name] for each in members],
            np.array([each.group for each in members], str),
            np.array([each.name not in self.ambiguous for each in members], bool),
            People.of([each.clinicians for each in members], [each.patients for each in members], compares_clinicians),
            found,
        )

    def _add(self, measure: Measure, population: Population, task: str = "") -> None:
        self.estimates += measures.estimates(measure, population, self.listed)
        self.described[measure.name] = {"title": measure.title, "is_share": measure.is_share, "task": task}

    def _has_learnt(self, recording: Compared, task: str) -> bool:
        scorer = self.study.scored_by(recording, task)
        return scorer is not None and scorer.origin in recording.learnt_by.get(task, ())

    def _observe(self, recording: Compared, task: str) -> Observed:
        draw = draws(recording.decisions).get(task) or self.study.draw(recording, task)
        return self.study.observe(recording, task, draw, self.study.scored(recording, task), recording.decisions)

    def _measures(self, task: str, found: Totals, trained: set[str]) -> Iterator[Measure]:
        if task not in measures.BUILT_IN:
            yield from (each._replace(has_model=task in trained) for each in measures.of_passage(task))
        yield from measures.BUILT_IN.get(task, ())
        for code in self.study.codes(task):
            if not code.built_in or found.counted[column(code)].any():
                has_model = code.name in trained or (code.built_in and task == "empathy")
                yield measures.of_code(code, code.name in trained)._replace(has_model=has_model)

    def _count(self, task: str, members: Sequence[Compared], population: Population, found: Totals) -> None:
        """Give each recording whole numbers for a regression: the coders' if they coded all of it, else the model's."""
        names = {EVENTS: "opportunities", REPLIES: "replies", ANSWERED: "answered"} if task == "empathy" else {}
        for place in np.flatnonzero(population.counts).tolist() if names else ():
            counts, whole = self.counts[members[place].name], found.is_heard[place]
            source = found.counted if whole else found.model
            counts |= {name: round(source[key][place]) for key, name in names.items()}
            counts["counted_by"] = "coders" if whole else MODEL
            if found.basis(population.counts) != MODEL:
                counts |= {f"corrected_{name}": float(found.corrected[key][place]) for key, name in names.items()}

    def add_task(self, task: str) -> None:
        reasons = dict(zip(self.counts, self.study.left_out(task), strict=True))
        members = [each for each in self.settings.recordings if not reasons[each.name]]
        observed = [self._observe(each, task) for each in members]
        population = self._population(members, found := totals(observed))
        trained = {name for each in members for name in self.study.code_finds(each)}
        for measure in self._measures(task, found, trained):
            self._add(measure, population, task)
        learnt = np.array([self._has_learnt(each, task) for each in members])
        scored = np.array([task in trained or bool(self.study.scored_by(each, task)) for each in members])
        judged = accuracy(found, population.counts & scored & ~learnt, population.groups, self.names, population.people)
        self.accuracy += ({"task": task} | row for row in judged)
        self._count(task, members, population, found)
        reasons |= {name: DUPLICATE for name in self.ambiguous if not reasons[name]}
        for name, reason in reasons.items() if task == "empathy" else ():
            self.counts[name]["left_out"] = reason
        windows = windows_of(observed)[0]
        self.tasks[task] = progress(task, windows, population, self.settings.width) | {
            "recordings": int(population.counts.sum()),
            "left_out": Counter(filter(None, reasons.values())),
            "sampled": int(found.sampled.sum()),
            "sampled_minutes": float(found.sampled_seconds.sum()) / 60,
            "is_uniform": found.is_uniform,
            "certain_minutes": float(found.certain_seconds.sum()) / 60,
            "analysed_minutes": sum(float(row["analysed_duration"]) for row in population.rows) / 60,
            "waiting": int((windows.done & (windows.key >= windows.thresholds())).sum()),
            "lagging": found.basis(population.counts) != CODED and len(np.unique(windows.thresholds())) > 1,
            "coders": len({coder for each in observed for coders in each.coders.values() for coder in coders}),
            "has_model": bool(scored.any()),
            "learnt_from": int(learnt.sum()),
            **{name: round(found.counted[name].sum()) for name in (EVENTS, DOUBTFUL, UNSETTLED)},
        }

    def add_uncoded(self, measure: Measure, task: str) -> None:
        """Add a measure that coders do not code, leaving out the recordings that are not trusted for `task`."""
        usable = (each for each in self.settings.recordings if self.rows[each.name]["status"] != FAILED)
        members = [each for each in usable if each.name not in self.later and not doubts(self.rows[each.name], task)]
        if measures.parts(measure, population := self._population(members, None), [])[ALL].members.any():
            self._add(measure, population)


def run(job: Job[Settings]) -> None:
    done, (table, folder) = Estimation(job), job.outputs
    for task in done.study.tasks:
        done.add_task(task)
    # Pauses from audio and from transcripts are never pooled. The plain name goes to the only kind, or to the audio's.
    done.add_uncoded(GAPS if "pauses" in done.tasks else GAPS._replace(name=measures.PAUSES.name), "pauses")
    done.add_uncoded(TALK, "empathy")
    write_table(table, done.estimates, list(ESTIMATES))
    write_table(folder / "counts.csv", done.counts.values(), ["recording", *COUNTS])
    if done.accuracy:
        write_table(folder / "accuracy.csv", done.accuracy)
    recordings = job.settings.recordings
    described = {
        "compare": job.settings.compare,
        "ungrouped": sum(not each.group for each in recordings) if job.settings.compare else 0,
        "no_clinician": sum(not each.clinicians for each in recordings),
        "recordings": len(recordings),
        "estimated_times": sum(ESTIMATED_TIMES in row["flags"] for row in done.rows.values()),
        "groups": len(done.names),
    }
    write_json(folder / "summary.json", described | {"measures": done.described, "tasks": done.tasks})
