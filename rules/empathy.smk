rule score_empathy:
    """Score each segment, and find the empathic moments."""
    input:
        plan.inputs("score_empathy"),
    output:
        directory("recordings/{id}/score_empathy"),
    log:
        "logs/{id}/score_empathy.log",
    group:
        plan.group("score_empathy")
    conda:
        plan.environment("score_empathy")
    resources:
        **plan.resources("score_empathy"),
    shell:
        FOR_ID


rule train_empathy:
    """Train an SVM on the study's labels, and cross-validate it."""
    input:
        plan.inputs("train_empathy"),
    output:
        directory("models/empathy"),
        directory("training/empathy"),
    log:
        "logs/study/train_empathy.log",
    group:
        plan.group("train_empathy")
    conda:
        plan.environment("train_empathy")
    threads: plan.threads("train_empathy")
    resources:
        **plan.resources("train_empathy"),
    shell:
        FOR_STUDY


rule evaluate_empathy:
    """Write Chen et al.'s tables and figure."""
    input:
        plan.inputs("evaluate_empathy"),
    output:
        directory("evaluation/empathy"),
    log:
        "logs/study/evaluate_empathy.log",
    group:
        plan.group("evaluate_empathy")
    conda:
        plan.environment("evaluate_empathy")
    resources:
        **plan.resources("evaluate_empathy"),
    shell:
        FOR_STUDY
