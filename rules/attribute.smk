rule attribute:
    """Give words their speakers, and speakers their roles."""
    input:
        plan.inputs("attribute"),
    output:
        directory("recordings/{id}/attribute"),
    log:
        "logs/{id}/attribute.log",
    group:
        plan.group("attribute")
    conda:
        plan.environment("attribute")
    resources:
        **plan.resources("attribute"),
    shell:
        FOR_ID


rule train_roles:
    """Estimate 3-gram models from the transcripts that name roles."""
    input:
        plan.inputs("train_roles"),
    output:
        directory("models/roles"),
    log:
        "logs/study/train_roles.log",
    group:
        plan.group("train_roles")
    conda:
        plan.environment("train_roles")
    resources:
        **plan.resources("train_roles"),
    shell:
        FOR_STUDY


rule evaluate_roles:
    """Write Chen et al.'s Table I."""
    input:
        plan.inputs("evaluate_roles"),
    output:
        directory("evaluation/roles"),
    log:
        "logs/study/evaluate_roles.log",
    group:
        plan.group("evaluate_roles")
    conda:
        plan.environment("evaluate_roles")
    resources:
        **plan.resources("evaluate_roles"),
    shell:
        FOR_STUDY
