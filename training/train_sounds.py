"""Train the detector of words and other sounds: `python -m training.train_sounds DATA`.

It needs PyTorch, the `benchmarks` extra, npm, and Debian's `apt-get`.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bedside.core.audio import Audio, write_audio
from bedside.core.models import Model
from bedside.core.spectrum import spectrum
from bedside.stages.speech.foreground import features, foreground
from bedside.stages.speech.segmentation import aggregate, segment
from bedside.stages.speech.word_detector import PIECE, acoustics, encode
from bedside.workflow.paths import STARTERS
from benchmarks.scenes import FRAMES
from benchmarks.voices import pretrained
from training.sound_examples import training_scenes
from training.word_network import Examples, train

SCENES = 100  # in a shard
LONGEST_SILENCES = [5] * 14 + [
    15,
    15,
    40,
    40,
]  # seconds, in each shard. Without long ones, a quiet room's noises are words.


def shard(data: Path, work: Path, seed: int) -> Examples:
    """Return the inputs and labels of `SCENES` scenes."""
    if not (path := work / f"scenes{seed}.npz").exists():
        scenes, encoder, segmentation = (
            training_scenes(data, work, seed),
            pretrained("sound_encoder"),
            pretrained("segmentation"),
        )
        network, made = Model.load(STARTERS / "foreground").arrays["network"], []
        for sound, labels in (scenes(LONGEST_SILENCES[seed]) for _ in range(SCENES)):
            with TemporaryDirectory() as folder:
                write_audio(Path(folder), [sound])
                audio = Audio(Path(folder))
                inputs = features(*spectrum(audio, FRAMES), *aggregate(*segment(audio, segmentation), FRAMES))
                encoded = np.vstack([encode(encoder, audio, first) for first in range(0, FRAMES, PIECE)], dtype="f2")
            made.append(
                labels._asdict() | {"encoded": encoded, "acoustic": acoustics(inputs, foreground(network, inputs))}
            )
        np.savez(path, **{name: np.stack([each[name] for each in made]) for name in made[0]})
    return dict(np.load(path))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default="results/starters")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    trained = train(
        [shard(arguments.data.resolve(), arguments.work.resolve(), seed) for seed in range(len(LONGEST_SILENCES))]
    )
    Model({"format": 1, "task": "sounds"}, {"network": trained.arrays()}).save(STARTERS / "sounds")
