"""The columns of each table, with their meanings: the data dictionary."""

from collections.abc import Iterator
from typing import NamedTuple

from bedside.core.files import Json
from bedside.core.records import INTERPRETER, ROLES

ESTIMATED_TIMES, INTERRUPTED, OTHER_LANGUAGE = "estimated times", "interrupted", "other language"
NOT_ENGLISH, DOUBTFUL_SPEAKERS = "not English", "doubtful speakers"
HARMLESS = (ESTIMATED_TIMES, INTERRUPTED, OTHER_LANGUAGE, INTERPRETER)  # flags that cast no doubt on what is measured


def code_column(code: str, measure: str = "estimated") -> str:
    """Name a code's column of `recordings.csv`. Its estimated count is empty unless its model read the recording."""
    return f"code_{code}_{measure}"


class Column(NamedTuple):
    """A unit of `text` or `name` marks a column that may identify someone."""

    unit: str
    meaning: str


def _columns(**described: tuple[str, str]) -> dict[str, Column]:
    return {name: Column(*pair) for name, pair in described.items()}


_SPAN = _columns(
    start=("seconds", "Start, on the original recording's clock"), end=("seconds", "End, on the same clock")
)
_WHO = _columns(
    speaker=("name", "Who speaks; unique within the recording"),
    role=("category", "clinician, patient or interpreter; family and friends count as patient"),
)
_FOLD = _columns(out_of_fold=("true/false", "A labelled recording was scored by a model that never saw it"))
_REVIEW = _columns(
    review=("category", "From labels and verdicts: accepted, rejected, unsure or disputed; empty if nobody judged it")
)
_FINER = _columns(
    review_expression=("category", "Coders' code for the opportunity, such as named; or disputed"),
    review_reply_type=("category", "Coders' finer code for the reply, such as naming; or disputed"),
)
_CODES = _columns(
    codes=("category", "The codes that models trained on coders' examples give it, separated by semicolons")
)
TALK = _columns(
    talk_time=("seconds", "Time spent speaking"),
    talk_share=("share", "Talk time over that of both sides, which leaves out an interpreter's"),
    turns=("count", "Times that they took the floor; a remark that ends inside another's turn does not take it"),
    words=("count", "Words said"),
    word_share=("share", "Words over those of both sides"),
    words_per_minute=("per minute", "Words over talk time"),
    overlaps=("count", "Times that they started while someone else spoke"),
    response_delay=(
        "seconds",
        "Median time from the last speaker's end to taking the floor; negative for interrupting",
    ),
)
PAUSES = _columns(
    pauses=("count", "Pauses that the model found or, without audio, gaps between exactly timed turns"),
    pauses_per_minute=("per minute", "Those, for each analysed minute outside interruptions"),
    pause_time=("seconds", "Their total length"),
    median_pause=("seconds", "Their median length"),
)
EMPATHY = _columns(
    estimated_opportunities=("count", "Empathic opportunities that the model scores at the threshold or above"),
    estimated_share_answered=("share", "Of those, the share whose response_score is 0.5 or more"),
    opportunity_threshold=("probability", "The threshold, empathy.threshold"),
    max_empathy_score=("probability", "The highest score of any segment"),
)

