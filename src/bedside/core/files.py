"""JSON files that are whole or absent, and content hashes."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def to_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_whole(path: Path, text: str) -> None:
    """Write a file so that a kill leaves either the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def write_json(path: Path, value: Any) -> None:
    write_whole(path, json.dumps(value))


def remove(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def hash_value(value: Any) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()


def files_under(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """Return a file itself, or the files in a folder that are not hidden. Links are followed, but not in a circle."""
    if path.is_file():
        return [path]
    here = (*above, path.resolve())
    inside = sorted(path.iterdir()) if path.is_dir() and here[-1] not in above else []
    shown = (each for each in inside if not each.name.startswith(".") and each.name != "lost+found")
    return [file for each in shown for file in (files_under(each, here) if each.is_dir() else [each])]


def hash_path(path: Path, hasher: Callable[[Path], str] = hash_file) -> str:
    """Return a file's SHA-256, or for a folder that of its files' names and hashes."""
    if path.is_file():
        return hasher(path)
    return hash_value({file.relative_to(path).as_posix(): hasher(file) for file in files_under(path)})
