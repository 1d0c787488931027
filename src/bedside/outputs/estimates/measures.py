"""The study's measures: each is one total over another, overall, in each group, and as a difference between groups."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bedside.core.codebook import OPPORTUNITY, REPLY, Code
from bedside.core.files import Json
from bedside.core.frames import Array
from bedside.outputs.estimates.coded import column
from bedside.outputs.estimates.eligible import Row
from bedside.outputs.estimates.groups import ALL, People, contrasts
from bedside.outputs.estimates.intervals import Interval, Ratio, difference, interval
from bedside.outputs.estimates.totals import CODED, CORRECTED, MODEL, Totals
from bedside.outputs.estimates.windows import ANSWERED, EVENTS, REPLIES
from bedside.outputs.tables.columns import ESTIMATED_TIMES, NOT_ENGLISH, code_column

Cell = Callable[[Row], float]  # NaN where it cannot be taken


def hours(row: Row) -> float:
    return math.nan if ESTIMATED_TIMES in row["flags"].split(";") else float(row["analysed_duration"]) / 3600


def minutes(row: Row) -> float:
    return 60 * hours(row) - float(row.get("interruption_time") or 0) / 60


def one(_: Row) -> float:
    return 1


class Measure(NamedTuple):
    """The numerator and the denominator each name a count of events, or are taken from a row of `recordings.csv`."""

    name: str
    title: str
    numerator: str | Cell
    denominator: str | Cell
    is_share: bool = False
    has_model: bool = True  # if not, it cannot be taken until there is a sample


SHARE_ANSWERED = Measure("share_answered", "Share of opportunities answered", ANSWERED, REPLIES, is_share=True)
PAUSES = Measure("pauses_per_minute", "Pauses a minute", EVENTS, minutes)
BUILT_IN = {
    "empathy": [
        SHARE_ANSWERED,
        Measure("opportunities_per_hour", "Opportunities an hour", EVENTS, hours),
        Measure("opportunities_per_recording", "Opportunities a recording", EVENTS, one),
    ],
    "pauses": [PAUSES],
}


def of_passage(name: str) -> list[Measure]:
    title = name.replace("_", " ")
    return [
        Measure(f"code_{name}_per_hour", f"Passages coded “{title}” an hour", EVENTS, hours),
        Measure(f"code_{name}_per_recording", f"Passages coded “{title}” a recording", EVENTS, one),
    ]


def _minutes_read(code: Code, row: Row) -> float:
    """A pause's type is judged by the words around it, so its model must know their language."""
    return math.nan if NOT_ENGLISH in row["flags"].split(";") and not row.get(code_column(code.name)) else minutes(row)


def of_code(code: Code, is_trained: bool) -> Measure:
    name, title = f"code_{code.name}", f"coded “{code.name.replace('_', ' ')}”"
    if code.applies_to == REPLY:
        return Measure(f"{name}_share", f"Share of replies {title}", column(code), REPLIES, is_share=True)
    if code.applies_to == OPPORTUNITY:
        return Measure(f"{name}_share", f"Share of opportunities {title}", column(code), EVENTS, is_share=True)
    heard = partial(_minutes_read, code) if is_trained else minutes
    return Measure(f"{name}_per_minute", f"Pauses {title} a minute", column(code), heard)


class Population(NamedTuple):
    """The recordings that a measure may rest on. Each array has an entry for each."""

    rows: Sequence[Row]
    groups: Array  # empty for a recording that is in none
    counts: Array  # False for one that is left out after all
    people: People
    totals: Totals | None  # None for a measure that coders do not code


class Part(NamedTuple):
    """A measure in one group."""

    members: Array
    ratio: Ratio
    basis: str


def parts(measure: Measure, population: Population, names: Sequence[str]) -> dict[str, Part]:
    terms, totals = (measure.numerator, measure.denominator), population.totals
    cells: dict[str | Cell, Array] = {
        term: np.array(list(map(term, population.rows)), float) for term in terms if callable(term)
    }
    usable = population.counts & ~np.isnan(sum(cells.values(), np.zeros(len(population.rows))))

    def part(members: Array) -> Part:
        basis = totals.basis(members) if totals else MODEL
        taken = members & (measure.has_model or basis != MODEL)
        numerator, denominator = (
            totals.counts(members, term) * taken
            if totals and isinstance(term, str)
            else np.where(taken, cells[term], 0)
            for term in terms
        )
        inflation = totals.inflation(members) if totals else 1
        sizes = totals.sizes(members, over) if totals and isinstance(over := measure.denominator, str) else None
        return Part(members, Ratio(numerator, denominator, measure.is_share, inflation, sizes), basis)

    return {ALL: part(usable)} | {name: part(usable & (population.groups == name)) for name in names}


def _row(group: str, found: Interval, used: Sequence[Part], people: People, listed: int) -> Json:
    bases, members = {each.basis for each in used}, np.any([each.members for each in used], axis=0)
    basis = MODEL if MODEL in bases else CORRECTED if CORRECTED in bases else CODED
    counts = {"recordings": int(members.sum()), "clinicians": people.clinicians(members) or None}
    return {"group": group} | found._asdict() | {"basis": basis} | counts | {"left_out": listed - int(members.sum())}


def estimates(measure: Measure, population: Population, listed: dict[str, int]) -> Iterator[Json]:
    """Yield a measure's rows. `listed` is the number of recordings in the sheet, for `all` and then each group."""
    names, people = [name for name in listed if name != ALL], population.people
    found, named = parts(measure, population, names), {"measure": measure.name}
    for name, part in found.items():
        row = _row(name, interval(part.ratio, people.clusters_for(part.members)), [part], people, listed[name])
        sums = {"numerator": float(part.ratio.numerator.sum()), "denominator": part.ratio.total}
        yield named | row | (sums if part.ratio.total > 0 else {})
    for name, base in contrasts(names):
        both = found[name], found[base]
        gap = difference(both[0].ratio, both[1].ratio, people.clusters_for(*(each.members for each in both)))
        yield named | _row(f"{name} - {base}", gap, both, people, listed[name] + listed[base])
