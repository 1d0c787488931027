"""The converted models against the originals in PyTorch."""

import io
import pickle
from itertools import pairwise

import numpy as np
import pytest
from recognizing import words_of
from support import needs, speech

from bedside.core.audio import mel_power
from bedside.core.runtime import open_model
from bedside.core.text import tokens
from bedside.core.whisper_config import WhisperConfig
from bedside.models import resemblyzer, whisper
from bedside.models.download import from_hub, from_package
from bedside.stages.recognize.decoder import Decoder
from bedside.stages.recognize.encoder import Encoder, log_mel
from bedside.workflow.hash_cache import HashCache
from bedside.workflow.pretrained import configured
from bedside.workflow.settings import from_options, load_settings

PINNED = configured(load_settings(from_options(["asr.model=openai/whisper-tiny"])), "cpu", HashCache())


@needs("torch")
def test_the_speaker_encoder_matches_pytorch(models, tmp_path):
    import torch

    checkpoint = from_package("resemblyzer", PINNED["speakers"].revision, resemblyzer.CHECKPOINT, tmp_path)
    network = torch.nn.ModuleDict({"lstm": torch.nn.LSTM(40, 256, 3), "linear": torch.nn.Linear(256, 256)})
    assert not network.load_state_dict(torch.load(checkpoint, "cpu")["model_state"], strict=False).missing_keys
    mel = mel_power(speech(start=1, end=2.6), 40)[:, None]
    expected = network["linear"](network["lstm"](torch.from_numpy(mel))[1][0][-1]).relu().detach()
    with checkpoint.open("rb") as stream:
        resemblyzer.convert(resemblyzer.read_checkpoint(stream), tmp_path)
    exact, quantized = (
        open_model(each / "model.onnx").run(None, {"mel": mel})[0] for each in (tmp_path, models["speakers"])
    )
    np.testing.assert_allclose(exact, expected, atol=1e-3)
    assert np.corrcoef(exact, quantized)[0, 1] > 0.99


@needs("torch", "transformers")
def test_the_int8_whisper_scores_and_writes_what_the_original_does(models):
    import torch
    import transformers

    source = from_hub("openai/whisper-tiny", PINNED["asr"].revision, whisper.FILES)
    sound = speech(start=33, end=49)
    features = torch.tensor(np.array(transformers.WhisperFeatureExtractor()(sound, sampling_rate=16000).input_features))
    np.testing.assert_allclose(log_mel(sound, 80).T, features[0], atol=1e-3)
    original = transformers.WhisperForConditionalGeneration.from_pretrained(source)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(source / "tokenizer.json"))
    hint = tokenizer.encode("<|startofprev|> Lisbon, scan.", add_special_tokens=False)
    written = original.generate(features, language="en", task="transcribe", prompt_ids=torch.tensor(hint))[0].tolist()
    words = words_of(models["asr"], sound, vocabulary=["Lisbon", "scan"])
    assert tokens(" ".join(word.text for word in words)) == tokens(tokenizer.decode(written, True))

    # The prompt goes in one step and the text a token at a time, so that the cache is used and has to grow.
    prompt = hint + WhisperConfig.load(models["asr"]).prompt("en")
    ids = np.array([prompt + written])
    expected = original(features, decoder_input_ids=torch.tensor(ids)).logits[0, len(prompt) :].detach().softmax(-1)
    encoded = Encoder(models["asr"], 80)(sound)
    decoder = Decoder(open_model(models["asr"] / "decoder.onnx"), [encoded], 1, len(encoded.counts))
    positions, causal = np.arange(ids.size)[None], np.tri(ids.size, dtype=bool)[None]
    steps = pairwise([0, *range(len(prompt), ids.size + 1)])
    logits = [decoder.step(ids[:, a:b], positions[:, a:b], causal[:, a:b, :b])[0][0, -1] for a, b in steps]
    distance = (torch.tensor(np.array(logits[1:])).softmax(-1) - expected).abs().sum(-1) / 2
    assert len(distance) > 40
    assert distance.mean() < 0.04
    assert np.abs(encoded.arrays["audio_values3"]).max() <= 63  # or two products could overflow without VNNI


def test_only_units_with_almost_no_weights_are_left_out():
    first = np.array([[1, 1], [0.01, 0], [0, 2], [1, 0], [0.01, 0]])
    second = np.array([[1, 1, 1, 0.01, 100], [0, 0, 0, 0, 0]])
    named = {"fc1.weight": first, "fc1.bias": np.arange(5), "fc2.weight": second, "final_layer_norm.weight": np.ones(2)}
    kept = whisper.without_dead_units({f"model.a.{name}": each for name, each in named.items()}, "a")
    assert kept["model.a.fc1.bias"].tolist() == [0, 2, 4]
    assert kept["model.a.fc1.weight"].tolist() == [[1, 1], [0, 2], [0.01, 0]]
    assert kept["model.a.fc2.weight"][0].tolist() == [1, 1, 100]


def test_a_checkpoint_cannot_call_anything():
    with pytest.raises(KeyError, match="print"):
        resemblyzer.read_checkpoint(io.BytesIO(pickle.dumps(print)))
