rule recognize:
    """Recognize the words in the speech, with their times."""
    input:
        plan.inputs("recognize"),
    output:
        directory("recordings/{id}/recognize"),
    log:
        "logs/{id}/recognize.log",
    priority: plan.priority("recognize")
    group:
        plan.group("recognize")
    conda:
        plan.environment("recognize")
    threads: plan.threads("recognize")
    resources:
        **plan.resources("recognize"),
    shell:
        FOR_ID


rule read_transcript:
    """Time a supplied transcript's words, aligning it to the audio if it has no times."""
    input:
        plan.inputs("read_transcript"),
    output:
        directory("recordings/{id}/read_transcript"),
    log:
        "logs/{id}/read_transcript.log",
    group:
        plan.group("read_transcript")
    conda:
        plan.environment("read_transcript")
    resources:
        **plan.resources("read_transcript"),
    shell:
        FOR_ID
