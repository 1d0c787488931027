"""The word detector in PyTorch, and how it is fitted."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from bedside.stages.speech.foreground import KERNEL_SIZE
from bedside.stages.speech.word_detector import CLASSES, DILATIONS, POOLED, SUMMARY_LAYER
from benchmarks.scenes import FRAMES

PHONETIC, REDUCED, WIDTH = 128, 16, 64  # units of the layers
UPDATES, BATCH, CROP = 6000, 5, 512  # `CROP` is in steps
CLASS_WEIGHT = 0.3  # of each loss on the classes, against that on the words

Examples = dict[str, np.ndarray]


class Network(nn.Module):
    """What `bedside.stages.speech.word_detector` runs with NumPy. `local` serves only to train the first layer."""

    def __init__(self, mean: torch.Tensor, spread: torch.Tensor, acoustic: int) -> None:
        super().__init__()
        self.mean, self.spread = mean, spread
        self.phonetic, self.local = nn.Linear(len(mean), PHONETIC), nn.Linear(PHONETIC, len(CLASSES) + 1)
        self.reduce, self.entry = nn.Linear(PHONETIC, REDUCED), nn.Linear(acoustic + REDUCED, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(KERNEL_SIZE * WIDTH, WIDTH) for _ in DILATIONS)
        self.summary, self.exit = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, POOLED + len(CLASSES))

    def _drop_channels(self, values: torch.Tensor, share: float) -> torch.Tensor:
        return values * nn.functional.dropout(torch.ones_like(values[:, :1]), share, self.training)

    def forward(self, encoded: torch.Tensor, acoustic: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Return the logits of each frame's word, of each step's class, and of each step's class or word by itself."""
        phonetic = self.phonetic(self._drop_channels((encoded - self.mean) / self.spread, 0.3)).relu()
        phonetic = nn.functional.dropout(phonetic, 0.1, self.training)
        hidden = self.entry(torch.cat([acoustic, self.reduce(phonetic)], dim=2))
        for number, (dilation, layer) in enumerate(zip(DILATIONS, self.layers, strict=True)):
            if number == SUMMARY_LAYER:
                hidden = hidden + self.summary(hidden.relu().mean(dim=1, keepdim=True))
            padded = nn.functional.pad(self._drop_channels(hidden.relu(), 0.1), (0, 0, dilation, dilation))
            taps = [padded.narrow(1, tap * dilation, hidden.shape[1]) for tap in range(KERNEL_SIZE)]
            hidden = hidden + layer(torch.cat(taps, dim=2))
        logits = self.exit(hidden.relu()).float()
        return logits[..., :POOLED].flatten(1), logits[..., POOLED:], self.local(phonetic).float()

    def arrays(self) -> dict[str, np.ndarray]:
        named = {
            "kernels": torch.stack([layer.weight.T.reshape(KERNEL_SIZE, WIDTH, WIDTH) for layer in self.layers]),
            "biases": torch.stack([layer.bias for layer in self.layers]),
        }
        for name in ("phonetic", "reduce", "entry", "summary", "exit"):
            named |= {name: getattr(self, name).weight.T, f"{name}_bias": getattr(self, name).bias}
        named["phonetic"] = named["phonetic"] / self.spread[:, None]
        named["phonetic_bias"] = named["phonetic_bias"] - self.mean @ named["phonetic"]
        return {name: each.detach().numpy().astype(np.float16) for name, each in named.items()}


def _batch(shards: Sequence[Examples], random: np.random.Generator) -> dict[str, torch.Tensor]:
    crops, steps = [], FRAMES // POOLED
    for _ in range(BATCH):
        examples = shards[random.integers(len(shards))]
        scene, first = random.integers([len(examples["word"]), steps - CROP])
        rates = {name: each.shape[1] // steps for name, each in examples.items()}
        crops.append({name: examples[name][scene, first * n :][: CROP * n] for name, n in rates.items()})
    return {name: torch.from_numpy(np.stack([each[name] for each in crops])).float() for name in crops[0]}


def _loss(network: Network, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    with torch.autocast("cpu"):
        words, classes, local = network(batch["encoded"], batch["acoustic"])
    word, sound = (batch[name][:, POOLED // 2 :: POOLED].long().flatten() for name in ("word", "sound"))
    loss = nn.functional.binary_cross_entropy_with_logits(words, 0.005 + 0.99 * batch["word"], 1 + batch["in_silence"])
    for logits, truth in ((classes, sound), (local, torch.where(word > 0, len(CLASSES), sound))):
        loss += CLASS_WEIGHT * nn.functional.cross_entropy(logits.flatten(0, 1), truth, label_smoothing=0.01)
    return loss


def train(shards: Sequence[Examples]) -> Network:
    torch.manual_seed(0)
    spread, mean = torch.std_mean(torch.from_numpy(shards[0]["encoded"]).float(), dim=(0, 1))
    random, network = np.random.default_rng(0), Network(mean, spread, shards[0]["acoustic"].shape[2])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=UPDATES, pct_start=0.1)
    for _ in range(UPDATES):
        optimizer.zero_grad()
        _loss(network, _batch(shards, random)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
    return network
