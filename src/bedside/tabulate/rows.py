"""One recording's rows in each of the study's tables."""

from collections.abc import Iterator

from bedside.core.files import Json, read_json
from bedside.core.job import Job
from bedside.core.records import ROLES, Pause, Speaker, Turn, Utterance, Word, load
from bedside.core.spans import Span, duration, gaps
from bedside.tabulate import measures

CLIPPED = 0.01  # the share of samples at full scale from which a recording is flagged

Rows = dict[str, list[Json]]


def _flags(quality: Json) -> Iterator[str]:
    yield from (name for name in ("damaged", "muted") if quality[name])
    if quality["clipped"] >= CLIPPED:
        yield "clipped"


def _talk(job: Job, recording: Json, summary: Json) -> Rows:
    folder = job.folder(recording, "attribute")
    talk = measures.Talk(load(folder / "turns.json", Turn), load(folder / "words.json", Word))
    speakers = load(folder / "speakers.json", Speaker)
    summary["speakers"] = len(speakers)
    for role in ROLES:
        measured = measures.talk_measures(talk, role)
        summary |= {f"{role}_{name}": value for name, value in measured.items()}
    if len({speaker.role for speaker in speakers}) < len(ROLES):
        summary["flags"].append("one role" if speakers else "no speech")
    return {
        "turns": [turn._asdict() for turn in talk.turns],
        "words": [word._asdict() | {"word": word.text} for word in talk.words],
        "utterances": [utterance._asdict() for utterance in load(folder / "utterances.json", Utterance)],
        "speakers": [
            {"speaker": name, "role": role, "role_confidence": confidence, "role_source": source}
            | measures.talk_measures(talk, role, name)
            for name, role, confidence, source in speakers
        ],
    }


def _empathy(job: Job, recording: Json, summary: Json) -> Rows:
    folder, threshold = job.folder(recording, "score_empathy"), job.settings["threshold"]
    scorer, segments = read_json(folder / "scored_by.json"), read_json(folder / "segments.json")
    moments = [moment for moment in read_json(folder / "moments.json") if moment["score"] >= threshold]
    summary |= measures.empathy_measures(segments, moments, threshold) | {"empathy_model": scorer["origin"]}
    marked = {"out_of_fold": scorer["out_of_fold"]}
    return {"segments": [each | marked for each in segments], "moments": [each | marked for each in moments]}


def _pauses(job: Job, recording: Json, summary: Json, audible: float) -> Rows:
    folder = job.folder(recording, "find_pauses")
    scorer, pauses = read_json(folder / "scored_by.json"), load(folder / "pauses.json", Pause)
    summary |= measures.pause_measures(pauses, audible) | {"pause_model": scorer["origin"]}
    return {"pauses": [p._asdict() | {"duration": duration(p), "out_of_fold": scorer["out_of_fold"]} for p in pauses]}


def rows_of(job: Job, recording: Json) -> Rows:
    """Return rows by table name, without their `recording` column."""
    if failure := recording["failure"] or job.failures.get(recording["id"]):
        return {"recordings": [{"status": "failed", "message": failure}]}
    summary: Json = {
        "status": "ok",
        "flags": ["duplicate"] if recording["same_as"] else [],
        "same_as": recording["same_as"],
    }
    length, lost = recording["seconds"], []
    if job.has(recording, "decode"):
        quality = read_json(job.folder(recording, "decode") / "quality.json")
        length, lost = quality["duration"], [Span(*span) for span in quality["damaged"] + quality["muted"]]
        summary["flags"] += _flags(quality)
    part = Span(recording["start"] or 0, min(recording["end"] or length, length))
    summary |= {"duration": length, "analysed_duration": (audible := sum(map(duration, gaps(lost, part))))}
    rows: Rows = {}
    if job.has(recording, "attribute"):
        rows |= _talk(job, recording, summary)
    if job.has(recording, "find_pauses"):
        rows |= _pauses(job, recording, summary, audible)
    if job.has(recording, "score_empathy"):
        rows |= _empathy(job, recording, summary)
    return rows | {"recordings": [summary | {"flags": ";".join(summary["flags"])}]}
