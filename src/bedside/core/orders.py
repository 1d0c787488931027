"""An order says all that one job is to do. The planner writes them, and Snakemake's jobs read them."""

from dataclasses import dataclass, field
from pathlib import Path

from bedside.core.files import Json, read_json

STUDY = "study"  # the unit of study-wide jobs; a recording's unit is its id, and a model's its key
STATE = Path(".bedside")  # working files, under the output folder
ORDERS = STATE / "orders"
RUN = STATE / "run.json"  # what every parse of the Snakefile needs
FETCHED = ".fetched.json"
FAILED = "failed.txt"  # in place of a job's output, when its recording cannot be analysed


@dataclass
class Order:
    """Paths of `results` and `outputs` are relative to the output folder. All others are absolute."""

    unit: str
    stage: str
    module: str
    environment: str
    settings: Json
    outputs: list[str]
    results: dict[str, tuple[str, str]] = field(default_factory=dict)  # input -> the job that makes it, and its path
    sources: dict[str, str] = field(default_factory=dict)  # the user's files, and trained models
    models: dict[str, str] = field(default_factory=dict)  # folders in the model cache
    code: str = ""
    libraries: dict[str, str | None] = field(default_factory=dict)
    seconds: float = 0.0  # of recording
    threads: int = 1
    gpu: bool = False
    group: str | None = None  # of jobs that may share a submission to a cluster
    reason: str | None = None  # why it must run; None if its outputs are up to date

    @property
    def name(self) -> str:
        return f"{self.unit}/{self.stage}"

    @property
    def log(self) -> Path:
        return Path("logs", f"{self.name}.log")


def orders_file(unit: str) -> Path:
    return ORDERS / f"{unit}.json"


def read_orders(out: Path, unit: str) -> dict[str, Order]:
    return {stage: Order(**fields) for stage, fields in read_json(out / orders_file(unit))["orders"].items()}
