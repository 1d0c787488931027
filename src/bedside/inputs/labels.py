"""Label tables: `recording,start,end,label`, with an optional `coder` and `response`."""

import difflib
import math
from collections.abc import Callable, Collection
from pathlib import Path

from bedside.core.records import Label
from bedside.inputs.recordings import plain_name
from bedside.inputs.tables import Problems, Row, read_rows

CLASSES = {"pauses": ("pause", "speech"), "empathy": ("empathy", "none")}  # positive, negative
RESPONSES = ("empathic", "missed")
SLACK = 1.0  # seconds by which a label may outlast its recording, as players round its length
FOREVER = 1e9


def _label(row: Row, task: str, length: float) -> Label:
    name, allowed = row["label"].casefold(), (*CLASSES[task], "coded", "unsure")
    if name not in allowed:
        raise row.error(f"'{row['label']}' is not a label of labels.{task}. Use {', '.join(allowed)}.")
    start, end = row.times()
    if name == "coded" and start is None and end is None:
        start, end = 0.0, FOREVER
    elif start is None or end is None:
        raise row.error(f"this '{name}' label needs both a start and an end.")
    elif end > length + SLACK and name != "coded":
        raise row.error(f"end ({end}) is past the end of {row['recording']} ({length:.1f} s). Correct the time.")
    response = row.optional("response").casefold() if task == "empathy" else ""
    if response not in ("", *RESPONSES):
        raise row.error(f"response ({row['response']}) is not {' or '.join(RESPONSES)}. Correct it or leave it empty.")
    return Label(start, end, name, row["coder"].casefold(), response)


def read_labels(
    path: Path, task: str, names: Collection[str], length: Callable[[str], float | None], ignored: Collection[str] = ()
) -> dict[str, list[Label]]:
    """Return each recording's labels. `length` gives the seconds of any of the study's `names`, if known."""
    labels: dict[str, set[Label]] = {}
    problems, unknown = Problems(), set()
    folded = {name.casefold(): name for name in names}
    for row in read_rows(path, ["recording", "start", "end", "label"]):
        name = plain_name(row["recording"])
        if name not in names and len(folded) == len(names):
            name = folded.get(name.casefold(), name)
        if name in ignored or name in unknown:
            continue
        with problems.gather():
            if name not in names:
                unknown.add(name)
                hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, names, 1))
                raise row.error(f"the study has no recording called '{name}'.{hint}")
            labels.setdefault(name, set()).add(_label(row, task, length(name) or math.inf))
    problems.check()
    return {name: sorted(each) for name, each in labels.items()}
