"""Which languages a recording is in, and whether a model can read it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from bedside.core.files import Json
from bedside.core.records import CLINICIAN, INTERPRETER, PATIENT, Utterance, Word
from bedside.readers.notes import is_other_language

FLAGGED_SHARE, FLAGGED_SECONDS = 0.05, 10  # of speech in other languages; either raises the flag
READABLE = 0.75  # of a side's words, for the count of opportunities to stand
TURN_WORDS = 8  # that a turn counts for, if a typist only noted its language


def language_measures(amounts: Mapping[str, float], in_seconds: bool) -> Json:
    """Describe the speech by language, given in seconds, or else in words."""
    if not (total := sum(amounts.values())):
        return {}
    main, *others = sorted(filter(amounts.__getitem__, amounts), key=lambda code: (-amounts[code], code))
    return {
        "main_language": main,
        "other_languages": ";".join(others),
        "other_language_share": float(1 - amounts[main] / total),
        "other_language_time": float(total - amounts[main]) if in_seconds else None,
    }


def untranscribed(notes: Sequence[Utterance], words: Sequence[Word]) -> list[Word]:
    """Return stand-ins for the words of each turn that is only a note, such as `[speaks Punjabi]`."""
    roles = {word.speaker: word.role for word in words}
    turns = (note for note in notes if note.end > note.start and is_other_language(note.text))
    said = (Word(0, 0, "", role=roles.get(note.speaker, note.role or PATIENT), language="und") for note in turns)
    return list(said) * TURN_WORDS


def has_other_language(measures: Json, usual: str) -> bool:
    if not measures:
        return False
    seconds, share = measures["other_language_time"] or 0, measures["other_language_share"]
    return bool(measures["main_language"] != usual or share >= FLAGGED_SHARE or seconds >= FLAGGED_SECONDS)


def is_readable(words: Sequence[Word], usual: str, known: Collection[str]) -> bool:
    """Say whether both sides speak a known language. An interpreter who renders the patient into one will do."""
    said = Counter(word.role for word in words)
    read = Counter(word.role for word in words if (word.language or usual) in known)
    # A rendering has about as many words as its original. With half as many, most of it is missing.
    read[PATIENT] += 3 * read[INTERPRETER] // 2
    return all(read[role] >= READABLE * said[role] for role in (CLINICIAN, PATIENT)) and bool(words or usual in known)
