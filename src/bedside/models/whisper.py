"""Whisper's published weights, as int8 graphs for ONNX Runtime.

The encoder is in parts, between which frames can be merged. One more graph turns its output into the keys and values
that the decoder attends to. The decoder takes one step of one or more tokens for a batch of windows. It also returns
the attention of the alignment heads, so word times need no second pass.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
from safetensors import SafetensorError
from safetensors.numpy import load_file

from bedside.core.errors import BedsideError
from bedside.core.files import Json, read_json
from bedside.core.frames import Array
from bedside.core.languages import LANGUAGES
from bedside.core.whisper_config import ENCODER_PARTS, WhisperConfig
from bedside.models.graph import Graph
from bedside.models.layers import Layers

INT64 = onnx.TensorProto.INT64
GENERATION = "generation_config.json"
FILES = ["config.json", GENERATION, "tokenizer.json", "model.safetensors"]
SPECIAL_TOKENS = ["endoftext", "startoftranscript", "startofprev", "transcribe", "notimestamps"]
ENGLISH_ONLY_END = 50256  # <|endoftext|> in GPT-2's vocabulary, which only the English-only models use
DEAD_UNIT = 0.15  # of the upper quartile of the strengths of a feed-forward layer's units
LAYOUT = "Give a Whisper model laid out like openai/whisper-small."
COPY_TOKENIZER = "Copy tokenizer.json from the Whisper model that it was fine-tuned from."


def without_dead_units(weights: dict[str, Array], layer: str) -> dict[str, Array]:
    """Return a feed-forward layer's weights, less the units whose weights decayed to almost nothing in training."""
    first, bias, second = (f"model.{layer}.{name}" for name in ("fc1.weight", "fc1.bias", "fc2.weight"))
    inputs = weights[first].astype(float) * weights[f"model.{layer}.final_layer_norm.weight"]
    strength = np.linalg.norm(inputs, axis=1) * np.linalg.norm(weights[second].astype(float), axis=0)
    alive = strength >= DEAD_UNIT * np.quantile(strength, 0.75)
    return {first: weights[first][alive], bias: weights[bias][alive], second: weights[second][:, alive]}


def _convolutions(g: Layers, config: Json) -> str:
    """The convolutions are computed only at `positions`, each from the 5 frames of the spectrogram around it."""
    mel, positions = g.input("mel", "frames", 3, 3 * config["num_mel_bins"]), g.input("positions", "frames", kind=INT64)
    first, second = (g.weight(f"encoder.conv{n}.weight").T.reshape(-1, config["d_model"]) for n in (1, 2))
    x = g.op("Gelu", g.op("Add", g.op("MatMul", mel, first), g.weight("encoder.conv1.bias")))
    x = g.op("Mul", x, g.input("inside", "frames", 3, 1))  # the second convolution's zero padding
    x = g.op("Gelu", g.linear(g.op("Reshape", x, [1, -1, len(second)]), second, g.weight("encoder.conv2.bias")))
    return g.op("Add", x, g.op("Gather", g.weight("encoder.embed_positions.weight"), positions))


