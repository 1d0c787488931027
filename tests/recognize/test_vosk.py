"""Real Vosk, on a model built here that knows two tones. It tests the plumbing and the times, not accuracy."""

import subprocess

import kaldi_native_fbank as knf
import numpy as np
import pytest
import vosk
from support import RATE, needs, rerun, rows, run

from bedside.recognize.vosk import transcribe

SOUNDS = {"<eps>": 0, "hum": 300, "whistle": 2000}  # hertz; each is one phone, and the first is silence


def play(word, seconds):
    time = np.arange(round(seconds * RATE)) / RATE
    return 0.2 * np.sin(2 * np.pi * SOUNDS[word] * time) + np.random.default_rng(0).normal(0, 0.002, len(time))


def mean_cepstrum(word):
    computer = knf.OnlineMfcc(knf.MfccOptions())
    computer.accept_waveform(RATE, (play(word, 1) * 32767).tolist())
    return np.mean([computer.get_frame(index) for index in range(computer.num_frames_ready)], axis=0)


def build(folder):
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


@needs("compile-graph")
def test_words_and_their_times(once):
    sound = np.concatenate(
        [play(*each) for each in [("<eps>", 1), ("whistle", 0.6), ("<eps>", 3), ("hum", 1), ("<eps>", 1)]]
    )
    words = transcribe(vosk.Model(str(once("vosk", build))), sound)
    assert [word.text for word in words] == ["whistle", "hum"]
    assert [time for word in words for time in word[:2]] == pytest.approx([1, 1.6, 4.6, 5.6], abs=0.07)


@needs("compile-graph")
def test_as_the_engine_of_a_run(once, heard, copy):
    study = copy(heard)
    ran = rerun(study / "audio", study / "results", "asr.engine=vosk", f"asr.model={once('vosk', build)}")
    assert ran["scan"] == {"recognize", "attribute", "segment_features", "score_empathy"}
    found = {row["word"] for row in rows(study / "results/words.csv")}
    assert found
    assert found <= set(SOUNDS)
    assert "Vosk" in (study / "results/methods.md").read_text()


def test_without_a_folder_it_says_where_to_get_one(heard, tmp_path):
    assert "alphacephei.com" in run(heard / "audio", tmp_path / "out", "asr.engine=vosk", status=2)
