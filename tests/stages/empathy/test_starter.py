"""The empathy starter, from a transcript to its moments, on one line of each kind."""

import numpy as np
import pytest
from support import ROOT, needs, write_csv

from bedside.core.empathy_terms import SPOKEN_CONTINUERS, TERMINATORS
from bedside.core.files import read_json
from bedside.core.job import Job, call
from bedside.core.models import Model
from bedside.stages.attribute import job as attribute
from bedside.stages.empathy import job as scoring
from bedside.stages.empathy.features import job as features
from bedside.stages.empathy.features.empathy_encoder import EmpathyEncoder
from bedside.stages.empathy.features.tokenizing import Turn
from bedside.stages.transcript import job as transcript
from bedside.workflow.paths import STARTERS

FEELINGS = {
    "I've been beside myself with fear since Tuesday.": "named",
    "I feel so guilty that I wasn't there when she fell.": "named",
    "um i'm just i'm really angry that nobody rang": "named",
    "Who is going to walk the twins to school when I'm not here?": "hinted",
    "It felt like the floor dropped away.": "hinted",
    "He doesn't know my name any more, after fifty-one years.": "hinted",
    "[crying] It was on the Thursday.": "hinted",
    "[sobbing]": "hinted",
}
DECOYS = [
    "It was on the Thursday.",
    "[coughs] It was on the Thursday.",
    "I'm really not frightened of the end, you know.",
    "I'm afraid I left the letter in the car.",
    "My cousin had panic attacks as a teenager.",
    "The pain is sharp and it goes down my left leg.",
]
REPLIES = {
    "I'm sorry.": "understanding",
    "Tell me more.": "exploring",
    "You sound very frightened by all this.": "naming",
    "You have shown such courage these last months.": "respecting",
    "Whatever comes, we will be with you.": "supporting",
    "I wish we had a better treatment to offer.": "wishing",
    "There's no need to be scared.": "reassurance",
    "You shouldn't feel that way.": "dismissal",
    "I'm glad to hear that.": "dismissal",
    "I understand. Now, about your potassium.": "topic_change",
    "The median survival at this stage is eleven months.": "information",
}
FEAR = "I'm so scared of dying."


@pytest.fixture
def analyse(tmp_path, models):
    """Run the stages on exchanges of alternating turns, a minute apart. Return each one's listed moments."""

    def run(exchanges, model=STARTERS / "empathy"):
        lines = [
            (60 * number + 5 * turn, 60 * number + 5 * turn + 4.5, ("patient", "doctor")[turn % 2], text)
            for number, turns in enumerate(exchanges)
            for turn, text in enumerate(turns)
            if text
        ]
        inputs = {"transcript": write_csv(tmp_path / "a.csv", "start,end,speaker,text", lines), "model": model}
        inputs |= {"encoder": models["sentences"], "empathy_encoder": models["empathy"]}
        inputs |= dict.fromkeys(("read_transcript", "attribute", "segment_features"), tmp_path)
        for stage, settings in (
            (transcript, {"start": None, "end": None, "excluded": [], "language": "en"}),
            (attribute, {"timed": True, "corrections": []}),
            (features, {"segment_seconds": 25, "language": "en", "study_language": "en"}),
        ):
            call(stage.run, Job(settings, inputs, [tmp_path]))
        (out := tmp_path / "scores").mkdir(exist_ok=True)
        call(scoring.run, Job({"origin": "named", "id": "a"}, inputs, [out]))
        listed = [each for each in read_json(out / "moments.json") if each["score"] >= 0.5]
        return [[each for each in listed if each["start"] // 60 == number] for number in range(len(exchanges))]

    return run


def test_named_and_hinted_feelings_are_listed_and_decoys_are_not(analyse):
    found = analyse([(line, "I see.") for line in [*FEELINGS, *DECOYS]])
    assert [[each["expression"] for each in own] for own in found] == [[kind] for kind in FEELINGS.values()] + [[]] * 6


def test_continuers_are_told_from_terminators(analyse):
    found = [moment for (moment,) in analyse([(FEAR, reply) for reply in REPLIES])]
    assert [each["response_score"] >= 0.5 for each in found] == [kind in SPOKEN_CONTINUERS for kind in REPLIES.values()]
    assert [each["reply_type"] for each in found[:6]] == list(REPLIES.values())[:6]
    assert {each["reply_type"] for each in found[6:]} <= set(TERMINATORS)


def test_no_reply_changes_an_opportunity(analyse):
    said = "We drove down on Monday. Maybe this was our last trip."
    found = analyse([(said, reply, "I keep thinking about it.") for reply in [*REPLIES, "Mm-hmm.", "Are you sad?"]])
    assert len({tuple((m["patient_words"], m["score"], m["expression"]) for m in own) for own in found}) == 1
    assert found[0][0]["patient_words"] == "Maybe this was our last trip."


def test_fillers_and_fragments_are_passed_over(analyse):
    found = analyse([(FEAR, first, "It was on the Thursday.", "I'm sorry.") for first in ("Have you been", "Mm-hmm.")])
    assert [moment["reply"] for (moment,) in found] == ["I'm sorry."] * 2


def test_a_short_answer_is_read_with_its_question(analyse):
    found = analyse([("", question, "Yes, very much.") for question in ("Does that frighten you?", "Does it itch?")])
    assert list(map(len, found)) == [1, 0]


def test_an_invitation_asks_about_feelings_or_values(analyse, tmp_path):
    asked = ["How do you feel about that?", "What matters most to you now?", "What worries you?"]
    analyse([("", question) for question in [*asked, "How does the knee feel?", "What time do you take it?"]])
    assert [each["start"] // 60 for each in read_json(tmp_path / "scores/invitations.json")] == [0, 1, 2]


def test_a_model_of_format_1_gives_its_own_segment_scores_and_opportunities_free_of_the_reply(analyse, tmp_path):
    stored = ROOT / "tests/stages/empathy/format1"
    found = analyse([("I am so scared about this cough.", reply) for reply in REPLIES], stored)
    scores = [each["score"] for each in read_json(tmp_path / "scores/segments.json")]
    assert scores == pytest.approx(read_json(stored / "segment_scores.json"), abs=1e-3)
    assert len({moment["score"] for (moment,) in found}) == 1


@needs("torch", "peft")
def test_the_int8_graph_agrees_with_pytorch(models):
    import torch

    from training.empathy.finetune import Network
    from training.empathy.train import BASE, RANK

    network, adapters = Network(BASE, RANK).eval(), Model.load(STARTERS / "empathy_encoder").arrays["adapters"]
    state = {f"{name.replace('/', '.')}.default.weight": torch.tensor(each) for name, each in adapters.items()}
    assert not network.encoder.load_state_dict(state, strict=False).unexpected_keys
    turns = [Turn(["Yes."], "Are you afraid?"), Turn([*FEELINGS, *DECOYS])]
    with torch.no_grad():
        expected = torch.cat(network.encode(turns)).numpy()
    found = np.vstack(EmpathyEncoder(models["empathy"]).encode(turns))
    cosines = (found * expected).sum(axis=1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
    assert cosines.min() > 0.97
