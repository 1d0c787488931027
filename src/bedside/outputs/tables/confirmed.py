"""What people say of a recording, in label files and in the review. It stands beside what the models found."""

from collections.abc import Sequence
from typing import NamedTuple

from bedside.core.files import Json
from bedside.core.spans import Span, Timed, covered, overlap
from bedside.learning.consensus import ACCEPTED, REJECTED, Coding, Event, events, is_coded, marks_on


def _review_columns(event: Event) -> Json:
    finer = {"review_expression": event.expression, "review_reply_type": event.reply_type}
    return {"review": event.status, "review_code": event.code} | {name: code for name, code in finer.items() if code}


class Confirmed(NamedTuple):
    """One task's events, and the time that was listened to in full."""

    task: str
    events: list[Event]
    coded: Sequence[Timed]

    @classmethod
    def of(cls, task: str, codings: Sequence[Coding], on_record: Sequence[Span]) -> "Confirmed":
        found = [event for event in events(*codings) if event.task == task and covered(on_record, event)]
        return cls(task, found, [each for coding in codings for each in coding.coded if each.task == task])

    def verdicts(self, finds: Sequence[Timed]) -> dict[Span, Json]:
        """Return the review columns of a model's finds. One that nobody marked in coded time is rejected."""
        event_of = {mark: event for event in self.events for mark in event.marks}
        columns: dict[Span, Json] = {}
        for find, mark in zip(finds, marks_on(finds, list(event_of), self.task), strict=True):
            event, span = event_of[mark] if mark else None, Span(find.start, find.end)
            if not event and is_coded(self.coded, find):
                touching = (each for each in self.events if overlap(each, find) and each.status != REJECTED)
                event, columns[span] = next(touching, None), {"review": REJECTED}
            if event:
                columns[span] = _review_columns(event)
        return columns

    @property
    def accepted(self) -> list[Event]:
        return [event for event in self.events if event.status == ACCEPTED]

    def coded_seconds(self, analysed: Sequence[Span]) -> float | None:
        """Return the analysed time that was coded in full, or None if nothing was judged at all."""
        seconds = float(sum(covered(self.coded, part) for part in analysed))
        return seconds if self.events or seconds else None

    def measures(self, analysed: Sequence[Span]) -> Json:
        if (seconds := self.coded_seconds(analysed)) is None:
            return {}
        codes = [event.code for event in self.accepted]
        if self.task == "pauses":
            return {"confirmed_pauses": len(codes), "coded_time_pauses": seconds}
        return {
            "confirmed_opportunities": len(codes),
            "confirmed_answered": codes.count("empathic"),
            "confirmed_missed": codes.count("missed"),
            "coded_time_empathy": seconds,
        }


def reviewed_row(event: Event) -> Json:
    blind = {mark.blind for mark in event.marks}
    return {
        "start": event.start,
        "end": event.end,
        "task": event.task,
        **_review_columns(event),
        "origin": event.marks[0].origin,
        "coders": ";".join(sorted({*event.silent, *(mark.coder for mark in event.marks)} - {""})),
        "blind": False if False in blind else None if None in blind else True,
    }
