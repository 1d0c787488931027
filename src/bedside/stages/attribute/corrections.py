"""Coders' corrections to speakers and lines. The stage and the review apply them with this one code.

A voice is a speaker as they were before any correction. A correction names a voice by when it speaks, so it outlasts a
new diarization. It names a line by its times and its voice. A merge or a new name changes neither, so any correction
can be undone without harm to the others.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import NamedTuple, TypeVar

from bedside.core.files import Json, read_json, write_json
from bedside.core.records import PATIENT, Speaker, Turn, Utterance, Word
from bedside.core.spans import (
    Span,
    duration,
    extent,
    gaps,
    intersection_over_union,
    intersects,
    middle,
    overlap,
    support,
)
from bedside.core.speaker_count import Doubt
from bedside.core.text import tokens
from bedside.core.word_breaks import split_words
from bedside.core.word_timing import OFF_THE_RECORD, guess_margin, spread
from bedside.stages.attribute.roles import likely_companions
from bedside.stages.attribute.utterances import group_words, inaudible, joined

UNCORRECTED = "uncorrected.json"
ROUNDING = 0.011  # seconds by which the times of one line may differ
NAMING_TURNS = 30  # the longest turns of a voice, by which a correction names it

Spans = Sequence[Sequence[float]]
Spoken = TypeVar("Spoken", Word, Turn, Utterance)


class Uncorrected(NamedTuple):
    words: list[Word]
    turns: list[Turn]
    speakers: list[Speaker]
    companion_odds: dict[str, float]  # of those whom the model puts on the patient's side
    timed: bool  # the words are a timed transcript's, whose rows may overlap
    recognized: bool  # the words are a recognizer's, so speech without any is inaudible
    doubts: Sequence[Doubt] = ()  # about the number of people

    def save(self, path: Path) -> None:
        write_json(path, self._asdict())

    @classmethod
    def load(cls, path: Path) -> "Uncorrected":
        stored = read_json(path)
        for name, record in (("words", Word), ("turns", Turn), ("speakers", Speaker), ("doubts", Doubt)):
            stored[name] = [record(*fields) for fields in stored.get(name, ())]
        return cls(**stored)


class Line(NamedTuple):
    utterance: Utterance
    words: list[Word]
    voice: str
    corrected: bool


class _Written(NamedTuple):
    """A line that a coder wrote."""

    voice: str  # whose line it was
    margin: float  # seconds by which its words' times may be out


def _most_heard(spans: Spans, turns: Sequence[Turn]) -> str | None:
    """Return who talks most in some spans. Of two who talk throughout, it is the one whose turns they are."""
    milliseconds, fit = Counter[str](), Counter[str]()
    for span in (Span(*span) for span in spans):
        for turn in (turn for turn in turns if intersects(turn, span)):
            milliseconds[turn.speaker] += round(1000 * overlap(turn, span))
            fit[turn.speaker] += round(1000 * intersection_over_union(turn, span))
    return max(sorted(+milliseconds), key=lambda name: (milliseconds[name], fit[name]), default=None)


def _language(text: str, replaced: Sequence[Word]) -> str:
    """Return the language of the word that a coder kept, or else of most of the line."""
    kept = [word for word in replaced if tokens(word.text) == tokens(text)]
    return mode([word.language for word in kept or replaced] or [""])


def _split(written: Word) -> Iterator[Word]:
    """A correction times what stands between spaces, which in some scripts is several words."""
    return spread([written._replace(text=text) for text in split_words(written.text)], Span(written.start, written.end))


def _timed_words(fix: Json, span: Span, replaced: Sequence[Word]) -> Iterator[list[Word]]:
    """Yield the words of a corrected line, in several parts if an excluded passage divides it.

    A coder who only gave the line to another speaker has not vouched for its words, so their confidence stays.
    """
    if fix.get("other") and replaced and fix["text"] == joined(replaced).text:
        yield list(replaced)
        return
    texts = [part.split() for part in fix["text"].split(OFF_THE_RECORD)]
    parts = [[Word(0, 0, text, language=_language(text, replaced)) for text in part] for part in texts]
    words = [word for part in parts for word in part]
    if (times := fix.get("times")) is None:
        times = list(replaced if len(replaced) == len(words) else spread(words, span))
    remaining = iter(times)
    for part in filter(None, parts):
        timed = (word._replace(start=start, end=end) for word, (start, end, *_) in zip(part, remaining, strict=False))
        yield [word for written in timed for word in _split(written)]


class Corrected:
    """A recording's speakers, words and turns after some corrections."""

    def __init__(self, uncorrected: Uncorrected, corrections: Sequence[Json]) -> None:
        self._uncorrected, self.timed = uncorrected, uncorrected.timed
        # Until the end, these all go by the names of voices.
        self._words, self._turns = list(uncorrected.words), list(uncorrected.turns)
        self._speakers = {each.speaker: each for each in uncorrected.speakers}
        self._merged_into: dict[str, str] = {}
        self._written: dict[int | None, _Written] = {}  # by the `line` of their words
        self._corrected_time: list[Span] = []
        self._lowest_line = min([0, *(word.line or 0 for word in self._words)])
        self._joined_by_name: set[str] = set()  # voices that were named in format 1
        self._given_turns: set[str] = set()  # voices that took over another's
        for number, fix in enumerate(corrections):
            if (voice := self._voice(fix, "speaker")) is None:
                continue  # nobody speaks there any more
            if fix["kind"] == "line":
                self._correct_line(fix, voice)
            elif fix["kind"] == "merge":
                self._merge(voice, self._voice(fix, "other") or voice)
            elif not self._was_for_a_lost_voice(fix, voice, corrections[number:]):
                self._name(fix, self.person(voice))
        self._tell_names_apart()

    def _voice(self, fix: Json, field: str) -> str | None:
        turns = self._turns if fix.get("format_1_speakers") else self._uncorrected.turns
        return _most_heard(fix.get(field) or [], [turn for turn in turns if turn.speaker in self._speakers])

    def _was_for_a_lost_voice(self, fix: Json, voice: str, later: Sequence[Json]) -> bool:
        """A new model may hear a voice that was merged as its target from the start, whose name and role must stay."""
        merges = (each for each in later if each["kind"] == "merge" and each["speaker"] == fix["speaker"])
        return any(self._voice(each, "other") == voice for each in merges)

    def person(self, voice: str) -> str:
        """Return the voice that a voice was merged into, or else itself."""
        return self.person(self._merged_into[voice]) if voice in self._merged_into else voice

    def _merge(self, voice: str, into: str) -> None:
        if self.person(voice) != self.person(into):
            self._given_turns.add(self.person(into))
            self._merged_into[self.person(voice)] = self.person(into)

    def _name(self, fix: Json, voice: str) -> None:
        was = self._speakers[voice].speaker
        if fix["name"]:
            del self._speakers[voice]  # so that those who had a name first come first
            (self._joined_by_name.add if fix.get("format_1_speakers") else self._joined_by_name.discard)(voice)
        companion = fix["companion"] and fix["role"] == PATIENT
        self._speakers[voice] = Speaker(fix["name"] or was, fix["role"], 1.0, "coder", companion)

    def _tell_names_apart(self) -> None:
        """Number a name that two people have, as an undo or a new model can bring about."""
        holders: dict[str, str] = {}
        for voice in [voice for voice in self._speakers if voice not in self._merged_into]:
            speaker = self._speakers[voice]
            if speaker.speaker in holders and voice in self._joined_by_name:
                self._speakers[holders[speaker.speaker]] = speaker
                self._merge(voice, holders[speaker.speaker])
                continue
            name, number = speaker.speaker, 1
            while name in holders:
                name = f"{speaker.speaker} ({(number := number + 1)})"
            holders[name], self._speakers[voice] = voice, speaker._replace(speaker=name)

    def _source(self, word: Word) -> str:
        return self._written[word.line].voice if word.line in self._written else word.speaker

    def margin_of(self, word: Word) -> float:
        """Return the seconds by which the time of a word that a coder wrote may be out."""
        return self._written[word.line].margin if word.line in self._written else 0.0

    def words_of(self, fix: Json) -> list[Word]:
        """Return the words that the correction of a line replaces."""
        span, voice, timed = Span(fix["start"], fix["end"]), self._voice(fix, "speaker"), self.timed
        near = [word for word in self._words if span.start - ROUNDING <= middle(word) <= span.end + ROUNDING]

        def is_theirs(word: Word) -> bool:
            return voice in (word.speaker, self._source(word))

        def has_its_times(words: list[Word]) -> bool:
            return all(abs(own - given) <= ROUNDING for own, given in zip(extent(words), span, strict=True))

        exact = list(filter(has_its_times, group_words(near, timed)))
        if exact := [words for words in exact if is_theirs(words[0])] or exact:
            return exact[min(fix.get("place", 0), len(exact) - 1)]
        # The words have changed since. Only in a timed transcript can another's words have been said at the same time.
        return [word for word in near if span.start <= middle(word) <= span.end and (is_theirs(word) or not timed)]

    def _correct_line(self, fix: Json, voice: str) -> None:
        span, replaced = Span(fix["start"], fix["end"]), self.words_of(fix)
        earlier = next((word for word in replaced if word.line in self._written), None)
        speaker = self._voice(fix, "other") or (earlier.speaker if earlier else voice)
        margin = max((margin for _, _, margin in fix.get("times", ())), default=guess_margin(span))
        # Any word of a timed transcript's row may lie in a passage that was excluded from it.
        off_the_record, parts = self.timed and fix.get("redacted"), []
        for part in () if off_the_record else _timed_words(fix, span, replaced):
            number = self._lowest_line - 1 - len(self._written)
            source = self._source(earlier) if earlier else voice
            self._written[number] = _Written(source, margin)
            parts.append([word._replace(speaker=speaker, line=number) for word in part])
        gone = set(map(id, replaced))  # two words may be equal in every field
        kept = [word for word in self._words if id(word) not in gone]
        first = (n for n, word in enumerate(self._words) if id(word) in gone)
        place = next(first, sum(word.start < span.start for word in kept))
        self._words = kept[:place] + [word for part in parts for word in part] + kept[place:]
        self._corrected_time.append(span)
        if losers := {voice, *(word.speaker for word in replaced)} - ({speaker} if parts else set()):
            self._hand_over(span, losers, [Turn(*extent(part), speaker) for part in parts])

    def _hand_over(self, span: Span, losers: set[str], turns: list[Turn]) -> None:
        rests = ((turn, gaps([span], turn) if turn.speaker in losers else [extent([turn])]) for turn in self._turns)
        self._turns = [turn._replace(start=start, end=end) for turn, rest in rests for start, end in rest] + turns
        self._given_turns |= {turn.speaker for turn in turns}

    @cached_property
    def speakers(self) -> dict[str, Speaker]:
        """Return the people by their voices, as they first speak. A voice that says no word is a noise."""
        voices = dict.fromkeys(self.person(word.speaker) for word in sorted(self._words, key=lambda word: word.start))
        people = {voice: self._speakers[voice] for voice in voices}
        guessed = {voice for voice, each in people.items() if each.source == "model"}
        known = any(each.role == PATIENT and not each.companion for v, each in people.items() if v not in guessed)
        odds = {voice: odds for voice, odds in self._uncorrected.companion_odds.items() if voice in guessed}
        return people | {voice: people[voice]._replace(companion=True) for voice in likely_companions(odds, known)}

    def doubts(self) -> list[Doubt]:
        """Return the doubts about the count that no coder has settled, by a merge or by saying who the speaker is."""
        people = self.speakers
        return [
            doubt._replace(speaker=speaker.speaker, other=people[other].speaker if other else "")
            for doubt in self._uncorrected.doubts
            if (speaker := people.get(doubt.speaker)) and speaker.source != "coder"
            if (other := self.person(doubt.other)) in {"", *people} - {doubt.speaker}
        ]

    def _named(self, records: Iterable[Spoken]) -> list[Spoken]:
        people = ((each, self.speakers.get(self.person(each.speaker))) for each in records)
        return [each._replace(speaker=who.speaker, role=who.role) for each, who in people if who]

    def words(self) -> list[Word]:
        return sorted(self._named(self._words), key=lambda word: word.start)

    def turns(self) -> list[Turn]:
        """Nobody overlaps themselves, so the turns of someone who was given others' are joined where they touch."""
        given = sorted(set(map(self.person, self._given_turns)))
        turns = [turn for turn in self._turns if self.person(turn.speaker) not in given]
        for voice in given:
            turns += [Turn(*span, voice) for span in support(t for t in self._turns if self.person(t.speaker) == voice)]
        return sorted(self._named(turns), key=lambda turn: turn.start)

    def lines(self) -> list[Line]:
        lines, position = [], 0
        for words in group_words(self._named(self._words), self.timed):
            first = self._words[position]
            lines.append(Line(joined(words), words, self._source(first), first.line in self._written))
            position += len(words)
        return sorted(lines, key=lambda line: line.utterance.start)

    def inaudible(self) -> list[Line]:
        found = inaudible(self._turns, self._words, self._corrected_time) if self._uncorrected.recognized else []
        lines = (Line(named, [], each.speaker, False) for each in found for named in self._named([each]))
        return sorted(lines, key=lambda line: line.utterance.start)

    def naming_turns(self) -> dict[str, list[Span]]:
        """Return, for each voice, the spans by which a correction names it."""
        longest = sorted(self._uncorrected.turns, key=duration, reverse=True)
        return {
            voice: [Span(turn.start, turn.end) for turn in longest if turn.speaker == voice][:NAMING_TURNS]
            for voice in self._speakers
        }

    def name_at(self, fix: Json, field: str, *, merged: bool = True) -> str | None:
        """Return today's name of the speaker in one of a correction's fields."""
        voice = self._voice(fix, field)
        return None if voice is None else self._speakers[self.person(voice) if merged else voice].speaker
