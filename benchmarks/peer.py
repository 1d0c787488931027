"""The peer stack, run by its own Python: `PYTHON benchmarks/peer.py OUT.json WHISPER FILE...`.

faster-whisper (batched, greedy, int8, word times) gives the words, and senko the speakers. WHISPER is a folder
in CTranslate2's form, or `none` for speakers alone. Each library gets every core.
"""

import json
import os
import sys
from pathlib import Path

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")

import senko
from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

if __name__ == "__main__":
    out, model, *files = sys.argv[1:]
    diarizer, found = senko.Diarizer(device="cpu", warmup=False), {}
    if model != "none":
        threads = len(os.sched_getaffinity(0))
        whisper = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=threads))
    for file in files:
        sound, words = decode_audio(file), []
        if model != "none":
            segments, _ = whisper.transcribe(sound, language="en", beam_size=1, word_timestamps=True)
            words = [word.word for segment in segments for word in segment.words]
        turns = (diarizer.diarize_samples(sound) or {}).get("merged_segments", [])
        found[Path(file).stem] = {
            "text": "".join(words),
            "turns": [(t["start"], t["end"], t["speaker"]) for t in turns],
        }
    Path(out).write_text(json.dumps(found))
