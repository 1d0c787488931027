rule interval_features:
    """Measure the pause paper's 85 features for each half second."""
    input:
        plan.inputs("interval_features"),
    output:
        directory("recordings/{id}/interval_features"),
    log:
        "logs/{id}/interval_features.log",
    group:
        plan.group("interval_features")
    conda:
        plan.environment("interval_features")
    resources:
        **plan.resources("interval_features"),
    shell:
        FOR_ID
