import numpy as np
import pytest
from support import RATE, SCAN, background_talk, detect_speech, needs, script, script_pauses, speech, write_wav

from bedside.core.frames import mask
from bedside.core.models import Model
from bedside.core.records import load
from bedside.core.spans import Span
from bedside.core.speech import STEP, Speech
from bedside.stages.speech.foreground import CHUNK, foreground
from bedside.workflow.paths import STARTERS


def kept(folder, spans):
    spoken = Speech.load(folder).spoken
    return spoken[mask((Span(*span[:2]) for span in spans), STEP, len(spoken))].mean()


def test_a_television_is_set_aside_unless_it_is_restored(models, tmp_path):
    audio = write_wav(tmp_path / "a.wav", speech() + background_talk(speech(), -18))
    detect_speech(tmp_path, audio, models)
    assert kept(tmp_path, script(SCAN)) > 0.95
    assert kept(tmp_path, script_pauses(SCAN)) < 0.25
    detect_speech(tmp_path, audio, models, restored=script_pauses(SCAN)[:1])
    assert kept(tmp_path, script_pauses(SCAN)[:1]) > 0.7


def test_a_patient_as_faint_as_that_television_is_kept(models, tmp_path):
    sound, theirs = speech(), [turn for turn in script(SCAN) if turn[2] == "patient"]
    for start, end, *_ in theirs:
        sound[round(start * RATE) : round(end * RATE)] *= 10 ** (-18 / 20)
    detect_speech(tmp_path, write_wav(tmp_path / "a.wav", sound), models)
    assert kept(tmp_path, theirs) > 0.95
    assert load(tmp_path / "background.json", Span) == []  # nor are the breaks between their sentences


@needs("torch")
def test_numpy_runs_in_pieces_the_network_that_pytorch_trains():
    import torch

    from training.train_foreground import Network

    torch.manual_seed(0)
    width = len(Model.load(STARTERS / "foreground").arrays["network"]["entry"])
    network, inputs = Network(width).eval(), torch.randn(CHUNK + 500, width) / 4
    expected = network(inputs.T[None])[0].sigmoid().detach().numpy()
    assert np.abs(foreground(network.arrays(), inputs.numpy()) - expected).max() == pytest.approx(0, abs=0.002)
