"""The columns of each table, after `recording`."""

from bedside.core.records import ROLES
from bedside.tabulate.measures import EMPATHY, PAUSES, TALK

COLUMNS = {
    "recordings": [
        *("status", "message", "duration", "analysed_duration", "flags", "same_as", "speakers"),
        *(f"{role}_{name}" for name in TALK for role in ROLES),
        *PAUSES,
        *EMPATHY,
        *("pause_model", "empathy_model"),
    ],
    "turns": ["start", "end", "speaker", "role"],
    "words": ["start", "end", "speaker", "role", "word"],
    "utterances": ["start", "end", "speaker", "role", "text"],
    "speakers": ["speaker", "role", "role_confidence", "role_source", *TALK],
    "pauses": ["start", "end", "duration", "probability", "out_of_fold"],
    "segments": ["start", "end", "score", "out_of_fold"],
    "moments": ["start", "end", "score", "response_score", "delay", "speaker", "patient_words", "reply", "out_of_fold"],
}
