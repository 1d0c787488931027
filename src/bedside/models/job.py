"""Writes a model's folder in the user's cache, with `.fetched.json`: its source, revision and hash."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bedside.core.errors import BedsideError
from bedside.core.files import hash_path, write_json
from bedside.core.job import Job
from bedside.models import empathy_encoder, name_tagger, resemblyzer, sound_encoder, whisper
from bedside.models.download import copy_onnx, from_hub, from_package
from bedside.models.recurrent import quantize_lstms

_ONNX = ["model.onnx", "onnx/model.onnx"]
# Each has the `FILES` that it needs of a published model, and a function to `convert` them.
_CONVERTERS = {"whisper": whisper, "empathy": empathy_encoder, "names": name_tagger, "sounds": sound_encoder}
_PATTERNS = {"segmentation": _ONNX, "sentences": [*_ONNX, "tokenizer.json"], "speakers": ["*.onnx"]}
_PATTERNS |= {kind: module.FILES for kind, module in _CONVERTERS.items()}
_NEEDED = {"vosk": ["am/final.mdl", "final.mdl"], "pyannote": ["config.yaml"], "sentences": ["tokenizer.json"]}


class Settings(NamedTuple):
    setting: str  # the one that names the model
    kind: str
    source: str  # a hub name, or an absolute path
    revision: str
    quantize: bool
    folder: str  # to which the runner moves the output


def fetch(kind: str, source: str, revision: str, quantize: bool, target: Path) -> str:
    """Fill `target`, and return the revision that was fetched."""
    if kind == "resemblyzer":
        with TemporaryDirectory(dir=target) as scratch:
            checkpoint = from_package(source, revision, resemblyzer.CHECKPOINT, Path(scratch))
            with checkpoint.open("rb") as stream:
                resemblyzer.convert(resemblyzer.read_checkpoint(stream), target)
        return revision
    if not (folder := Path(source)).is_absolute():
        folder = from_hub(source, revision, _PATTERNS.get(kind))
        revision = folder.name
    if kind in _NEEDED and not any((folder / name).is_file() for name in _NEEDED[kind]):
        raise BedsideError(f"it has no {_NEEDED[kind][0]}. Give the folder that holds it.")
    if kind in _CONVERTERS:
        _CONVERTERS[kind].convert(folder, target)
    elif kind in ("vosk", "pyannote"):
        shutil.copytree(folder, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    else:
        copy_onnx(folder, target)
        if kind == "sentences":
            shutil.copyfile(folder / "tokenizer.json", target / "tokenizer.json")
    return revision


def run(job: Job[Settings], finish: Callable[[str], None] = lambda revision: None) -> None:
    """`finish` may add to the folder before it is hashed."""
    model = job.settings
    try:
        revision = fetch(model.kind, model.source, model.revision, model.quantize, job.out)
    except BedsideError as error:
        raise BedsideError(f"{model.setting} is {model.source}, but {error}") from error
    if model.quantize and model.kind != "whisper":
        quantize_lstms(job.out, keep_first=model.kind == "resemblyzer")
    finish(revision)
    write_json(job.out / ".fetched.json", {"source": model.source, "revision": revision, "sha256": hash_path(job.out)})
