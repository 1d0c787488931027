rule segment_features:
    """Cut segments, and describe each role's words."""
    input:
        plan.inputs("segment_features"),
    output:
        directory("recordings/{id}/segment_features"),
    log:
        "logs/{id}/segment_features.log",
    group:
        plan.group("segment_features")
    conda:
        plan.environment("segment_features")
    resources:
        **plan.resources("segment_features"),
    shell:
        FOR_ID


rule acoustic_features:
    """Describe each role's voice in each segment, for the paper's method."""
    input:
        plan.inputs("acoustic_features"),
    output:
        directory("recordings/{id}/acoustic_features"),
    log:
        "logs/{id}/acoustic_features.log",
    group:
        plan.group("acoustic_features")
    conda:
        plan.environment("acoustic_features")
    resources:
        **plan.resources("acoustic_features"),
    shell:
        FOR_ID
