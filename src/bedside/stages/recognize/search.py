"""Beam search over Whisper's tokens. A width of one is greedy decoding."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bedside.core.frames import Array
from bedside.core.whisper_config import WhisperConfig
from bedside.stages.recognize.decoder import Decoder

POSITIONS = 448  # of the decoder, for the prompt and the tokens
LOOP_TOKENS, LOOP_REPEATS = 24, 4  # a tail of this many tokens that repeats one phrase this often is a loop
NEGLIGIBLE = 9.0  # a logit this far under the best adds nothing to the softmax
RIVALS = 12  # the likeliest tokens, against which a confidence is reckoned
MARGIN = 2.0  # in log probability: a hypothesis this far under the best is dropped
RECOMBINED = 2  # hypotheses that end in this many of the same tokens have the same future, so only the best is kept
LAG = 4  # tokens by which one of them may have reached that ending later


class Token(NamedTuple):
    id: int
    confidence: float
    attention: Array  # the alignment heads' logits, when it was chosen


class Hypothesis(NamedTuple):
    tokens: tuple[Token, ...] = ()  # the end token is the last of a finished one
    scores: tuple[float, ...] = (0,)  # the log probability of its first n tokens
    places: tuple[int, ...] = ()  # in the cache, of the tokens that it has been fed
    ids: tuple[int, ...] = ()


class Beam(NamedTuple):
    """One window's hypotheses."""

    waiting: list[Hypothesis]  # to be fed to the decoder
    extended: list[Hypothesis]  # by one token, from those that have been fed
    finished: list[Hypothesis]


def loop_start(tokens: Sequence[object]) -> int | None:
    """Return where the repeats begin, if the tokens end in one phrase said over and over."""
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        length = max(LOOP_TOKENS, LOOP_REPEATS * period)
        if len(tokens) >= length and tokens[-length:-period] == tokens[-length + period :]:
            return len(tokens) - length + period
    return None


def recombined(first: Hypothesis, second: Hypothesis) -> Hypothesis | None:
    """If two hypotheses of one length have reached the same words, return the one that was the better there.

    first   we   can  see  that  it     the first was at "see that" one token ago
    second  we   um   can  see   that
    """
    length = len(first.ids)
    for lag in range(min(LAG, length - RECOMBINED) + 1):
        for a, b in ((length - lag, length), (length, length - lag)):
            if first.ids[a - RECOMBINED : a] == second.ids[b - RECOMBINED : b]:
                return first if first.scores[a] / a >= second.scores[b] / b else second
    return None


class Search(NamedTuple):
    config: WhisperConfig
    spelling: Callable[[int], str]  # a token's letters and digits, in lower case
    width: int

    def _extensions(self, hypothesis: Hypothesis, logits: Array, attention: Array) -> Iterator[Hypothesis]:
        """Yield the likeliest next steps. A confidence ignores rivals that are punctuation or differ only in case."""
        logits = logits[: self.config.end + 1]
        logits[
            self.config.suppressed if hypothesis.ids else self.config.suppressed + self.config.suppressed_first
        ] = -np.inf
        likely = np.flatnonzero(logits > logits.max() - NEGLIGIBLE)
        weights = np.exp(logits[likely] - logits[likely].max())
        order = np.argsort(-weights, kind="stable")[:RIVALS]
        rivals = list(zip(likely[order].tolist(), (weights[order] / weights.sum()).tolist(), strict=True))
        for token, probability in rivals[: self.width]:
            same, silent = (
                sum(p for other, p in rivals if self.spelling(other) == s) for s in (self.spelling(token), "")
            )
            confidence = min(1.0, same / max(1 - silent, 1e-6))
            yield Hypothesis(
                (*hypothesis.tokens, Token(token, confidence, attention)),
                (*hypothesis.scores, hypothesis.scores[-1] + math.log(probability)),
                hypothesis.places,
                (*hypothesis.ids, token),
            )

    def _ended(self, hypothesis: Hypothesis) -> Hypothesis | None:
        """Return the hypothesis if it has ended, or its first round if it loops."""
        if (start := loop_start(hypothesis.ids)) is not None:
            return hypothesis._replace(tokens=hypothesis.tokens[: start + 1])
        return hypothesis if hypothesis.ids[-1] == self.config.end or len(hypothesis.places) == POSITIONS else None

    def _prune(self, candidates: list[Hypothesis], finished: list[Hypothesis]) -> list[Hypothesis]:
        """Return the next beam, which is empty once it cannot beat the finished hypotheses."""
        ranked = sorted(candidates, key=lambda each: -each.scores[-1])
        distinct: list[Hypothesis] = []
        for each in (each for each in ranked if each.scores[-1] > ranked[0].scores[-1] - MARGIN):
            for place, other in enumerate(distinct):
                if better := recombined(other, each):
                    distinct[place] = better
                    break
            else:
                distinct.append(each)
        beam: list[Hypothesis] = []
        for each in distinct[: self.width]:
            ended = self._ended(each)
            (finished if ended else beam).append(ended or each)
        best = max(map(_mean_score, finished), default=-np.inf)
        return beam if any(_mean_score(each) > best for each in beam) else []

    def _advance(self, beam: Beam, fed: Hypothesis, logits: Array, attention: Array) -> None:
        """Extend the hypothesis that was fed last. Once all of a beam has been fed, choose the next beam."""
        beam.extended.extend(self._extensions(fed, logits, attention))
        if not beam.waiting:
            beam.waiting.extend(self._prune(beam.extended, beam.finished))
            beam.extended.clear()

    def __call__(self, decoder: Decoder, prompt: list[int]) -> list[tuple[Token, ...]]:
        """Return each window's tokens, and after them one that marks when they end.

        A step feeds one hypothesis of each window, so a window costs more than greedy decoding only where in doubt.
        """
        count, length = len(decoder.counts), len(prompt)
        logits, attention = decoder.step(
            np.tile(prompt, (count, 1)),
            np.tile(np.arange(length), (count, 1)),
            np.tile(np.tri(length, dtype=bool), (count, 1, 1)),
            first=length - 1,
        )
        beams = [Beam([], [], []) for _ in range(count)]
        active, fed = beams.copy(), [Hypothesis(places=tuple(range(length)))] * count
        while True:
            for row in reversed(range(len(active))):
                self._advance(active[row], fed[row], logits[row, 0], attention[row, :, 0].copy())
                if not active[row].waiting:
                    decoder.drop(row)
                    active[row] = active[-1]
                    active.pop()
            if not active:
                return [max(beam.finished, key=_mean_score).tokens for beam in beams]
            waiting = (beam.waiting.pop(0) for beam in active)
            fed = [each._replace(places=(*each.places, decoder.length)) for each in waiting]
            visible = np.zeros((len(fed), 1, decoder.length + 1), bool)
            for row, each in enumerate(fed):
                visible[row, 0, list(each.places)] = True
            tokens, positions = np.array([[each.ids[-1], len(each.places) - 1] for each in fed]).T[:, :, None]
            logits, attention = decoder.step(tokens, positions, visible)


def _mean_score(hypothesis: Hypothesis) -> float:
    return hypothesis.scores[-1] / len(hypothesis.ids)
