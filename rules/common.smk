# The words that the rules are written in. In a recording's rule, a function such as `lambda each: ...` is given that
# recording, a `bedside.workflow.study.Member`. In a study-wide rule it is given nothing.

import math
import os
import re
import time
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from snakemake.io import flag

from bedside.core.files import read_json
from bedside.core.records import ROLES
from bedside.outputs.estimates.draws import DRAW
from bedside.workflow import compared, reviewing
from bedside.workflow.folder import ALWAYS, TABLES
from bedside.workflow.language import language_of
from bedside.workflow.learnt import learnt_by
from bedside.workflow.paths import STARTERS, WORKFLOW
from bedside.workflow.recipe import JOBS, Input, Recipe
from bedside.workflow.study import duplicates
from bedside.workflow.training_plan import grouped
from bedside.workflow.triggers import DECLARED
from bedside.workflow.workers import program

# The command of every stage: it hands the rule's named inputs and settings to `run(job)`, and writes the record.
RUN = program(plan.execution.conda).replace("{", "{{").replace("}", "}}") + " {log} {threads} >{log} 2>&1"

SHEET = [each.recording for each in plan.study.members]
ON_GPU = plan.device == "cuda"
# A cluster's cores may be slower than the measured ones, and a job that is killed costs more than one that ends early.
TIME_MARGIN, MEMORY_MARGIN = 4, 1.3
SNAKEMAKE_MEGABYTES = 300  # its own processes on the node

has_audio, has_transcript = attrgetter("has_audio"), attrgetter("transcript")
needs_voices, needs_role_model = attrgetter("needs_voices"), attrgetter("needs_role_model")


def is_recognized(each):
    return not each.is_timed


def spoken_language(each):
    return language_of(each.recording, settings)


def resolve(value, wildcards):
    if not callable(value):
        return value
    return value(plan.by_id[wildcards.id]) if wildcards else value()


def recipe(action, module, more={}, /, *, reads_records=False, **named):
    """Name a stage's code and its settings: the `named` ones, and a dict of `more`. Each may be a function."""

    def find(wildcards):
        chosen = resolve(more, wildcards) | {name: resolve(value, wildcards) for name, value in named.items()}
        return Recipe(action, resolve(module, wildcards), chosen, reads_records)

    return find


def declare(used, owner=None):
    """Give Snakemake a file from outside the output folder, or /dev/null where its path must not or cannot be given.

    A scheduler would show the path to other users. Snakemake takes {} and <> for wildcards, and refuses a future date.
    """
    hidden = plan.execution.cluster or re.search("[{<]", used.path) or os.path.getmtime(used.path) > time.time()
    return flag(os.devnull if hidden else used.path, DECLARED, (owner, used))


def source(path, parsed=False):
    """A file or folder of the user's, or a starter, if there is one."""
    declared = cache(lambda: declare(Input("source", str(path), parsed=parsed)))
    return lambda wildcards: declared() if path else []


def sheet_file(column, of=None):
    """The files in a column of the sample sheet, if any: the job's recording's, or that of each in `of()`."""

    def find(wildcards):
        members = of() if of else [plan.by_id[wildcards.id]]
        files = ((each.id, path) for each in members for path in each.recording.paths(column))
        return [declare(Input("source", str(path)), owner) for owner, path in files]

    return find


def pretrained(part):
    """A published model's folder in the cache, or the output of `fetch_model` while that is missing or damaged."""
    model = plan.models[part]
    used = Input("model", str(plan.model_folder(model)))
    fetched, cached = flag(f"{JOBS}/{model.key}/fetched", DECLARED, (None, used)), cache(lambda: declare(used))
    return lambda wildcards: fetched if plan.why_fetch(model) else cached()


def when(condition, files):
    """An input that only some jobs have."""
    if not callable(files):
        (files,) = map(str, files)
    return lambda wildcards: (files(wildcards) if callable(files) else files) if resolve(condition, wildcards) else []


def every(files, where=True, of=lambda: plan.members):
    """A study-wide rule's input: an output of each recording in `of()` that meets the condition."""
    (pattern,) = [files] if isinstance(files, str) else files

    def find(wildcards):
        return [pattern.replace("{id}", each.id) for each in of() if (where(each) if callable(where) else where)]

    return find


class Cost(NamedTuple):
    """A fixed part, and a part for each hour of recording, as `benchmarks/resources.py` measures them."""

    fixed: float
    hourly: float = 0


