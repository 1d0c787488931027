"""Running text, as typists and transcription services set it out."""

import docx
import pytest
from docx.oxml import OxmlElement

from bedside.core.errors import InputError
from bedside.readers.transcripts import Timing, load_transcript, spoken

SAID = ["How is the knee?", "It woke me at 2:15 again.", "Here's my worry: the swelling.", "4:30 is when it's worst."]
WHO = ["Ana Lee", "Bo Ng", "Ana Lee", "Bo Ng"]
TIMES = [3, 9, 14, 65]


def written(form, who=WHO):
    rows = zip(who, TIMES, SAID, strict=True)
    return "".join(
        form.format(n=n, who=name, text=text, ms=f"{t // 60}:{t % 60:02}", hms=f"00:{t // 60:02}:{t % 60:02}")
        for n, (name, t, text) in enumerate(rows, 1)
    )


def load(tmp_path, text, name="t.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return load_transcript(tmp_path / name)


def turns(transcript):
    return [line[2:] for line in transcript.lines]


@pytest.mark.parametrize(
    "form",
    [
        "{who}  {ms}  \n{text}\n\n",  # Otter
        "\n{who}   {ms}\n{text}\n",  # Teams
        "{who}   {ms} {text}\n",
        "{who} ({ms}):\n{text}\n\n",  # Rev
        "{who}: ({ms})\n{text}\n\n",
        "{who}: {hms} {text}\n",
        "{who} [{hms}]: {text}\n\n",  # noScribe
        "{who}: [{hms}] {text}\n\n",
        "[{hms}.0] {who}: {text}\n",  # MAXQDA
        "{hms}.0{who}: {text}\n",
        "#{hms}-0# {who}: {text}\n",
        "{hms}.0\t{who}: {text}\n",  # Bedside
        "[{hms}]\n{who}: {text}\n",
        "{hms}\n{who}: {text}\n",
        "{hms} {who}\n{text}\n",  # Word
        "[{hms}] - {who}\n{text}\n\n",
        "{hms}\t{who}\t{text}\n",
        "{who}\t{hms}\t{text}\n",
        "{who}\n{hms}\n{text}\n\n",
        "{who}\n[{hms}] - {text}\n\n",
        "{n}\t[{hms}] {who}: {text}\n",
        "**{who}** [{ms}]: {text}\n",
    ],
)
def test_layouts_with_starts(tmp_path, form):
    found = load(tmp_path, written(form))
    assert found.lines == list(zip(TIMES, [None] * 4, WHO, SAID, strict=True))
    assert found.timing is Timing.STARTS


@pytest.mark.parametrize(
    "form", ["{who}: {text} #{hms}-0#\n\n", "{who}: {text} [{hms}.0]\n", "{who}:\n{text}\n#{hms}-0#\n\n"]
)
def test_layouts_with_ends(tmp_path, form):
    found = load(tmp_path, written(form))
    assert (turns(found), [line.end for line in found.estimated()]) == (list(zip(WHO, SAID, strict=True)), TIMES)


@pytest.mark.parametrize(
    "form",
    [
        "{who}: {text}\n",
        "{who}:\n{text}\n",
        "{who}\n{text}\n\n",
        "[{who}]: {text}\n",
        "[{who}] {text}\n",
        "{who}\t{text}\n",
        "{who} - {text}\n",
        "**{who}:** {text}\n",
        "0{n}  {who}:   {text}\n",
    ],
)
def test_layouts_without_times(tmp_path, form):
    found = load(tmp_path, written(form))
    assert (turns(found), found.timing) == (list(zip(WHO, SAID, strict=True)), Timing.NONE)


@pytest.mark.parametrize(
    "pair",
    [
        ("Dr Ana de la Cruz", "ACTOR as PATIENT"),
        ("Lee, Ana (she/her)", "15550100199"),
        ("I", "B"),
        ("interviewer", "participant 4"),
        ("Speaker 1", "Unknown Speaker"),
        ("Dr. Lee", "Patient's wife"),
        ("Bo's iPhone", "So Young Kim"),
    ],
)
@pytest.mark.parametrize("form", ["{who}: {text}\n", "{who}  {ms}\n{text}\n\n"])
def test_names_of_any_length(tmp_path, pair, form):
    assert turns(load(tmp_path, written(form, pair * 2))) == list(zip(pair * 2, SAID, strict=True))


@pytest.mark.parametrize(
    "label", ["Plan: Rest it.", "Here's the thing: Rest it.", "Ibuprofen: two a day.", "I said: No."]
)
def test_a_heading_or_a_phrase_is_no_speaker(tmp_path, label):
    found = load(tmp_path, f"D: Well.\n{label}\nP: Fine.\nD: Good.\n{label}\nP: Bye.\nAnn: Thanks.\n")
    assert found.turn_counts == {"D": 2, "P": 2, "Ann": 1}
    assert found.lines[0].text == f"Well. {label}"


@pytest.mark.parametrize(
    "header",
    [
        "Patient: Jo Bloggs\nDate: 3 May\n\n",
        "Date: 3 May\nPatient: woman of 54\nDoctor: Lee\n\n",
        "Visit notes\nPatient: Jo Bloggs\nDoctor: Dr. Lee\n",
        "Knee clinic 14:30\n3 May 2024, 14:30\n\n",
        "Date: 3 May\nInterviewer: Kim\n",
        "D: Doctor\nP: Patient\n",
        "Patient ID: 17\nDuration: 00:12:30\nInterviewer: Kim\nTranscriber: Sam\n---\n",
        "Knee clinic\nMon, 5/3 10:32AM • 12:30\nSUMMARY KEYWORDS\nknee, swelling\nSPEAKERS\nDoctor, Patient\n\n",
        "Knee clinic-Meeting Recording\nMay 3, 2024, 4:00PM\n12m 30s\n\nDoctor started transcription\n",
        "visit\n\nTranscribed with noScribe\nAudio file: C:/a.mp3\n(Start (hh:mm:ss): 00:01:00)\n\n",
    ],
)
@pytest.mark.parametrize("form", ["{who}: {text}\n", "{who}  {ms}\n{text}\n\n"])
def test_a_header_and_a_footer_are_not_speech(tmp_path, header, form):
    who = ["Doctor", "Patient"] * 2
    found = load(tmp_path, f"{header}{written(form, who)}Transcribed by https://otter.ai\nDoctor stopped transcription")
    assert turns(found) == list(zip(who, SAID, strict=True))
    assert "taken for a header" in found.notices[0]


def test_short_first_turns_are_no_header(tmp_path):
    found = load(tmp_path, "Date: 3 May\n\nDoctor: Hello Mr Ng\nPatient: Hi\nDoctor: Sit down\nPatient: Thanks\n")
    assert found.turn_counts == {"Doctor": 2, "Patient": 2}


def test_speech_that_reads_like_a_programs_own_line_is_kept(tmp_path):
    assert load(tmp_path, "Ana  0:01\nWhy?\n\nBo  0:03\nHe left the meeting.\n").lines[1].text == "He left the meeting."


def test_timed_pauses_after_every_turn_are_no_unknown_stamps(tmp_path):
    assert [line.text for line in load(tmp_path, written("{who}: {text}\n(0.7)\n")).lines] == SAID


def test_slips_of_a_typist(tmp_path):
    text = "Dr. Lee: Any pain?\nP (crying): Yes.\nDr Lee; Where?\nP: Here. Dr. Lee: I see.\n"
    assert turns(load(tmp_path, text)) == [
        ("Dr. Lee", "Any pain?"),
        ("P", "[crying] Yes."),
        ("Dr. Lee", "Where?"),
        ("P", "Here."),
        ("Dr. Lee", "I see."),
    ]


@pytest.mark.parametrize("name", ["?", "Mrs Case", "Speaker Three", "Nurse (?)", "S3"])
def test_someone_who_speaks_once_keeps_their_turn(tmp_path, name):
    found = load(tmp_path, f"S1: Well?\nS2: Bad.\n[knocks] {name}: Sorry.\nS1: Go on.\nS2: Yes.\n")
    assert found.lines[2][2:] == (name, "[knocks] Sorry.")


def test_a_time_without_a_name_continues_the_speaker(tmp_path):
    found = load(tmp_path, "Ana (00:01):\nOne.\n\n(00:30):\nTwo [inaudible 00:00:31].\n\nBo (00:40):\nThree.\n")
    assert found.lines == [
        (1, None, "Ana", "One."),
        (30, None, "Ana", "Two [inaudible 00:00:31]."),
        (40, None, "Bo", "Three."),
    ]


def test_a_row_without_a_name_and_a_turn_that_looks_like_a_heading(tmp_path):
    found = load(tmp_path, "Ana  0:01\nWhen?\n\nBo  0:03\nMaybe 3:30\n\n\t0:09\tOr later.\n")
    assert found.lines[1:] == [(3, None, "Bo", "Maybe 3:30"), (9, None, "Bo", "Or later.")]


def test_a_stamp_within_a_turn_places_it(tmp_path):
    found = load(tmp_path, "D: Go on.\nP: It was one of those [00:01:00] long nights.\n")
    assert found.lines[1] == (58, None, "P", "It was one of those long nights.")


def test_zooms_saved_captions_count_from_the_first_and_may_pass_midnight(tmp_path):
    found = load(tmp_path, "[ana lee] 23:59:58\nHello\n\n[Bo's iPad (2)] 00:00:03\nHi\n")
    assert found.lines == [(0, None, "ana lee", "Hello"), (5, None, "Bo's iPad (2)", "Hi")]


def test_a_pause_in_bedsides_export_ends_the_turn_before_it(tmp_path):
    text = "00:00:01.0\tD: A b.\n00:00:02.0\t(pause, 2.0 s)\n00:00:08.0\t(pause, 3.0 s)\n00:00:11.1\tP: C.\n"
    assert load(tmp_path, text).lines == [(1, 8, "D", "A b."), (11.1, None, "P", "C.")]


def test_an_overlap_is_the_other_speakers_turn(tmp_path):
    found = load(tmp_path, "S00: We wait //S01: Yes.// a week. (..)\n\nS01: See https://example.org //now//\n")
    assert turns(found) == [
        ("S00", "We wait"),
        ("S01", "Yes."),
        ("S00", "a week."),
        ("S01", "See https://example.org now"),
    ]


@pytest.mark.parametrize("note", ["[crying]", "(crying)", "((crying))", "{crying}", "*crying*", "<crying>"])
def test_every_spelling_of_a_note_is_kept_in_square_brackets(tmp_path, note):
    text = load(tmp_path, f"D: Well?\nP: I can't {note} sleep (I heard a noise).\n").lines[1].text
    assert text == "I can't [crying] sleep (I heard a noise)."
    assert spoken(text) == "I can't sleep (I heard a noise)."


def test_conversation_analysts_marks_leave_the_words(tmp_path):
    text = "01 DOC: .hh that's in[ter]esting (0.7) so:: [what] now=\n02 PAT:            [yes ]\n03      (1.2)\n"
    found = load(tmp_path, text + "04 PAT: =I'm °not° >sure at< a(h)ll ((sobs))\n")
    assert turns(found) == [
        ("DOC", "that's interesting so what now"),
        ("PAT", "yes"),
        ("PAT", "I'm not sure at all [sobs]"),
    ]


def test_rtf(tmp_path):
    source = (
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\b Zo\'eb:} It\u8217's sore. #00:00:04-8#\par\par {\b Dr Ng:} Yes.\par}"
        "\r\n\0"  # as WordPad ends a file
    )
    assert load(tmp_path, source, "t.rtf").lines == [
        (None, 4.8, "Zoë", "It\u2019s sore."),
        (None, None, "Dr Ng", "Yes."),
    ]


@pytest.mark.parametrize("header", [[], [("Speaker", "Time", "Text")]])
def test_a_table_in_word(tmp_path, header):
    document = docx.Document()
    table = document.add_table(0, 3)
    for cells in [*header, ("Ana:", "00:00:03", "One.\nTwo."), ("Bo:", "00:00:09", "Three.")]:
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    document.save(tmp_path / "t.docx")
    assert load_transcript(tmp_path / "t.docx").lines == [(3, None, "Ana", "One. Two."), (9, None, "Bo", "Three.")]


def test_words_that_were_added_as_tracked_changes_are_read(tmp_path):
    document = docx.Document()
    document.add_paragraph("D: Well?")
    paragraph = document.add_paragraph("P: I am ")
    for change, text in (("w:del", "fine."), ("w:ins", "scared.")):
        paragraph._p.append(element := OxmlElement(change))
        element.append(paragraph.add_run(text)._r)
    document.save(tmp_path / "t.docx")
    assert load_transcript(tmp_path / "t.docx").lines[1].text == "I am scared."


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.txt", "It began in May.\nThen it got worse.\n", "no line starts with a speaker's name"),
        ("t.txt", "D: Well? P: Bad. D: Where? P: Here.", "names stand within one line"),
        ("t.txt", written("{who}\t{n}000\t{n}900\t{text}\n"), "not time stamps of a known form"),
        ("t.txt", written("{who}: {text} <{n}000_{n}900>\n"), "not time stamps of a known form"),
        ("t.txt", 2 * written("[{hms}] {who}: {text}\n"), "times go back at turn 5"),
        ("t.pdf", "%PDF", "Save it as .docx"),
        ("t.json", '{"results": []}', "neither WhisperX's segments"),
        ("t.tsv", "start\tend\ttext\n0\t900\tHi\n", "no header row with the columns speaker and text"),
        ("t.csv", "start,end,speaker,text\n0,900,D,Hi\n1000,1900,P,Hi\n2000,2900,D,So\n", "must be milliseconds"),
    ],
)
def test_an_unknown_layout_is_refused_with_its_name_and_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load(tmp_path, text, name)