COLUMNS = {
    "recordings": _columns(
        status=("category", "ok or failed"),
        message=("text", "Why it failed"),
        duration=("seconds", "Length; without audio, the end of the last turn, which may be an estimate"),
        analysed_duration=("seconds", "Time between start and end, less what is damaged, muted or excluded"),
        flags=("category", "What to know before trusting its results, separated by semicolons"),
        same_as=("text", "For a duplicate, another recording with the same file"),
        speakers=("count", "People who speak"),
        speech_to_noise=("decibels", "How far speech stands over the room's sound"),
        background_time=("seconds", "Speech that was set aside as not the conversation's"),
        interruption_time=("seconds", "Ringing or music, as when a call is on hold"),
        inaudible_time=("seconds", "Speech that got no words"),
        doubtful_word_share=("share", "Recognized words of which the recognizer is unsure"),
        speaker_doubt=("text", "Why the number of people may be wrong"),
        main_language=("category", "The code of the language that is spoken most"),
        other_languages=("category", "The codes of any others, separated by semicolons"),
        other_language_share=("share", "Speech in those; of a supplied transcript, its words"),
        other_language_time=("seconds", "Recognized speech in those"),
        interpreter_talk_time=("seconds", "Time that an interpreter spoke, which counts for neither side"),
        interpreter_words=("count", "Words that an interpreter said"),
    )
    | {
        f"{role}_{name}": Column(unit, f"{role.title()}'s side: {m[0].lower()}{m[1:]}")
        for name, (unit, m) in TALK.items()
        for role in ROLES
    }
    | PAUSES
    | EMPATHY
    | _columns(
        confirmed_pauses=("count", "Pauses that coders accepted or labelled; empty if nothing was coded"),
        coded_time_pauses=("seconds", "Analysed time that was coded in full for pauses; 0 if only finds were judged"),
        confirmed_opportunities=("count", "Opportunities that coders accepted or labelled; empty if nothing was coded"),
        confirmed_answered=("count", "Of those, the ones whose reply coders called empathic"),
        confirmed_missed=("count", "Of those, the ones whose reply coders called missed"),
        coded_time_empathy=("seconds", "Analysed time that was coded in full for empathy; 0 if only finds were judged"),
        pause_model=("category", "Which model found the pauses: starter, trained or named; or transcript"),
        empathy_model=("category", "Which model scored empathy: starter, trained or named"),
    ),
    "turns": _SPAN | _WHO,
    "words": _SPAN
    | _WHO
    | _columns(
        word=("text", "The word, with its punctuation"),
        confidence=("score", "How sure the recognizer is of it, from 0 to 1; empty for a typed word"),
        language=("category", "The code of its language"),
    ),
    "utterances": _SPAN
    | _WHO
    | _columns(
        text=(
            "text",
            "What was said; [inaudible] for speech that got no words; with no speaker, [off the record] or a sound "
            "such as [cough]",
        )
    ),
    "speakers": _WHO
    | _columns(
        role_confidence=("score", "From 0.5 to 1; not a calibrated probability"),
        role_source=("category", "What gave the role: transcript, model or coder"),
        companion=("true/false", "Likely to be the patient's family or friend"),
    )
    | TALK
    | _columns(may_be=("name", "Another speaker who may be the same person")),
    "pauses": _SPAN
    | _columns(
        duration=("seconds", "Length"),
        probability=("probability", "The model's mean over it that nobody speaks"),
    )
    | _FOLD
    | _columns(
        speaker_before=("name", "Who spoke last before it"),
        role_before=("category", "Their role"),
        speaker_after=("name", "Who spoke first after it"),
        role_after=("category", "Their role"),
        after_emotion=("true/false", "It follows an estimated opportunity, or the reply to one; unvalidated"),
        after_invitation=("true/false", "It follows a clinician's question about feelings or values; unvalidated"),
    )
    | _REVIEW
    | _columns(
        review_code=("category", "The type that coders gave it, or disputed"),
        source=("category", "audio, or transcript for a gap between exactly timed turns"),
        sounds=("category", "What is heard in it: cough, breath, laugh, cry or sound, separated by semicolons"),
    )
    | _CODES,
    "segments": _SPAN | _columns(score=("probability", "That it holds part of an empathic interaction")) | _FOLD,
    "moments": _SPAN
    | _columns(
        score=("probability", "That the patient's words are an empathic opportunity"),
        expression=("category", "named (the feeling is said) or hinted (it is only conveyed)"),
        response_score=("probability", "That the reply was a continuer, which counts as empathic"),
        reply_type=(
            "category",
            "A continuer: naming, understanding, respecting, supporting, exploring, wishing or silence; "
            "or a terminator: information, topic_change, reassurance, dismissal or none",
        ),
        reply_start=("seconds", "When the reply, or the held silence, starts"),
        reply_end=("seconds", "When it ends"),
        delay=("seconds", "From the patient's last word to the reply"),
        speaker=("name", "Who showed the feeling"),
        patient_words=("text", "What they said"),
        reply=("text", "What the clinician said next"),
    )
    | _FOLD
    | _REVIEW
    | _columns(review_code=("category", "Coders' code for the reply: empathic, missed or disputed"))
    | _FINER
    | _CODES,
    "codes": _SPAN
    | _columns(
        code=("category", "A code of the codebook that its model finds here"),
        applies_to=(
            "category",
            "passage; or opportunity, reply or pause, for a row of moments or pauses with these times",
        ),
        score=("score", "From 0.5, the model's threshold, to 1; not a calibrated probability"),
        text=("text", "What was said in a passage; empty for the other kinds"),
    )
    | _FOLD
    | _REVIEW
    | _columns(review_code=("category", "The code of the same kind that coders gave that moment or pause")),
    "background": _SPAN,
    "reviewed": _SPAN
    | _columns(task=("category", "empathy, pauses, or the name of a passage code"))
    | _REVIEW
    | _columns(
        review_code=("category", "For empathy, empathic or missed; for a pause, its type; disputed if they differ"),
        origin=(
            "category",
            "How it came up: label (in a file), candidate (the model's), search, added (by a coder) or window (random)",
        ),
        coders=("text", "Who judged it, separated by semicolons"),
        blind=("true/false", "Every verdict on it was given blind; empty if that was not recorded"),
    )
    | _FINER,
}


def dictionary(tables: dict[str, dict[str, Column]]) -> Iterator[Json]:
    for table, columns in tables.items():
        for name, column in ({"recording": Column("name", "The recording's name")} | columns).items():
            yield {"table": table, "column": name} | column._asdict()
