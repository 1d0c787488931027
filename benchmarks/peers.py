"""Installing and running the peer stack, in an environment of its own under the work folder."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download

PACKAGES = ["faster-whisper==1.2.1", "senko==0.2.2", "transformers"]


def _environment(work: Path) -> Path:
    if not (work / "peer/installed").exists():
        subprocess.run([sys.executable, "-m", "venv", work / "peer"], check=True)
        subprocess.run([work / "peer/bin/pip", "install", "--quiet", *PACKAGES], check=True, stdout=sys.stderr)
        (work / "peer/installed").touch()
    return work / "peer/bin"


def _whisper(work: Path, size: str) -> Path:
    if not (folder := work / f"peer-whisper-{size}").exists():
        source = snapshot_download(f"openai/whisper-{size}", allow_patterns=["*.json", "*.txt", "model.safetensors"])
        options = [
            "--model",
            source,
            "--output_dir",
            folder,
            "--quantization",
            "int8",
            "--copy_files",
            "tokenizer.json",
        ]
        subprocess.run([_environment(work) / "ct2-transformers-converter", *options], check=True, stdout=sys.stderr)
    return folder


def run_peer(work: Path, files: Sequence[Path], size: str | None = None) -> tuple[dict[str, dict], float]:
    """Return each file's text and turns, and the seconds from the process's start to its end."""
    command = [_environment(work) / "python", Path(__file__).with_name("peer.py"), out := work / "peer.json"]
    command += [_whisper(work, size) if size else "none", *files]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=sys.stderr)
    return json.loads(out.read_text()), time.perf_counter() - started
