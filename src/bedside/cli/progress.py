"""Progress and time left, from the provenance records that jobs leave as they end."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from bedside.core.orders import Order
from bedside.workflow.results import is_done
from bedside.workflow.stages import STAGES

QUIET = 20  # seconds between lines when the output is not a terminal


def _cost(order: Order) -> float:
    return STAGES[order.stage].seconds.at(order.seconds)


def time_left(elapsed: float, done: float, total: float, cores: int) -> float:
    """Start from the measured costs, and trust this run's own pace more as it goes on."""
    prior = 0.1 * total
    pace = (elapsed * bool(done) + prior / cores) / (done + prior)
    return max(total * pace - elapsed, (total - done) * pace / 4)


def follow(process: "subprocess.Popen[bytes]", out: Path, orders: Sequence[Order], cores: int) -> None:
    """Show progress until Snakemake ends."""
    waiting, total, started, shown = list(orders), sum(map(_cost, orders)) or 1, time.monotonic(), -QUIET + 1.0
    console = Console(stderr=True)
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        while process.poll() is None:
            waiting = [order for order in waiting if not is_done(out, order)]
            elapsed = time.monotonic() - started
            left = time_left(elapsed, total - sum(map(_cost, waiting)), total, cores)
            status = f"{len(orders) - len(waiting)} of {len(orders)} steps, about {timedelta(seconds=round(left))} left"
            bar.update(task, completed=elapsed / (elapsed + left + 1e-9), description=status)
            if not console.is_terminal and elapsed - shown >= QUIET:
                shown = elapsed
                print(status, file=sys.stderr)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5 + len(waiting) / 1000)
