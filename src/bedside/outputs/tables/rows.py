"""One recording's rows in each of the study's tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bedside.core.cards import ScoredBy
from bedside.core.files import Json, read_json
from bedside.core.finds import CODES_STAGE, FINDS, read_finds
from bedside.core.job import Job
from bedside.core.layout import INTERRUPTIONS, SOUNDS
from bedside.core.quality import Quality
from bedside.core.records import INTERPRETER, ROLES, Pause, Sound, Speaker, Turn, Utterance, Word, load
from bedside.core.spans import Span, covered, duration, gaps, overlap
from bedside.core.speaker_count import DOUBTS, Doubt
from bedside.core.word_timing import DOUBTFUL, OFF_THE_RECORD
from bedside.learning.consensus import from_decisions
from bedside.learning.truth import from_label_file
from bedside.outputs.tables import measures
from bedside.outputs.tables.codes import code_rows, confirmed_codes
from bedside.outputs.tables.columns import DOUBTFUL_SPEAKERS, ESTIMATED_TIMES, INTERRUPTED, NOT_ENGLISH, OTHER_LANGUAGE
from bedside.outputs.tables.confirmed import Confirmed, reviewed_row
from bedside.outputs.tables.context import surroundings
from bedside.outputs.tables.languages import (
    FLAGGED_SHARE,
    has_other_language,
    is_readable,
    language_measures,
    untranscribed,
)
from bedside.outputs.tables.settings import Settings, SheetRow

# From these on, a recording is flagged.
CLIPPED = 0.01  # of samples at full scale
NOISY = 10  # decibels of speech over the room
BACKGROUND, INAUDIBLE = 0.15, 0.1  # of the analysed time

TABLE_OF_FINDS = {"empathy": "moments", "pauses": "pauses"}

Rows = dict[str, list[Json]]


def _removed(job: Job[Settings], recording: SheetRow) -> list[Span]:
    """Return the excluded passages, with the transcript's rows that they took whole."""
    if job.has(recording, "read_transcript"):
        return load(job.folder(recording, "read_transcript") / "removed.json", Span)
    return recording.excluded


def _analysed(job: Job[Settings], recording: SheetRow) -> list[Span]:
    if job.has(recording, "decode"):
        return Quality.load(job.folder(recording, "decode")).audible
    return gaps(_removed(job, recording), recording.bounds(recording.seconds or 0.0))


def _audio(job: Job[Settings], recording: SheetRow, summary: Json) -> Rows:
    quality = Quality.load(job.folder(recording, "decode"))
    folder = job.folder(recording, "detect_speech")
    background, room = load(folder / "background.json", Span), read_json(folder / "room.json")
    summary |= room | {"duration": quality.duration}
    summary["background_time"] = float(sum(map(duration, background)))
    interruptions = load(folder / INTERRUPTIONS, Span)
    summary["interruption_time"] = float(sum(covered(interruptions, part) for part in quality.audible))
    flags = {
        "damaged": quality.damaged,
        "muted": quality.muted,
        "clipped": quality.clipped >= CLIPPED,
        "noisy": room["speech_to_noise"] is not None and room["speech_to_noise"] < NOISY,
        "background talk": summary["background_time"] > BACKGROUND * summary["analysed_duration"],
        INTERRUPTED: summary["interruption_time"] > 0,
    }
    summary["flags"] += [name for name, raised in flags.items() if raised]
    return {"background": [span._asdict() for span in background]}


def _languages(
    job: Job[Settings], recording: SheetRow, summary: Json, words: list[Word], scorer: ScoredBy | None
) -> bool:
    """Flag what the empathy model cannot read. Say whether a lab's models, which know the study's language, can."""
    usual, left_out = recording.language, []
    if job.has(recording, "read_transcript"):
        found = language_measures(Counter(word.language or usual for word in words), in_seconds=False)
        left_out = untranscribed(load(job.folder(recording, "read_transcript") / "notes.json", Utterance), words)
    elif (heard := job.folder(recording, "recognize") / "languages.json").exists():
        found = language_measures(read_json(heard), in_seconds=True)
    else:
        found = {}  # a recognizer that knows one language cannot tell
    summary |= found
    spoken, labs_own = words + left_out, {"en", job.settings.language}
    is_mixed = has_other_language(found, usual) or len(left_out) > FLAGGED_SHARE * len(spoken)
    known = labs_own if scorer and scorer.origin != "starter" else {"en"}
    summary["flags"] += [OTHER_LANGUAGE] * is_mixed + [NOT_ENGLISH] * (not is_readable(spoken, usual, known))
    return is_readable(spoken, usual, labs_own)


