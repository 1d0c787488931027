import numpy as np
import pytest
from support import RATE, detect_speech, needs, speech, write_wav

from bedside.core.frames import frames_of
from bedside.core.job import Job
from bedside.core.layout import SOUNDS
from bedside.core.models import Model
from bedside.core.records import Pause, Sound, load
from bedside.core.spans import Span, covered
from bedside.core.speech import STEP, Speech
from bedside.stages.pauses import job as pauses_job
from bedside.stages.speech.sounds import find_sounds
from bedside.stages.speech.word_detector import CLASSES, POOLED, SUMMARY_STEPS, Detection, classify, reduce
from bedside.workflow.paths import STARTERS
from training.vocal_sounds import Throat

QUESTION, ANSWER = speech(start=33.6, end=38.5), speech(start=39.05, end=42)
SILENCE = Span(len(QUESTION) / RATE, len(QUESTION) / RATE + 6)
MIDDLE = Span(SILENCE.start + 1.5, SILENCE.end - 1.5)


def visit(folder, models, between, seconds=6, noise=-30, **options):
    """Find the speech in a question and its answer, with a sound in the silence between them."""
    silence = np.zeros(seconds * RATE)
    silence[2 * RATE :][: len(between)] = between
    sound = np.concatenate([QUESTION, silence, ANSWER])
    sound += np.random.default_rng(0).normal(size=len(sound)) * QUESTION.std() * 10 ** (noise / 20)
    detect_speech(folder, write_wav(folder / "a.wav", sound), models, **options)
    return load(folder / SOUNDS, Sound)


def pauses(folder, model=STARTERS / "pauses"):
    inputs = {"decode": folder, "detect_speech": folder, "model": model}
    pauses_job.run(Job(pauses_job.Settings("named", "visit", min_duration=2), inputs, [folder]))
    return load(folder / "pauses.json", Pause)


def made(kind):
    sound = getattr(Throat(np.random.default_rng(0)), kind)()[: 2 * RATE]
    return sound * QUESTION.max() / np.abs(sound).max()


def released_model(folder):
    """Return the starter as a model of Bedside 0.1.0, whose cards hold no revision."""
    model = Model.load(STARTERS / "pauses")
    del model.card["revision"]
    model.save(folder)
    return folder


@pytest.mark.parametrize(("kind", "name"), [("sigh", "breath"), ("throat_clearing", "cough"), ("laugh", "laugh")])
def test_a_sound_is_named_is_no_speech_and_ends_no_pause(models, tmp_path, kind, name):
    assert {sound.name for sound in visit(tmp_path, models, made(kind))} == {name}
    assert not Speech.load(tmp_path).spoken[frames_of(MIDDLE, STEP)].any()
    assert [pause[:2] for pause in pauses(tmp_path)] == [pytest.approx(SILENCE, abs=0.3)]


def test_a_model_of_the_first_release_scores_as_if_no_sound_had_been_found(models, tmp_path):
    old = released_model(tmp_path / "old")
    assert visit(tmp_path, models, made("sigh"))
    found = pauses(tmp_path, old)
    assert covered(found, MIDDLE) < 2.9
    visit(tmp_path, models, made("sigh"), restored=[SILENCE])
    assert [pause[:2] for pause in pauses(tmp_path, old)] == [pause[:2] for pause in found]


def test_a_coder_restores_a_sound_as_speech(models, tmp_path):
    assert visit(tmp_path, models, made("sigh"), restored=[SILENCE]) == []
    assert Speech.load(tmp_path).spoken[frames_of(MIDDLE, STEP)].any()


@pytest.mark.parametrize("reply", [speech(start=28.5, end=28.95), speech(start=39.05, end=39.5)], ids=["no", "yes"])
def test_a_quiet_word_ends_a_pause(models, tmp_path, reply):
    assert visit(tmp_path, models, reply / 3) == []
    assert not covered(pauses(tmp_path), Span(SILENCE.start + 2.1, SILENCE.start + 2.3))


@pytest.mark.parametrize("noise", [-6, -25])
def test_a_long_silence_in_steady_noise_is_one_pause(models, tmp_path, noise):
    visit(tmp_path, models, [], seconds=20, noise=noise)
    assert [pause[:2] for pause in pauses(tmp_path)] == [pytest.approx((SILENCE.start, SILENCE.start + 20), abs=0.3)]


def test_a_sound_never_takes_in_a_word_however_short():
    word, classes = np.zeros(300), np.tile(np.eye(len(CLASSES))[0], (300, 1))
    word[:50] = word[150:158] = 1
    classes[100:210] = np.eye(len(CLASSES))[CLASSES.index("cough")]
    heard = (word > 0) | (classes[:, 0] == 0)
    found = find_sounds(Detection(word, classes), heard, np.where(heard, -20, -60), np.ones(300, bool))
    assert found == [Sound(2.0, 3.0, "cough"), Sound(3.16, 4.2, "cough")]


@needs("torch")
def test_numpy_runs_the_word_detector_that_pytorch_trains():
    import torch

    from training.word_network import Network

    torch.manual_seed(0)
    network = Network(torch.randn(30), 0.5 + torch.rand(30), acoustic=10).eval()
    encoded, acoustic = torch.randn(1, SUMMARY_STEPS, 30), torch.randn(1, SUMMARY_STEPS, 10)
    words, classes, _ = (each[0].detach() for each in network(encoded, acoustic))
    arrays = {name: each.astype("f") for name, each in network.arrays().items()}
    found = classify(arrays, acoustic[0].numpy(), reduce(arrays, encoded[0].numpy()))
    assert found.word == pytest.approx(words.sigmoid().numpy(), abs=0.002)
    assert found.classes[::POOLED] == pytest.approx(classes.softmax(dim=1).numpy(), abs=0.002)
