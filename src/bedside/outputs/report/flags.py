"""What each flag means for a reader, and what to do about it."""

from typing import NamedTuple

from bedside.core.records import INTERPRETER
from bedside.outputs.findings import Row
from bedside.outputs.tables.columns import DOUBTFUL_SPEAKERS, ESTIMATED_TIMES, INTERRUPTED, NOT_ENGLISH, OTHER_LANGUAGE

DUPLICATE = "duplicate"
ADVICE = {
    "damaged": "Part of the file is unreadable. Copy it from the recorder again.",
    "muted": "The sound drops out. Listen for what is missing.",
    "clipped": "It is distorted. Check the words, and record at a lower level.",
    "noisy": "Words and speakers may be wrong. Check them against the sound.",
    "background talk": "Much speech was set aside. Listen to it, and restore what belongs.",
    "inaudible": "Much speech got no words. Correct it, or supply a transcript.",
    OTHER_LANGUAGE: "Some speech is in another language, which is not searched for empathy. Check those words.",
    NOT_ENGLISH: (
        "No empathy model knows its language, so those measures are empty. "
        "Check the roles, an interpreter's too, and code by hand."
    ),
    INTERPRETER: "An interpreter speaks, and counts for neither side. Feelings are found in their English.",
    DOUBTFUL_SPEAKERS: "{speaker_doubt} Listen, then merge them in the review, or give their number in the sheet.",
    "no speech": "Nobody speaks. Check that this is the right file.",
    "one role": "Only one side speaks. Check the speakers' roles.",
    ESTIMATED_TIMES: "Times are estimated from the words, so measures of time are empty. Add the audio to get them.",
    INTERRUPTED: "There is ringing or music. That time is no pause, and is left out of the pause rate.",
    DUPLICATE: "It is the same file as {same_as}. Remove one of them.",
}
GENERAL_ADVICE = "Listen before you rely on it."


class Flag(NamedTuple):
    name: str
    advice: str


def flags_of(summary: Row) -> list[Flag]:
    names = filter(None, summary["flags"].split(";"))
    return [Flag(name, ADVICE.get(name, GENERAL_ADVICE).format_map(summary)) for name in names]
