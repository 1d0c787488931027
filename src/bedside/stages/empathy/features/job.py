"""Writes `segments.json`, `passages.json`, `sentences.json`, `replies.json`, and their features in `features.npz`."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from bedside.core.frames import Array, runs
from bedside.core.job import Job
from bedside.core.layout import INTERRUPTIONS
from bedside.core.quality import Quality
from bedside.core.records import CLINICIAN, Segment, Turn, Utterance, Word, load, save
from bedside.core.spans import Span, Timed, gaps
from bedside.core.speech import STEP, Speech
from bedside.stages.empathy.features import lexicons
from bedside.stages.empathy.features.cutting import cut
from bedside.stages.empathy.features.describing import describe
from bedside.stages.empathy.features.empathy_encoder import EmpathyEncoder
from bedside.stages.empathy.features.encoder import SentenceEncoder
from bedside.stages.empathy.features.interpreting import UNREAD, as_read
from bedside.stages.empathy.features.passages import to_passages
from bedside.stages.empathy.features.replies import find_silences

# A worker runs many jobs, and opens each model once.
_empathy_encoder, _sentence_encoder = cache(EmpathyEncoder), cache(SentenceEncoder)


class Settings(NamedTuple):
    segment_seconds: float
    language: str  # of the recording
    study_language: str  # which a model that the lab trains may know


def _word_counts(job: Job[object], segments: list[Segment]) -> dict[str, Array]:
    if "dictionary" in job.inputs:
        from bedside.readers.dictionary import read_dictionary

        dictionary = lexicons.users_dictionary(read_dictionary(job.inputs["dictionary"]))
    else:
        dictionary = lexicons.open_dictionary()
    features = {}
    for name, lexicon, skip in (("dictionary", dictionary, 0), ("empath", lexicons.empath(), 2)):
        rows = [lexicon.describe(text)[skip:] for each in segments for text in (each.clinician, each.patient)]
        features[name] = np.array(rows, np.float32).reshape(len(segments), 2 * (len(lexicon.names) + 2 - skip))
    return features


def _notes(job: Job[object], utterances: Sequence[Utterance]) -> Iterator[Utterance]:
    """Yield the transcriber's notes, under the name and role that their speaker was given in the end."""
    for note in (
        load(job.inputs["read_transcript"] / "notes.json", Utterance) if "read_transcript" in job.inputs else ()
    ):
        around = [each for each in utterances if each.start <= note.start <= each.end and note.start == note.end]
        if speakers := [each for each in [*around, *utterances] if each.speaker == note.speaker] or around:
            yield note._replace(speaker=speakers[0].speaker, role=speakers[0].role)
        elif note.role:
            yield note


def _speech(job: Job[object], utterances: Sequence[Utterance]) -> tuple[Sequence[Timed], list[Span]]:
    """Return when someone speaks, from the audio if there is any, and the stretches that were not analysed."""
    removed = load(job.inputs["read_transcript"] / "removed.json", Span) if "read_transcript" in job.inputs else []
    if "decode" not in job.inputs:
        return utterances, removed
    quality = Quality.load(job.inputs["decode"])
    speech = runs(Speech.load(job.inputs["detect_speech"]).spoken > 0, STEP)
    interruptions = load(job.inputs["detect_speech"] / INTERRUPTIONS, Span)
    return speech, [*gaps(quality.audible, quality.analysed), *interruptions, *removed]


def run(job: Job[Settings]) -> None:
    folder = job.inputs["attribute"]
    utterances, turns = load(folder / "utterances.json", Utterance), load(folder / "turns.json", Turn)
    words = load(folder / "words.json", Word)
    read = as_read(utterances, words, turns, job.settings.language, job.settings.study_language)
    notes, (speech, unanalysed) = list(_notes(job, utterances)), _speech(job, utterances)
    segments, (passages, sentences) = cut(read, job.settings.segment_seconds), to_passages(read, notes)
    silences, encoder = find_silences(speech, unanalysed, notes), _empathy_encoder(job.inputs["empathy_encoder"])
    # A reply in another language cannot be judged, and what follows it is not the reply.
    unanalysed += [
        Span(a.start, a.end) for a, b in zip(utterances, read, strict=True) if (a.role, b.role) == (CLINICIAN, UNREAD)
    ]
    replies, features = describe(passages, sentences, silences, unanalysed, encoder)
    features["meaning"] = _sentence_encoder(job.inputs["encoder"]).encode([each.plain for each in sentences])
    features |= _word_counts(job, segments)
    if "decode" in job.inputs:
        from bedside.core.audio import Audio
        from bedside.stages.empathy.features import prosody

        features["voice"] = prosody.describe(prosody.contours(Audio(job.inputs["decode"])), utterances, segments)
    np.savez(job.out / "features.npz", allow_pickle=False, **features)
    for name, records in (
        ("segments", segments),
        ("passages", passages),
        ("sentences", sentences),
        ("replies", replies),
    ):
        save(job.out / f"{name}.json", records)
