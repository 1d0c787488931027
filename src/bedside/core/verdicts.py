"""From coders' decisions on moments and pauses to what stands."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bedside.core.files import Json
from bedside.core.spans import Span, Timed, duration, middle, overlap

TASKS = ("empathy", "pauses")
ACCEPTED, REJECTED, UNSURE, DISPUTED = "accepted", "rejected", "unsure", "disputed"


class Mark(NamedTuple):
    """One coder's verdict on a span. `origin` is `candidate` (the model's), `added` or `window` (coded blind)."""

    start: float
    end: float
    task: str
    coder: str
    verdict: str
    code: str  # a reply's `empathic` or `missed`, or a pause's type
    origin: str
    about: Span  # the span before its bounds were moved
    settles: bool


class Coded(NamedTuple):
    """A random window that a coder listened to in full."""

    start: float
    end: float
    coder: str


class Event(NamedTuple):
    """All coders' marks on one moment or pause, and what follows from them."""

    start: float
    end: float
    task: str
    status: str
    code: str
    marks: list[Mark]

    @property
    def contested(self) -> bool:
        codes = {mark.code for mark in self.marks if mark.verdict == ACCEPTED and mark.code}
        return self.status == DISPUTED or (len(codes) > 1 and not any(mark.settles for mark in self.marks))

    def concerns(self, span: Timed) -> bool:
        return any(same_event(each, span) for mark in self.marks for each in (mark, mark.about))


def same_event(a: Timed, b: Timed) -> bool:
    return overlap(a, b) > min(duration(a), duration(b)) / 2


def holds(window: Timed, span: Timed) -> bool:
    return window.start <= middle(span) < window.end


def coded_windows(decisions: Iterable[Json]) -> list[Coded]:
    return sorted({Coded(each["start"], each["end"], each["coder"]) for each in decisions if each["kind"] == "window"})


def marks(decisions: Iterable[Json]) -> list[Mark]:
    """Return each coder's last word on each event. What they coded blind stands apart from what they were shown."""
    standing: list[Mark] = []
    for each in decisions:
        if each["kind"] == "mark":
            new = Mark(*(each[name] for name in Mark._fields))._replace(about=Span(*each["about"]))
            standing = [old for old in standing if not _replaces(new, old)] + [new]
    return standing


def _replaces(new: Mark, old: Mark) -> bool:
    alike = (new.task, new.coder, new.settles) == (old.task, old.coder, old.settles)
    return alike and (new.origin == "window") == (old.origin == "window") and same_event(new.about, old.about)


def _event(given: list[Mark], windows: Sequence[Coded]) -> Event:
    """A coder who went through a window and did not mark an event in it has rejected it."""
    first = given[0]
    silent = sorted({each.coder for each in windows if holds(each, first)} - {mark.coder for mark in given})
    given = given + [first._replace(coder=c, verdict=REJECTED, code="", origin="window", settles=False) for c in silent]
    deciding = [mark for mark in given if mark.settles][-1:] or given
    verdicts, accepted = {mark.verdict for mark in deciding}, [mark for mark in deciding if mark.verdict == ACCEPTED]
    codes, bounds = {mark.code for mark in accepted if mark.code}, (accepted or deciding)[-1]
    status = verdicts.pop() if len(verdicts) == 1 else DISPUTED
    code = codes.pop() if len(codes) == 1 and status == ACCEPTED else ""
    return Event(bounds.start, bounds.end, first.task, status, code, given)


def events(decisions: Sequence[Json]) -> list[Event]:
    """Group one recording's marks into events. Coders must agree, unless one has settled the matter."""
    groups: list[list[Mark]] = []
    for mark in marks(decisions):
        near = (g for g in groups if g[0].task == mark.task and any(same_event(mark.about, m.about) for m in g))
        group.append(mark) if (group := next(near, None)) else groups.append([mark])
    windows = coded_windows(decisions)
    return sorted(_event(group, windows) for group in groups)
