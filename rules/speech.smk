rule detect_speech:
    """Find the speech, and set aside background talk, coughs and other sounds."""
    input:
        decode=rules.decode.output[0],
        foreground=source(STARTERS / "foreground"),
        segmentation=pretrained("segmentation"),
        sound_encoder=pretrained("sound_encoder"),
        sounds=source(STARTERS / "sounds"),
    output:
        update(directory("recordings/{id}/detect_speech")),
    log:
        "logs/{id}/detect_speech.log",
    priority: longest_first(3)
    group:
        "recordings"
    conda:
        "../envs/speech.yaml"
    threads: up_to(8)
    resources:
        **needs(seconds=Cost(0.5, hourly=40), megabytes=Cost(350, hourly=140)),
    params:
        recipe=recipe(
            "find speech",
            "stages.speech.job",
            restored=lambda each: reviewing.spans(each.decisions, "restore"),
            keep_background=settings.diarization.keep_background,
        ),
    shell:
        RUN
