"""One run of the workflow, under `bedside run`, plain `snakemake` or a lab's own Snakefile alike.

Snakemake skips `onstart`, `onsuccess` and `onerror` in a module, and when there is nothing to do. So the lock, the
history and the second pass after a crash are wrapped around its `execute`.
"""

import os
import pickle
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, ClassVar

from snakemake_interface_common.exceptions import WorkflowError

from bedside import __version__
from bedside.core.errors import FULL, BedsideError, InputError
from bedside.core.files import Json, remove
from bedside.core.layout import FAILED, STATE
from bedside.core.provenance import read_record, record_path
from bedside.provenance import manifest
from bedside.provenance.exclusions import Exclusions
from bedside.workflow import folder, scheduling, slurm
from bedside.workflow.changes import changes, refuse_dropped_settings
from bedside.workflow.hash_cache import HashCache
from bedside.workflow.plan import Execution, Plan, make_plan
from bedside.workflow.recipe import JOBS, JobSpec, spec_path
from bedside.workflow.runner import FETCH, now
from bedside.workflow.settings import anchored, load_settings
from bedside.workflow.triggers import SnakemakeJob, Triggers, action_of
from bedside.workflow.workers import Workers

PLAN = JOBS / "plan.pickle"  # for the Snakemake processes on a cluster's nodes, which must not read the study again
NO_RECORDINGS = "Give the recordings: a file, a folder or a sample sheet. Or start a study here with `bedside init`."


