"""Whisper's published weights, as two graphs for ONNX Runtime.

The encoder turns one 30 s window into the keys and values that the decoder attends to. The decoder
takes one step for a batch of windows. It also returns the attention of the heads that follow the
audio, so word times need no second pass.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file

from bedside.core.errors import BedsideError
from bedside.core.files import Json, read_json, write_json
from bedside.core.frames import Array
from bedside.fetch.graph import MICROSOFT, Graph

HEAD = 64  # the width of an attention head in every Whisper
FRAMES = 1500
# x86 processors without VNNI add two byte products in 16 bits. With 7-bit weights that cannot overflow.
WEIGHT_RANGE = 63
FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


class _Layers(Graph):
    def __init__(self, weights: dict[str, Array], heads: int, quantize: bool) -> None:
        super().__init__()
        self._weights, self.heads, self._quantize = weights, heads, quantize
        self._rounded: dict[str, tuple[str, str]] = {}

    def weight(self, name: str) -> Array:
        return self._weights[f"model.{name}"].astype(np.float32)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def _to_bytes(self, x: str) -> tuple[str, str]:
        """Round each row on its own scale, so that a result does not depend on its batch."""
        if x not in self._rounded:
            lowest = self.op("Neg", self.op("ReduceMin", x, [-1]))
            peak = self.op("Max", self.op("ReduceMax", x, [-1]), lowest, np.float32(1e-6))
            scaled = self.op("Div", x, peak)
            self._rounded[x] = self.op("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), peak
        return self._rounded[x]

    def linear(self, x: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight").T
        if self._quantize:
            scale = np.maximum(np.abs(matrix).max(axis=0), 1e-8) / np.float32(WEIGHT_RANGE)
            rounded, peak = self._to_bytes(x)
            operands = (matrix / scale).round().astype(np.int8), np.float32(1 / 127), scale, np.uint8(128)
            y = self.op("Mul", self.op("MatMulIntegerToFloat", rounded, *operands, domain=MICROSOFT), peak)
        else:
            y = self.op("MatMul", x, matrix)
        has_bias = f"model.{name}.bias" in self._weights
        return self.op("Add", y, self.weight(f"{name}.bias")) if has_bias else y

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.op("Add", x, self.linear(self.op("Gelu", hidden), f"{layer}.fc2"))

    def by_head(self, x: str, order: tuple[int, ...] = (0, 2, 1, 3)) -> str:
        return self.op("Transpose", self.op("Reshape", x, [0, 0, self.heads, HEAD]), perm=order)

    def attend(self, x: str, normed: str, keys: str, values: str, name: str) -> tuple[str, str]:
        """Add to one token what it attends to. Return that and the attention's logits."""
        query = self.by_head(self.op("Mul", self.linear(normed, f"{name}.q_proj"), np.float32(HEAD**-0.5)))
        logits = self.op("MatMul", query, keys)
        mixed = self.op("Reshape", self.op("MatMul", self.op("Softmax", logits), values), [0, 1, -1])
        return self.op("Add", x, self.linear(mixed, f"{name}.out_proj")), logits


_KEYS = (0, 2, 3, 1)  # keys are kept transposed, ready to multiply


def _encoder(g: _Layers, config: Json) -> Graph:
    x = g.input("mel", 1, config["num_mel_bins"], 2 * FRAMES)
    for stride in (1, 2):
        kernel, bias = (g.weight(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        x = g.op("Gelu", g.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    x = g.op("Add", g.op("Transpose", x, perm=[0, 2, 1]), g.weight("encoder.embed_positions.weight"))
    for number in range(config["encoder_layers"]):
        layer = f"encoder.layers.{number}"
        normed = g.norm(x, f"{layer}.self_attn_layer_norm")
        projected = [g.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        mixed = g.op("MultiHeadAttention", *projected, num_heads=g.heads, domain=MICROSOFT)
        x = g.feed_forward(g.op("Add", x, g.linear(mixed, f"{layer}.self_attn.out_proj")), layer)
    x = g.norm(x, "encoder.layer_norm")
    for number in range(config["decoder_layers"]):
        name = f"decoder.layers.{number}.encoder_attn"
        g.output(f"audio_keys{number}", g.by_head(g.linear(x, f"{name}.k_proj"), _KEYS))
        g.output(f"audio_values{number}", g.by_head(g.linear(x, f"{name}.v_proj")))
    return g


def _decoder(g: _Layers, config: Json, alignment_heads: list[list[int]]) -> Graph:
    table = g.weight("decoder.embed_tokens.weight").astype(np.float16)
    token = g.op("Gather", table, g.input("token", "batch", 1, kind=onnx.TensorProto.INT64))
    position = g.input("position", 1, kind=onnx.TensorProto.INT64)
    place = g.op("Gather", g.weight("decoder.embed_positions.weight"), position)
    x = g.op("Add", g.op("Cast", token, to=onnx.TensorProto.FLOAT), place)
    following = []
    for number in range(config["decoder_layers"]):
        layer = f"decoder.layers.{number}"
        normed = g.norm(x, f"{layer}.self_attn_layer_norm")
        key = g.by_head(g.linear(normed, f"{layer}.self_attn.k_proj"))
        value = g.by_head(g.linear(normed, f"{layer}.self_attn.v_proj"))
        keys = g.op("Concat", g.input(f"keys{number}", "batch", g.heads, "past", HEAD), key, axis=2)
        values = g.op("Concat", g.input(f"values{number}", "batch", g.heads, "past", HEAD), value, axis=2)
        g.output(f"next_keys{number}", keys)
        g.output(f"next_values{number}", values)
        x, _ = g.attend(x, normed, g.op("Transpose", keys, perm=[0, 1, 3, 2]), values, f"{layer}.self_attn")
        x, logits = g.attend(
            x,
            g.norm(x, f"{layer}.encoder_attn_layer_norm"),
            g.input(f"audio_keys{number}", "batch", g.heads, HEAD, FRAMES),
            g.input(f"audio_values{number}", "batch", g.heads, FRAMES, HEAD),
            f"{layer}.encoder_attn",
        )
        following += [g.op("Gather", logits, [head], axis=1) for at, head in alignment_heads if at == number]
        x = g.feed_forward(x, layer)
    g.output("logits", g.linear(g.norm(x, "decoder.layer_norm"), "decoder.embed_tokens"))
    g.output("attention", g.op("Concat", *following, axis=1))
    return g


def convert(source: Path, target: Path, quantize: bool) -> None:
    """Convert a Whisper folder in the Transformers layout. `quantize` rounds weights to whole bytes."""
    if missing := [name for name in FILES if not (source / name).is_file()]:
        raise BedsideError(f"it lacks {', '.join(missing)}. Give a Whisper model laid out like openai/whisper-small.")
    config, generation = read_json(source / "config.json"), read_json(source / "generation_config.json")
    weights = load_file(source / "model.safetensors")
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    # Whisper's own choice, for a model that does not say which heads follow the audio.
    upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    following = [each for each in generation.get("alignment_heads", []) if each[0] < layers] or upper_half
    _encoder(_Layers(weights, heads, quantize), config).save(target / "encoder.onnx")
    _decoder(_Layers(weights, heads, quantize), config, following).save(target / "decoder.onnx")
    write_json(target / "whisper.json", generation | {"mel_bands": config["num_mel_bins"]})
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
