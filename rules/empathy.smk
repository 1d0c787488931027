EMPATHY = plan.detectors["empathy"]
ADAPTS_EMPATHY = bool(EMPATHY.training and EMPATHY.training.adapts)
TRAINS_ON_VOICES = bool(EMPATHY.training and EMPATHY.training.is_acoustic)


rule segment_features:
    """Cut segments, encode each sentence, and pair the patient's sentences with their replies."""
    input:
        attribute=rules.attribute.output[0],
        decode=when(has_audio, rules.decode.output),
        detect_speech=when(has_audio, rules.detect_speech.output),
        read_transcript=when(has_transcript, rules.read_transcript.output),
        dictionary=source(settings.empathy.dictionary),
        empathy_encoder=pretrained("empathy"),
        encoder=pretrained("sentences"),
    output:
        update(directory("recordings/{id}/segment_features")),
    log:
        "logs/{id}/segment_features.log",
    group:
        "recordings"
    conda:
        "../envs/segments.yaml"
    resources:
        **needs(seconds=Cost(1.5, hourly=15), megabytes=Cost(500, hourly=20)),
    params:
        recipe=recipe(
            "describe segments",
            "stages.empathy.features.job",
            segment_seconds=settings.empathy.segment_seconds,
            language=spoken_language,
            study_language=settings.asr.language,
        ),
    shell:
        RUN


rule acoustic_features:
    """Describe each role's voice in each segment, for the paper's method."""
    input:
        decode=rules.decode.output[0],
        attribute=rules.attribute.output[0],
        segment_features=rules.segment_features.output[0],
    output:
        update(directory("recordings/{id}/acoustic_features")),
    log:
        "logs/{id}/acoustic_features.log",
    group:
        "recordings"
    conda:
        "../envs/acoustics.yaml"
    resources:
        **needs(seconds=Cost(1, hourly=35), megabytes=Cost(250, hourly=150)),
    params:
        recipe=recipe("describe voices", "stages.empathy.acoustics.job"),
    shell:
        RUN


rule train_empathy:
    """Train a model on the study's labels and cross-validate it, or adapt the starter to coders' verdicts."""
    input:
        segment_features=every(rules.segment_features.output, of=trained_on(EMPATHY)),
        acoustic_features=every(rules.acoustic_features.output, TRAINS_ON_VOICES, of=trained_on(EMPATHY)),
        labels=source(settings.labels.empathy, parsed=True),
        starter=source(EMPATHY.starter),
        background=source(settings.empathy.background) if settings.empathy.method == "paper" else [],
    output:
        model=update(directory("models/empathy")),
        training=update(directory("training/empathy")),
    log:
        "logs/study/train_empathy.log",
    group:
        "study"
    conda:
        "../envs/empathy_training.yaml"
    threads: up_to(8)
    resources:
        **needs(seconds=Cost(15, hourly=10), megabytes=Cost(600, hourly=15), of=trained_on(EMPATHY)),
    params:
        recipe=recipe(
            "train the empathy model",
            "stages.empathy.adapt" if ADAPTS_EMPATHY else "stages.empathy.train",
            training_settings(EMPATHY),
        ),
    shell:
        RUN


rule score_empathy:
    """Score each segment, and find the empathic moments."""
    input:
        **scoring_models(EMPATHY, rules.train_empathy.output),
        segment_features=rules.segment_features.output[0],
        acoustic_features=rules.acoustic_features.output if EMPATHY.scorer.is_acoustic else [],
    output:
        update(directory("recordings/{id}/score_empathy")),
    log:
        "logs/{id}/score_empathy.log",
    group:
        "recordings"
    conda:
        "../envs/empathy_training.yaml" if EMPATHY.scorer.method == "paper" else "../envs/scoring.yaml"
    resources:
        **needs(seconds=Cost(0.5, hourly=0.5), megabytes=Cost(200, hourly=20)),
    params:
        recipe=recipe(
            "score empathy",
            "stages.empathy.paper_job" if EMPATHY.scorer.method == "paper" else "stages.empathy.job",
            origin=EMPATHY.scorer.origin,
            id=lambda each: each.id,
        ),
    shell:
        RUN
