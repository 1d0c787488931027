"""Writes `report/`, which opens from disk with no network, and `methods.md`."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bedside.core.files import Json, read_json
from bedside.core.job import Job
from bedside.core.tables import read_table
from bedside.report.methods import ORIGINS, methods, scorer

HERE = Path(__file__).parent
TOP_MOMENTS = 5
_NUMBERS = {"start", "end", "duration", "score", "probability", "response_score"}
_ENDS = ("", "_low", "_high")
_FORMS = {"median_boundary_error": "{:.2f} s", "kappa": "{:.2f}", "minutes_per_audio_hour": "{:.2f}"}  # not shares
_CAPTIONS = {
    "pauses/table1": "Table 1. Any overlap counts as a hit; the strict scores need a one-to-one match",
    "pauses/table1_minutes": "Table 1, continued. Computing time",
    "pauses/table2": "Table 2. True and predicted events",
    "pauses/classifiers": "Classifiers, cross-validated on half-second intervals",
    "roles/table1": "Table I. Speakers' roles, cross-validated",
    "empathy/cross_validation": "Cross-validation. POS and POA: the share of segments and of audio to hear",
    "empathy/table3": "Table III. The 3:1 split",
    "empathy/table4": "Table IV. Average precision on the test set",
    "empathy/table5": "Table V. What to hear to find 20, 50 and 80% of interactions",
    "empathy/responses": "Empathic or missed response",
    "empathy/agreement": "Agreement between coders",
    "engines/summary": "The engines against this study's references",
}


def clock(seconds: float | str) -> str:
    minutes, rest = divmod(int(float(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def percent(share: float | str) -> str:
    return "" if share == "" else f"{float(share):.0%}"


def _by_recording(job: Job, table: str) -> dict[str, list[Json]]:
    rows: dict[str, list[Json]] = defaultdict(list)
    for row in read_table(job.inputs[f"{table}.csv"]) if f"{table}.csv" in job.inputs else ():
        rows[row["recording"]].append({k: float(v) if k in _NUMBERS and v else v for k, v in row.items()})
    return rows


def _with_intervals(row: dict[str, str]) -> dict[str, str]:
    """Show each figure with its interval in the same cell."""
    cells = {}
    for name, value in row.items():
        form = _FORMS.get(name, "{:.1%}")
        if name in _FORMS or f"{name}_low" in row:
            figure, low, high = (
                cell and form.format(float(cell)) for cell in (row.get(name + end, "") for end in _ENDS)
            )
            cells[name] = f"{figure} ({low} to {high})" if low else figure
        elif not name.endswith(_ENDS[1:]):
            cells[name] = value
    return cells


def _evaluations(job: Job) -> Iterator[Json]:
    for part in ("pauses", "empathy", "roles", "engines"):
        if folder := job.inputs.get(f"evaluation/{part}"):
            paths = {
                caption: folder.parent / f"{name}.csv" for name, caption in _CAPTIONS.items() if name.startswith(part)
            }
            tables = {
                caption: list(map(_with_intervals, read_table(path)))
                for caption, path in paths.items()
                if path.exists()
            }
            figures = [path.name for path in sorted(folder.glob("*.png"))]
            yield {"part": part, "tables": tables, "figures": figures, "notes": read_json(folder / "notes.json")}


def run(job: Job) -> None:
    templates = Environment(loader=FileSystemLoader(HERE / "templates"), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"clock": clock, "percent": percent}
    tables = {name: _by_recording(job, name) for name in ("turns", "utterances", "speakers", "pauses", "segments")}
    summaries = read_table(job.inputs["recordings.csv"])
    for recording, summary in zip(job.settings["recordings"], summaries, strict=True):
        summary["page"] = f"{recording['id']}.html" if summary["status"] == "ok" else ""
        if not summary["page"]:
            continue
        scored = job.has(recording, "score_empathy")
        moments = read_json(job.folder(recording, "score_empathy") / "moments.json") if scored else []
        page = templates.get_template("recording.html").render(
            {name: rows[summary["recording"]] for name, rows in tables.items()},
            summary=summary,
            audio=f"../{job.folder(recording, 'decode')}/audio.flac" if job.has(recording, "decode") else None,
            moments=sorted(moments, key=lambda moment: -moment["score"])[:TOP_MOMENTS],
            threshold=job.settings["threshold"],
        )
        (job.out / summary["page"]).write_text(page, encoding="utf-8")
    paragraph, references = methods(job)
    chosen = {"Pauses": scorer(job, "find_pauses"), "Empathy": scorer(job, "score_empathy")}
    index = templates.get_template("index.html").render(
        recordings=sorted(summaries, key=lambda row: (row["status"] == "ok", not row["flags"])),
        scorers={name: f"{ORIGINS[each['origin']]} ({each['method']} method)" for name, each in chosen.items() if each},
        evaluations=list(_evaluations(job)),
        paragraph=paragraph,
        references=references,
        threshold=job.settings["threshold"],
    )
    (job.out / "index.html").write_text(index, encoding="utf-8")
    for path in (HERE / "static").iterdir():
        shutil.copyfile(path, job.out / path.name)
    listed = "".join(f"- {reference}\n" for reference in references)
    job.outputs[1].write_text(f"# Methods\n\n{paragraph}\n\n## References\n\n{listed}", encoding="utf-8")