def _speakers(folder: Path, recording: SheetRow, summary: Json, turns: list[Turn], words: list[Word]) -> list[Json]:
    speakers, doubts = load(folder / "speakers.json", Speaker), load(folder / DOUBTS, Doubt)
    roles = {speaker.role for speaker in speakers}
    summary |= {"speakers": len(speakers), "speaker_doubt": " ".join(doubt.describe() for doubt in doubts)}
    unmeasured = dict.fromkeys(measures.NEED_REAL_TIME if recording.estimated_times else ())
    measured = {role: measures.talk_measures(turns, words, role) for role in ROLES}
    measured[INTERPRETER] = measures.amounts(turns, words, INTERPRETER)
    summary |= {f"{role}_{name}": value for role, own in measured.items() for name, value in (own | unmeasured).items()}
    if not roles.issuperset(ROLES):
        summary["flags"].append("one role" if speakers else "no speech")
    summary["flags"] += [INTERPRETER] * (INTERPRETER in roles) + [DOUBTFUL_SPEAKERS] * bool(doubts)
    return [
        {
            "speaker": each.speaker,
            "role": each.role,
            "role_confidence": each.confidence,
            "role_source": each.source,
            "companion": each.companion,
            "may_be": next((doubt.other for doubt in doubts if doubt.speaker == each.speaker), None),
        }
        | measures.talk_measures(turns, words, each.role, each.speaker)
        | unmeasured
        for each in speakers
    ]


def _transcript(job: Job[Settings], recording: SheetRow, summary: Json, words: list[Word]) -> Rows:
    folder = job.folder(recording, "attribute")
    turns = load(folder / "turns.json", Turn)
    speakers = _speakers(folder, recording, summary, turns, words)
    inaudible = load(folder / "inaudible.json", Utterance)
    if job.has(recording, "recognize"):
        summary["inaudible_time"] = seconds = float(sum(map(duration, inaudible)))
        summary["flags"] += ["inaudible"] * (seconds > INAUDIBLE * summary["analysed_duration"])
    if doubtful := [word.confidence < DOUBTFUL for word in words if word.confidence is not None]:
        summary["doubtful_word_share"] = sum(doubtful) / len(doubtful)
    said = sorted([*load(folder / "utterances.json", Utterance), *inaudible], key=lambda utterance: utterance.start)
    return {
        "turns": [turn._asdict() for turn in turns],
        "words": [w._asdict() | {"word": w.text, "language": w.language or recording.language} for w in words],
        "utterances": [utterance._asdict() for utterance in said],
        "speakers": speakers,
    }


def _empathy(job: Job[Settings], recording: SheetRow, summary: Json, scorer: ScoredBy) -> Rows:
    folder, threshold = job.folder(recording, "score_empathy"), job.settings.threshold
    segments = read_json(folder / "segments.json")
    moments = [moment for moment in read_json(folder / "moments.json") if moment["score"] >= threshold]
    summary |= measures.empathy_measures(segments, moments, threshold) | {"empathy_model": scorer.origin}
    moments = [moment | {"delay": None} for moment in moments] if recording.estimated_times else moments
    marked = {"out_of_fold": scorer.out_of_fold}
    return {"segments": [each | marked for each in segments], "moments": [each | marked for each in moments]}


def _audio_pauses(job: Job[Settings], recording: SheetRow, summary: Json, sounds: list[Sound]) -> list[Json]:
    folder = job.folder(recording, "find_pauses")
    scorer = ScoredBy.load(folder)
    summary["pause_model"] = scorer.origin
    marked = {"out_of_fold": scorer.out_of_fold, "source": "audio"}
    return [
        pause._asdict() | marked | {"sounds": ";".join(dict.fromkeys(s.name for s in sounds if overlap(s, pause)))}
        for pause in load(folder / "pauses.json", Pause)
    ]


def _transcript_pauses(folder: Path, min_duration: float, summary: Json) -> list[Json]:
    summary["pause_model"] = "transcript"
    silences = load(folder / "silences.json", Span)
    return [gap._asdict() | {"source": "transcript"} for gap in silences if round(duration(gap), 3) >= min_duration]


def _pauses(job: Job[Settings], recording: SheetRow, summary: Json, rows: Rows, found: list[Json]) -> Rows:
    pauses = [Span(row["start"], row["end"]) for row in found]
    summary |= measures.pause_measures(pauses, summary["analysed_duration"] - summary.get("interruption_time", 0))
    scored = "moments" in rows
    invitations = load(job.folder(recording, "score_empathy") / "invitations.json", Span) if scored else None
    around = surroundings(
        pauses, [Utterance(**row) for row in rows.get("utterances", ())], rows.get("moments"), invitations
    )
    described = zip(found, pauses, around, strict=True)
    return {"pauses": [row | {"duration": duration(pause)} | context for row, pause, context in described]}


