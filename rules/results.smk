rule tabulate:
    """Write the study's tables."""
    input:
        plan.inputs("tabulate"),
    output:
        plan.tables,
    log:
        "logs/study/tabulate.log",
    group:
        plan.group("tabulate")
    conda:
        plan.environment("tabulate")
    resources:
        **plan.resources("tabulate"),
    shell:
        FOR_STUDY


rule report:
    """Write the report and the methods paragraph."""
    input:
        plan.inputs("report"),
    output:
        directory("report"),
        "methods.md",
    log:
        "logs/study/report.log",
    group:
        plan.group("report")
    conda:
        plan.environment("report")
    resources:
        **plan.resources("report"),
    shell:
        FOR_STUDY


rule export:
    """Write each recording for other programs, and the tables without text."""
    input:
        plan.inputs("export"),
    output:
        directory("exports"),
        directory("numbers"),
    log:
        "logs/study/export.log",
    group:
        plan.group("export")
    conda:
        plan.environment("export")
    resources:
        **plan.resources("export"),
    shell:
        FOR_STUDY
