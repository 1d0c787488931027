"""What a recording's page shows."""

from base64 import b64encode
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from bedside.core.files import Json, read_json
from bedside.core.job import Job
from bedside.core.languages import LANGUAGES
from bedside.core.quality import AUDIO
from bedside.core.spans import Span, Timed
from bedside.core.study import StudyRecording
from bedside.core.study_tables import Tables
from bedside.core.word_timing import DOUBTFUL, OFF_THE_RECORD
from bedside.learning.consensus import ACCEPTED, REJECTED
from bedside.outputs.findings import Row, StandingPause, off_the_record, span_of, standing_pauses
from bedside.outputs.report.moments import Candidate, Moment, moments_of, runners_up
from bedside.outputs.report.settings import Settings

FEWEST_SHOWN = 3  # moments; where fewer reach the threshold, the best below it are shown too


class Visit(NamedTuple):
    """What the study's page and the feedback pages need of a recording."""

    id: str
    summary: Row  # of `recordings.csv`
    audio: str | None  # its address, from a page
    moments: list[Moment]
    runners_up: list[Moment]

    @classmethod
    def of(cls, job: Job[Settings], recording: StudyRecording, tables: Tables) -> "Visit":
        summary = tables["recordings"][0]
        if summary["status"] != "ok":
            return cls(recording.id, summary, audio=None, moments=[], runners_up=[])
        audio = f"../{job.folder(recording, 'decode')}/{AUDIO}" if job.has(recording, "decode") else None
        below = _below_threshold(job, recording) if summary["empathy_model"] else []
        moments = moments_of(tables, below)
        more = runners_up(tables, below)[: max(0, FEWEST_SHOWN - len(moments))]
        return cls(recording.id, summary, audio, moments, more)


class TimedWord(NamedTuple):
    start: float
    text: str
    doubtful: bool = False
    language: str = ""
    space: str = " "  # after it


class Line(NamedTuple):
    """An utterance of the transcript or, with a `note` in place of words, a pause, a sound or an excluded passage."""

    start: float
    end: float
    speaker: str = ""
    role: str = ""
    words: Sequence[TimedWord] = ()
    note: str = ""


def _below_threshold(job: Job[Settings], recording: StudyRecording) -> list[Candidate]:
    scored = read_json(job.folder(recording, "score_empathy") / "moments.json")
    return [Candidate.of(moment) for moment in scored if moment["score"] < job.settings.threshold]


def _words_of(text: str, start: float, waiting: deque[Row]) -> Iterator[TimedWord]:
    """Take an utterance's words from the front of its speaker's. Some scripts have no spaces to split it by."""
    while text and waiting and text.startswith(waiting[0]["word"]):
        row = waiting.popleft()
        text = text.removeprefix(row["word"])
        doubtful = bool(row["confidence"]) and float(row["confidence"]) < DOUBTFUL
        yield TimedWord(span_of(row).start, row["word"], doubtful, row["language"], " " * text.startswith(" "))
        text = text.lstrip()
    if text:
        yield TimedWord(start, text)  # such as [inaudible]


def _lines(tables: Tables, pauses: Sequence[StandingPause]) -> list[Line]:
    waiting: dict[str, deque[Row]] = defaultdict(deque)
    for word in tables.get("words", ()):
        waiting[word["speaker"]].append(word)
    lines = []
    for row in tables.get("utterances", ()):
        span = span_of(row)
        if not row["speaker"]:
            lines.append(Line(*span, note=row["text"]))
            continue
        words = list(_words_of(row["text"], span.start, waiting[row["speaker"]]))
        lines.append(Line(*span, speaker=row["speaker"], role=row["role"], words=words))
    silences = (Line(each.start, each.end, note=f"Pause, {each.end - each.start:.1f} s") for each in pauses)
    return sorted([*lines, *silences], key=lambda line: line.start) if lines else []


def doubtful_in(moment: Timed, lines: Sequence[Line]) -> list[str]:
    """Return the runs of a moment's words that the recognizer was unsure of. Its score may rest on one."""
    own = ([word for word in line.words if moment.start <= word.start < moment.end] for line in lines)
    runs = (run for words in own for doubtful, run in groupby(words, lambda word: word.doubtful) if doubtful)
    return ["".join(word.text + word.space for word in run).strip() for run in runs]


def _is_sound(row: Row) -> bool:
    return not row["speaker"] and row["text"] != OFF_THE_RECORD


def _codes(tables: Tables) -> dict[str, list[Row]]:
    """Return the finds of each of the lab's own codes, less those that coders rejected."""
    found = defaultdict(list)
    for row in tables.get("codes", ()):
        if row["review"] != REJECTED:
            found[row["code"]].append(row)
    return found


def _lanes(tables: Tables, moments: Sequence[Moment], pauses: Sequence[StandingPause]) -> Iterator[Json]:
    """Yield the lanes in the form that `timeline.js` draws."""
    for speaker in tables.get("speakers", ()):
        name, role = speaker["speaker"], speaker["role"]
        yield {
            "name": f"{name}, {role}",
            "kind": role,
            "spans": [span_of(turn) for turn in tables["turns"] if turn["speaker"] == name],
            "speaker": name,
            "companion": speaker["companion"] == "true",
        }
    for name, kind, spans in (
        ("Pauses", "quiet", [Span(each.start, each.end) for each in pauses if each.review != ACCEPTED]),
        ("Confirmed pauses", "confirmed", [Span(each.start, each.end) for each in pauses if each.review == ACCEPTED]),
        ("Empathy score", "score", [(*span_of(row), float(row["score"])) for row in tables.get("segments", ())]),
        ("Suggested moments", "score", [Span(each.start, each.end) for each in moments if not each.confirmed]),
        ("Confirmed moments", "confirmed", [Span(each.start, each.end) for each in moments if each.confirmed]),
        *((code, "score", [span_of(row) for row in rows]) for code, rows in _codes(tables).items()),
        ("Background", "background", list(map(span_of, tables["background"]))),
        ("Off the record", "warning", off_the_record(tables)),
    ):
        if spans:
            yield {"name": name, "kind": kind, "spans": spans}


def describe(job: Job[Settings], recording: StudyRecording, tables: Tables, visit: Visit) -> Json:
    waveform = (job.folder(recording, "decode") / "waveform.bin").read_bytes() if visit.audio else b""
    pauses = standing_pauses(tables)
    lines = _lines(tables, pauses)
    return {
        "summary": visit.summary,
        "audio": visit.audio,
        "speakers": tables.get("speakers"),
        "moments": [(each, doubtful_in(each, lines)) for each in (*visit.moments, *visit.runners_up)],
        "pauses": pauses,
        "codes": _codes(tables),
        "background": list(map(span_of, tables["background"])),
        "sounds": [(*span_of(row), row["text"]) for row in tables.get("utterances", ()) if _is_sound(row)],
        "languages": LANGUAGES,
        "lines": lines,
        "data": {
            "id": visit.id,
            "range": [0, max(float(visit.summary["duration"]), 0.01)],
            "waveform": b64encode(waveform).decode(),
            "lanes": list(_lanes(tables, visit.moments, pauses)),
        },
    }
