"""`bedside share`."""

import os
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from bedside.cli.launch import conda_options, launch
from bedside.cli.messages import counted
from bedside.core.errors import BedsideError, InputError
from bedside.core.files import Json, remove
from bedside.core.identifiers import FOUND
from bedside.core.layout import STATE
from bedside.outputs.sharing import destination
from bedside.outputs.sharing.copy import Summary, write_copy
from bedside.provenance import history
from bedside.provenance.store import find_results
from bedside.workflow import folder
from bedside.workflow.plan import Execution, Plan
from bedside.workflow.run import Run
from bedside.workflow.runner import now
from bedside.workflow.settings import flatten, from_file, from_options
from bedside.workflow.sharing import AGAIN, REMEMBERED, LastRun, settings_for
from bedside.workflow.study_file import study_settings

MOST_CORES = 4  # it may be run on a cluster's login node
SETTINGS = (*REMEMBERED, "cache")  # the rest are the last run's


def _given(arguments: Namespace, out: Path) -> Json:
    """Return what the study's file says of sharing today, under what the command says."""
    studies = (study_settings(each) for each in (Path.cwd(), out.parent))
    study = next((each for each in studies if each and Path(each["out"]).resolve() == out), {})
    written = {key: value for key, value in study.items() if value is not None}
    written |= from_file(arguments.config) if arguments.config else {}
    options = from_options(arguments.set)
    if others := [key for key in options if key not in SETTINGS]:
        raise InputError(f"`bedside share` cannot set {others[0]}. It takes {', '.join(SETTINGS)}.")
    return {key: value for key, value in written.items() if key in SETTINGS} | options


def _find_identifiers(plan: Plan) -> None:
    if plan.why_fetch(model := plan.models["names"]):
        print(f"Fetching {model.source}, which finds names. This is needed only once.")
    print(f"Looking for identifiers in {counted(len(plan.members), 'recording')}.", flush=True)
    # The command holds the lock until the copy is written.
    run = Run(plan, ExitStack(), keeps_manifest=False)
    launch(run, [*(conda_options(plan.settings) if plan.execution.conda else ()), "--", "deidentify"])
    if plan.failed:
        raise BedsideError("\n".join([*plan.failed.values(), "Nothing was written."]))


def _note_in_history(plan: Plan, target: Path, summary: Summary) -> None:
    out, settings = plan.settings.out, dict(flatten(plan.settings.model_dump(mode="json")))
    entry = {"event": "share", "finished": now(), "ran": {}, "manifest": (history.read(out) or [])[-1]["manifest"]}
    chosen = {key: settings[key] for key in REMEMBERED}
    history.append(out, entry | {"sharing": chosen, "copy": str(target), "checked": summary.is_checked})


def share(arguments: Namespace) -> int:
    out, target = find_results(arguments.results), arguments.out.expanduser().resolve()
    destination.check(target, out)
    with folder.hold(out):
        last = LastRun(out)
        settings = settings_for(out, _given(arguments, out))
        plan = last.plan(settings, Execution(min(MOST_CORES, os.cpu_count() or 1), arguments.conda))
        for key, path in (("remove", settings.share.remove), ("keep", settings.share.keep)):
            if path:
                print(f"Words to {key}: {path}")
        if plan.members:
            _find_identifiers(plan)
        remove(staging := out / STATE / "copy")
        summary = write_copy(last, plan, staging, arguments.audio)
        destination.fill(target, staging)
        _note_in_history(plan, target, summary)
    print(f"Wrote a copy of {counted(summary.recordings, 'recording')} to {target}.", *summary.sentences(), sep="\n")
    if summary.unchecked:
        print(f"Not in English: {', '.join(summary.unchecked)}.")
    if last.has_new_verdicts():
        print(f"Verdicts that were given after the last run are not in it. {AGAIN}")
    if summary.undecided:
        print(f"To check it, use `bedside review`, or read {out / FOUND}. Then share again.")
    return 0
