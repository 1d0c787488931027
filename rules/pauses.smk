rule find_pauses:
    """Join the intervals without speech into pauses."""
    input:
        plan.inputs("find_pauses"),
    output:
        directory("recordings/{id}/find_pauses"),
    log:
        "logs/{id}/find_pauses.log",
    group:
        plan.group("find_pauses")
    conda:
        plan.environment("find_pauses")
    resources:
        **plan.resources("find_pauses"),
    shell:
        FOR_ID


rule train_pauses:
    """Train a forest on the study's labels, and cross-validate it."""
    input:
        plan.inputs("train_pauses"),
    output:
        directory("models/pauses"),
        directory("training/pauses"),
    log:
        "logs/study/train_pauses.log",
    group:
        plan.group("train_pauses")
    conda:
        plan.environment("train_pauses")
    threads: plan.threads("train_pauses")
    resources:
        **plan.resources("train_pauses"),
    shell:
        FOR_STUDY


rule evaluate_pauses:
    """Write Manukyan et al.'s tables and figures."""
    input:
        plan.inputs("evaluate_pauses"),
    output:
        directory("evaluation/pauses"),
    log:
        "logs/study/evaluate_pauses.log",
    group:
        plan.group("evaluate_pauses")
    conda:
        plan.environment("evaluate_pauses")
    resources:
        **plan.resources("evaluate_pauses"),
    shell:
        FOR_STUDY
