"""Each stage's time and memory in finished runs, beside its allowance: `python -m benchmarks.resources RESULTS...`.

The costs in `bedside.workflow.stages` are set from this. A share near or over 1 means that a cost must go up.
"""

import sys
from collections import defaultdict
from pathlib import Path

from bedside.core.orders import read_orders
from bedside.provenance.store import Store
from bedside.workflow.stages import STAGES

if __name__ == "__main__":
    jobs = defaultdict(list)
    for out in map(Path, sys.argv[1:]):
        for record in Store(out).current.values():
            audio = read_orders(out, record["unit"])[record["stage"]].seconds
            jobs[record["stage"]].append((audio, record["seconds"] * record["threads"], record["megabytes"]))
    print(
        "| Stage | Most hours | Core-seconds | Megabytes | Top share of time | Top share of memory |\n"
        + "| --- " * 6
        + "|"
    )
    for stage, measured in sorted(jobs.items()):
        cost, (audio, seconds, megabytes) = STAGES[stage], max(measured)
        time = max(each[1] / cost.seconds.at(each[0]) for each in measured)
        memory = max(each[2] / cost.megabytes.at(each[0]) for each in measured)
        print(f"| {stage} | {audio / 3600:.2f} | {seconds:.1f} | {megabytes} | {time:.2f} | {memory:.2f} |")