EXPORTED = ["00:00:01.0\tD: A b.", "00:00:08.0\t(pause, 3.0 s)", "00:00:11.1\tP: C.", "00:00:14.0\tD: D e?"]


@pytest.mark.parametrize(
    "extra", [["Remarks", "checked", "checked", "checked"], ["", "", "sad: see\tP2", ""], [None, None, "sad", None]]
)
def test_a_column_that_was_added_to_bedsides_export_is_not_speech(tmp_path, extra):
    lines = (line if cell is None else f"{line}\t{cell}" for line, cell in zip(EXPORTED, extra, strict=True))
    found = load(tmp_path, "\n".join(lines))
    assert found.lines == [(1, 8, "D", "A b."), (11.1, None, "P", "C."), (14, None, "D", "D e?")]
    assert "column" in found.notices[0]


def test_bedsides_export_is_the_same_once_a_spreadsheet_has_saved_it(tmp_path):
    saved = '00:00:01.0\tD: Well?\t\n00:00:02.0\t"P: Yes, ""fine""."\tsad\n00:00:04.0\t"D: Good, good."\t\n'
    assert turns(load(tmp_path, saved)) == [("D", "Well?"), ("P", 'Yes, "fine".'), ("D", "Good, good.")]


@pytest.mark.parametrize("form", ["{hms}\t{who}\t{text}\tchecked\n", "{who}\tcode{n}\t{text}\n"])
def test_a_table_with_several_columns_of_text_and_no_header_is_refused(tmp_path, form):
    with pytest.raises(InputError, match="another column"):
        load(tmp_path, written(form))


def test_another_language_in_round_brackets_is_a_note(tmp_path):
    found = load(tmp_path, "D: In *Spanish*?\nP: (speaks Spanish)\n")
    assert [line.text for line in found.lines] == ["In *Spanish*?", "[speaks Spanish]"]