def needs(seconds, megabytes, of=lambda: plan.members, gpu=False):
    """Ask for time on one core and for memory by the length of the recordings, and for twice as much on each retry."""

    def amount(cost, wildcards):
        members = [plan.by_id[wildcards.id]] if wildcards else of()
        return cost.fixed + cost.hourly * sum(each.seconds or 0 for each in members) / 3600

    def mem_mb(wildcards, attempt):
        return math.ceil((MEMORY_MARGIN * amount(megabytes, wildcards) + SNAKEMAKE_MEGABYTES) * 2 ** (attempt - 1))

    def runtime(wildcards, attempt):
        return math.ceil((1 + TIME_MARGIN * amount(seconds, wildcards) / 60) * 2 ** (attempt - 1))

    slurm = settings.slurm
    asked = {
        "mem_mb": mem_mb,
        "runtime": runtime,
        "expected_ms": lambda wildcards: math.ceil(1000 * amount(seconds, wildcards)),  # for the time left
        "slurm_account": slurm.account,
        "slurm_partition": (gpu and slurm.gpu_partition) or slurm.partition,
        "gres": gpu and slurm.gpu,
    }
    return {name: value for name, value in asked.items() if value}


def up_to(most):
    """Threads: a job gets several only where fewer of its rule's jobs can run at once than there are cores."""
    cores = plan.execution.cores
    return lambda wildcards, rulename: max(1, min(most, cores // this_run.side_by_side.get(rulename, 1)))


def longest_first(rank):
    """Priority: the long stages in order of rank and the longest recordings first, so that short jobs fill in last."""
    return lambda wildcards: 1e6 * rank + (plan.by_id[wildcards.id].seconds or 0)


def in_groups(members):
    """The settings of a job that resamples or splits recordings by the people in them."""
    recordings, note = grouped(members, settings)
    return {"recordings": recordings, "grouping": note, "seed": settings.seed}


def with_parts(recordings):
    return [each | plan.by_id[each["id"]].part for each in recordings]


def trained_on(detector):
    """The recordings that a detector learns from."""
    return lambda: [each for each in plan.members if detector.training and each.id in detector.training.ids]


def training_settings(detector, *names):
    """The settings of a detector's training job, or only the named ones."""

    def find():
        planned = detector.training.settings
        planned = planned | {"recordings": [each for each in planned["recordings"] if each["id"] not in plan.failed]}
        return {name: planned[name] for name in names or planned}

    return find


def scoring_models(detector, trained):
    """A scoring rule's inputs: the outputs of the rule that trains and the starter to fall back on, or a given model."""
    if detector.scorer.origin == "trained":
        return {"model": trained.model, "training": trained.training, "starter": source(detector.starter)}
    return {"model": source(detector.scorer.folder)}


def whisper_size(model):
    """A model that does not say how large it is counts as the largest."""
    name = model.source.rpartition("/")[2].lower()
    if (described := Path(model.source, "config.json")).is_absolute() and described.exists():
        widths = {384: "tiny", 512: "base", 768: "small", 1024: "medium"}
        name = widths.get(read_json(described).get("d_model"), name)
    return next((size for size in ("tiny", "base", "small", "medium", "turbo") if size in name), "large")


def pseudonyms():
    return [
        each.id_and_name
        | {who: {name: plan.identity.pseudonym(who, name) for name in each.recording.identifiers(who)} for who in ROLES}
        for each in plan.study.members
    ]


def sheet_rows():
    """All that the tables say of each recording besides its results."""
    twins = duplicates(plan.study.members)
    return [
        each.id_and_name
        | each.part
        | {
            "columns": list(each.recording.columns.items()),
            "seconds": each.seconds,
            "language": spoken_language(each),
            "estimated_times": each.has_estimated_times,
            "transcript_pauses": each.has_transcript_pauses,
            "failure": plan.failed.get(each.id),
            "same_as": twins.get(each.id),
            "decisions": reviewing.verdicts(each.decisions),
            "labels": reviewing.labels_of(each.recording.name, plan.study.labels),
        }
        for each in plan.study.members
    ]


def with_kept_columns():
    kept = compared.kept_columns(settings, SHEET)
    return [row | {"kept": {name: cells[n] for name, cells in kept.items()}} for n, row in enumerate(pseudonyms())]


def compared_rows():
    members, learnt = plan.study.members, learnt_by(plan)
    groups = compared.cells([each.recording for each in members], settings.study.compare)
    return [
        each.id_and_name
        | each.part
        | compared.people(each.recording)
        | {
            "group": group,
            "labels": reviewing.labels_of(each.recording.name, plan.study.labels),
            "decisions": reviewing.verdicts(each.decisions) + [d for d in each.decisions if d["kind"] == DRAW],
            "learnt_by": learnt(each),
        }
        for each, group in zip(members, groups)
    ]


def last_result(stage, of=None):
    """A folder that the last run wrote: the job's recording's, or that of each in `of()`."""

    def find(wildcards):
        ids = [each.id for each in of()] if of else [wildcards.id]
        used = ((key, Input("result", f"recordings/{key}/{stage}", f"{key}/{stage}")) for key in ids)
        return [flag(os.devnull, DECLARED, each) for each in used]

    return find
