"""Reading the study's tables back one recording at a time, so that memory does not follow its size."""

from collections.abc import Iterator
from itertools import groupby

from bedside.core.files import Json
from bedside.core.job import Job
from bedside.core.tables import stream_table

Tables = dict[str, list[dict[str, str]]]


def by_recording(job: Job) -> Iterator[tuple[Json, Tables]]:
    """Yield each of a job's recordings with its rows in each table that the job was given."""
    names = [name.removesuffix(".csv") for name in job.inputs if name.endswith(".csv") and "dictionary" not in name]
    groups = {name: groupby(stream_table(job.inputs[f"{name}.csv"]), lambda row: row["recording"]) for name in names}
    heads = {name: next(each, None) for name, each in groups.items()}
    for recording in job.settings["recordings"]:
        tables: Tables = {name: [] for name in names}
        for name, head in heads.items():
            if head and head[0] == recording["name"]:
                tables[name], heads[name] = list(head[1]), next(groups[name], None)
        yield recording, tables
