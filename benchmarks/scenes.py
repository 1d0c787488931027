"""Conversations in simulated rooms, with coughs, sighs, laughs and quiet words in their silences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bedside.core.audio import samples
from bedside.core.frames import frames_of, runs
from bedside.core.spans import Span, duration, support
from bedside.core.speech import STEP
from bedside.stages.speech.word_detector import CLASSES
from benchmarks.simulation import FRAME, Room, by_level, disguise, gain, paced
from benchmarks.voices import Clip, Voice

FRAMES, SPARE = 3072, 900  # of a scene, and after it for what runs over
REPLY = 60  # frames; a shorter phrase is a reply
REAL_VOICE = 8  # how many times as often as a synthetic voice a real one takes part
FAINTEST_WORD = -12  # decibels under the usual voice. Fainter ones would teach that all background talk is words.


class Kind(NamedTuple):
    name: str  # "word", or one of CLASSES
    weight: float  # how often it is drawn
    draw: Callable[[], np.ndarray]


def phrases(voice: Voice) -> Voice:
    """Cut a voice's turns at their silences."""
    found = []
    for clip in voice.clips:
        for span in support(runs(clip.speech, STEP), 0.25):
            if 0.2 < duration(span) < 6:
                frames = frames_of(Span(span.start - 0.1, span.end + 0.1), STEP)
                found.append(Clip(clip.sound[frames.start * FRAME : frames.stop * FRAME], clip.speech[frames], ""))
    return voice._replace(clips=found)


class Labels(NamedTuple):
    """What each frame holds."""

    word: np.ndarray
    sound: np.ndarray  # an index of CLASSES
    in_silence: np.ndarray  # a word or sound that was put between two turns


class Scenes:
    """Each call returns a room's sound and its labels."""

    def __init__(self, voices: Sequence[Voice], kinds: Sequence[Kind], room: Room, random: np.random.Generator) -> None:
        """`voices` are cut into `phrases`. A synthetic one has no role."""
        self._voices, self._room, self._random = voices, room, random
        behind = [voice for voice in voices if voice.role] * 3 + [voice for voice in voices if not voice.role]
        self._others = [disguise(voice, random) for voice in behind]
        self._kinds = {word: [kind for kind in kinds if (kind.name == "word") == word] for word in (True, False)}

    def _choose(self, options: Sequence, weights: Sequence[float], count: int = 1) -> list:
        return [options[n] for n in self._random.choice(len(options), count, False, np.divide(weights, sum(weights)))]

    def _other(self, word: bool) -> tuple[Clip, str]:
        """Return a sound, or a word in a voice that takes no other part."""
        (kind,) = self._choose(self._kinds[word], [kind.weight for kind in self._kinds[word]])
        sound, longest = kind.draw(), samples(self._random.uniform(1, 3.5))
        sound = sound[self._random.choice([0, max(0, len(sound) - longest)]) :][:longest]
        return by_level(self._room.colour(sound, 3)), kind.name

    def __call__(self, longest_silence: float = 5) -> tuple[np.ndarray, Labels]:
        random, length = self._random, FRAMES + SPARE
        count = random.choice([1, 2, 2, 2, 3, 4])
        cast = self._choose(self._voices, [REAL_VOICE if voice.role else 1 for voice in self._voices], count)
        paces, loudness = random.integers(17, 25, count), self._room.loudness(count)
        tracks, labels = np.zeros((count, length * FRAME), "f"), Labels(*(np.zeros(length, t) for t in "?b?"))

        def add(who: int, at: int, clip: Clip, name: str, decibels: float, in_silence: bool = False) -> int:
            frames = slice(max(0, at), max(0, at) + len(clip.speech))
            if name == "word":
                labels.word[frames] |= clip.speech
                decibels = max(decibels, min(0, FAINTEST_WORD - loudness[who]))
            else:
                labels.sound[frames][clip.speech] = CLASSES.index(name)
            labels.in_silence[frames] |= clip.speech & in_silence
            tracks[who, frames.start * FRAME : frames.stop * FRAME] += clip.sound * gain(decibels)
            return frames.stop

        def phrase(who: int, longest: float = np.inf) -> tuple[Clip, str]:
            own = [clip for clip in cast[who].clips if len(clip.speech) < longest] or cast[who].clips
            return paced(own[random.integers(len(own))], paces[who]), "word"

        def add_to_silence(at: int) -> int:
            who, chance = random.integers(count), random.random()
            at += random.integers(-5, 10) if random.random() < 0.3 else random.integers(10, 70)
            if chance < 0.17:
                return add(who, at, *phrase(who, REPLY), random.uniform(-14, -2), True)
            word = chance < 0.34
            return add(who, at, *self._other(word), random.uniform(-13, 0 if word else 7), True)

        at, silences, filled = random.integers(50), random.uniform(0.2, 0.8), random.uniform(0.15, 0.9)
        while at < FRAMES:
            who = random.integers(count)
            for _ in range(random.choice([1, 1, 2, 3])):
                if at < FRAMES:
                    said = self._other(True) if random.random() < 0.12 else phrase(who)
                    at = add(who, at, *said, random.normal(0, 2)) + random.integers(-5, 20)
            end = at + random.integers(30)
            if random.random() < silences:
                end = at + round(random.uniform(1.2, longest_silence) / STEP)
                for _ in range(random.binomial(random.choice([1, 1, 1, 2]), filled)):
                    at = add_to_silence(at) if at < FRAMES else at
                end = max(end, at + random.integers(-5, 40))
            at = end
        for _ in range(random.poisson(0.3 * longest_silence)):  # at any time, also over words
            add(random.integers(count), random.integers(FRAMES), *self._other(False), random.uniform(-14, 2))
        others = self._choose(self._others, [1] * len(self._others), random.integers(1, 4))
        sound = self._room.record(tracks[:, : FRAMES * FRAME], loudness, others, voices=False)
        return sound, Labels(*(each[:FRAMES] for each in labels))
