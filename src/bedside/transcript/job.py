"""Writes `words.json`, whose words have their speaker, and their role where the name gives it."""

import math

from bedside.core.files import read_json
from bedside.core.job import Job
from bedside.core.records import Word, load, save
from bedside.core.spans import Span, middle
from bedside.inputs.transcripts import read_transcript, role_of, spoken
from bedside.transcript.timing import align_to, spread


def run(job: Job) -> None:
    words: list[Word] = []
    for number, (start, end, speaker, text) in enumerate(read_transcript(job.inputs["transcript"])):
        turn = [Word(0, 0, word, speaker, role_of(speaker), number) for word in spoken(text).split()]
        words += turn if start is None or end is None else spread(turn, Span(start, end))
    if "recognize" in job.inputs:
        length = read_json(job.inputs["decode"] / "quality.json")["analysed"][1]
        words = align_to(words, load(job.inputs["recognize"] / "words.json", Word), length)
    start, end = job.settings["start"] or 0, job.settings["end"] or math.inf
    kept = (word for word in words if start <= middle(word) <= end)
    save(job.out / "words.json", (w._replace(start=max(w.start, start), end=min(w.end, end)) for w in kept))