class Run:
    """The results of a run that keeps no manifest are only cached, so an erasure or an exclusion deletes them."""

    launched: ClassVar["Run | None"] = None  # by the command, for the Snakefile to pick up

    def __init__(self, plan: Plan, lock: ExitStack | None = None, *, keeps_manifest: bool = True) -> None:
        self.plan, self._lock, self._keeps_manifest = plan, lock, keeps_manifest
        self.triggers: Triggers | None = None
        self.jobs: list[SnakemakeJob] = []  # that are to run
        self.expected_seconds: dict[SnakemakeJob, float] = {}  # of each, on one core
        self.side_by_side: dict[str, int] = {}  # how many of a rule's jobs share this machine's cores
        self.interrupted = self.complete = self.executing = False
        self.failures = 0  # of recordings, in a run that otherwise got as far as it was asked
        self.notes: list[str] = []  # on what was removed because it is off the record
        self.error: Exception | None = None
        self.on_planned: Callable[[], None] = lambda: None
        self._workers = ExitStack()
        self._specs: dict[SnakemakeJob, JobSpec] = {}
        self._outdated: set[SnakemakeJob] = set()  # the jobs to run, and those that --until leaves for later

    def attach(self, workflow: Any) -> None:
        slurm.correct_plugin()
        build, execute = workflow._build_dag, workflow.execute

        def build_dag() -> None:
            self.triggers = Triggers(workflow.dag, self.plan, workflow.is_main_process)
            build()
            if workflow.is_main_process:
                self._prepare(workflow, self.triggers)

        def execute_jobs(**options: Any) -> None:
            executor = options["executor_plugin"].common_settings
            if not workflow.is_main_process or executor.dryrun_exec or executor.touch_exec:
                execute(**options)
                return
            try:
                self.failures = self._execute(workflow, lambda: execute(**options))
            except (BedsideError, OSError) as error:
                self.error = error
                raise WorkflowError(str(error)) from None
            if self.failures:
                raise WorkflowError(f"The results are written, but {self.failures} of the recordings failed.")

        workflow._build_dag, workflow.execute = build_dag, execute_jobs

    def _prepare(self, workflow: Any, triggers: Triggers) -> None:
        dag, plan = workflow.dag, self.plan
        if plan.settings.recordings is None and manifest.LAST in triggers.names.values():
            raise WorkflowError(NO_RECORDINGS)
        self._outdated = set(dag.needrun_jobs())
        self._specs = {job: triggers.spec(job) for job in triggers.names} if self.executing else {}
        dag.cleanup()  # drops what --until leaves out
        self.jobs = list(dag.needrun_jobs())
        if plan.execution.cluster:
            scheduling.number_groups(dag, self.jobs)
        else:
            for job in triggers.names:
                job.rule.group = None  # or a dry run would check groups that a local run does not use
        if self.executing and self.jobs:
            if workflow.local_exec:
                if "mem_mb" not in workflow.global_resources:
                    workflow.register_resource("mem_mb", scheduling.free_megabytes())
                self.side_by_side = scheduling.side_by_side(self.jobs, workflow.global_resources["mem_mb"].value)
                if not workflow.deployment_settings.deployment_method:
                    self._workers.enter_context(Workers(list(filter(self._is_brief, self.jobs))).running())
            working = (job for job in self.jobs if not job.is_norun)
            self.expected_seconds = {job: job.resources.get("expected_ms", 1000) / 1000 for job in working}
            JOBS.mkdir()
            PLAN.write_bytes(pickle.dumps(replace(plan, hashes=HashCache())))
            for job in self._specs.keys() & self.jobs:
                self._specs[job].save()
        if self.executing:
            plan.hashes.save()
        self.on_planned()

    def _is_brief(self, job: SnakemakeJob) -> bool:
        """Say whether a job is a stage's, for a recording with no audio."""
        member = self.plan.by_id.get(self._specs[job].unit) if job in self._specs else None
        return member is not None and not member.has_audio

    def _execute(self, workflow: Any, execute: Callable[[], None]) -> int:
        """Run the jobs. If some crash, run the rest again without their recordings. Return how many failed."""
        self.executing, started = True, now()
        with self._lock or folder.claim(self.plan.settings), self._noting_interrupts():
            self.plan.identity.save(Path())
            if self.plan.study.members:
                self.plan.study.register.save(Path())
            try:
                while not self._attempt(workflow, execute):
                    self.plan.fetches.clear()
                    workflow.dag_settings.forcerun, workflow.dag_settings.forceall = frozenset(), False
            finally:
                remove(JOBS)
                failures = len(self.plan.failed)
                if self._keeps_manifest:
                    failures = self._finish(started)
                    self._remove_excluded()
        return failures

    def _remove_excluded(self) -> None:
        exclusions = Exclusions(Path(), self.plan.identity, self.plan.study.register)
        self.notes = exclusions.remove_from_snapshots() + (exclusions.remove_from_cache() if self.complete else [])
        for note in self.notes if self is not Run.launched else ():
            print(note, file=sys.stderr)

    @contextmanager
    def _noting_interrupts(self) -> Iterator[None]:
        """Snakemake cancels its jobs on Ctrl-C, and then reports it like any failure."""

        def interrupt(*_: object) -> None:
            self.interrupted = True
            raise KeyboardInterrupt

        listens = signal.getsignal(signal.SIGINT) is signal.default_int_handler and current_thread() is main_thread()
        if listens:
            signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            if listens:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def _attempt(self, workflow: Any, execute: Callable[[], None]) -> bool:
        """Return False if recordings' jobs crashed, having noted those recordings as failed."""
        for working in (*STATE.glob("*/"), Path(".snakemake/backups")):  # what a killed run left
            remove(working)
        try:
            with self._workers:
                execute()
        except WorkflowError:
            crashes = {job: _last_words(job) for job in self._crashed(workflow)}
            # Libraries have their own words for a full disk, and a log may have had no room for any.
            if shutil.disk_usage(".").free < 1e6 or any(FULL in said for said in crashes.values()):
                raise BedsideError(FULL) from None
            by_id = {job.wildcards.get("id"): said for job, said in crashes.items()}
            if by_id.keys() - {member.id for member in self.plan.members}:
                raise BedsideError("\n".join(crashes.values())) from None
            if not crashes:
                raise
            self.plan.failed |= by_id
            return False
        return True

    def _crashed(self, workflow: Any) -> Iterator[SnakemakeJob]:
        """Yield the jobs that failed of themselves, of Bedside's rules and of those that its rules wait for."""
        dag, scheduler = workflow.dag, workflow.scheduler
        for failed in scheduler.failed if scheduler and not (self.interrupted or scheduler._user_kill) else ():
            if failed.is_group():
                yield from (job for job in failed if job in self._specs and _broke_off(self._specs[job], job.log[0]))
            elif any(job in self._specs for job in dag.bfs(dag.depending, failed)):
                yield failed

    def _finish(self, started: str) -> int:
        if not self.triggers or not self._specs:
            return 0
        plan, triggers, jobs = self.plan, self.triggers, {}
        for job, spec in self._specs.items():
            if spec.stage != FETCH:
                outdated = job in self._outdated
                record = read_record(record_path(spec.name)) if outdated else triggers.record_of(spec.name)
                sources = {name: used.path for name, used in spec.inputs.items() if used.kind == "source"}
                jobs[spec.name] = manifest.JobState(record, sources, not outdated or triggers.dag.finished(job))
        self.complete = manifest.LAST in jobs and all(job.current for job in jobs.values())
        if self.complete:
            outputs = {output for spec in self._specs.values() for output in spec.outputs}
            manifest.retire(Path(), jobs, outputs, {table for part in folder.TABLES.values() for table in part})
        settings = plan.settings.model_dump(mode="json", exclude={"recordings", "out"})
        entry = {"started": started, "finished": now(), "version": __version__, "settings": settings}
        names = {member.id: member.recording.name for member in plan.study.members}
        manifest.close_run(Path(), jobs, names, entry | vars(plan.execution) | {"complete": self.complete})
        records = (job.record for job in jobs.values() if job.record and job.current)
        return len({record["unit"] for record in records if record["failure"]} | plan.failed.keys())


