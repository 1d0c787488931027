"""What the benchmarks share: running the installed command, and printing rows."""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from bedside.core.tables import read_table


def command(out: Path, source: Path, *settings: str) -> list[str]:
    options = [word for setting in settings for word in ("--set", setting)]
    return [sys.executable, "-m", "bedside", "run", str(source), "--out", str(out), *options]


def run(out: Path, source: Path, *settings: str) -> Path:
    subprocess.run(command(out, source, *settings), check=True, stdout=sys.stderr)
    return out


def show(measure: str, value: float | str, *others: str) -> None:
    print("|", " | ".join([measure, value if isinstance(value, str) else f"{value:.1%}", *others]), "|", flush=True)


def first_row(out: Path, table: str) -> dict[str, str]:
    return read_table(out / "evaluation" / f"{table}.csv")[0]


def grouped(path: Path) -> dict[str, list[dict[str, str]]]:
    rows = defaultdict(list)
    for row in read_table(path):
        rows[row["recording"]].append(row)
    return rows


def main(description: str, header: list[str], *functions: Callable[[Path, Path], None]) -> None:
    """Run the parts that the command line names. Each is given the data folder and the work folder."""
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--work", type=Path, default="results/benchmarks")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    show(*header)
    show(*["---"] * len(header))
    for part in arguments.parts or parts:
        parts[part](arguments.data.resolve(), arguments.work.resolve())
