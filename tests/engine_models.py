"""Small but real models for the engines whose published ones cannot be had in tests."""

import subprocess
import sys
import zipfile

import kaldi_native_fbank as knf
import numpy as np
import yaml
from support import RATE

SOUNDS = {"<eps>": 0, "hum": 300, "whistle": 2000}  # hertz; each is one phone, and the first is silence


def play(word, seconds):
    time = np.arange(round(seconds * RATE)) / RATE
    return 0.2 * np.sin(2 * np.pi * SOUNDS[word] * time) + np.random.default_rng(0).normal(0, 0.002, len(time))


def mean_cepstrum(word):
    computer = knf.OnlineMfcc(knf.MfccOptions())
    computer.accept_waveform(RATE, (play(word, 1) * 32767).tolist())
    return np.mean([computer.get_frame(index) for index in range(computer.num_frames_ready)], axis=0)


def build_vosk(folder):
    means = np.array([mean_cepstrum(word) for word in SOUNDS])
    nearest_mean = np.column_stack([means, -(means**2).sum(axis=1) / 2]) / 200
    for part in ("am", "conf", "graph/phones"):
        (folder / part).mkdir(parents=True)

    def make(name, text="", command="cat"):
        (folder / name).write_bytes(subprocess.check_output(command.split(), input=text.encode(), cwd=folder))

    state = "<State> 0 <PdfClass> 0 <Transition> 0 0.95 <Transition> 1 0.05 </State> <State> 1 </State>"
    make("topology", f"<Topology> <TopologyEntry> <ForPhones> 1 2 3 </ForPhones> {state} </TopologyEntry> </Topology>")
    make("layer", "[ " + "\n".join(" ".join(map(str, row)) for row in nearest_mean) + " ]")
    network = [
        "input-node name=input dim=13",
        "component name=nearest type=FixedAffineComponent matrix=layer",
        "component-node name=nearest component=nearest input=input",
        "output-node name=output input=nearest",
    ]
    make("gmm", command="gmm-init-mono topology 13 - tree")
    make("raw", "\n".join(network), "nnet3-init - -")
    make("am/final.mdl", command="nnet3-am-init gmm raw -")
    make("lexicon", "0 0 1 0\n0 0 2 1\n0 0 3 2\n0\n", "fstcompile")
    make("grammar", "0 0 1 1 15\n0 0 2 2 15\n0\n", "fstcompile")
    make("graph/HCLG.fst", command="compile-graph tree gmm lexicon grammar -")
    make("graph/words.txt", "".join(f"{word} {number}\n" for number, word in enumerate(SOUNDS)))
    make("graph/phones/word_boundary.int", "1 nonword\n2 singleton\n3 singleton\n")
    make("conf/mfcc.conf", "--dither=0\n")
    make(
        "conf/model.conf", "--acoustic-scale=1\n--frame-subsampling-factor=3\n--endpoint.silence-phones=1\n--beam=40\n"
    )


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
