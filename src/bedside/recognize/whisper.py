"""Greedy Whisper decoding, a batch of windows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from bedside.core.audio import RATE, mel_power
from bedside.core.errors import BedsideError
from bedside.core.files import read_json
from bedside.core.frames import Array
from bedside.core.records import Word
from bedside.core.runtime import open_model
from bedside.recognize.timing import token_starts

MAX_TOKENS = 220
LOOP_TOKENS = 24  # a tail this long that repeats one phrase four times or more is a loop
BATCH_BYTES = 700e6  # the encoded audio held at once


@dataclass
class _Draft:
    """What has been written so far for one window."""

    tokens: list[int] = field(default_factory=list)
    attention: list[Array] = field(default_factory=list)
    complete: bool = False


def loop_start(tokens: Sequence[int]) -> int | None:
    """Return where the repeats begin, if the tokens end in one phrase said over and over."""
    for period in range(1, len(tokens) // 4 + 1):
        length = max(LOOP_TOKENS, 4 * period)
        if len(tokens) >= length and tokens[-length:-period] == tokens[-length + period :]:
            return len(tokens) - length + period
    return None


def log_mel(sound: Array, bands: int) -> Array:
    """Return Whisper's input for up to 30 s of sound."""
    power = np.log10(np.maximum(mel_power(np.pad(sound, (0, 30 * RATE - len(sound))), bands), 1e-10))
    scaled: Array = (np.maximum(power, power.max() - 8).T[None] + 4) / 4
    return scaled


class Whisper:
    def __init__(self, folder: Path, language: str, threads: int = 1, device: str = "cpu") -> None:
        self._config = config = read_json(folder / "whisper.json")
        self._encoder = open_model(folder / "encoder.onnx", threads, device)
        self._decoder = open_model(folder / "decoder.onnx", threads, device)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._end = config["eos_token_id"]
        self._barred = [token for token in config["suppress_tokens"] if token < self._end]
        languages = config.get("lang_to_id", {"<|en|>": None})
        if f"<|{language}|>" not in languages:
            known = ", ".join(code.strip("<|>") for code in languages)
            raise BedsideError(f"asr.language: this model does not know '{language}'. It knows {known}.")
        task = [languages[f"<|{language}|>"], config["task_to_id"]["transcribe"]] if "lang_to_id" in config else []
        self._prompt = [config["decoder_start_token_id"], *task, config["no_timestamps_token_id"]]
        self._audio_shapes = {each.name: each.shape[1:] for each in self._decoder.get_inputs() if "audio" in each.name}
        size = 4 * sum(np.prod(shape) for shape in self._audio_shapes.values())
        self.batch = int(np.clip(BATCH_BYTES // size, 1, 8))
        self._audio = {name: np.empty((self.batch, *shape), np.float32) for name, shape in self._audio_shapes.items()}

    def transcribe(self, sounds: Sequence[Array], retries: int = 2) -> list[list[Word]]:
        """Return the words of up to `batch` windows, each timed from its own start."""
        heard = []
        for sound, draft in zip(sounds, self._decode(sounds), strict=True):
            if draft.complete or not retries or len(sound) < 4 * RATE:
                heard.append(list(self._words(draft, len(sound) / RATE)))
                continue
            # A loop swallows the rest of its window, so each half is heard again on its own.
            third = len(sound) // 3
            cut = third + 160 * int(np.convolve(np.abs(sound[third:-third:160]), np.ones(20), "valid").argmin() + 10)
            (first,), (second,) = (self.transcribe([half], retries - 1) for half in np.split(sound, [cut]))
            heard.append(first + [w._replace(start=w.start + cut / RATE, end=w.end + cut / RATE) for w in second])
        return heard

    def _decode(self, sounds: Sequence[Array]) -> list[_Draft]:
        for row, sound in enumerate(sounds):
            encoded = self._encoder.run(list(self._audio), {"mel": log_mel(sound, self._config["mel_bands"])})
            for batch, values in zip(self._audio.values(), encoded, strict=True):
                batch[row] = values[0]
        heads, width, _ = self._audio_shapes["audio_keys0"]
        past = {name.removeprefix("audio_"): np.zeros((len(sounds), heads, 0, width), "f") for name in self._audio}
        wanted = ["logits", "attention", *(f"next_{name}" for name in past)]
        drafts = [_Draft() for _ in sounds]
        active, position = list(drafts), 0
        while active:
            prompting = position < len(self._prompt)
            tokens = [[self._prompt[position] if prompting else draft.tokens[-1]] for draft in active]
            feed = {name: batch[: len(active)] for name, batch in self._audio.items()}
            feed |= past | {"token": np.array(tokens), "position": np.array([position])}
            logits, attention, *updated = self._decoder.run(wanted, feed)
            past = dict(zip(past, updated, strict=True))
            position += 1
            if position < len(self._prompt):
                continue
            logits[:, 0, self._barred] = -np.inf
            if position == len(self._prompt):
                logits[:, 0, self._config["begin_suppress_tokens"]] = -np.inf
            chosen = logits[:, 0, : self._end + 1].argmax(axis=1).tolist()
            for row in reversed(range(len(active))):
                if self._extend(active[row], chosen[row], attention[row, :, 0]):
                    continue
                last = len(active) - 1  # the last row takes the place of the finished one
                for batch in (*self._audio.values(), *past.values()):
                    batch[row] = batch[last]
                active[row] = active[last]
                active.pop()
            past = {name: values[: len(active)] for name, values in past.items()}
        return drafts

    def _extend(self, draft: _Draft, token: int, attention: Array) -> bool:
        """Add a token to a draft, and say whether more may follow."""
        draft.attention.append(attention.copy())
        draft.complete = token == self._end
        if draft.complete or len(draft.tokens) == MAX_TOKENS:
            return False
        draft.tokens.append(token)
        if (start := loop_start(draft.tokens)) is not None:
            del draft.tokens[start:], draft.attention[start + 1 :]
        return start is None

    def _words(self, draft: _Draft, seconds: float) -> Iterator[Word]:
        starts = token_starts(np.stack(draft.attention), seconds).tolist()
        pieces = [self._tokenizer.decode([token]) for token in draft.tokens]
        firsts = [index for index, piece in enumerate(pieces) if index == 0 or piece.startswith(" ")]
        for first, stop in zip(firsts, [*firsts[1:], len(pieces)], strict=False):
            text = self._tokenizer.decode(draft.tokens[first:stop]).replace('"', "").strip()
            # Closing punctuation is aligned with the silence after a word, so it lends no time.
            spoken = [i for i in range(first, stop) if any(c.isalnum() or c == "\ufffd" for c in pieces[i])]
            if spoken:
                yield Word(starts[first], starts[spoken[-1] + 1], text)
