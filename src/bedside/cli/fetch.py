"""`bedside fetch`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from bedside.cli.launch import conda_options, launch
from bedside.cli.messages import counted
from bedside.cli.run import settings_from
from bedside.core.errors import BedsideError
from bedside.core.files import remove
from bedside.core.layout import STATE
from bedside.workflow.folder import lock
from bedside.workflow.hash_cache import HashCache
from bedside.workflow.plan import Execution, Plan, make_plan
from bedside.workflow.pretrained import name_tagger
from bedside.workflow.run import Run
from bedside.workflow.study import Study


def _launch_in_cache(plan: Plan, options: list[str]) -> None:
    plan.settings.cache.mkdir(parents=True, exist_ok=True)
    work = Path(mkdtemp(prefix="fetching-", dir=plan.settings.cache))
    (work / STATE).mkdir()
    keeps_logs = False
    try:
        with lock(work) as held:
            launch(Run(plan.moved_to(work), held), options)
    except BedsideError as error:
        keeps_logs = True
        raise BedsideError(f"{error}\nFetching failed. The logs are in {work / 'logs'}.") from error
    finally:
        if not keeps_logs:
            remove(work)


def fetch(arguments: Namespace) -> int:
    settings = settings_from(arguments, recordings=arguments.input)
    options = conda_options(settings) if arguments.conda else []
    execution = Execution(2, arguments.conda, cluster=bool(settings.slurm.gpu))
    whole = make_plan(settings, execution)
    whole.models |= {"names": name_tagger(settings, whole.hashes)} if arguments.share else {}
    # Nothing of a study may be written to the cache, where Snakemake works, and nothing here to its output folder.
    plan = replace(whole, study=Study([], {}, [], []), hashes=HashCache())
    if missing := [model for model in plan.models.values() if plan.why_fetch(model)]:
        print(f"Fetching {counted(len(missing), 'model')}.", flush=True)
        _launch_in_cache(plan, [*options, "--", "fetch_models"])
    if arguments.conda:
        print("Building each Conda environment that is missing, which takes about half a minute.", flush=True)
        target = "all" if settings.recordings else "build_environments"
        _launch_in_cache(whole, [*options, "--conda-create-envs-only", "--", target])
    print(f"The models{' and environments' * arguments.conda} are in {settings.cache}. Runs need no network now.")
    return 0
