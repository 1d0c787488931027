ROLE_WEIGHTS = settings.roles.model_dump(exclude={"background"})
# The role models know English, and the study's own language if they learnt from transcripts in it.
ROLE_LANGUAGES = {"en"} | (
    {settings.asr.language}
    if settings.roles.background or settings.asr.language in map(spoken_language, plan.naming_roles)
    else set()
)


rule train_roles:
    """Estimate 3-gram models from the transcripts that name roles."""
    input:
        transcript=sheet_file("transcript", of=lambda: plan.naming_roles),
        background=source(settings.roles.background),
    output:
        update(directory("models/roles")),
    log:
        "logs/study/train_roles.log",
    group:
        "study"
    conda:
        "../envs/roles.yaml"
    resources:
        **needs(seconds=Cost(1, hourly=0.1), megabytes=Cost(100, hourly=10), of=lambda: plan.naming_roles),
    params:
        recipe=recipe(
            "train the role models",
            "stages.attribute.train",
            recordings=lambda: [each.id_and_name | each.part for each in plan.naming_roles],
        ),
    shell:
        RUN


rule attribute:
    """Give words their speakers, and speakers their roles."""
    input:
        read_transcript=when(has_transcript, rules.read_transcript.output),
        recognize=when(lambda each: not each.transcript, rules.recognize.output),
        detect_speech=when(needs_voices, rules.detect_speech.output),
        diarize=when(needs_voices, rules.diarize.output),
        roles=when(needs_role_model, rules.train_roles.output) if plan.trains_roles else [],
        starter=when(needs_role_model, source(STARTERS / "roles")),
    output:
        update(directory("recordings/{id}/attribute")),
    log:
        "logs/{id}/attribute.log",
    group:
        "recordings"
    conda:
        "../envs/attribute.yaml"
    resources:
        **needs(seconds=Cost(0.3, hourly=1), megabytes=Cost(80, hourly=20)),
    params:
        recipe=recipe(
            "attribute words",
            "stages.attribute.job",
            lambda each: (
                {"weights": ROLE_WEIGHTS, "readable": spoken_language(each) in ROLE_LANGUAGES}
                if each.needs_role_model
                else {}
            ),
            timed=lambda each: each.is_timed,
            corrections=lambda each: reviewing.corrections(each.decisions),
        ),
    shell:
        RUN
