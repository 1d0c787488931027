"""Whose words the models read, in a visit with an interpreter or more than one language.

clinician    |How are you?|                                        |That is hard.|
interpreter                |¿Cómo está?|             |I am afraid.|               |Es duro.|
patient                                 |Tengo miedo.|
read as      |clinician===|                          |patient=====||clinician====|
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from bedside.core.records import CLINICIAN, INTERPRETER, PATIENT, Turn, Utterance, Word
from bedside.core.spans import middle
from bedside.stages.empathy.features.replies import BACKCHANNEL

UNREAD = "other language"  # in place of the role, for words that the models do not read
ENGLISH = "en"
LEFT_OUT = 0.25  # patients' words for each that the interpreter gives in English, under which a transcript omits theirs


def _readable(utterances: Sequence[Utterance], words: Sequence[Word], language: str, study_language: str) -> list[bool]:
    """Mark the utterances that are mostly in English or, unless an interpreter speaks that, in the study's language."""
    rendered = any(word.role == INTERPRETER and (word.language or language) == ENGLISH for word in words)
    read = {ENGLISH} if rendered else {ENGLISH, study_language}
    words = sorted(words, key=middle)
    times, marked = list(map(middle, words)), []
    for each in utterances:
        near = words[bisect_left(times, each.start) : bisect_right(times, each.end)]
        own = [(word.language or language) in read for word in near if word.speaker == each.speaker]
        marked.append(2 * sum(own) >= len(own))
    return marked


def as_read(
    utterances: Sequence[Utterance], words: Sequence[Word], turns: Sequence[Turn], language: str, study_language: str
) -> list[Utterance]:
    """Return the utterances, with the interpreter's rendering of a patient as that patient's own.

    It is what the interpreter says after a patient and before a clinician goes on. Words in another language wait for
    their rendering, whatever a clinician says meanwhile. A transcript may also leave the patient's words out.
    """
    readable = _readable(utterances, words, language, study_language)
    spoken = [turn for turn in turns if turn.role == PATIENT]  # with or without words
    given = (len(u.text.split()) for u, own in zip(utterances, readable, strict=True) if own and u.role == INTERPRETER)
    left_out = max(len(spoken), sum(word.role == PATIENT for word in words)) < LEFT_OUT * sum(given)
    starts, read = [turn.start for turn in spoken], []
    clinician_began, waiting = -1.0, False
    for each, is_readable in zip(utterances, readable, strict=True):
        last = spoken[index - 1] if (index := bisect_right(starts, each.start)) else None
        if each.role == CLINICIAN and len(each.text.split()) > BACKCHANNEL:
            clinician_began = each.start
        if not is_readable:
            waiting = each.role == PATIENT or (waiting and each.role != INTERPRETER)
            each = each if each.role == INTERPRETER else each._replace(role=UNREAD)
        elif each.role == INTERPRETER and (waiting or left_out or (last and last.start > clinician_began)):
            each, waiting = each._replace(role=PATIENT, speaker=last.speaker if last else each.speaker), False
        read.append(each)
    return read
