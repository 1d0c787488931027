import pytest

from bedside.core.records import Turn, Utterance, Word
from bedside.stages.empathy.features.interpreting import UNREAD, as_read

ASKS, AFRAID = ("clinician", "How have you been?"), ("interpreter", "I am very afraid.")
SPANISH = ("patient", "Tengo mucho miedo.", "es")


def roles(*said, language="en", study=None):
    utterances = [Utterance(5 * n, 5 * n + 4, role, role, text) for n, (role, text, *_) in enumerate(said)]
    words = [
        Word(*each[:2], word, each.speaker, each.role, language="".join(line[2:]))
        for each, line in zip(utterances, said, strict=True)
        for word in each.text.split()
    ]
    turns = [Turn(*each[:4]) for each in utterances]
    worded = [each for each in utterances if each.text]
    return [each.role for each in as_read(worded, words, turns, language, study or language)]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([ASKS, ("interpreter", "¿Cómo está?", "es"), SPANISH, AFRAID], ["interpreter", UNREAD, "patient"]),
        ([ASKS, SPANISH, ("clinician", "What did she say?"), AFRAID], [UNREAD, "clinician", "patient"]),
        ([ASKS, SPANISH, AFRAID, ("clinician", "Mm."), AFRAID], [UNREAD, "patient", "clinician", "patient"]),
        ([ASKS, AFRAID, ASKS, AFRAID], ["patient", "clinician", "patient"]),  # the patient's words are left out
        ([ASKS, ("patient", ""), AFRAID], ["patient"]),  # or were not transcribed
    ],
)
def test_the_rendering_of_a_patient_is_read_as_theirs_and_their_own_language_is_not(said, expected):
    assert roles(*said)[1:] == expected


def test_the_rendering_of_a_clinicians_reply_is_not_the_patients():
    reply = "You must be so afraid."
    assert roles(SPANISH, AFRAID, ("clinician", reply), ("interpreter", reply))[-1] == "interpreter"


def test_a_recording_in_another_language_is_read_in_it_unless_an_interpreter_speaks_english():
    assert roles(SPANISH[:2], language="es") == ["patient"]
    assert roles(SPANISH[:2], (*AFRAID, "en"), language="es") == [UNREAD, "patient"]


def test_the_sheets_language_does_not_change_which_languages_the_models_read():
    said = [(*ASKS, "en"), ("patient", "I am afraid.", "en"), SPANISH[:2]]
    assert roles(*said, language="es", study="en") == ["clinician", "patient", UNREAD]
