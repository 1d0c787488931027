"""What the tables and the review give of speech that no model can read. The stages' files are written by hand."""

import pytest

from bedside.core.codebook import BUILT_IN, Code, Codebook
from bedside.core.files import write_json
from bedside.core.job import Job
from bedside.core.records import Speaker, Turn, Utterance, Word, save
from bedside.outputs.tables.rows import rows_of
from bedside.outputs.tables.settings import Settings, SheetRow
from bedside.review.results import Results

STAGES = ("read_transcript", "attribute", "score_empathy", "score_codes")
CODEBOOK = Codebook([Code("prognosis", "passage", "What lies ahead."), *BUILT_IN.codes])
FIND = {"start": 0, "end": 4, "score": 0.9}


@pytest.fixture
def tabulate(tmp_path):
    """Give the rows of a visit in which each side says twenty words, and each model finds one thing."""

    def run(spoken, study="en", notes=()):
        turns = [Turn(0, 4, "Ana", "patient"), Turn(5, 9, "Bo", "clinician")]
        files = {
            "turns": turns,
            "words": [Word(*turn[:2], "x", *turn[2:4]) for turn in turns for _ in range(20)],
            "speakers": [Speaker(*turn[2:4], 1, "coder") for turn in turns],
            "utterances": [Utterance(*turn[:4], "x") for turn in turns],
            "notes": notes,
        } | dict.fromkeys(("doubts", "inaudible", "removed", "segments"), ())
        for stage in STAGES:
            (folder := tmp_path / "recordings/a" / stage).mkdir(parents=True, exist_ok=True)
            for name, records in files.items():
                save(folder / f"{name}.json", records)
            write_json(folder / "moments.json", [FIND])
            write_json(folder / "scored_by.json", ["starter", False, "enhanced", None, None])
            write_json(folder / "finds.json", {"prognosis": [FIND | {"text": "x"}]})
            write_json(folder / "out_of_fold.json", {"prognosis": False})
        row = SheetRow(None, None, [], "a", "a", [], 10, spoken, False, False, None, None, [], {})
        settings = Settings([row], False, "", study, None, 0.5, CODEBOOK, ["prognosis"])
        return rows_of(Job(settings, {f"a/{stage}": tmp_path / "recordings/a" / stage for stage in STAGES}, []), row)

    return run


@pytest.mark.parametrize(
    ("spoken", "study", "opportunities", "passages"),
    [("en", "en", 1, 1), ("es", "en", None, None), ("es", "es", None, 1)],
)
def test_a_labs_code_is_counted_and_queued_only_in_english_or_the_studys_language(
    tabulate, tmp_path, monkeypatch, spoken, study, opportunities, passages
):
    found = tabulate(spoken, study)
    (summary,) = found["recordings"]
    assert (summary.get("estimated_opportunities"), summary.get("code_prognosis_estimated")) == (
        opportunities,
        passages,
    )
    assert len(found.get("codes", ())) == (passages or 0)
    monkeypatch.setattr(Results, "codebook", CODEBOOK)
    row = {"recording": "a"} | {name: str(cell) for name, cell in summary.items()}
    queued = Results(tmp_path)._recording("a", row, set(STAGES)).finds
    assert (len(queued["empathy"]), len(queued["prognosis"])) == (opportunities or 0, passages or 0)


@pytest.mark.parametrize(
    ("note", "seconds", "flags"),
    [
        ("[speaking in Punjabi]", 3, "other language;not English"),
        ("[foreign language 00:01:02]", 3, "other language;not English"),
        ("[Spanish]", 3, "other language;not English"),
        ("[in Spanish]", 0, ""),  # within a turn, it marks words that the typist translated
        ("[French accent]", 3, ""),
        ("[speaks softly]", 3, ""),
    ],
)
def test_turns_that_a_typist_left_out_for_their_language_are_unread(tabulate, note, seconds, flags):
    (summary,) = tabulate("en", notes=[Utterance(n, n + seconds, "Ana", "", note) for n in (10, 20)])["recordings"]
    assert (summary["flags"], summary.get("estimated_opportunities")) == (flags, None if flags else 1)
