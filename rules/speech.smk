rule detect_speech:
    """Find the speech, and set aside what is not the conversation's."""
    input:
        plan.inputs("detect_speech"),
    output:
        directory("recordings/{id}/detect_speech"),
    log:
        "logs/{id}/detect_speech.log",
    priority: plan.priority("detect_speech")
    group:
        plan.group("detect_speech")
    conda:
        plan.environment("detect_speech")
    threads: plan.threads("detect_speech")
    resources:
        **plan.resources("detect_speech"),
    shell:
        FOR_ID