def _broke_off(spec: JobSpec, log: str) -> bool:
    """Say whether a job started, but did not end. Of a submission, Snakemake knows only that it failed as a whole."""
    planned, paths = spec_path(spec.name).stat().st_mtime_ns, (Path(log), record_path(spec.name))
    started, ended = (path.exists() and path.stat().st_mtime_ns >= planned for path in paths)
    return started and not ended


def _last_words(job: SnakemakeJob) -> str:
    """Say why a job crashed. One that was killed has no last words."""
    for path in job.input if job.wildcards else ():  # a lab's own rule may trip over an unreadable recording
        if Path(path, FAILED).exists():
            return Path(path, FAILED).read_text("utf-8")
    said = "It was stopped, perhaps for lack of memory."
    with suppress(OSError, IndexError):
        said = Path(job.log[0]).read_text(errors="replace").strip().splitlines()[-1]
    return f"Could not {action_of(job)}: {said} (log: {job.log[0]})" if job.log else f"Could not {action_of(job)}."


def _plan_for(config: Json, workflow: Any) -> Plan:
    given = anchored(config, Path.cwd())
    if not workflow.is_main_process:
        out = Path() if workflow.config_settings.overwrite_config.get("launched") else load_settings(given).out
        plan: Plan = pickle.loads((out / PLAN).read_bytes())
        return plan
    settings, resources = load_settings(given), workflow.resource_settings
    conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
    folder.check_folder(settings.out)
    refuse_dropped_settings(settings)
    os.umask(mask := folder.umask_for(settings))
    for log in workflow.logger_manager.get_logfile():  # Snakemake has opened it already, and will name files in it
        os.chmod(log, 0o666 & ~mask)
    plan = make_plan(settings, Execution(resources.cores or settings.slurm.cpus, conda, bool(resources.nodes)))
    for line in (*changes(plan), *plan.study.notices):
        print(line, file=sys.stderr)
    return plan


def open_run(config: Json, workflow: Any) -> Run:
    """Return the Snakefile's run. A module's Snakefile is read once for each `use rule`, and shares one."""
    if not hasattr(workflow, "bedside_run"):
        config = {key: value for key, value in config.items() if key not in ("measures", "launched")}
        if Run.launched and config:
            raise WorkflowError(f"With `bedside run`, give {', '.join(config)} by --set or --config, not to Snakemake.")
        try:
            workflow.bedside_run = Run.launched or Run(_plan_for(config, workflow))
        except InputError as error:
            print(error, file=sys.stderr)
            raise SystemExit(2) from error
        workflow.bedside_run.attach(workflow)
    run: Run = workflow.bedside_run
    return run
