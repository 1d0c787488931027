"""Folds in which nobody is on both sides."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence


def link(identifiers: Mapping[str, Iterable[str]]) -> dict[str, int]:
    """Number the groups of recordings that are connected by a shared identifier."""
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while parent.setdefault(name, name) != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    owner: dict[str, str] = {}
    for recording, names in identifiers.items():
        for name in names:
            parent[root(recording)] = root(owner.setdefault(name, recording))
    numbers: dict[str, int] = {}
    return {recording: numbers.setdefault(root(recording), len(numbers)) for recording in sorted(identifiers)}


def assign(
    groups: Sequence[int], positives: Sequence[int], folds: int, seed: int, not_first: Collection[int] = ()
) -> list[int]:
    """Give each recording a fold, keeping groups whole and spreading the positives evenly.

    There are fewer folds if fewer groups hold a positive. Groups in `not_first` stay out of fold 0.
    """
    found: Counter[int] = Counter()
    for group, count in zip(groups, positives, strict=True):
        found[group] += count
    sizes, order = Counter(groups), sorted(found)
    random.Random(seed).shuffle(order)
    loads = [[0, 0] for _ in range(max(2, min(folds, sum(count > 0 for count in found.values()))))]
    fold_of = {}
    for group in sorted(order, key=lambda group: (not found[group], group in not_first, -found[group])):
        allowed = range(group in not_first, len(loads))
        fold_of[group] = fold = min(allowed, key=lambda each: loads[each] if found[group] else loads[each][1:])
        loads[fold] = [loads[fold][0] + found[group], loads[fold][1] + sizes[group]]
    return [fold_of[group] for group in groups]
