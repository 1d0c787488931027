"""The job, on studies whose stages' files are written by hand."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from support import mark, needs, rows, window, write_csv

from bedside.core.codebook import BUILT_IN, Code, Codebook
from bedside.core.errors import InputError
from bedside.core.files import read_json, write_json
from bedside.core.job import Job, call
from bedside.core.tables import write_table
from bedside.learning.agreement import between_reviewers
from bedside.learning.consensus import from_decisions
from bedside.outputs.estimates import job
from bedside.outputs.estimates.draws import Draw
from bedside.outputs.estimates.windows import Frame
from bedside.outputs.exports.numbers import SCRIPT
from bedside.outputs.report.estimation import sentences
from bedside.readers.recordings import Recording
from bedside.workflow.compared import cells, check_columns
from bedside.workflow.settings import from_options, load_settings

ROW = {"status": "ok", "flags": "", "same_as": "", "duration": 120, "analysed_duration": 120, "pauses": ""}
ROW |= {"pause_model": "", "estimated_opportunities": 2, "clinician_talk_time": "", "patient_talk_time": ""}
MOMENTS = [(10, 0.9, 0.9), (70, 0.9, 0.1), (100, 0.3, 0.9)]  # the start, the score and the response score
SCORED_BY = {"origin": "starter", "out_of_fold": False, "method": "enhanced", "sets": None, "prosody": None}
EVERYTHING = [0, 1e9, "coded", "", ""]


def visit(group="", row=(), pauses=None, **fields):
    return {"group": group, "row": dict(row), "pauses": pauses} | fields


@pytest.fixture
def estimate(tmp_path):
    """Run the job on recordings of two minutes, and give the rows by measure and group."""

    def run(*visits, codebook=BUILT_IN):
        inputs, listed, table = {"recordings.csv": tmp_path / "recordings.csv"}, [], []
        for number, each in enumerate(map(dict, visits)):
            name, row, pauses = f"r{number}", ROW | each.pop("row"), each.pop("pauses")
            inputs[f"{name}/score_empathy"] = folder = tmp_path / name
            moments = [{"start": s, "end": s + 4, "score": p, "response_score": r} for s, p, r in MOMENTS]
            write_json(folder / "moments.json", moments)
            write_json(folder / "scored_by.json", SCORED_BY)
            if finds := each.pop("finds", None):
                inputs[f"{name}/score_codes"] = folder
                write_json(folder / "finds.json", finds)
            if pauses is not None:
                inputs[f"{name}/find_pauses"], row = folder, row | {"pauses": len(pauses), "pause_model": "starter"}
                write_json(folder / "pauses.json", [{"start": s, "end": s + 3, "probability": 0.9} for s in pauses])
            table.append({"recording": name} | row)
            plain = {"id": name, "name": name, "start": None, "end": None, "excluded": [], "patients": []}
            listed.append(plain | {"clinicians": [name], "labels": {}, "decisions": [], "learnt_by": {}} | each)
        write_table(inputs["recordings.csv"], table)
        settings = {"recordings": listed, "compare": "arm", "width": 0.2, "codebook": codebook, "threshold": 0.5}
        settings |= {"fully_coded": False, "adjudicator": "", "seed": 0}
        (tmp_path / "accuracy.csv").unlink(missing_ok=True)
        call(job.run, Job(json.loads(json.dumps(settings)), inputs, [tmp_path / "estimates.csv", tmp_path]))
        return {(row["measure"], row["group"]): row for row in rows(tmp_path / "estimates.csv")}

    return run


def figures(row, *names):
    return [cell if name == "basis" else float(cell) if cell else None for name in names for cell in [row[name]]]


def heard(start, code="empathic", **more):
    return mark("empathy", start, start + 6, **{"origin": "window", "code": code} | more)


def drawn(*done, sizes=(1, 1)):
    """A draw of two windows, of which some are done. Seed `a` keeps their order."""
    frame = Frame([0, 50, 120], list(sizes), [1, 1], [{"events": 1, "replies": 1, "answered": n} for n in (1, 0)])
    return [Draw(frame, "a", "first").line("empathy"), *(window(*frame.spans[place]) for place in done)]


def test_failed_duplicate_and_doubtful_recordings_are_left_out_and_counted(estimate, tmp_path):
    found = estimate(
        visit("a", {"flags": "duplicate", "same_as": "r1"}),
        visit("a", {"flags": "duplicate", "same_as": "r0"}),
        visit("a", {"flags": "estimated times"}),
        visit("b", {"flags": "one role"}, pauses=[5]),
        visit("b", {"status": "failed", "duration": ""}),
        visit("b", {"flags": "not English", "estimated_opportunities": ""}),
        visit("", {"flags": "interrupted"}),
    )
    assert figures(found["share_answered", "all"], "estimate", "basis", "recordings", "left_out") == [
        0.5,
        "model",
        3,
        4,
    ]
    assert figures(found["opportunities_per_hour", "a"], "estimate", "recordings") == [60, 1]
    assert figures(found["pauses_per_minute", "b"], "estimate", "low") == [0.5, None]
    assert [found["share_answered", group]["estimate"] for group in ("b", "b - a")] == ["", ""]
    left_out = read_json(tmp_path / "summary.json")["tasks"]["empathy"]["left_out"]
    assert left_out == {"duplicate": 1, "one role": 1, "failed": 1, "not English": 1}


def test_a_labs_codes_are_estimated_from_the_recordings_that_their_models_read(estimate):
    codebook = Codebook(
        [Code("prognosis", "passage", "What lies ahead."), Code("warm", "pause", "Warm."), *BUILT_IN.codes]
    )
    finds = {name: [{"start": 5, "end": 8, "score": 0.9}] for name in ("prognosis", "warm")}
    row = {"flags": "not English", "estimated_opportunities": ""}
    read = visit("a", row | {"code_prognosis_estimated": 1, "code_warm_estimated": 1}, [5], finds=finds)
    found = estimate(read, visit("a", row, [5], finds=finds | {"warm": []}), codebook=codebook)
    assert figures(found["code_prognosis_per_hour", "all"], "estimate", "recordings", "left_out") == [30, 1, 1]
    assert figures(found["code_warm_per_minute", "all"], "estimate", "recordings", "left_out") == [0.5, 1, 1]
    assert figures(found["pauses_per_minute", "all"], "recordings") == [2]


def test_a_file_that_is_listed_in_both_groups_counts_in_neither(estimate):
    twins = (visit(group, {"flags": "duplicate", "same_as": other}) for group, other in (("a", "r1"), ("b", "r0")))
    assert estimate(*twins, visit("b"))["share_answered", "all"]["recordings"] == "1"


def test_separate_parts_of_one_file_are_no_copies(estimate):
    parts = zip(("r1", "r0", "r0"), (0, 60, 70), (60, 120, 110), strict=True)
    listed = (visit(row={"flags": "duplicate", "same_as": other}, start=start, end=end) for other, start, end in parts)
    assert figures(estimate(*listed)["share_answered", "all"], "recordings", "left_out") == [2, 1]


def test_a_study_in_which_everything_failed_has_no_estimates(estimate):
    assert estimate(visit("a", {"status": "failed"})) == {}


def test_pauses_from_audio_and_from_transcripts_are_not_pooled(estimate):
    typed = visit(row={"pauses": 8, "pause_model": "transcript"})
    found = estimate(typed, visit(pauses=[5, 50], row={"interruption_time": 60}))
    assert [found[name, "all"]["estimate"] for name in ("pauses_per_minute", "transcript_pauses_per_minute")] == [
        "2.0",
        "4.0",
    ]
    assert estimate(typed)["pauses_per_minute", "all"]["estimate"] == "4.0"


def test_labels_for_everything_give_the_coders_figures_and_the_referees_table(estimate, tmp_path):
    labels = [
        EVERYTHING,
        [9, 16, "empathy", "", "missed"],
        [40, 45, "empathy", "", "missed"],
        [70, 75, "unsure", "", ""],
    ]
    coded = visit("a", labels={"empathy": labels})
    found = estimate(coded, coded, visit("b"), coded | {"learnt_by": {"empathy": ["starter"]}})
    assert figures(found["share_answered", "a"], "estimate", "basis", "denominator") == [0, "coded", 6]
    assert figures(found["share_answered", "all"], "estimate", "basis") == [0.125, "model"]
    assert found["share_answered", "b - a"]["basis"] == "model"
    judged = {row["group"]: row for row in rows(tmp_path / "accuracy.csv")}
    assert [(group, row["taken_from"]) for group, row in judged.items()] == [
        ("all", "coded recordings"),
        ("a", "everything"),
    ]
    assert figures(judged["a"], "events", "sensitivity", "ppv", "reply_agreement") == [4, 0.5, 1, 0]
    assert [row["counted_by"] for row in rows(tmp_path / "counts.csv")] == ["coders", "coders", "model", "coders"]


def test_verdicts_on_candidates_are_no_sample(estimate, tmp_path):
    judged = visit(decisions=[mark("empathy", 10, 14, "rejected"), mark("empathy", 100, 104, code="empathic")])
    assert figures(estimate(judged)["share_answered", "all"], "estimate", "basis") == [0.5, "model"]
    assert not (tmp_path / "accuracy.csv").exists()


def test_a_windows_error_is_weighted_by_its_chance_and_a_group_without_one_is_not_corrected(estimate):
    # Seed `a` gives the numbers 0.728 and 0.9327, so the first window's chance is 0.9327.
    sampled = visit("a", decisions=[*drawn(0), heard(10), heard(30, "missed")])
    found = estimate(sampled, visit("b", decisions=drawn(sizes=(0.01, 0.01))))
    assert figures(found["opportunities_per_recording", "a"], "estimate", "basis") == [
        pytest.approx(2 + 1 / 0.9327, abs=1e-3),
        "corrected",
    ]
    assert [found["share_answered", group]["basis"] for group in ("all", "b", "b - a")] == ["corrected", *["model"] * 2]


def test_a_window_that_is_coded_out_of_turn_waits(estimate):
    found = estimate(visit(decisions=[*drawn(1), heard(70), heard(90)]))
    assert figures(found["opportunities_per_recording", "all"], "estimate", "basis") == [2, "model"]


def test_a_sample_with_no_events_leaves_a_wide_interval(estimate):
    empty = visit(decisions=drawn(1, sizes=(0.1, 1)))
    assert estimate(empty, empty)["opportunities_per_recording", "all"]["basis"] == "corrected"
    low, high = figures(estimate(empty, empty)["share_answered", "all"], "low", "high")
    assert high - low > 0.6


def test_each_coder_has_an_equal_say_until_a_dispute_is_settled(estimate):
    both = [
        *drawn(0, 1),
        window(0, 50, "bo"),
        heard(45),
        heard(70, verdict="unsure"),
    ]  # its reply is in the next window

    def counted(*more):
        return figures(
            estimate(visit(decisions=[*both, *more]))["opportunities_per_recording", "all"], "estimate", "basis"
        )

    assert counted() == [0.5, "coded"]
    assert counted(heard(45, coder="bo")) == counted(heard(45, coder="cy", settles=True)) == [1, "coded"]
    assert counted(heard(45, coder="cy", settles=True, verdict="rejected")) == [0, "coded"]


def test_the_uniform_minutes_of_the_first_version_are_still_a_sample(estimate, tmp_path):
    found = estimate(visit(decisions=[window(0, 60), heard(10), heard(30), heard(40)]), visit())
    # A quarter of the time holds two events more than the model's one.
    assert figures(found["opportunities_per_recording", "all"], "numerator", "basis") == [4 + 4 * 2, "corrected"]
    assert figures(rows(tmp_path / "accuracy.csv")[0], "sensitivity", "ppv") == [pytest.approx(1 / 3, abs=1e-5), 1]


def test_another_tasks_window_is_no_uniform_minute(estimate):
    assert estimate(visit(decisions=[window(0, 12.5), window(70, 82)]))["share_answered", "all"]["basis"] == "model"


def test_a_labs_own_codes_get_estimates_once_they_are_coded(estimate):
    own = [Code("prognosis", "passage", "What lies ahead."), Code("humour", "reply", "A joke.", counts_as="missed")]
    codebook, spoken = Codebook([*own, *BUILT_IN.codes]), mark("prognosis", 20, 30, origin="window")
    found = estimate(visit(), codebook=codebook)
    assert [found[name, "all"]["estimate"] for name in ("code_prognosis_per_hour", "code_humour_share")] == ["", ""]
    whole = window(0, 120) | {"tasks": ["empathy", "prognosis"]}
    found = estimate(
        visit(decisions=[whole, spoken, heard(10), heard(70, "missed", reply_type="humour")]), codebook=codebook
    )
    assert figures(found["code_prognosis_per_hour", "all"], "estimate", "basis") == [30, "coded"]
    assert figures(found["code_humour_share", "all"], "estimate", "basis") == [0.5, "coded"]


def test_the_methods_give_the_sample_and_the_coders_agreement(estimate, tmp_path):
    marks = [heard(10), heard(10, coder="bo"), heard(20, "missed"), heard(20, "missed", coder="bo"), heard(30)]
    decisions = [*drawn(0), window(0, 50, "bo"), *marks]
    estimate(visit(decisions=decisions))
    write_table(tmp_path / "agreement.csv", between_reviewers([from_decisions(decisions)], seed=0))
    said = " ".join(sentences(Job(None, dict.fromkeys(("evaluation/estimates", "evaluation/review"), tmp_path), [])))
    assert "2 coders, shown neither scores nor groups, coded 1 of 2 windows" in said
    assert "on empathy, agreement was 67% (1 pair, 3 comparisons)" in said
    assert "on responses, agreement was 100% and Cohen's kappa was 1.00" in said


def sheet(*values):
    return [Recording(str(n), {}, columns={"Study  Arm": value}) for n, value in enumerate(values)]


def test_the_compared_columns_spellings_are_merged():
    typed = sheet("Usual care", " usual  CARE", "Usual care", "NA", "", "b")
    assert cells(typed, "study arm") == ["Usual care"] * 3 + ["", "", "b"]


@pytest.mark.parametrize(
    ("setting", "values", "said"),
    [
        ("study.keep=[site]", "ab", "own columns are Study  Arm"),
        ("study.compare=study arm", ["", "n/a"], "is empty"),
        ("study.compare=study arm", ["AML", "ALL"], "another name"),
    ],
)
def test_an_unusable_column_is_refused(setting, values, said):
    with pytest.raises(InputError, match=said):
        check_columns(load_settings(from_options([setting])), sheet(*values))


@needs("Rscript")
def test_the_r_script_finds_a_known_odds_ratio(tmp_path):
    chance, folder = np.random.default_rng(0), tmp_path / "my numbers"
    clinician = np.repeat(np.arange(40), 10)
    logits = -1 + np.log(3) * (clinician % 2) + chance.normal(0, 0.3, 40)[clinician]
    answered = chance.binomial(8, 1 / (1 + np.exp(-logits)))
    lines = [(f"r{n}", f"c{c}", "", 1 + c % 2, 8, answered[n], "model") for n, c in enumerate(clinician)]
    lines += [("r400", "", "", "", 3, 1, "model"), ("r401", "c1", "", 2, "", "", "")]
    write_csv(folder / "recordings.csv", "recording,clinician,patient,study arm,replies,answered,counted_by", lines)
    write_csv(folder / "data_dictionary.csv", "table,column,unit", [("recordings", "study arm", "group")])
    said = subprocess.run(["Rscript", shutil.copy(SCRIPT, folder)], capture_output=True, text=True, check=True).stdout
    ratio, low, high = map(float, said.partition("study arm2")[2].split()[:3])
    assert 2 < low < 3 < high < 4.5
    assert low < ratio < high
    assert "(1 | clinician)" in said
    assert "leaves out its errors" in said
