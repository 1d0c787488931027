import pytest

from bedside.core.records import Speaker, Turn, Word
from bedside.evaluation.engine_metrics import Said, compare_words
from bedside.readers.names import is_companion, role_of
from bedside.readers.transcripts import Line
from bedside.stages.attribute.corrections import Corrected, Uncorrected
from bedside.stages.attribute.job import find_roles
from bedside.stages.attribute.train import fit


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("interpreter", ["Interpreter", "TRANSLATOR", "Intérprete", "Spanish interpreter", "INT", "Int. 2", "Interp"]),
        ("interpreter", ["Daughter (interpreting)", "Patient's interpreter", "Nurse/interpreter", "Dolmetscherin"]),
        ("interpreter", ["Interpreter (for patient)", "interpreter_1", "Traductora", "Interpreter via translator app"]),
        ("patient", ["Patient (via interpreter)", "Patient through the translator", "P (with interpreter)"]),
        ("patient", ["Patient (interpreted)", "Patient (translation)", "Patient via intrepreter"]),
        ("clinician", ["Dr Lee (via interpreter)", "Int Med resident"]),
        (
            "interpreter",
            ["Intrepreter", "Interpeter 2", "Interpretter", "Interperter", "Tranlsator", "中文翻译", "ล่าม"],
        ),
        ("clinician", ["Médica", "Dra. Ruiz", "Enfermero", "Ärztin", "Médecin", "王医生", "看護師", "คุณหมอ", "Врач"]),
        ("patient", ["Paciente", "Patientin", "Paziente", "患者", "病人2", "คนไข้", "ผู้ป่วย", "환자"]),
        (
            "",
            ["Intern", "Interviewer", "I", "Clint", "Interruption", "Interrupter", "Transcriber", "Transplant", "王芳"],
        ),
    ],
)
def test_names_that_are_and_are_not_an_interpreters(role, names):
    assert {name: role_of(name) for name in names} == dict.fromkeys(names, role)
    assert not any(map(is_companion, names))


def test_family_is_known_by_name_in_other_languages():
    assert all(map(is_companion, ["Hija", "Esposo de la paciente", "Tochter", "患者家属", "ญาติ"]))


def test_role_models_learn_nothing_from_an_interpreter(tmp_path):
    said = {"Doctor": "any pain", "Patient": "a little", "Interpreter": "dolor"}
    assert fit([Line(None, None, *each) for each in said.items()], tmp_path)
    assert {path.stem: "dolor" in path.read_text() for path in tmp_path.iterdir()} == {
        "clinician": False,
        "patient": False,
    }


def test_role_error_leaves_out_an_interpreter():
    true = [Said("a", "clinician", "any pain"), Said("b", "interpreter", "it hurts here")]
    counts = compare_words(true, [each._replace(role="clinician") for each in true])
    assert (counts.wrong_role, counts.with_role, counts.aligned) == (0, 2, 5)


def two_voices(*words):
    speakers = [Speaker(name, "patient", 0.9, "model") for name in "ab"]
    return Uncorrected(list(words), [Turn(0, 2, "a"), Turn(4, 5, "b")], speakers, {"a": -2, "b": 3}, False, True)


def test_a_coder_makes_an_interpreter_who_is_no_companion():
    fix = {"kind": "speaker", "speaker": [[0, 2]], "name": "", "role": "interpreter", "companion": True}
    fixed = Corrected(two_voices(Word(0, 2, "Hola.", "a"), Word(4, 5, "Hi.", "b")), [fix])
    assert fixed.speakers["a"] == ("a", "interpreter", 1, "coder", False)
    assert [each.role for each in (*fixed.words(), *fixed.turns())] == ["interpreter", "patient"] * 2


def test_typed_words_have_no_doubt_and_keep_their_language():
    heard = [Word(0, 1, "Me", "a", "", None, 0.9, "es"), Word(1, 2, "huele.", "a", "", None, 0.2, "es")]
    uncorrected = two_voices(*heard, Word(4, 5, "Hi.", "b", confidence=0.7))
    line = {"kind": "line", "start": 0, "end": 2, "speaker": [[0, 2]]}

    def after(**fix):
        return [(word.confidence, word.language) for word in Corrected(uncorrected, [line | fix]).words()]

    assert after(text="Me duele mucho.") == [(None, "es")] * 3 + [(0.7, "")]
    assert after(text="Me huele.", other=[[4, 5]]) == [(0.9, "es"), (0.2, "es"), (0.7, "")]


def test_a_corrected_line_without_spaces_keeps_its_words_apart():
    heard = [Word(0, 1, "我", "a", language="zh"), Word(1, 2, "很好。", "a", language="zh")]
    fix = {"kind": "line", "start": 0, "end": 2, "speaker": [[0, 2]], "text": "我今天害怕。", "times": [[0, 2, 1]]}
    fixed = Corrected(two_voices(*heard), [fix])
    assert [(word.text, word.language) for word in fixed.words()] == [("我", "zh"), ("今天", "zh"), ("害怕。", "zh")]
    assert [line.utterance for line in fixed.lines()] == [(0, 2, "a", "patient", fix["text"])]


def test_english_models_do_not_judge_spanish(reader):
    said = {"a": "No. No me duele. A veces no.", "b": "¿Le duele? ¿Come bien?", "c": "Do you have any allergies?"}
    words = [Word(0, 0, word, who, language="" if who == "c" else "es") for who in said for word in said[who].split()]
    with_english = find_roles(words, reader)
    assert [each.role for each in with_english] == ["patient", "patient", "clinician"]
    spanish = find_roles([word for word in words if word.language], reader)
    assert [(each.role, each.confidence) for each in spanish] == [("patient", 0.5), ("clinician", 0.5)]


@pytest.mark.parametrize(("others", "role"), [(["PAT"], "clinician"), (["PAT", "DOC"], "interpreter")])
def test_int_with_one_other_speaker_is_an_interviewer(others, role, reader):
    words = [Word(0, 0, "Yes.", name, role_of(name)) for name in ("INT", *others)]
    assert find_roles(words, reader)[0].role == role
