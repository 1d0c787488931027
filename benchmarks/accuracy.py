"""Accuracy on public data, through the installed command: `python -m benchmarks.accuracy DATA [PART...]`.

DATA is laid out as docs/models.md describes. Results are cached in --work, so a second run is quick.
"""

from pathlib import Path

import numpy as np

from bedside.core.records import Label
from bedside.core.spans import Span
from bedside.core.tables import read_table, write_table
from bedside.learning.truth import WHOLE, by_coder, resolve
from bedside.readers.labels import read_labels
from bedside.stages.pauses.metrics import compare, measures
from benchmarks import empathy, speakers, transfer
from benchmarks.running import first_row, grouped, main, run, show
from training.empathy.exchanges import clinic_transcripts


def pause_scores(out: Path, labels: Path) -> tuple[str, str]:
    """Return the sensitivity and PPV, and the median boundary error."""
    found = grouped(out / "pauses.csv")
    truths: dict[str, list[Label]] = read_labels(labels, "pauses", grouped(labels), lambda _: None)
    results = [
        compare([Span(float(row["start"]), float(row["end"])) for row in found[key]], resolve(by_coder(marks)), [WHOLE])
        for key, marks in truths.items()
    ]
    scores = measures(*np.sum([result.counts() for result in results], axis=0))
    error = np.median([e for each in results for e in each.boundary_errors()])
    return f"{scores['strict_sensitivity']:.1%} / {scores['strict_ppv']:.1%}", f"{error:.2f} s"


def show_pauses(name: str, out: Path, labels: Path, baseline: str) -> None:
    scores, error = pause_scores(out, labels)
    show(f"Pause sensitivity / PPV, {name}", scores, baseline)
    show(f"Median boundary error, {name}", error, "")


def _visits(data: Path, work: Path, name: str, baselines: tuple[str, str, str]) -> None:
    sheet = work / f"{name}.csv"
    files = sorted((data / name / "test").iterdir())
    write_table(
        sheet, ({"recording": f.stem, "audio": f, "reference": data / "reference" / f"{f.stem}.txt"} for f in files)
    )
    out = run(work / name, sheet)
    errors = first_row(out, "engines/summary")
    for measure, baseline in zip(("Word", "Speaker", "Role"), (*baselines[:2], ""), strict=True):
        show(f"{measure} error, `{name}/test`", float(errors[f"{measure.lower()}_error"]), baseline)
    show_pauses(f"`{name}/test`", out, data / name / "test-pauses.csv", baselines[2])


def visits(data: Path, work: Path) -> None:
    _visits(data, work, "visits", ("7.4%", "5.0%", "100% / 36%"))


def ward(data: Path, work: Path) -> None:
    _visits(data, work, "ward", ("16.6%", "4.5%", "76% / 88%, or 88% / 51%"))


def paper_pauses(data: Path, work: Path) -> None:
    labels = f"labels.pauses={data / 'ward/train-pauses.csv'}"
    trained = run(work / "paper-train", data / "ward/train", "only=pauses", "pauses.method=paper", labels)
    out = run(work / "paper-test", data / "ward/test", "only=pauses", f"pauses.model={trained / 'models/pauses'}")
    show_pauses("`ward/test`, `paper` trained on `ward/train`", out, data / "ward/test-pauses.csv", "50% / 84%")


def _empathy(work: Path, name: str, study: Path, method: str, baseline: str) -> None:
    out = run(work / name, study / "samples.csv", f"labels.empathy={study / 'labels.csv'}", f"empathy.method={method}")
    row = first_row(out, "empathy/cross_validation")
    both = f"{float(row['average_precision']):.1%} / {float(row['poa_80']):.1%}"
    show(f"Empathy AP / audio to hear for 80%, `{name}`, `{method}`", both, baseline)
    if (out / "evaluation/empathy/responses.csv").exists():
        accuracy = float(first_row(out, "empathy/responses")["balanced_accuracy"])
        show(f"Empathic or missed response, balanced accuracy, `{name}`", accuracy, "")


def clinic(data: Path, work: Path) -> None:
    """Cross-validate on the half that the empathy encoder did not learn from."""
    study, seen = work / "clinic-half", {path.stem for path in clinic_transcripts(data)}
    study.mkdir(exist_ok=True)
    sheet, labels = (
        [row for row in read_table(data / "clinic" / n) if row["recording"] not in seen]
        for n in ("samples.csv", "labels.csv")
    )
    write_table(study / "samples.csv", (row | {"transcript": data / "clinic" / row["transcript"]} for row in sheet))
    write_table(study / "labels.csv", labels)
    _empathy(work, "clinic-unseen", study, "enhanced", "")


def counselling(data: Path, work: Path) -> None:
    _empathy(work, "counselling", data / "counselling", "enhanced", "42% / 65%")


def paper_empathy(data: Path, work: Path) -> None:
    for name, baseline in (("clinic", "46% / 16%"), ("counselling", "42% / 65%")):
        _empathy(work, name, data / name, "paper", baseline)


def shuffled(data: Path, work: Path) -> None:
    """Deal `clinic`'s positive labels out among its segments at random. Nothing should be learnt."""
    out = run(work / "clinic", data / "clinic/samples.csv", "labels.empathy=null")
    segments = read_table(out / "segments.csv")
    chosen = np.random.default_rng(0).choice(len(segments), round(0.036 * len(segments)), replace=False)
    rows = [segments[index] | {"label": "empathy"} for index in chosen]
    rows += [{"recording": name, "label": "coded"} for name in grouped(out / "segments.csv")]
    write_table(work / "shuffled.csv", rows, ["recording", "start", "end", "label"])
    run(out, data / "clinic/samples.csv", f"labels.empathy={work / 'shuffled.csv'}", "empathy.method=paper")
    row = first_row(out, "empathy/cross_validation")
    base = f"base rate {float(row['base_rate']):.1%}"
    show("Empathy AP, `clinic` with shuffled labels, `paper`", float(row["average_precision"]), base)


if __name__ == "__main__":
    audio = visits, ward, paper_pauses, *speakers.PARTS
    text = speakers.relatives, *empathy.PARTS, clinic, counselling, paper_empathy, shuffled, transfer.cancer
    main(__doc__, ["Measure", "Bedside", "Baseline"], *audio, *text)
