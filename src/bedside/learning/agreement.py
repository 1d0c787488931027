"""Agreement between coders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from bedside.core.files import Json
from bedside.core.verdicts import ACCEPTED, UNSURE, Event
from bedside.learning.bootstrap import pooled, ratio


def kappa(both: float, first: float, second: float, neither: float) -> dict[str, float]:
    """Return Cohen's kappa from how often both coders, one of them or neither said yes."""
    chance = (both + first) * (first + neither) + (both + second) * (second + neither)
    return {"kappa": 2 * (both * neither - first * second) / chance if chance else np.nan}


def tally(pairs: Sequence[tuple[bool, bool]]) -> list[int]:
    """Count pairs of answers, in the order that `kappa` takes them."""
    return [pairs.count((first, second)) for first in (True, False) for second in (True, False)]


def _measures(both: float, first: float, second: float, neither: float) -> dict[str, float]:
    return {"agreed": ratio(both + neither, both + first + second + neither)} | kappa(both, first, second, neither)


def between_reviewers(recordings: Iterable[Sequence[Event]], seed: int) -> Iterator[Json]:
    """Yield, for each pair of coders, their agreement on the events that both judged before any was settled."""
    answers: dict[tuple[str, str, str], dict[int, list[tuple[bool, bool]]]] = defaultdict(lambda: defaultdict(list))
    for number, found in enumerate(recordings):
        for event in found:
            own = {mark.coder: mark for mark in event.marks if not mark.settles and mark.verdict != UNSURE}
            for (first, a), (second, b) in combinations(sorted(own.items()), 2):
                answers[first, second, event.task][number].append((a.verdict == ACCEPTED, b.verdict == ACCEPTED))
                if event.task == "empathy" and a.code and b.code:
                    answers[first, second, "responses"][number].append((a.code == "empathic", b.code == "empathic"))
    for (first, second, over), pairs in sorted(answers.items()):
        counts = np.array([tally(each) for each in pairs.values()])
        described = {"coder": first, "other_coder": second, "over": over, "compared": int(counts.sum())}
        yield described | pooled(_measures, counts, np.array(list(pairs)), seed)
