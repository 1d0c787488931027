"""What is read and checked before any work."""

import numpy as np
import pytest
from support import RATE, write_csv, write_wav

from bedside.cli import messages
from bedside.core.errors import InputError
from bedside.core.files import write_json
from bedside.readers.recordings import Recording
from bedside.workflow.identity import Identity
from bedside.workflow.plan import Execution, make_plan
from bedside.workflow.settings import from_options, load_settings
from bedside.workflow.study import Member, duplicates

UNTIMED = "Date: 3 May\n\nDoctor: Any pain?\nPatient: A little.\nDoctor: Where is it?\nPatient: Here.\n"


def plan(source, *settings):
    folder = source.parent
    given = [f"recordings={source}", f"out={folder / 'out'}", f"cache={folder / 'cache'}", *settings]
    return make_plan(load_settings(from_options(given)), Execution())


@pytest.fixture
def visit(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/visit.txt").write_text(UNTIMED)
    return tmp_path / "in/visit.txt"


def test_a_transcript_or_a_folder_of_them_is_a_study(visit):
    (visit.parent / "~$visit.docx").write_text("Word's lock")
    for source in (visit, visit.parent):
        planned = plan(source)
        assert list(messages.transcripts(planned)) == [
            "visit: visit.txt has 4 turns (Doctor: 2, Patient: 2) and no times, so times are estimated."
        ]
        assert "visit.txt: the 1 line(s) before the first turn" in list(messages.opening(planned))[-1]
    write_wav(visit.parent / "a.wav", np.zeros(RATE))
    assert [member.recording.name for member in plan(visit.parent).members] == ["a"]


def test_times_are_refused_where_nothing_has_any(visit):
    with pytest.raises(InputError, match="start and end of v cannot be found"):
        plan(write_csv(visit.with_name("s.csv"), "recording,transcript,start", [("v", visit.name, 1)]))
    labels = write_csv(visit.with_name("l.csv"), "recording,start,end,label", [("visit", 100, 200, "empathy")])
    with pytest.raises(InputError, match="labels visit, where a time cannot be found"):
        plan(visit, f"labels.empathy={labels}")


def test_parts_add_up_and_only_given_times_are_checked_against_them(tmp_path):
    for name, seconds in (("a", 10), ("b", 20)):
        write_wav(tmp_path / f"{name}.wav", np.zeros(seconds * RATE))
    write_csv(tmp_path / "t.csv", "start,speaker,text", [(0, "D", "Any pain?"), (28, "P", "no " * 100)])
    sheet = write_csv(tmp_path / "s.csv", "recording,audio,transcript", [("v", "a.wav; b.wav", "t.csv")])
    (member,) = plan(sheet).members
    assert (member.seconds, member.is_timed, len(set(member.fingerprints))) == (30, False, 3)
    with pytest.raises(InputError, match=r"t\.csv runs to 28 s, but a\.wav lasts 10 s"):
        plan(write_csv(sheet, "recording,audio,transcript", [("v", "a.wav", "t.csv")]))


@pytest.mark.parametrize(
    ("model", "language", "message"),
    [
        ("openai/whisper-small", "english", "For English, write en"),
        ("openai/whisper-small.en", "de", "does not know German. Set asr.model"),
        ("openai/whisper-small", "yue", "does not know Cantonese"),
        ("{}/own", "de", "does not know German"),
    ],
)
def test_a_language_that_the_model_lacks_is_refused(visit, tmp_path, model, language, message):
    (tmp_path / "own").mkdir()
    write_json(tmp_path / "own/config.json", {"vocab_size": 51864})
    with pytest.raises(InputError, match=message):
        plan(visit, f"asr.model={model.format(tmp_path)}", f"asr.language={language}")
    assert plan(visit, "asr.model=openai/whisper-large-v3-turbo", "asr.language=yue").members


def test_only_pauses_trains_the_same_pause_model(tmp_path):
    write_csv(tmp_path / "t.csv", "start,end,speaker,text", [(0, 1, "doctor", "Pain?"), (4, 5, "patient", "No.")])
    for number, name in enumerate("abc"):
        write_wav(tmp_path / f"{name}.wav", np.zeros((6 + number) * RATE))
    listed = [("a", "a.wav", "t.csv"), ("b", "b.wav", ""), ("c", "c.wav", "")]
    sheet = write_csv(tmp_path / "s.csv", "recording,audio,transcript", listed)
    rows = [(name, *label, "Ana") for name in "abc" for label in ((1, 4, "pause"), (4, 5, "speech"))]
    labels = f"labels.pauses={write_csv(tmp_path / 'l.csv', 'recording,start,end,label,Rater', rows)}"
    Identity.load(tmp_path / "out").save(tmp_path / "out")  # so that both plans give the same ids
    whole, only = plan(sheet, labels), plan(sheet, labels, "only=pauses")
    assert whole.trains_roles
    assert whole.detectors["pauses"].training == only.detectors["pauses"].training
    assert "l.csv: these columns are ignored: Rater." in list(messages.opening(whole))[-1]


def test_visits_that_were_cut_from_one_file_are_duplicates_only_if_they_overlap():
    parts = {"a": (None, 60), "b": (60, 120), "c": (100, None), "d": (110, 115)}
    members = [Member(Recording(name, {}, None, *part), name, 200, None, ["hash"], []) for name, part in parts.items()]
    members.append(Member(Recording("e", {}), "e", 200, None, ["another"], []))
    assert duplicates(members) == {"b": "c", "c": "b", "d": "b"}