def _encoder_part(g: Layers, config: Json, part: int) -> Graph:
    x = g.input("hidden", 1, "frames", config["d_model"]) if part else _convolutions(g, config)
    bias, layers = g.input("bias", "frames"), config["encoder_layers"]
    for number in range(layers * part // ENCODER_PARTS, layers * (part + 1) // ENCODER_PARTS):
        layer = f"encoder.layers.{number}"
        attended = g.self_attention(g.norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn", bias)
        x = g.feed_forward(g.op("Add", x, g.dense(attended, f"{layer}.self_attn.out_proj")), layer)
    g.output("encoded", g.norm(x, "encoder.layer_norm") if part == ENCODER_PARTS - 1 else x)
    return g


def _keys_and_values(g: Layers, config: Json) -> Graph:
    x = g.input("hidden", 1, "frames", config["d_model"])
    for number in range(config["decoder_layers"]):
        g.output_keys_and_values(x, f"decoder.layers.{number}.encoder_attn", number)
    return g


def _decoder(g: Layers, config: Json, aligning: list[list[int]]) -> Graph:
    table = g.weight("decoder.embed_tokens.weight").astype(np.float16)
    token, position = (g.input(name, "batch", "tokens", kind=INT64) for name in ("token", "position"))
    # Minus infinity where a token may not look: in the cache and at the tokens of this step, and in the audio.
    mask, bias = g.input("mask", "batch", 1, "tokens", "places"), g.input("bias", "batch", 1, "rows", "frames")
    parts = g.input("parts", 2, kind=INT64)
    place = g.op("Gather", g.weight("decoder.embed_positions.weight"), position)
    x = g.op("Add", g.op("Cast", g.op("Gather", table, token), to=onnx.TensorProto.FLOAT), place)
    alignment, keys_and_values = [], []
    for number in range(config["decoder_layers"]):
        layer = f"decoder.layers.{number}"
        attended, pair = g.causal_attention(
            g.norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn", number, mask, parts
        )
        x = g.add_attention(x, attended, f"{layer}.self_attn")
        attended, logits = g.cross_attention(
            g.norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn", number, bias
        )
        x = g.feed_forward(g.add_attention(x, attended, f"{layer}.encoder_attn"), layer)
        keys_and_values += [g.op("Unsqueeze", each, [0]) for each in pair]
        alignment += [g.op("Gather", logits, [head], axis=1) for at, head in aligning if at == number]
    wanted = g.input("wanted", "outputs", kind=INT64)  # the tokens whose logits are needed
    last = g.norm(g.op("Gather", x, wanted, axis=1), "decoder.layer_norm")
    g.output("logits", g.dense(last, "decoder.embed_tokens"))
    g.output("attention", g.op("Gather", g.op("Concat", *alignment, axis=1), wanted, axis=2))
    g.output("keys_and_values", g.op("Concat", *keys_and_values, axis=0))
    return g


def _read(source: Path, name: str) -> Json:
    """Return a model's JSON file, or nothing if the model does without it."""
    try:
        return dict(read_json(source / name)) if (source / name).is_file() else {}
    except ValueError as error:
        raise BedsideError(f"its {name} is not valid JSON ({error}). Save the model again.") from error


def _decoding_config(config: Json, tokenizer: Json) -> WhisperConfig:
    """Take the special tokens from the tokenizer. A fine-tuned model's configuration often lacks them."""
    ids = {token["content"].strip("<|>"): token["id"] for token in tokenizer.get("added_tokens", [])}
    if missing := [f"<|{name}|>" for name in SPECIAL_TOKENS if name not in ids]:
        raise BedsideError(f"its tokenizer.json lacks {', '.join(missing)}. {COPY_TOKENIZER}")
    if config.get("no_timestamps_token_id", ids["notimestamps"]) != ids["notimestamps"]:
        raise BedsideError(f"its tokenizer.json numbers the tokens otherwise than the model does. {COPY_TOKENIZER}")
    multilingual = ids["endoftext"] != ENGLISH_ONLY_END
    return WhisperConfig(
        mel_bands=config["num_mel_bins"],
        heads=config["decoder_attention_heads"],
        previous=ids["startofprev"],
        start=ids["startoftranscript"],
        end=ids["endoftext"],
        transcribe=ids["transcribe"],
        no_timestamps=ids["notimestamps"],
        languages={code: ids[code] for code in LANGUAGES if code in ids and multilingual},
        suppressed=[token for token in config.get("suppress_tokens", []) if token < ids["endoftext"]],
        suppressed_first=config.get("begin_suppress_tokens", [ids["endoftext"]]),
    )


def alignment_heads(config: Json) -> list[list[int]]:
    """Return the model's own (layer, head) pairs or else, as Whisper does, all in the upper half of the decoder."""
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    own = [[layer, head] for layer, head in config.get("alignment_heads", []) if layer < layers and head < heads]
    return own or [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]


def read_config(source: Path) -> Json:
    """Return a model's shape and its decoding options, which older models keep in config.json."""
    options = (*_read(source, "config.json").items(), *_read(source, GENERATION).items())
    return {name: value for name, value in options if value is not None}


def convert(source: Path, target: Path) -> None:
    """Convert a Whisper folder in the Transformers layout."""
    if missing := [name for name in FILES if name != GENERATION and not (source / name).is_file()]:
        raise BedsideError(f"it lacks {', '.join(missing)}. {LAYOUT}")
    config = read_config(source)
    try:
        _decoding_config(config, _read(source, "tokenizer.json")).save(target)
        weights, heads = load_file(source / "model.safetensors"), config["decoder_attention_heads"]
        for number in range(config["encoder_layers"] // 2):  # higher up, a weak unit may still be very active
            weights |= without_dead_units(weights, f"encoder.layers.{number}")
        for part in range(ENCODER_PARTS):
            _encoder_part(Layers(weights, heads), config, part).save(target / f"encoder{part}.onnx")
        _keys_and_values(Layers(weights, heads), config).save(target / "keys_and_values.onnx")
        _decoder(Layers(weights, heads), config, alignment_heads(config)).save(target / "decoder.onnx")
    except KeyError as error:
        raise BedsideError(f"its config.json or weights lack {error}. {LAYOUT}") from error
    except SafetensorError as error:
        raise BedsideError(f"its model.safetensors cannot be read ({error}). Copy or save it again.") from error
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
