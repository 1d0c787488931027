"""Which recordings the estimates rest on, by their rows of `recordings.csv`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bedside.core.spans import Span, overlap
from bedside.outputs.tables.columns import DOUBTFUL_SPEAKERS, HARMLESS, NOT_ENGLISH, code_column

Row = Mapping[str, str]

FAILED, DUPLICATE, NOT_MEASURED = "failed", "duplicate", "not measured"
OF_WORDS = ("inaudible", "one role", NOT_ENGLISH, DOUBTFUL_SPEAKERS)  # flags that cast no doubt on pauses


def doubts(row: Row, task: str) -> list[str]:
    """Return the flags for which a recording is not trusted for a task."""
    ignored = ("", DUPLICATE, *HARMLESS, *(OF_WORDS if task == "pauses" else ()))
    ignored += (NOT_ENGLISH,) if row.get(code_column(task)) else ()  # a lab's code may know the study's language
    return [flag for flag in row["flags"].split(";") if flag not in ignored]


def copies(rows: Sequence[Row], parts: Sequence[Span]) -> dict[str, str]:
    """Return, for each later copy of a recording, the name of the first. Separate parts of one file are no copies."""
    listed, found = defaultdict[str, list[tuple[str, Span]]](list), {}
    for row, part in zip(rows, parts, strict=True):
        if row["same_as"]:  # which names the first recording with that file, unless this is the first
            earlier = listed[row["same_as"] if row["same_as"] in listed else row["recording"]]
            if first := next((name for name, span in earlier if overlap(span, part)), None):
                found[row["recording"]] = first
            earlier.append((row["recording"], part))
    return found
