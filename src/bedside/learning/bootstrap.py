"""Intervals from resampling whole groups of recordings."""

from collections.abc import Callable, Mapping

import numpy as np

from bedside.core.frames import Array

RESAMPLES = 1000

Statistics = Callable[[Array], Mapping[str, float]]


def ratio(part: float | Array, whole: float | Array) -> float:
    return float(part / whole) if whole else np.nan


def with_intervals(statistics: Statistics, groups: Array, seed: int) -> dict[str, float]:
    """Return each statistic with its 95% interval, as `NAME`, `NAME_low` and `NAME_high`.

    `statistics` is given how often each item is drawn. One group alone gives no interval.
    """
    names, member = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(seed)
    draws = (
        random.multinomial(len(names), np.ones(len(names)) / len(names)) for _ in range(RESAMPLES * (len(names) > 1))
    )
    resampled = [statistics(counts[member]) for counts in draws]
    result: dict[str, float] = {}
    for name, value in statistics(np.ones(len(groups), int)).items():
        values = [each[name] for each in resampled if not np.isnan(each[name])]
        low, high = np.percentile(values, [2.5, 97.5]).tolist() if values else (np.nan, np.nan)
        result |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return result


def pooled(measures: Callable[..., Mapping[str, float]], counts: Array, groups: Array, seed: int) -> dict[str, float]:
    """Return, with intervals, measures of counts (recordings, kinds) that are summed over recordings."""
    return with_intervals(lambda drawn: measures(*(drawn @ counts)), groups, seed)
