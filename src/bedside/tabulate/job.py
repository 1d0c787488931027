"""Writes the study's CSV tables, one recording at a time."""

from contextlib import ExitStack

from bedside.core.job import Job
from bedside.core.tables import open_table
from bedside.tabulate.columns import COLUMNS
from bedside.tabulate.rows import rows_of


def _carried(name: str) -> str:
    """Keep a sample sheet's column apart from one of Bedside's with the same name."""
    return f"sheet_{name}" if name.casefold() in COLUMNS["recordings"] else name


def run(job: Job) -> None:
    recordings = job.settings["recordings"]
    carried = list(dict.fromkeys(_carried(name) for each in recordings for name, _ in each["columns"]))
    columns = COLUMNS | {"recordings": COLUMNS["recordings"] + carried}
    with ExitStack() as stack:
        write = {p.stem: stack.enter_context(open_table(p, ["recording", *columns[p.stem]])) for p in job.outputs}
        for recording in recordings:
            tables = rows_of(job, recording)
            tables["recordings"][0] |= {_carried(name): value for name, value in recording["columns"]}
            for name, rows in tables.items():
                write[name](row | {"recording": recording["name"]} for row in rows)
