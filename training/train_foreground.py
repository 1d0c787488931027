"""Train the foreground network on simulated rooms: `python -m training.train_foreground DATA`. It needs PyTorch."""

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bedside.core.audio import Audio, write_audio
from bedside.core.cards import FORMAT
from bedside.core.models import Model
from bedside.core.spectrum import spectrum
from bedside.stages.speech.foreground import DILATIONS, KERNEL_SIZE, LOGIT, LOGIT_SCALE, features
from bedside.stages.speech.segmentation import aggregate, segment
from bedside.workflow.paths import STARTERS
from benchmarks.simulation import Room, converse, disguise
from benchmarks.voices import Voice, load_voices, pretrained

SCENES, SECONDS = 300, 100
WIDTH, EPOCHS, BATCH, CROP = 64, 24, 12, 1250


def scene(voices: list[Voice], noise: Path, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a room's sound, and the frames in which someone in its conversation speaks."""
    random = np.random.default_rng(seed)
    room, count = Room(noise, random), random.choice([1, 2, 2, 2, 3, 4])
    speakers = [disguise(voices[index], random) for index in random.permutation(len(voices))[: count + 2]]
    talk = converse(speakers[:count], SECONDS, random, pauses=random.uniform(0.1, 0.5))
    return room.record(talk.sound, room.loudness(count), speakers[count:]), talk.speech.any(axis=0)


def example(voices: list[Voice], noise: Path, seed: int, work: Path, model) -> tuple[np.ndarray, np.ndarray]:
    if not (path := work / f"scene{seed}" / "example.npz").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        sound, truth = scene(voices, noise, seed)
        write_audio(path.parent, [sound])
        audio, frames = Audio(path.parent), len(truth)
        inputs = features(*spectrum(audio, frames), *aggregate(*segment(audio, model), frames))
        np.savez(path, inputs=inputs, truth=truth)
    with np.load(path) as stored:
        return stored["inputs"], stored["truth"]


class Network(nn.Module):
    """What `bedside.stages.speech.foreground` runs with NumPy."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.entry, self.exit = nn.Conv1d(inputs, WIDTH, 1), nn.Conv1d(WIDTH, 1, 1)
        self.layers = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, KERNEL_SIZE, padding=each, dilation=each) for each in DILATIONS
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = self.entry(inputs)
        for layer in self.layers:
            hidden = hidden + layer(nn.functional.dropout1d(hidden.relu(), 0.1, self.training))
        return self.exit(hidden.relu())[:, 0] + LOGIT_SCALE * inputs[:, LOGIT]

    def arrays(self) -> dict[str, np.ndarray]:
        named = {
            "entry": self.entry.weight[..., 0].T,
            "entry_bias": self.entry.bias,
            "kernels": torch.stack([layer.weight.permute(2, 1, 0) for layer in self.layers]),
            "biases": torch.stack([layer.bias for layer in self.layers]),
            "exit": self.exit.weight[0, :, 0],
            "exit_bias": self.exit.bias,
        }
        return {name: each.detach().numpy().astype(np.float16) for name, each in named.items()}


def train(inputs: np.ndarray, truth: np.ndarray) -> Network:
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), Network(inputs.shape[2])
    steps = EPOCHS * math.ceil(truth.size / BATCH / CROP)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        scenes = random.integers(len(truth), size=(BATCH, 1))
        frames = random.integers(truth.shape[1] - CROP, size=(BATCH, 1)) + np.arange(CROP)
        with torch.autocast("cpu"):
            logits = network(torch.from_numpy(inputs[scenes, frames]).float().transpose(1, 2))
        loss = nn.functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(truth[scenes, frames]).float())
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default="results/starters")
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    speakers, segmentation = load_voices(data, "train", work), pretrained("segmentation")
    examples = [example(speakers, data / "noise", seed, work / "scenes", segmentation) for seed in range(SCENES)]
    trained = train(*map(np.stack, zip(*examples, strict=True)))
    Model({"format": FORMAT, "task": "foreground"}, {"network": trained.arrays()}).save(STARTERS / "foreground")
