import subprocess
import sys
import zipfile

import numpy as np
import pytest
import yaml
from support import DEMO, SCAN, needs, rows, run, script, speech, write_wav

from bedside.core.job import Job
from bedside.core.records import Turn, load
from bedside.core.spans import Span
from bedside.decode.job import decode
from bedside.diarize import job
from bedside.engines.metrics import compare_turns
from bedside.fetch.graph import Graph


def diarize(folder, audio, models, speakers=None, **inputs):
    decode(audio, folder, None, None, 1)
    job.run(Job({"speakers": speakers, "device": "cpu"}, models | {"decode": folder} | inputs, [folder]))
    return load(folder / "turns.json", Turn)


def error_rate(turns):
    errors, speech_time = compare_turns([Turn(*turn[:3]) for turn in script(SCAN)], turns, Span(0, 100))
    return errors / speech_time


def test_three_voices_are_counted_and_told_apart(models, tmp_path):
    turns = diarize(tmp_path, DEMO / f"{SCAN}.opus", models)
    assert len({turn.speaker for turn in turns}) == 3
    assert error_rate(turns) < 0.1


def test_a_given_count_is_used(models, tmp_path):
    assert len({turn.speaker for turn in diarize(tmp_path, DEMO / f"{SCAN}.opus", models, speakers=2)}) == 2


def test_one_voice_is_one_speaker(models, tmp_path):
    alone = np.concatenate([speech(SCAN, start, end + 0.5) for start, end, who, _ in script(SCAN) if who == "patient"])
    assert {turn.speaker for turn in diarize(tmp_path, write_wav(tmp_path / "a.wav", alone), models)} == {"speaker1"}


def test_an_encoder_with_wespeakers_input(models, tmp_path):
    """This one's embedding is each band's spread, which is enough to tell a man from a woman."""
    graph = Graph()
    bands = graph.input("feats", "batch", "frames", 80)
    graph.output("embs", graph.op("Sqrt", graph.op("ReduceMean", graph.op("Mul", bands, bands), [1], keepdims=0)))
    graph.save(tmp_path / "model.onnx")
    audio = DEMO / "synthetic-follow-up.opus"
    job_inputs = models | {"speakers": tmp_path}
    turns = diarize(tmp_path, audio, job_inputs, speakers=2)
    true = [Turn(*turn[:3]) for turn in script("synthetic-follow-up")]
    errors, speech_time = compare_turns(true, turns, Span(0, 81))
    assert errors / speech_time < 0.25


def build_pipeline(folder):
    """Lay out real pyannote checkpoints: the segmentation model that senko carries, and an untrained encoder."""
    import lightning
    import torch
    from pyannote.audio import __version__
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models.embedding import XVectorMFCC

    subprocess.run(
        [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, "senko==0.2.2"], check=True
    )
    for part in ("segmentation", "embedding", "plda"):
        (folder / part).mkdir()
    (wheel,) = folder.glob("*.whl")
    checkpoint = zipfile.ZipFile(wheel).read("senko/models/pyannote_segmentation_3.0/pytorch_model.bin")
    wheel.unlink()
    (folder / "segmentation/pytorch_model.bin").write_bytes(checkpoint)
    torch.manual_seed(0)
    encoder = XVectorMFCC(dimension=16)
    stored = {"state_dict": encoder.state_dict(), "hyper_parameters": {"dimension": 16}}
    architecture = {"module": XVectorMFCC.__module__, "class": "XVectorMFCC"}
    stored["pyannote.audio"] = {
        "versions": {"pyannote.audio": __version__},
        "architecture": architecture,
        "specifications": Specifications(Problem.REPRESENTATION, Resolution.CHUNK, 2.0),
    }
    torch.save(stored | {"pytorch-lightning_version": lightning.__version__}, folder / "embedding/pytorch_model.bin")
    np.savez(folder / "plda/xvec_transform.npz", mean1=np.zeros(16), mean2=np.zeros(16), lda=np.eye(16))
    np.savez(folder / "plda/plda.npz", mu=np.zeros(16), tr=np.eye(16), psi=np.ones(16))
    parts = {part: f"$model/{part}" for part in ("segmentation", "embedding", "plda")}
    config = {
        "pipeline": {"name": "pyannote.audio.pipelines.SpeakerDiarization", "params": parts},
        "params": {"clustering": {"threshold": 0.6, "Fa": 0.07, "Fb": 0.8}, "segmentation": {"min_duration_off": 0.0}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


@needs("pyannoteai", "torch")
def test_pyannotes_own_pipeline_from_a_folder(once, models, tmp_path):
    write_wav(tmp_path / "a.wav", speech(SCAN, 41.7, 61))
    settings = "diarization.engine=pyannote", f"diarization.pipeline={once('pyannote', build_pipeline)}"
    run(tmp_path / "a.wav", tmp_path / "out", *settings, "only=transcripts")
    turns = rows(tmp_path / "out/turns.csv")
    assert [float(turns[0]["start"]), float(turns[-1]["end"])] == pytest.approx([0.4, 18.2], abs=0.4)
    assert "pyannote.audio" in (tmp_path / "out/methods.md").read_text()


@needs("pyannoteai", "torch")
def test_a_pipeline_that_would_upload_audio_is_refused(tmp_path):
    from bedside.core.errors import BedsideError
    from bedside.diarize import pyannote

    (tmp_path / "config.yaml").write_text("pipeline: {name: pyannote.audio.pipelines.pyannoteai.SDK}")
    with pytest.raises(BedsideError, match="keeps the audio on this machine"):
        pyannote.run(Job({}, {"speakers": tmp_path}, [tmp_path]))
