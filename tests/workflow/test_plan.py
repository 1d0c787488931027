from types import SimpleNamespace

from support import write_csv

from bedside.workflow import results
from bedside.workflow.plan import Execution, make_plan
from bedside.workflow.rules import Rules
from bedside.workflow.settings import from_options, load_settings


def plan(source, out, *options):
    return make_plan(
        load_settings(from_options([f"recordings={source}", f"out={out}", *options])), Execution(2, cluster=True)
    )


def test_only_diarization_and_recognition_ask_for_the_gpu(heard, tmp_path, monkeypatch):
    planned = plan(
        heard / "audio/scan.wav", tmp_path, "slurm.gpu=gpu:1", "slurm.gpu_partition=big", "slurm.partition=cpu"
    )
    results.begin(planned)
    monkeypatch.chdir(tmp_path)
    rules = Rules({"planned": True}, SimpleNamespace(deployment_settings=SimpleNamespace(deployment_method=[])))
    wildcards = {"id": planned.study.members[0].id}
    asked = {
        stage: (
            *(rules.resources(stage)[name](wildcards) for name in ("gres", "slurm_partition")),
            rules.group(stage)(wildcards),
        )
        for stage in ("decode", "diarize", "recognize", "attribute")
    }
    on_gpu = ("gpu:1", "big", "gpu1")
    assert asked == {
        "decode": (None, "cpu", "recordings0"),
        "diarize": on_gpu,
        "recognize": on_gpu,
        "attribute": (None, "cpu", "recordings2"),
    }


def test_scoring_waits_for_training_in_a_submission_of_its_own(labelled, tmp_path):
    planned = plan(labelled / "samples.csv", tmp_path, f"labels.empathy={labelled / 'labels.csv'}")
    groups = {order.stage: order.group for order in planned.orders.values()}
    assert [groups[stage] for stage in ("segment_features", "train_empathy", "score_empathy")] == [
        "recordings0",
        "study1",
        "recordings2",
    ]


def test_identical_files_are_never_split(labelled, tmp_path):
    listed = [(f"visit{number}", labelled / f"visit{number % 5}.csv") for number in range(6)]
    planned = plan(
        write_csv(tmp_path / "s.csv", "recording,transcript", listed),
        tmp_path / "out",
        f"labels.empathy={labelled}/labels.csv",
    )
    assert [each["group"] for each in planned.orders["study/train_empathy"].settings["recordings"]] == [
        0,
        1,
        2,
        3,
        4,
        0,
    ]
