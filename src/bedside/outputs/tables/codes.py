"""A lab's codes in the tables: what their models found, and what coders confirmed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bedside.core.codebook import PASSAGE, Code, Codebook
from bedside.core.files import Json, read_json
from bedside.core.finds import CODE_THRESHOLD
from bedside.core.spans import Span
from bedside.outputs.tables.columns import Column, code_column
from bedside.outputs.tables.confirmed import Confirmed

Rows = dict[str, list[Json]]

_OF_TASK = {"empathy": ("moments", "estimated_opportunities"), "pauses": ("pauses", "pauses")}  # table, and its count


def code_columns(codebook: Codebook, scored: Sequence[str]) -> dict[str, Column]:
    """Return the columns of `recordings.csv` for the lab's own codes, and for built-in ones that have a model.

    Their meanings are shared with the numbers, so they leave out the definitions, which may quote a patient.
    """
    columns = {}
    for code in (code for code in codebook.codes if not code.built_in or code.name in scored):
        what = f"Times that the {code.applies_to} code {code.name} was"
        columns[code_column(code.name, "estimated")] = Column(
            "count", f"{what} found by its model; empty if it has none, or cannot read the language"
        )
        columns[code_column(code.name, "confirmed")] = Column(
            "count", f"{what} given by coders; empty if nothing was coded"
        )
        if code.applies_to == PASSAGE:
            columns[code_column(code.name, "coded_time")] = Column(
                "seconds", f"Analysed time that was coded in full for {code.name}; 0 if only finds were judged"
            )
    return columns


def _confirmed(code: Code, confirmed: Confirmed, analysed: Sequence[Span]) -> Json:
    """Events that were accepted with no code of this kind leave the count empty."""
    seconds, accepted = confirmed.coded_seconds(analysed), confirmed.accepted
    if seconds is None or (accepted and not any(getattr(each, code.field) for each in accepted)):
        return {}
    return {
        code_column(code.name, "confirmed"): sum(map(code.is_on, accepted)),
        code_column(code.name, "coded_time"): seconds,
    }


def _found(code: Code, finds: list[Json], confirmed: Confirmed, rows: Rows) -> Iterator[Json]:
    """Yield the finds that count. Other than a passage, each is also a row of the moments or the pauses."""
    spans = [Span(find["start"], find["end"]) for find in finds]
    verdicts = confirmed.verdicts(spans)
    table = rows.get(_OF_TASK[code.task][0], []) if code.task in _OF_TASK else []
    listed = {Span(row["start"], row["end"]): row for row in table}
    for span, find in zip(spans, finds, strict=True):
        if find["score"] < CODE_THRESHOLD or not (code.applies_to == PASSAGE or span in listed):
            continue
        verdict = verdicts.get(span, {})
        if span in listed:
            listed[span]["codes"] = ";".join(filter(None, (listed[span].get("codes"), code.name)))
            verdict = {"review": verdict.get("review"), "review_code": verdict.get(f"review_{code.field}")}
        yield find | verdict | {"code": code.name, "applies_to": code.applies_to}


def confirmed_codes(codebook: Codebook, confirmed: Mapping[str, Confirmed], analysed: Sequence[Span]) -> Json:
    """Return the cells of `recordings.csv` that count what coders gave."""
    cells = (_confirmed(code, confirmed[code.task], analysed) for code in codebook.codes)
    return {column: value for each in cells for column, value in each.items()}


def code_rows(
    codebook: Codebook, folder: Path, confirmed: Mapping[str, Confirmed], summary: Json, rows: Rows
) -> list[Json]:
    """Add the finds in the scoring stage's folder to a recording's summary, moments and pauses. Return their rows."""
    finds, out_of_fold, found = read_json(folder / "finds.json"), read_json(folder / "out_of_fold.json"), []
    for code in codebook.codes:
        if code.name in finds and (code.task not in _OF_TASK or summary.get(_OF_TASK[code.task][1]) is not None):
            own = list(_found(code, finds[code.name], confirmed[code.task], rows))
            summary[code_column(code.name, "estimated")] = len(own)
            found += [row | {"out_of_fold": out_of_fold[code.name]} for row in own]
    return sorted(found, key=lambda row: row["start"])
