rule evaluate_review:
    """Estimate what the models miss, and how well coders agree."""
    input:
        plan.inputs("evaluate_review"),
    output:
        directory("evaluation/review"),
    log:
        "logs/study/evaluate_review.log",
    group:
        plan.group("evaluate_review")
    conda:
        plan.environment("evaluate_review")
    resources:
        **plan.resources("evaluate_review"),
    shell:
        FOR_STUDY
