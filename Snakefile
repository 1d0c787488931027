# Bedside: snakemake --cores 4 --config recordings=FOLDER

from snakemake.utils import min_version

min_version("9.27")

from bedside.workflow.rules import Rules

# Checks the settings against config.yaml, reads the study, and finds the jobs that are out of date.
plan = Rules(config, workflow)
FOR_ID = plan.command("{wildcards.id}")
FOR_STUDY = plan.command("study")


workdir: plan.out


wildcard_constraints:
    id=r"[a-z0-9_-]+",


include: "rules/fetch.smk"
include: "rules/decode.smk"
include: "rules/intervals.smk"
include: "rules/speech.smk"
include: "rules/diarize.smk"
include: "rules/recognize.smk"
include: "rules/pauses.smk"
include: "rules/attribute.smk"
include: "rules/segments.smk"
include: "rules/empathy.smk"
include: "rules/engines.smk"
include: "rules/review.smk"
include: "rules/results.smk"


rule all:
    default_target: True
    input:
        rules.tabulate.output,
        rules.export.output,
        rules.report.output,


onsuccess:
    plan.finish(True)


onerror:
    plan.finish(False)
