rule diarize:
    """Find whose voice the speech is."""
    input:
        plan.inputs("diarize"),
    output:
        directory("recordings/{id}/diarize"),
    log:
        "logs/{id}/diarize.log",
    priority: plan.priority("diarize")
    group:
        plan.group("diarize")
    conda:
        plan.environment("diarize")
    threads: plan.threads("diarize")
    resources:
        **plan.resources("diarize"),
    shell:
        FOR_ID
