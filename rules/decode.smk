rule decode:
    """Decode a recording to 16 kHz mono, on its own clock."""
    input:
        plan.inputs("decode"),
    output:
        directory("recordings/{id}/decode"),
    log:
        "logs/{id}/decode.log",
    priority: plan.priority("decode")
    group:
        plan.group("decode")
    conda:
        plan.environment("decode")
    resources:
        **plan.resources("decode"),
    shell:
        FOR_ID