def _confirmed(settings: Settings, recording: SheetRow) -> dict[str, Confirmed]:
    """Return what people say of each task, including passage codes that have left the codebook."""
    options = settings.fully_coded, settings.adjudicator
    codings = [from_label_file(labels, task, *options) for task, labels in recording.labels.items()]
    codings.append(from_decisions(recording.decisions))
    others = {*settings.codebook.tasks, *(mark.task for coding in codings for mark in coding.marks)} - FINDS.keys()
    return {task: Confirmed.of(task, codings, recording.on_record()) for task in (*FINDS, *sorted(others))}


def _review(
    job: Job[Settings], recording: SheetRow, summary: Json, rows: Rows, analysed: Sequence[Span], readable: bool
) -> Rows:
    """Put labels and verdicts beside the model's rows, which stay as they are."""
    by_task = _confirmed(job.settings, recording)
    for task, source in FINDS.items():
        confirmed = by_task[task]
        scored = job.has(recording, source.stage) and TABLE_OF_FINDS[task] in rows
        if job.has(recording, source.stage) or confirmed.events:
            summary |= confirmed.measures(analysed)
        if scored and (confirmed.events or confirmed.coded):
            verdicts = confirmed.verdicts(read_finds(job.folder(recording, source.stage), task))
            for row in rows[TABLE_OF_FINDS[task]]:
                row |= verdicts.get(Span(row["start"], row["end"]), {})
    summary |= confirmed_codes(job.settings.codebook, by_task, analysed)
    events = (event for each in by_task.values() for event in each.events)
    added = {"reviewed": sorted(map(reviewed_row, events), key=lambda row: row["start"])}
    if readable and job.has(recording, CODES_STAGE):
        added["codes"] = code_rows(job.settings.codebook, job.folder(recording, CODES_STAGE), by_task, summary, rows)
    return added


def _with_marks(job: Job[Settings], recording: SheetRow, utterances: list[Json], sounds: list[Sound]) -> list[Json]:
    """Add the rows that have no speaker: excluded passages and, unless a person typed the transcript, sounds."""
    marks = [Utterance(start, end, "", "", OFF_THE_RECORD) for start, end in _removed(job, recording)]
    if not job.has(recording, "read_transcript"):
        marks += [Utterance(start, end, "", "", f"[{name}]") for start, end, name in sounds]
    return sorted(utterances + [mark._asdict() for mark in marks], key=lambda row: row["start"])


def rows_of(job: Job[Settings], recording: SheetRow) -> Rows:
    """Return rows by table name, without their `recording` column."""
    if failure := recording.failure or job.failures.get(recording.id):
        return {"recordings": [{"status": "failed", "message": failure}]}
    summary: Json = {
        "status": "ok",
        "flags": ["duplicate"] * bool(recording.same_as) + [ESTIMATED_TIMES] * recording.estimated_times,
        "same_as": recording.same_as,
    }
    analysed = _analysed(job, recording)
    summary |= {"duration": recording.seconds, "analysed_duration": sum(map(duration, analysed))}
    rows: Rows = {}
    sounds = load(job.folder(recording, "detect_speech") / SOUNDS, Sound) if job.has(recording, "decode") else []
    scorer = ScoredBy.load(job.folder(recording, "score_empathy")) if job.has(recording, "score_empathy") else None
    if job.has(recording, "decode"):
        rows |= _audio(job, recording, summary)
    if readable := job.has(recording, "attribute"):
        words = load(job.folder(recording, "attribute") / "words.json", Word)
        rows |= _transcript(job, recording, summary, words)
        readable = _languages(job, recording, summary, words, scorer)
    if scorer and NOT_ENGLISH not in summary["flags"]:
        rows |= _empathy(job, recording, summary, scorer)
    if job.has(recording, "find_pauses"):
        rows |= _pauses(job, recording, summary, rows, _audio_pauses(job, recording, summary, sounds))
    elif recording.transcript_pauses and job.settings.min_pause is not None:
        found = _transcript_pauses(job.folder(recording, "read_transcript"), job.settings.min_pause, summary)
        rows |= _pauses(job, recording, summary, rows, found)
    rows |= _review(job, recording, summary, rows, analysed, readable)
    if "utterances" in rows:
        rows["utterances"] = _with_marks(job, recording, rows["utterances"], sounds)
    return rows | {"recordings": [summary | {"flags": ";".join(summary["flags"])}]}
