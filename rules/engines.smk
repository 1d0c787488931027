rule evaluate_engines:
    """Score words, speakers and roles against the study's references."""
    input:
        plan.inputs("evaluate_engines"),
    output:
        directory("evaluation/engines"),
    log:
        "logs/study/evaluate_engines.log",
    group:
        plan.group("evaluate_engines")
    conda:
        plan.environment("evaluate_engines")
    resources:
        **plan.resources("evaluate_engines"),
    shell:
        FOR_STUDY
