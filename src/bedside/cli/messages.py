"""What the terminal says before and after a run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from bedside.core.orders import Order
from bedside.core.tables import read_table
from bedside.workflow.plan import Plan
from bedside.workflow.stages import STAGES

NOTHING = "Nothing to do: all results are up to date."
LISTED = 5


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED} more" if len(names) > LISTED else "")


def opening(plan: Plan) -> Iterator[str]:
    members = plan.study.members
    length = timedelta(seconds=round(sum(member.seconds or 0 for member in members)))
    yield f"{counted(len(members), 'recording')}, {length} in all. Device: {plan.device}."
    if plan.execution.conda and plan.stale:
        yield "Any Conda environment that is missing is built first, which takes about half a minute each."
    if plan.study.withdrawn:
        yield f"Left out because they were erased: {_some(plan.study.withdrawn)}."


def explain(plan: Plan) -> Iterator[str]:
    """Say what would run, and why."""
    names = {member.id: member.recording.name for member in plan.study.members}
    alike: dict[tuple[str, str | None], list[Order]] = defaultdict(list)
    for order in plan.stale:
        alike[order.stage, order.reason].append(order)
    for (stage, reason), orders in alike.items():
        whose = [names[order.unit] for order in orders if order.unit in names]
        scope = f" for {counted(len(whose), 'recording')} ({_some(whose)})" if whose else ""
        yield f"Would {STAGES[stage].doing}{scope}, because {reason}."
    if not alike:
        yield NOTHING


def summary(plan: Plan) -> tuple[list[str], bool]:
    """Return the closing lines, and whether every recording succeeded."""
    out = plan.settings.out
    rows = read_table(out / "recordings.csv")
    failed = [row for row in rows if row["status"] != "ok"]
    found = [f"{counted(len(rows) - len(failed), 'recording')} analysed"]
    for column, noun in (("pauses", "pause"), ("estimated_opportunities", "likely empathic moment")):
        if counts := [int(row[column]) for row in rows if row[column]]:
            found.append(counted(sum(counts), noun))
    lines = [f"Failed: {row['recording']}. {row['message']}" for row in failed]
    if flagged := [f"{row['recording']} ({row['flags'].replace(';', ', ')})" for row in rows if row["flags"]]:
        lines.append(f"Flagged: {_some(flagged)}.")
    lines += [", ".join(found) + f", {len(failed)} failed" * bool(failed) + ".", f"Tables: {out}"]
    return [*lines, f"Report: {out / 'report' / 'index.html'}"], not failed
