"""Carrying out one order inside a Snakemake job: run the stage, move its outputs into place, record it all."""

import faulthandler
import fcntl
import os
import platform
import resource
import sys
import time
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp

from bedside import __version__
from bedside.core.errors import FULL, NO_ROOM, BedsideError, RecordingError
from bedside.core.files import Json, hash_path, read_json, remove
from bedside.core.job import Job
from bedside.core.orders import FAILED, FETCHED, STATE, STUDY, Order, read_orders
from bedside.core.provenance import describe_output, read_record, record_path, write_record

HERE = Path()  # jobs run in the output folder
STAGING = STATE / "staging"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _packages() -> dict[str, str]:
    """Return all that is installed in this environment, from the names of its metadata folders."""
    folders = (each for entry in reversed(sys.path) if Path(entry).is_dir() for each in Path(entry).glob("*.*-info"))
    return {parts[0].lower(): parts[1] for each in folders if len(parts := each.stem.split("-")) > 1}


@cache
def _record_of(job: str) -> Json:
    if (record := read_record(record_path(job))) is None:
        raise BedsideError(f"{record_path(job)} is missing or altered. Run the same command again.")
    del record["packages"]  # a study-wide job holds thousands of records, and needs this part of none
    return record


def _inputs(order: Order, records: dict[str, Json]) -> Json:
    described: Json = {}
    for name, (job, path) in order.results.items():
        digest = records[name]["outputs"][path]["sha256"]
        described[name] = {"kind": "result", "path": path, "job": job, "sha256": digest}
    for name, path in order.sources.items():
        described[name] = {"kind": "source", "path": path, "sha256": hash_path(Path(path))}
    for name, path in order.models.items():
        described[name] = {"kind": "model", "path": path} | read_json(Path(path, FETCHED))
    return described


def _perform(order: Order, records: dict[str, Json], staging: Path, threads: int) -> str | None:
    """Run a stage, and return why its recording failed, if it did."""
    outputs = [staging / name for name in order.outputs]
    for path in outputs:
        (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
    failures = {record["unit"]: record["failure"] for record in records.values() if record["failure"]}
    inputs = {name: path for name, (_, path) in order.results.items()} | order.sources | order.models
    job = Job(order.settings, {name: Path(path) for name, path in inputs.items()}, outputs, threads, records, failures)
    try:
        if order.unit in failures:
            raise RecordingError(failures[order.unit])
        import_module(f"bedside.{order.module}").run(job)
    except RecordingError as error:
        if order.unit == STUDY:
            raise
        remove(job.out)
        job.out.mkdir()
        (job.out / FAILED).write_text(str(error), encoding="utf-8")
        return str(error)
    return None


def _analyse(order: Order, threads: int) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    remove(record_path(order.name))  # it is written last, so without it no output is ever taken as complete
    started, clock = now(), time.perf_counter()
    records = {name: _record_of(job) for name, (job, _) in order.results.items()}
    STAGING.mkdir(exist_ok=True)
    inputs, staging = _inputs(order, records), Path(mkdtemp(dir=STAGING))
    (staging / "whole").touch()
    failure = _perform(order, records, staging, threads)
    outputs = {name: describe_output(staging, name) for name in order.outputs}
    # A job can outlive a killed run. The next run clears its folder, and what it writes after that is only a part.
    (staging / "whole").unlink()
    for path in map(Path, order.outputs):
        remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        (staging / path).rename(path)
    remove(staging)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    facts = {
        "version": __version__,
        "python": platform.python_version(),
        "packages": _packages(),
        "conda": Path(sys.prefix, "conda-meta").is_dir(),
        "host": platform.node(),
        "job_id": os.getenv("SLURM_JOB_ID") or os.getenv("JOB_ID") or os.getenv("PBS_JOBID") or f"pid {os.getpid()}",
        "seed": order.settings.get("seed"),
        "threads": threads,
        "started": started,
        "finished": now(),
        "seconds": round(time.perf_counter() - clock, 3),
        "megabytes": round(peak),
    }
    recipe = {name: getattr(order, name) for name in ("unit", "stage", "settings", "code", "libraries")}
    write_record(record_path(order.name), recipe | facts | {"inputs": inputs, "outputs": outputs, "failure": failure})
    print(failure or f"Done in {facts['seconds']} s.")


def _fetch(order: Order) -> None:
    """Fill a folder beside the model's, then rename it. Another study may be fetching the same, so take turns."""
    target = Path(order.outputs[0])
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{target.name}")
    with target.with_name(f".lock-{target.name}").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        remove(partial)  # what a killed download left
        partial.mkdir()
        try:
            import_module(f"bedside.{order.module}").run(Job(order.settings, {}, [partial]))
            partial.chmod(target.parent.stat().st_mode)
            if hash_path(target) != hash_path(partial) or not (target / FETCHED).exists():
                remove(target)
                partial.rename(target)
        finally:
            remove(partial)
    print(f"Fetched {order.settings['source']}.")


def main(stage: str, unit: str, threads: str) -> None:
    faulthandler.enable()
    order = read_orders(HERE, unit)[stage]
    try:
        _fetch(order) if stage == "fetch_model" else _analyse(order, int(threads))
    except BedsideError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        sys.exit(FULL)
