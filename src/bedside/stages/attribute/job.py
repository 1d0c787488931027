"""Writes `words.json`, `utterances.json`, `turns.json`, `speakers.json` and `inaudible.json`, all with roles.

`doubts.json` names the speakers who may have been miscounted.
`uncorrected.json` holds what they were before coders' corrections, for the review to show new ones at once.
"""

from collections import Counter
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from bedside.core.files import Json
from bedside.core.job import Job
from bedside.core.records import CLINICIAN, PATIENT, Speaker, Turn, Word, load, save
from bedside.core.spans import extent
from bedside.core.speaker_count import DOUBTS, PAIRS, Doubt, Pair
from bedside.core.speech import SPLIT, Speech, Voices
from bedside.readers.names import is_companion, may_be_interviewer, role_of
from bedside.stages.attribute.corrections import UNCORRECTED, Corrected, Uncorrected
from bedside.stages.attribute.counting import Diarization, settle
from bedside.stages.attribute.roles import Reader, RoleModels, Weights, open_pair
from bedside.stages.attribute.speakers import assign

MIN_READABLE = 30  # words, for the role models to judge someone who mostly speaks a language that they do not know
QUESTION_MARKS = ("?", "\uff1f", "\u061f")


class Settings(NamedTuple):
    timed: bool  # by a transcript
    corrections: list[Json]  # coders' decisions on speakers and lines
    weights: Weights | None = None  # unless a transcript names every role
    readable: bool = True  # the role models know the recording's language


def _open_models(job: Job[Settings]) -> RoleModels:
    assert job.settings.weights
    found = (job.inputs["roles"] / name for name in ("background", "in_domain")) if "roles" in job.inputs else ()
    trained = {folder.name: open_pair(folder) for folder in found if folder.is_dir()}
    in_domain = trained.pop("in_domain", None)
    return RoleModels(
        [open_pair(job.inputs["starter"]), *trained.values()], in_domain, **job.settings.weights._asdict()
    )


def _reader(job: Job[Settings]) -> Reader:
    languages = {"en", ""} if job.settings.readable else {"en"}
    return Reader(partial(_open_models, job), job.inputs.get("starter"), languages)


def _diarization(folder: Path) -> Diarization:
    pairs = load(folder / PAIRS, Pair) if (folder / PAIRS).exists() else []
    return Diarization(Voices.load(folder), load(folder / "turns.json", Turn), pairs)


def _by_voice(job: Job[object], words: list[Word], reader: Reader) -> tuple[list[Word], list[Turn], list[Doubt]]:
    speech, folder = Speech.load(job.inputs["detect_speech"]), job.inputs["diarize"]
    finer = _diarization(folder / SPLIT) if (folder / SPLIT).exists() else None
    found, doubts = settle(words, speech, _diarization(folder), finer, reader)
    return assign(words, speech, found.voices, reader), found.turns, doubts


def find_roles(words: list[Word], reader: Reader) -> list[Speaker]:
    """Take each role from the speaker's name, or else from those of their words that the models can read.

    If that finds no clinician, it is whoever asks the most questions in another language.
    """
    speakers, unread = {}, []
    spoken = Counter(word.speaker for word in words)
    read = Counter(word.speaker for word in words if word.language in reader.languages)
    for name, role in {word.speaker: word.role for word in words}.items():
        if may_be_interviewer(name) and len(spoken) == 2 and CLINICIAN not in map(role_of, spoken):
            speakers[name] = Speaker(name, CLINICIAN, 1.0, "transcript")
        elif role := role or role_of(name):
            speakers[name] = Speaker(name, role, 1.0, "transcript", role == PATIENT and is_companion(name))
        elif read[name] >= min(MIN_READABLE, spoken[name] / 2):
            speakers[name] = Speaker(name, *reader.models.judge(reader.said(words, name)), "model")
        else:
            speakers[name] = Speaker(name, PATIENT, 0.5, "model")
            unread.append(name)
    questions = Counter(word.speaker for word in words if word.speaker in unread and word.text.endswith(QUESTION_MARKS))
    if questions and all(each.role != CLINICIAN for each in speakers.values()):
        asker = questions.most_common(1)[0][0]
        speakers[asker] = speakers[asker]._replace(role=CLINICIAN)
    return list(speakers.values())


def _uncorrected(job: Job[Settings]) -> Uncorrected:
    recognized = "read_transcript" not in job.inputs
    words, reader = (
        load(job.inputs["recognize" if recognized else "read_transcript"] / "words.json", Word),
        _reader(job),
    )
    if "diarize" in job.inputs:
        words, turns, doubts = _by_voice(job, words, reader)
    else:
        lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
        turns, doubts = [Turn(*extent(line), line[0].speaker) for line in lines], []
    speakers = find_roles(words, reader)
    guessed = (each.speaker for each in speakers if (each.role, each.source) == (PATIENT, "model"))
    odds = {name: reader.companion_odds(reader.said(words, name)) for name in guessed}
    return Uncorrected(words, turns, speakers, odds, job.settings.timed, recognized, doubts)


def run(job: Job[Settings]) -> None:
    uncorrected = _uncorrected(job)
    uncorrected.save(job.out / UNCORRECTED)
    corrected = Corrected(uncorrected, job.settings.corrections)
    save(job.out / "speakers.json", corrected.speakers.values())
    save(job.out / DOUBTS, corrected.doubts())
    save(job.out / "words.json", corrected.words())
    save(job.out / "utterances.json", (line.utterance for line in corrected.lines()))
    save(job.out / "turns.json", corrected.turns())
    save(job.out / "inaudible.json", (line.utterance for line in corrected.inaudible()))
