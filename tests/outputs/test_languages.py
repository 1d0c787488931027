from collections import deque

import pytest
from support import rows, run, write_csv

from bedside.core.errors import InputError
from bedside.core.records import Word
from bedside.core.spans import Span
from bedside.outputs.report.recording import Line as ShownLine
from bedside.outputs.report.recording import TimedWord, _words_of, doubtful_in
from bedside.outputs.tables.languages import is_readable, language_measures
from bedside.readers.recordings import find_recordings
from bedside.readers.tables import Problems
from bedside.readers.transcripts import Line
from bedside.stages.transcript.languages import languages_of

SPANISH = [
    ("Doctor", "Buenos días, señora. ¿Cómo se ha sentido desde la última consulta?"),
    ("Patient", "Tengo mucho miedo, doctora. No sé qué va a pasar con mis hijos."),
    ("Doctor", "Lo siento mucho. Cuénteme qué es lo que más le preocupa."),
    ("Patient", "Sí."),
]
INTERPRETED = [
    ("Doctor", "How have you been feeling since the scan?"),
    ("Interpreter", "¿Cómo se ha sentido desde el escáner?"),
    ("Patient", "Tengo mucho miedo de morir. No puedo dormir por las noches."),
    ("Interpreter", "I am very frightened of dying. I cannot sleep at night."),
    ("Doctor", "That sounds so frightening. I am here with you."),
    ("Interpreter", "Eso suena muy aterrador. Estoy aquí con usted."),
]


def lines(turns):
    return [Line(None, None, *turn) for turn in turns]


def test_a_short_turn_is_in_its_speakers_language_and_fillers_are_not_portuguese():
    assert languages_of(lines(SPANISH), "en") == ["es"] * 4
    assert languages_of(lines(SPANISH), "es") == [""] * 4
    assert languages_of(lines(INTERPRETED), "en") == ["", "es", "es", "", "", "es"]
    english_doctor = [("Doctor", INTERPRETED[0][1])] * 9 + [
        SPANISH[1],
        ("Doctor", "Lo siento mucho, de verdad que lo siento."),
    ]
    assert languages_of(lines(english_doctor), "en")[-3:] == ["", "es", "es"]
    english = ["Um, no, no pain.", "It started last week, when I was walking the dog.", "Um no chills.", "\x00"]
    assert languages_of(lines(("Patient", text) for text in english), "en") == [""] * 4


def test_languages_are_listed_by_how_much_is_said():
    found = language_measures({"zh": 10, "en": 60, "es": 30, "fr": 0}, in_seconds=True)
    assert found == {
        "main_language": "en",
        "other_languages": "es;zh",
        "other_language_share": pytest.approx(0.4),
        "other_language_time": 40,
    }


@pytest.mark.parametrize(
    ("spanish", "rendered", "readable"), [(2, 0, True), (3, 0, False), (10, 9, True), (10, 2, False)]
)
def test_a_patient_is_readable_in_english_or_through_an_interpreter(spanish, rendered, readable):
    def said(count, role, language=""):
        return [Word(0, 1, "x", role=role, language=language)] * count

    words = said(spanish, "patient", "es") + said(10 - spanish, "patient") + said(rendered, "interpreter")
    assert is_readable(words + said(10, "clinician"), "en", {"en"}) == readable


def test_the_sheet_takes_a_languages_name_or_code(tmp_path):
    (tmp_path / "a.wav").touch()
    written = {
        "es": "es",
        "Spanish": "es",
        "ES-mx": "es",
        "English / Spanish": "en",
        "Haitian Creole": "ht",
        "NA": None,
    }
    sheet = write_csv(tmp_path / "s.csv", "recording,audio,Language", [(f"r{x}", "a.wav", x) for x in written])
    assert [each.language for each in find_recordings(sheet, Problems())[0]] == list(written.values())
    find_recordings(write_csv(sheet, "recording,audio,language", [("a", "a.wav", "Spanich")]), problems := Problems())
    with pytest.raises(InputError, match=r"row 2: language: .*For Spanish, write es"):
        problems.check()


def test_a_page_finds_the_words_of_a_line_that_has_no_spaces():
    words = ["我", "很", "害怕。", "OK", "next"]
    waiting = deque(
        {"start": n, "end": n, "word": w, "confidence": n / 4, "language": "zh"} for n, w in enumerate(words)
    )
    found = [(each.start, each.text + each.space) for each in _words_of("我很害怕。 OK", 0, waiting)]
    assert found == [(0, "我"), (1, "很"), (2, "害怕。 "), (3, "OK")]


def test_a_moment_lists_its_own_doubtful_words_in_runs():
    said = ["Oliver,", "I", "am", "glad", "to", "hear", "that.", "Good"]
    words = [TimedWord(n, text, doubtful=n in (0, 3, 4, 6, 7)) for n, text in enumerate(said)]
    assert doubtful_in(Span(1, 7), [ShownLine(0, 8, words=words), ShownLine(2, 3, note="Pause")]) == [
        "glad to",
        "that.",
    ]


def test_empathy_is_empty_in_an_unknown_language_and_found_through_an_interpreter(models, tmp_path):
    for name, turns in (("spanish", SPANISH), ("interpreted", INTERPRETED)):
        timed = [(5 * n, 5 * n + 4.5, *turn) for n, turn in enumerate(turns)]
        write_csv(tmp_path / f"in/{name}.csv", "start,end,speaker,text", timed)
    unnamed = [(5 * n, 5 * n + 4.5, "AB"[n % 2], text) for n, (_, text) in enumerate(SPANISH)]
    write_csv(tmp_path / "in/unnamed.csv", "start,end,speaker,text", unnamed)
    listed = [(name, f"in/{name}.csv", "es" * (name == "unnamed")) for name in ("interpreted", "spanish", "unnamed")]
    run(write_csv(tmp_path / "s.csv", "recording,transcript,language", listed), out := tmp_path / "out")
    interpreted, spanish, _ = rows(out / "recordings.csv")
    # That an English study trains role models does not make them read the language that the sheet gives.
    guessed = [(row["role"], row["role_confidence"]) for row in rows(out / "speakers.csv")[-2:]]
    assert guessed == [("clinician", "0.5"), ("patient", "0.5")]
    assert (spanish["flags"], spanish["main_language"]) == ("other language;not English", "es")
    assert (spanish["estimated_opportunities"], spanish["estimated_share_answered"]) == ("", "")
    assert interpreted["flags"] == "interpreter;other language"
    assert (float(interpreted["patient_talk_share"]), interpreted["interpreter_talk_time"]) == (0.333333, "13.5")
    assert (interpreted["estimated_opportunities"], interpreted["estimated_share_answered"]) == ("1", "1.0")
    assert [row["recording"] for row in rows(out / "moments.csv")] == ["interpreted"]
