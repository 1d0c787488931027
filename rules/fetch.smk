rule fetch_model:
    """Put a pinned model in the user's cache. Studies share it, so only a flag here is Snakemake's to delete."""
    input:
        ".bedside/orders/{id}.json",
    output:
        touch("logs/{id}/fetched"),
    log:
        "logs/{id}/fetch_model.log",
    localrule: True
    conda:
        "../envs/fetch.yaml"
    shell:
        FOR_ID


rule build_environment:
    """Build a stage's Conda environment ahead of a run on nodes with no network."""
    output:
        touch("logs/environments/{id}.built"),
    log:
        "logs/environments/{id}.log",
    localrule: True
    conda:
        "../envs/{id}.yaml"
    shell:
        "python --version >{log} 2>&1"
