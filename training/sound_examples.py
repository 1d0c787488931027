"""The voices and sounds that the word detector learns from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from bedside.core.audio import Audio, samples
from bedside.core.frames import around, runs
from bedside.core.spans import duration, support
from bedside.core.spectrum import spectrum
from bedside.core.speech import STEP
from bedside.stages.decode.job import decode
from bedside.stages.speech.segmentation import aggregate, segment
from benchmarks.debian_sounds import clips, read_clip
from benchmarks.scenes import REPLY, Kind, Scenes, phrases
from benchmarks.simulation import Room
from benchmarks.voices import Voice, load_voices, pretrained
from training.synthetic_voices import synthetic_voices
from training.vocal_sounds import Throat, revoiced, whispered


def _between_words(data: Path, work: Path) -> list[np.ndarray]:
    """Return the breaths and clicks in the silences of the clean visits."""
    found = []
    for path in sorted((data / "visits/train").iterdir()):
        if not (stored := work / "visits" / path.stem / "anyone.npy").exists():
            stored.parent.mkdir(parents=True, exist_ok=True)
            decode([path], stored.parent, None, None, 1)
            audio = Audio(stored.parent)
            np.save(stored, aggregate(*segment(audio, pretrained("segmentation")), int(audio.duration / STEP))[0])
        audio, anyone = Audio(stored.parent), np.load(stored)
        level, apart = spectrum(audio, len(anyone))[1], around(anyone, -8, 8).max(axis=1) < 0.2
        audible = level > max(np.median(level[apart]) + 8, np.median(level[anyone > 0.5]) - 35)
        noises = support(runs(apart & audible, STEP), 0.1)
        found += [audio.read(*span) for span in noises if duration(span) > 0.25]
    return found


def _kinds(data: Path, work: Path, voices: Sequence[Voice], random: np.random.Generator) -> list[Kind]:
    def any_of(sounds):
        return lambda: resample_poly(sounds[random.integers(len(sounds))], 20, random.integers(17, 25))

    def recorded(*folders):
        return any_of([read_clip(path) for folder in folders for path in sorted((data / "noise" / folder).iterdir())])

    def acted(*names):
        return any_of(clips(work, "openclonk-data", *(f"Skin.ocg/*/{name}*" for name in names)))

    def synthetic(method):
        return lambda: method(Throat(random))

    def said(real, short):
        own = (clip for voice in voices if bool(voice.role) == real for clip in voice.clips)
        return any_of([clip.sound for clip in own if (len(clip.speech) < REPLY) == short])

    reply, talk, replies = said(True, True), said(True, False), said(False, True)
    lines, laugh, groan = acted("Confirm", "Decline", "Doubt"), acted("Laughter"), acted("Hurt", "Die", "Scream")

    def few_words():
        draw = random.choice([reply, talk, replies, lines], p=[0.4, 0.4, 0.1, 0.1])
        return draw()[: samples(random.uniform(0.6, 1.5))]

    return [
        Kind("word", 4, reply),
        Kind("word", 14, lambda: revoiced(few_words(), random)),
        Kind("word", 4, lambda: whispered(few_words(), random)),
        Kind("word", 10, replies),
        Kind("word", 3, lines),
        Kind("word", 7, synthetic(Throat.filler)),
        Kind("cough", 7, recorded("person-sneeze")),
        Kind("cough", 5, synthetic(Throat.cough)),
        Kind("cough", 5, synthetic(Throat.throat_clearing)),
        Kind("breath", 7, synthetic(Throat.sigh)),
        Kind("breath", 4, synthetic(Throat.panting)),
        Kind("laugh", 4, synthetic(Throat.laugh)),
        Kind("laugh", 2, laugh),
        Kind("laugh", 2, lambda: revoiced(laugh(), random)),
        Kind("cry", 3, synthetic(Throat.sob)),
        Kind("cry", 3, recorded("baby-cry")),
        Kind("sound", 4, groan),
        Kind("sound", 2, lambda: revoiced(groan(), random)),
        Kind("sound", 3, any_of(_between_words(data, work))),
        Kind("sound", 2, Room(data / "noise", random).bursts),
    ]


def training_scenes(data: Path, work: Path, seed: int) -> Scenes:
    random = np.random.default_rng(seed)
    voices = list(map(phrases, load_voices(data, "train", work) + synthetic_voices(data, work)))
    return Scenes(voices, _kinds(data, work, voices, random), Room(data / "noise", random), random)
