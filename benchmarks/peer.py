"""One half of the peer stack, run by its own Python: `PYTHON benchmarks/peer.py OUT.json MODEL FILE...`.

MODEL is `senko`, for speakers, or a Whisper folder in CTranslate2's form, for words by faster-whisper (batched,
greedy, int8, word times). In one process the two slow each other down. Each is timed only once it is loaded.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")

from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio


def speakers(files):
    import senko

    diarizer = senko.Diarizer(device="cpu", warmup=False)  # its warm-up is for recordings of over 20 minutes
    for file in files:
        sound = decode_audio(file)  # a user would decode once for both halves
        started, turns = time.perf_counter(), (diarizer.diarize_samples(sound) or {}).get("merged_segments", [])
        yield [(turn["start"], turn["end"], turn["speaker"]) for turn in turns], time.perf_counter() - started


def words(files, model):
    threads = len(os.sched_getaffinity(0))
    whisper = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=threads))
    for file in files:
        started, (segments, _) = time.perf_counter(), whisper.transcribe(file, "en", beam_size=1, word_timestamps=True)
        yield "".join(word.word for segment in segments for word in segment.words), time.perf_counter() - started


if __name__ == "__main__":
    out, model, *files = sys.argv[1:]
    Path(out).write_text(json.dumps(list(speakers(files) if model == "senko" else words(files, model))))
