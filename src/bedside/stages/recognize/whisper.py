"""Whisper on the CPU, a batch of windows at a time."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from bedside.core.audio import RATE
from bedside.core.frames import Array
from bedside.core.runtime import open_model
from bedside.core.whisper_config import WhisperConfig
from bedside.stages.recognize.decoder import Decoder
from bedside.stages.recognize.encoder import FRAME, FRAMES, UNMERGED, Encoder, Shares, frame_count
from bedside.stages.recognize.prompts import Prompts
from bedside.stages.recognize.recognizer import Clip, Request, Transcript
from bedside.stages.recognize.search import Search, Token
from bedside.stages.recognize.timing import token_starts
from bedside.stages.recognize.words import Piece, is_spoken, to_words

NOISY_BEAM = 3  # hypotheses; quiet speech is decoded greedily
SMALL_HEADS = 12  # those of Whisper small, for which the next two are set
QUIET, NOISY = (0.1, 0.25, 0.2, 0.15), (0, 0, 0, 0.45)
LARGER_QUIET = (0, 0.3, 0, 0)  # smaller models lose words to any merging, and larger ones in noise
BATCH_BYTES = 500e6  # the encoded audio held at once
MAX_BATCH = 24  # windows


def _frames_of_phrases(clip: Clip, counts: Array) -> Array:
    """Mark, for each phrase, the encoded frames that overlap it."""
    ends = np.cumsum(counts) * FRAME
    return np.array([(ends > each.start) & (ends - counts * FRAME <= each.end) for each in clip.phrases], bool)


def _spelling(tokenizer: Tokenizer, token: int) -> str:
    """Spell a token without case, spaces and punctuation. Parts of characters and the end are unlike all else."""
    text = tokenizer.decode([token])
    return f"<{token}>" if "\ufffd" in text or not text else "".join(filter(is_spoken, text.casefold()))


class Whisper:
    def __init__(self, folder: Path, vocabulary: Sequence[str] = ()) -> None:
        """Each call of `transcribe` takes one thread: batches in parallel use cores better than one on several."""
        self._config, self._prompts = WhisperConfig.load(folder), Prompts(folder, vocabulary)
        self._encoder, self._decoder = Encoder(folder, self._config.mel_bands), open_model(folder / "decoder.onnx")
        self._tokenizer = self._prompts.tokenizer
        self._spelling = cache(partial(_spelling, self._tokenizer))
        ports = (port for port in self._decoder.get_inputs() if "int8" in port.type)
        size = FRAMES * sum(math.prod(each for each in port.shape if isinstance(each, int)) for port in ports)
        self.batch = int(np.clip(BATCH_BYTES // size, 1, MAX_BATCH))

    def _merged(self, noisy: bool) -> Shares:
        if self._config.heads == SMALL_HEADS:
            return NOISY if noisy else QUIET
        return LARGER_QUIET if self._config.heads > SMALL_HEADS and not noisy else UNMERGED

    def transcribe(self, clips: Sequence[Clip], request: Request) -> list[Transcript]:
        """Transcribe up to `batch` clips. A loop ends its clip's words."""
        before = self._prompts(request)
        merged = self._merged(request.noisy)
        prompt = [self._config.previous, *before] * bool(before) + self._config.prompt(request.language)
        frames = max(frame_count(clip.sound, merged) for clip in clips)
        decoder = Decoder(self._decoder, (self._encoder(clip.sound, merged) for clip in clips), len(clips), frames)
        languages = self._identify(decoder, clips)
        results = Search(self._config, self._spelling, NOISY_BEAM if request.noisy else 1)(decoder, prompt)
        return [
            Transcript(to_words(list(self._pieces(tokens, counts, len(clip.sound) / RATE))), identified)
            for clip, tokens, counts, identified in zip(clips, results, decoder.counts, languages, strict=True)
        ]

    def _identify(self, decoder: Decoder, clips: Sequence[Clip]) -> list[list[dict[str, float]]]:
        """Ask for the language token while the decoder attends to one phrase alone. It needs no second encoding."""
        if not (self._config.languages and all(clip.phrases for clip in clips)):
            return [[] for _ in clips]
        heard = [_frames_of_phrases(clip, counts) for clip, counts in zip(clips, decoder.counts, strict=True)]
        found = []
        for logits in decoder.probe(self._config.start, heard):
            scores = logits[:, list(self._config.languages.values())]
            scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
            found.append([dict(zip(self._config.languages, row, strict=True)) for row in scores.tolist()])
        return found

    def _pieces(self, tokens: Sequence[Token], counts: Array, seconds: float) -> Iterator[Piece]:
        attention = np.stack([token.attention[:, : len(counts)] for token in tokens])
        starts = token_starts(np.repeat(attention, counts.astype(int), axis=2), seconds).tolist()
        stream, first = DecodeStream(skip_special_tokens=True), 0
        for stop, token in enumerate(tokens[:-1], 1):
            if text := stream.step(self._tokenizer, token.id):  # a character may take several tokens
                yield Piece(starts[first], starts[stop], text, math.prod(t.confidence for t in tokens[first:stop]))
                first = stop
