"""Trained models on disk: JSON and plain arrays, so that loading one runs no code."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bedside.core.cards import FORMAT, read_card
from bedside.core.files import Json, write_json
from bedside.core.frames import Array


@dataclass
class Model:
    """`card` says what the model is. `arrays` holds its parameters, by part and then by name."""

    card: Json
    arrays: dict[str, dict[str, Array]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        write_json(folder / "model.json", {"format": FORMAT} | self.card)
        flat = {f"{part}.{name}": array for part, arrays in self.arrays.items() for name, array in arrays.items()}
        np.savez_compressed(folder / "weights.npz", allow_pickle=False, **flat)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        model = cls(read_card(folder))
        with np.load(folder / "weights.npz", allow_pickle=False) as stored:
            for key, array in stored.items():
                part, name = key.split(".")
                model.arrays.setdefault(part, {})[name] = array
        return model
