"""Writes `words.json`, whose words have their speaker, and their role where the name gives it.

`notes.json` has the transcriber's notes, `removed.json` the stretches whose words were left out as off the record,
and `silences.json` the gaps between exactly timed turns.
"""

from dataclasses import dataclass
from typing import NamedTuple

from bedside.core.job import Job
from bedside.core.quality import Quality
from bedside.core.records import Word, load, save
from bedside.core.spans import Span, Timed, gaps, intersects, middle, support
from bedside.core.study import Part
from bedside.core.word_breaks import split_words
from bedside.core.word_timing import spread
from bedside.readers.names import role_of
from bedside.readers.transcripts import Line, Timing, Transcript, load_transcript, spoken
from bedside.stages.transcript.languages import languages_of
from bedside.stages.transcript.notes import timed_notes
from bedside.stages.transcript.timing import align_to
from bedside.stages.transcript.turn_times import limits, possible_spans, silences, span_of

STAMP_ERROR = 1.0  # seconds, as most programs round their time stamps


@dataclass(frozen=True)
class Settings(Part):
    language: str  # the recording's


class Placed(NamedTuple):
    lines: list[Line]
    words: list[Word]
    removed: list[Span]  # the turns that an exclusion takes whole


def _words(number: int, line: Line) -> list[Word]:
    return [Word(0, 0, word, line.speaker, role_of(line.speaker), number) for word in split_words(spoken(line.text))]


def _is_excluded(span: Timed, part: Part) -> bool:
    return any(intersects(span, each) for each in part.excluded)


def _spread_over_turns(transcript: Transcript, part: Part) -> Placed:
    placed = Placed(transcript.estimated(), [], [])
    for number, (line, possible) in enumerate(zip(placed.lines, possible_spans(transcript), strict=True)):
        if _is_excluded(possible, part):
            placed.removed.append(span_of(line))  # the times of its words are guesses, so any of them may lie inside
        else:
            placed.words.extend(spread(_words(number, line), span_of(line)))
    return placed


def _aligned(transcript: Transcript, job: Job[Part]) -> Placed:
    quality, unheard = Quality.load(job.inputs["decode"]), list(job.settings.excluded)
    # A transcript with times is on the recording's clock, and may run beyond the part that is analysed.
    length = quality.analysed.end if transcript.timing is Timing.NONE else quality.duration
    unheard += [] if transcript.timing is Timing.NONE else gaps([quality.analysed], Span(0, length))
    turns = enumerate(zip(transcript.lines, limits(transcript), strict=True))
    inside = ((n, line) for n, (line, limit) in turns if intersects(limit, job.settings.bounds(), STAMP_ERROR))
    words = [word for number, line in inside for word in _words(number, line)]
    recognized = load(job.inputs["recognize"] / "words.json", Word)
    return Placed(transcript.lines, align_to(words, recognized, length, unheard), [])


def run(job: Job[Settings]) -> None:
    transcript, part = load_transcript(job.inputs["transcript"]), job.settings
    placed = _aligned(transcript, job) if "recognize" in job.inputs else _spread_over_turns(transcript, part)
    (start, end), removed = part.bounds(), support([*part.excluded, *placed.removed])

    def is_kept(span: Timed) -> bool:
        return start <= middle(span) <= end and not _is_excluded(span, part)

    languages = languages_of(placed.lines, part.language)
    words = [word._replace(language=languages[word.line or 0]) for word in placed.words if is_kept(word)]
    save(job.out / "words.json", (w._replace(start=max(w.start, start), end=min(w.end, end)) for w in words))
    notes = (note for note in timed_notes(placed.lines, words) if Span(note.start, note.end) not in placed.removed)
    save(job.out / "notes.json", (note for note in notes if is_kept(note)))
    save(job.out / "removed.json", removed)
    save(job.out / "silences.json", silences(transcript, part.bounds(), removed))
