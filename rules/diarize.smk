rule diarize:
    """Find whose voice the speech is."""
    input:
        plan.inputs("diarize"),
    output:
        directory("recordings/{id}/diarize"),
    log:
        "logs/{id}/diarize.log",
    group:
        plan.group("diarize")
    conda:
        plan.environment("diarize")
    priority: plan.priority("diarize")
    threads: plan.threads("diarize")
    resources:
        **plan.resources("diarize"),
    shell:
        FOR_ID
