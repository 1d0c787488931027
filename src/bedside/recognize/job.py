"""Writes `words.json` with Whisper."""

from bedside.core.job import Job
from bedside.recognize.hearing import recognize
from bedside.recognize.whisper import Whisper


def run(job: Job) -> None:
    model = Whisper(job.inputs["model"], job.settings["language"], job.threads, job.settings["device"])
    recognize(job, model.transcribe, model.batch)
