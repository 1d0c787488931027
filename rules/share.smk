# Only `bedside share` asks for these rules, and only its plan has the tagger. They read what the last run left,
# by its records, and never the user's recordings. So they start no earlier job, and work after those have moved.

TAGGER = lambda wildcards: pretrained("names")(wildcards)


rule tag_names:
    """Score each word as the name of a person, a place or an organization."""
    input:
        attribute=last_result("attribute"),
        model=TAGGER,
    output:
        update(directory("recordings/{id}/tag_names")),
    log:
        "logs/{id}/tag_names.log",
    conda:
        "../envs/tag_names.yaml"
    resources:
        **needs(seconds=Cost(1.2, hourly=6), megabytes=Cost(350, hourly=10)),
    params:
        recipe=recipe("tag names", "stages.deidentify.tag_job"),
    shell:
        RUN


rule deidentify:
    """List the words that may identify someone. A name that is found in one recording is looked for in all."""
    input:
        attribute=last_result("attribute", of=lambda: plan.members),
        tag_names=every(rules.tag_names.output),
        model=TAGGER,
        to_remove=source(settings.share.remove),
        to_keep=source(settings.share.keep),
    output:
        update(directory("deidentify")),
    log:
        "logs/study/deidentify.log",
    conda:
        "../envs/deidentify.yaml"
    resources:
        **needs(seconds=Cost(3, hourly=0.5), megabytes=Cost(400, hourly=1)),
    params:
        recipe=recipe(
            "find identifiers",
            "stages.deidentify.job",
            recordings=lambda: [each.id_and_name | each.identifiers for each in plan.members],
        ),
    shell:
        RUN
