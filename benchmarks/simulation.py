"""Conversations in simulated rooms, with everything about them known by construction."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy.signal import butter, oaconvolve, resample_poly, sosfilt

from bedside.core.audio import RATE, samples
from bedside.core.frames import mask, runs
from bedside.core.spans import support
from bedside.core.speech import STEP
from bedside.readers.transcripts import Line
from benchmarks.voices import Clip, Voice

FRAME = samples(STEP)
USUAL = 4  # decibels by which people's voices may be louder or quieter than the mean


class Talk(NamedTuple):
    sound: np.ndarray  # (voices, samples)
    speech: np.ndarray  # (voices, frames)
    lines: list[Line]


def gain(decibels: float) -> float:
    return 10 ** (decibels / 20)


def converse(voices: Sequence[Voice], seconds: float, random: np.random.Generator, pauses: float = 0.1) -> Talk:
    """Let voices take turns, the first two most. `pauses` is the share of turns that a long silence follows."""
    length, count = round(seconds / STEP), len(voices)
    talk = Talk(np.zeros((count, length * FRAME), "f"), np.zeros((count, length), bool), [])
    places, at, last = random.integers(1000, size=count), 25, -1
    while True:
        shares = np.array([1, 1, 0.45, 0.3, 0.25][:count]) * ((np.arange(count) != last) | (count == 1))
        last = random.choice(count, p=shares / shares.sum())
        places[last] += 1
        clip = voices[last].clips[places[last] % len(voices[last].clips)]
        end = at + len(clip.speech)
        if end >= length:
            if talk.lines:
                return talk
            continue
        talk.sound[last, at * FRAME : end * FRAME] += clip.sound
        talk.speech[last, at:end] |= clip.speech
        talk.lines.append(Line(at * STEP, end * STEP, voices[last].name, clip.text))
        gap = random.uniform(1.5, 6) if random.random() < pauses else random.uniform(-0.15, 1.1)
        at = end + round(gap / STEP)


def paced(clip: Clip, pace: int) -> Clip:
    """Play a clip at `pace` twentieths of its speed."""
    sound = resample_poly(clip.sound, 20, pace)
    frames = len(sound) // FRAME
    return Clip(sound[: frames * FRAME], clip.speech[np.arange(frames) * pace // 20], "")


def disguise(voice: Voice, random: np.random.Generator) -> Voice:
    """Make another voice of it, by playing it faster or slower."""
    pace = int(random.integers(17, 25))
    return voice._replace(clips=[paced(voice.clips[n], pace) for n in random.permutation(len(voice.clips))[:25]])


@cache
def _recorded(folder: Path) -> list[np.ndarray]:
    read = (soundfile.read(path, always_2d=True) for path in sorted(folder.iterdir()))
    return [resample_poly(sound[:, 0], RATE, rate).astype("f") for sound, rate in read]


def loud(sound: np.ndarray) -> np.ndarray:
    """Scale a sound so that its louder moments have unit power."""
    power = (sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME) ** 2).mean(axis=1)
    return sound / np.sqrt(power[power >= power.max() / 100].mean() + 1e-12)


def by_level(sound: np.ndarray) -> Clip:
    """Return a clean sound at unit power, with the frames that lie within 20 dB of that."""
    sound = loud(np.pad(sound, (0, -len(sound) % FRAME))).astype("f")
    heard = (sound.reshape(-1, FRAME) ** 2).mean(axis=1) > 0.01
    return Clip(sound, mask(support(runs(heard, STEP), 0.2), STEP, len(heard)), "")


class Room:
    """`noise` is a folder of `rooms` (impulse responses), `mixed` and `rain` (beds), and sounds of events."""

    def __init__(self, noise: Path, random: np.random.Generator) -> None:
        self._noise, self._random = noise, random

    def _pick(self, *folders: str) -> np.ndarray:
        sounds = _recorded(self._noise / self._random.choice(folders))
        return sounds[self._random.integers(len(sounds))]

    def response(self, distant: bool = False) -> np.ndarray:
        """Return a measured impulse response, or decaying noise after a direct sound."""
        random = self._random
        if random.random() < 0.5:
            response = self._pick("rooms")
            response = response[np.abs(response).argmax() :][:RATE].copy()
            response[: 40 * distant] *= 0.3
        else:
            times = np.arange(samples(decay := random.uniform(0.15, 0.6) + 0.3 * distant)) / RATE
            response = random.normal(size=len(times)) * np.exp(-6.9 * times / decay)
            response[0] = np.linalg.norm(response) * gain(random.uniform(-10, 2) if distant else random.uniform(0, 15))
        return (response / np.linalg.norm(response)).astype("f")

    def carry(self, sound: np.ndarray, response: np.ndarray) -> np.ndarray:
        carried = oaconvolve(sound, response)[: len(sound)]
        return carried * sound.std() / (carried.std() + 1e-9)

    def colour(self, sound: np.ndarray, decibels: float) -> np.ndarray:
        """Filter a sound by a random smooth curve."""
        curve = np.interp(np.linspace(0, 1, 65) ** 0.5, np.linspace(0, 1, 6), self._random.normal(0, decibels, 6))
        return self.carry(sound, np.roll(np.fft.irfft(gain(curve)), 64).astype("f"))

    def band(self, sound: np.ndarray, low: float, high: float) -> np.ndarray:
        return sosfilt(butter(3, [low, high], "band", fs=RATE, output="sos"), sound).astype("f")

    def bed(self, length: int) -> np.ndarray:
        """Return steady noise of unit power."""
        hiss = self._random.standard_normal(min(length, 20 * RATE), "f")
        hum = sosfilt(butter(1, self._random.uniform(50, 1500), fs=RATE, output="sos"), hiss)
        sound = self._pick("mixed", "rain") if self._random.random() < 0.4 else hum
        return np.resize(sound / sound.std(), length).astype("f")

    def _tones(self) -> np.ndarray:
        """Return an alarm's beeps, a ring or a few bars of chords."""
        random, notes = self._random, []
        times, melodic = np.arange(samples(random.uniform(0.08, 0.6))) / RATE, random.random() < 0.4
        pitches, overtones = random.uniform(400, 3000, random.integers(1, 3)), random.integers(1, 6)
        rest, fading = np.zeros(samples(random.uniform(0, 0.05 if melodic else 0.6))), random.uniform(0, 8)
        for _ in range(random.integers(2, 10)):
            pitches = 110 * 2 ** (random.integers(30, size=3) / 12) if melodic else pitches
            partials = [(n * pitch, 1 / n) for pitch in pitches for n in range(1, overtones + 1) if n * pitch < 7500]
            notes += [sum(a * np.sin(2 * np.pi * f * times) for f, a in partials) * np.exp(-fading * times), rest]
        return np.concatenate(notes)

    def bursts(self) -> np.ndarray:
        """Return noise shaped like coughs, knocks or breaths."""
        random, parts = self._random, []
        attack, decay = (0.3, 0.3) if random.random() < 0.35 else (0.01, random.uniform(0.02, 0.12))
        times = np.arange(samples(attack + 4 * decay)) / RATE
        for _ in range(random.integers(1, 5)):
            burst = random.normal(size=len(times)) * np.minimum(times / attack, np.exp((attack - times) / decay))
            parts += [burst, np.zeros(samples(random.uniform(0, 0.2)))]
        return self.colour(self.band(np.concatenate(parts), random.uniform(80, 500), random.uniform(1500, 7000)), 8)

    def events(self, length: int, per_minute: float, voices: bool = True) -> np.ndarray:
        """Return alarms and ticking and, with `voices`, sneezes, crying and bursts like coughs."""
        random, track = self._random, np.zeros(length, "f")
        for _ in range(random.poisson(per_minute * length / RATE / 60)):
            if (kind := random.random()) < 0.6:
                recorded = self._pick(*(["person-sneeze"] * 2 + ["baby-cry"] * 2) * voices, "clock-tick", "mixed")
                sound = resample_poly(recorded[: samples(random.uniform(1.5, 5))], 10, random.integers(7, 13))
            else:
                sound = self._tones() if kind < 0.8 or not voices else self.bursts()
            part = track[random.integers(length) :][: len(sound)]
            part += loud(sound)[: len(part)] * gain(random.uniform(-20, 3))
        return self.carry(track, self.response()) if track.any() else track

    def chatter(self, voices: Sequence[Voice], length: int) -> np.ndarray:
        """Return talk from a corridor or a television, which heeds nobody's turns and may come and go."""
        random = self._random
        talk = converse(voices, length / RATE, random)
        sound = talk.sound.sum(axis=0)
        if random.random() < 0.5:  # a television is never silent, and has music
            sound = np.resize(sound[np.repeat(talk.speech.any(axis=0), FRAME)], length)
            sound = sound + 0.3 * self.events(length, 15)
        if random.random() < 0.6:
            sound = self.band(sound, random.uniform(60, 300), random.uniform(1500, 7000))
        sound = self.carry(self.colour(sound, 4), self.response(distant=True))
        sound /= sound.std()
        if random.random() < 0.6:
            stretch = samples(random.uniform(5, 40))
            sound *= np.repeat(random.random(length // stretch + 1) < 0.5, stretch)[:length]
        return sound

    def loudness(self, count: int) -> np.ndarray:
        """Return each person's decibels. At times one is frail, and quieter than the rest."""
        random = self._random
        decibels, frail = random.uniform(-USUAL, USUAL, count), count > 1 and random.random() < 0.3
        decibels[random.integers(count)] -= frail * random.uniform(2 * USUAL, 22)
        return decibels

    def record(
        self, tracks: np.ndarray, loudness: np.ndarray, others: Sequence[Voice], voices: bool = True
    ) -> np.ndarray:
        """Return what a microphone hears of each person's track, with noise, `events` and at times the others' talk."""
        random, length = self._random, tracks.shape[1]
        shared, dry = self.response() if random.random() < 0.5 else None, random.random() < 0.15
        sound = np.zeros(length, "f")
        for track, decibels in zip(tracks, loudness, strict=True):
            track = self.colour(track, 3) * gain(decibels)
            sound += track if dry else self.carry(track, self.response() if shared is None else shared)
        faintest = loudness.min() if loudness.min() < -USUAL else 0
        sound += self.bed(length) * gain(faintest - random.uniform(6, 45 if dry else 25))
        sound += self.events(length, random.choice([0, 4, 10, 16]), voices)
        if random.random() < 0.55:
            sound += self.chatter(others, length) * gain(faintest / 2 - random.uniform(10, 24))
        sound = self.band(sound, 250, 3500) if random.random() < 0.12 else self.colour(sound, 3)
        return (0.1 * sound / np.percentile(np.abs(sound), 99)).clip(-1, 1)


def true_pauses(talk: Talk, shortest: float, longest: float = np.inf) -> list[tuple[float, float]]:
    silences = runs(~talk.speech.any(axis=0), STEP)[1:-1]
    return [span for span in silences if shortest <= span.end - span.start < longest]
