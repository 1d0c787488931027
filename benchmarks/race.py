"""Bedside and the peer stack on the same files, in one run: `python -m benchmarks.race DATA [PART...]`.

`whole` takes `visits/test` and `ward/test`, the ward with sounds and with a patient who moves, and real and simulated
meetings. `avx2` takes the two sets of visits again, with all newer instruction sets hidden from both tools; it needs
Linux and a C compiler. Run it on an idle machine.
"""

import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from bedside.core.files import files_under
from bedside.core.records import Turn
from bedside.core.spans import Span, overlap
from bedside.evaluation.engine_metrics import Said, compare_words
from bedside.readers.transcripts import read_transcript, spoken
from benchmarks import sounds, speakers
from benchmarks.peers import run_peer
from benchmarks.running import grouped, main, show
from benchmarks.speed import fresh, hours


def _with_speakers(words: Iterable[tuple[float, float, str]], turns: Sequence[Turn]) -> list[Said]:
    """Give each of the peer's words to the turn that overlaps it most, or else to the nearest."""

    def speaker(word: Span) -> str:
        return max(turns, key=lambda t: (overlap(t, word), min(t.end, word.end) - max(t.start, word.start))).speaker

    return [Said(speaker(Span(start, end)), "", text) for start, end, text in words]


def _errors(data: Path, said: dict[str, list[Said]]) -> tuple[float, float]:
    """Return the word error, and the share of words with the wrong speaker."""
    counts = []
    for name, words in said.items():
        lines = read_transcript(data / "reference" / f"{name}.txt")
        counts.append(compare_words((Said(line.speaker, "", spoken(line.text)) for line in lines), words))
    errors, words, wrong_speaker, aligned, *_ = np.sum(counts, axis=0)
    return errors / words, wrong_speaker / aligned


def _visits(data: Path, work: Path, name: str, processor: str = "") -> None:
    files = tuple(files_under(audio := data / name / "test"))
    ours, _ = fresh(out := work / f"race-{name}", audio)
    words, turns = (run_peer(work, files, half) for half in ("small", None))
    theirs = sum(seconds for half in (words, turns) for _, seconds in half.values())
    said = {key: [Said(r["speaker"], "", r["word"]) for r in rows] for key, rows in grouped(out / "words.csv").items()}
    peers = {key: _with_speakers(words[key][0], [Turn(*each) for each in turns[key][0]]) for key in words}
    errors, title = zip(_errors(data, said), _errors(data, peers), strict=True), f"`{name}/test`{processor}"
    for measure, pair in zip(("Word error", "Words with the wrong speaker"), errors, strict=True):
        show(f"{measure}, {title}", *(f"{each:.1%}" for each in pair))
    sounds.show_with_peer(title, audio, out, data / name / "test-pauses.csv")
    cells = [f"{seconds / hours(out):.0f} s an hour" for seconds in (ours, theirs)]
    show(f"Whole job, {title}", f"{cells[0]}, {theirs / ours:.2f} times as fast", cells[1])


def whole(data: Path, work: Path) -> None:
    for name in ("visits", "ward"):
        _visits(data, work, name)
    sounds.test(data, work)
    sounds.scenes(data, work)
    speakers.moving(data, work)
    speakers._der(data, work, "meetings", mono=True)
    speakers.round_a_table(data, work)


def avx2(data: Path, work: Path) -> None:
    library = work / "avx2.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("avx2.c"), "-o", library], check=True)
    run_peer.cache_clear()
    with patch.dict(os.environ, LD_PRELOAD=str(library)):
        for name in ("visits", "ward"):
            _visits(data, work, name, ", AVX2 only")
    run_peer.cache_clear()


if __name__ == "__main__":
    main(__doc__, ["Measure", "Bedside", "Peer"], whole, avx2)
