"""What a coder is asked to listen to next."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bedside.core.files import Json, hash_value
from bedside.core.spans import Span, covered, crop, duration, extent
from bedside.core.verdicts import Event, coded_windows, holds
from bedside.review.results import Recording, Results

WINDOW = 60  # seconds
CONTEXT = 12  # seconds shown on each side
SHUFFLED = 20  # candidates at a time, for a blind coder, so that their order tells little of their scores


class Item(NamedTuple):
    recording: Recording
    span: Span
    task: str
    score: float | None
    event: Event | None  # what coders have said of it
    done: bool


@lru_cache(maxsize=200_000)
def _lot(seed: int, name: str, start: float) -> str:
    """Draw lots in a way that a recording added to the study does not disturb."""
    return hash_value([seed, name, start])


def _candidates(results: Results, decisions: dict[str, list[Json]], task: str, coder: str) -> Iterator[Item]:
    for unit, recording in results.recordings.items():
        own = decisions.get(unit, [])
        judged = [event for event in results.events(unit, own) if event.task == task]
        excluded = [Span(each["start"], each["end"]) for each in own if each["kind"] == "exclude"]
        for find in recording.finds.get(task, ()):
            span = Span(find["start"], find["end"])
            event = next((event for event in judged if event.concerns(span)), None)
            if duration(span) > 0 and not (excluded and covered(excluded, span)):
                done = event is not None and any(mark.coder == coder for mark in event.marks)
                yield Item(recording, span, task, find["score"], event, done)


def _windows(results: Results, decisions: dict[str, list[Json]], coder: str) -> Iterator[Item]:
    """Tile each recording, so that every second of the study is equally likely to be drawn."""
    for unit, recording in results.recordings.items():
        coded = [window for window in coded_windows(decisions.get(unit, [])) if window.coder == coder]
        for start in range(0, math.ceil(recording.duration), WINDOW):
            if (parts := crop(recording.parts, Span(start, start + WINDOW))) and duration(span := extent(parts)) >= 1:
                yield Item(recording, span, "", None, None, any(holds(window, span) for window in coded))


def _disagreements(results: Results, decisions: dict[str, list[Json]]) -> Iterator[Item]:
    for unit, own in decisions.items():
        for event in results.events(unit, own):
            if event.contested or any(mark.settles for mark in event.marks):
                yield Item(results.recordings[unit], Span(*event[:2]), event.task, None, event, not event.contested)


def items(results: Results, decisions: dict[str, list[Json]], queue: str, coder: str, blind: bool) -> list[Item]:
    seed = results.seed
    if queue == "windows":
        tiles = _windows(results, decisions, coder)
        return sorted(tiles, key=lambda item: _lot(seed, item.recording.name, item.span.start // WINDOW))
    if queue == "disagreements":
        return list(_disagreements(results, decisions))
    ranked = sorted(_candidates(results, decisions, queue, coder), key=lambda item: -(item.score or 0))
    if not blind:
        return ranked
    places = sorted(
        (n // SHUFFLED, _lot(seed, each.recording.name, each.span.start), n) for n, each in enumerate(ranked)
    )
    return [ranked[place] for _, _, place in places]


def state(results: Results, queue: str, coder: str, blind: bool, skipped: int) -> Json:
    """Return a coder's progress, and the first item that they have neither decided nor skipped."""
    decisions = results.decisions()
    listed = items(results, decisions, queue, coder, blind)
    waiting = [item for item in listed if not item.done]
    own: list[Json] = [
        each | {"recording": unit} for unit, found in decisions.items() for each in found if each["coder"] == coder
    ]
    last = max((each for each in own if each["kind"] in ("mark", "window")), key=lambda each: each["at"], default=None)
    progress = {"total": len(listed), "done": len(listed) - len(waiting), "heard": sum(each["heard"] for each in own)}
    # Random windows stay a random sample only if none is passed over.
    skipped = 0 if queue == "windows" else min(skipped, max(0, len(waiting) - 1))
    described = None
    if waiting:
        recording, span, task, score, event, _ = waiting[skipped]
        shown = Span(max(0, span.start - CONTEXT), min(max(recording.duration, span.end), span.end + CONTEXT))
        origin = "window" if queue == "windows" else "added"
        described = results.surroundings(recording, shown) | {
            "id": recording.id,
            "recording": recording.name,
            "span": span,
            "task": task,
            "tasks": list(recording.finds),
            "score": None if blind else score,
            "marks": [mark._asdict() for mark in event.marks] if event and not blind else [],
            "added": [
                each
                for each in own
                if (each["recording"], each.get("origin")) == (recording.id, origin)
                and holds(shown, Span(each["start"], each["end"]))
            ],
        }
    return progress | {"skipped": skipped, "last": last, "item": described}
