"""From several coders' labels to what is taken as true."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bedside.core.records import Label
from bedside.core.spans import Span, Timed, covered, duration, extent, gaps, overlap, support

POSITIVE = ("pause", "empathy")
WHOLE = Span(0.0, 1e9)


class Truth(NamedTuple):
    """Time in none of these was not coded, and counts neither way."""

    positives: list[Label]
    negatives: list[Span]
    unsure: list[Span]
    disputed: list[Span]  # marked by some of the coders who listened, but not by all


def by_coder(labels: Iterable[Label], fully_coded: bool = False) -> dict[str, list[Label]]:
    """Sort labels by coder. A `coded` row with no coder speaks for every coder of the recording."""
    labels = [*labels, *[Label(*WHOLE, "coded")] * fully_coded]
    shared = [label for label in labels if label.label == "coded" and not label.coder]
    coders = sorted({label.coder for label in labels if label not in shared}) or [""]
    return {coder: shared + [each for each in labels if each.coder == coder and each not in shared] for coder in coders}


def _without(spans: Iterable[Timed], holes: Sequence[Timed]) -> list[Span]:
    return [part for span in support(spans) for part in gaps(holes, span)]


def _heard(labels: Sequence[Label], span: Timed) -> bool:
    return covered(labels, span) >= duration(span) / 2


def _agreed(marks: Sequence[Label]) -> Label:
    """Return one label from the earliest start to the latest end, with the response if nobody differs on it."""
    responses = Counter(mark.response for mark in marks if mark.response)
    return Label(*extent(marks), marks[0].label, response=next(iter(responses)) if len(responses) == 1 else "")


def events(labels: Iterable[Label]) -> list[list[Label]]:
    """Group the positive labels that overlap."""
    groups: list[list[Label]] = []
    for mark in sorted(label for label in labels if label.label in POSITIVE and duration(label)):
        if groups and overlap(extent(groups[-1]), mark):
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups


def resolve(coders: dict[str, list[Label]], adjudicator: str = "") -> Truth:
    """Take an event as true if every coder who listened there marked it. An adjudicator's word is final."""
    final = coders.get(adjudicator, []) if adjudicator else []
    everything = [label for labels in coders.values() for label in labels]
    positives, disputed = [], []
    for marks in events(everything):
        span, markers = extent(marks), {mark.coder for mark in marks}
        listeners = markers | {coder for coder, labels in coders.items() if _heard(labels, span)}
        if any(mark in final for mark in marks) or (final and _heard(final, span)):
            positives += [mark for mark in marks if mark in final]
        elif listeners != markers:
            disputed.append(span)
        else:
            positives += marks if len(markers) == 1 else [_agreed(marks)]
    doubts = [label for label in everything if label.label == "unsure"]
    unsure = support([*_without(doubts, final), *(label for label in doubts if label in final)])
    heard = [label for label in everything if label.label not in (*POSITIVE, "unsure")]
    return Truth(positives, _without(heard, [*positives, *unsure, *disputed]), unsure, disputed)


def revise(truth: Truth, reviewed: Sequence[Label]) -> Truth:
    """Lay review decisions over the truth. They say nothing of the time around them."""
    positives = [label for label in truth.positives if not any(overlap(label, each) for each in reviewed)]
    positives += [label for label in reviewed if label.label in POSITIVE]
    negatives = _without([*truth.negatives, *(label for label in reviewed if label.label not in POSITIVE)], positives)
    return (
        Truth(sorted(positives), negatives, _without(truth.unsure, reviewed), _without(truth.disputed, reviewed))
        if reviewed
        else truth
    )
