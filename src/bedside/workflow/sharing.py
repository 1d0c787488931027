"""Planning `bedside share` from an output folder's records alone, and refusing results that are out of date."""

import json
from collections.abc import Iterator
from pathlib import Path

from bedside.core.errors import InputError
from bedside.core.files import Json, hash_path, to_json
from bedside.core.layout import HASHES, STUDY
from bedside.core.spans import Span, gaps
from bedside.core.tables import stream_table
from bedside.provenance import history
from bedside.provenance.store import Store
from bedside.provenance.versions import open_register, sheet_rows
from bedside.readers.decisions import read_lines, without_excluded_words
from bedside.readers.recordings import Recording
from bedside.readers.word_lists import read_word_list
from bedside.workflow import reviewing
from bedside.workflow.hash_cache import HashCache
from bedside.workflow.identity import Identity
from bedside.workflow.language import language_of
from bedside.workflow.plan import Execution, Plan
from bedside.workflow.pretrained import configured, name_tagger
from bedside.workflow.schema import Settings
from bedside.workflow.settings import flatten, load_settings
from bedside.workflow.study import Member, Study
from bedside.workflow.training_plan import Detector, ScoringModel

TABULATE = f"{STUDY}/tabulate"
REMEMBERED = ("share.model", "share.remove", "share.keep", "study.keep")  # from one `bedside share` to the next
AGAIN = "Run the study again with `bedside run`, and then share it."


def _remembered(out: Path) -> Json:
    """Return the settings of the last copy, and of each that a run has changed since."""
    chosen: Json = {}
    last_run: Json = {}
    for entry in history.read(out) or ():
        if "settings" in entry and entry["complete"]:
            given = {key: value for key, value in flatten(entry["settings"]) if key in REMEMBERED}
            chosen |= {key: value for key, value in given.items() if value != last_run.get(key)}
            last_run = given
        chosen |= entry.get("sharing", {})
    return chosen


def settings_for(out: Path, given: Json) -> Settings:
    """Lay the user's settings over those of the last run and the last copy."""
    last = dict(flatten(history.last_settings(out)))
    kept: Json = {key: last[key] for key in ("share_with_group", "asr.language", "study.compare") if key in last}
    kept |= (
        {"cache": last["cache"]} if Path(last.get("cache", "")).is_absolute() and Path(last["cache"]).is_dir() else {}
    )
    settings = load_settings(kept | _remembered(out) | given | {"out": str(out)})
    for key, path in (("share.remove", settings.share.remove), ("share.keep", settings.share.keep)):
        if path and not path.is_file():
            raise InputError(f"{key} is {path}, which does not exist. Say where it is now with --set {key}=FILE.")
        if path:
            read_word_list(path)
    return settings


def _is_as_recorded(store: Store, job: str) -> bool:
    record, noted = store.current.get(job), store.jobs.get(job, {})
    if not record or not noted["current"] or record["seal"] != noted["seal"]:
        return False
    return all(hash_path(store.out / name) == made["sha256"] for name, made in record["outputs"].items())


def _unapplied(member: Member, row: Json, attributed: Json | None) -> Iterator[str]:
    """Say what coders have changed in a recording's words since its tables were written."""
    applied = [Span(*span) for span in row["excluded"]]
    if any(gaps(applied, span) for span in reviewing.spans(member.decisions, "exclude")):
        yield f"{row['name']} has a passage that was taken off the record after the last run."
    elif attributed:
        decisions = without_excluded_words(member.decisions, whole_lines=attributed["timed"])
        if json.loads(to_json(reviewing.corrections(decisions))) != attributed["corrections"]:
            yield f"{row['name']} was corrected after the last run, or that run was by an older Bedside."


class LastRun:
    """The results that an output folder holds, checked against their records and against today's decisions."""

    def __init__(self, out: Path) -> None:
        self.out, self.identity, store = out, Identity.load(out), Store(out)
        if store.is_snapshot:
            raise InputError(f"{out} is a snapshot, which has no cached words to check. Give the output folder.")
        if not _is_as_recorded(store, TABULATE) or history.read(out) is None:
            raise InputError(f"The tables in {out} are unfinished, or were changed after they were written. {AGAIN}")
        self.register, self.rows = open_register(out, self.identity), sheet_rows(store)
        decisions = self.register.assign(read_lines(out))[0]
        self.members = [self._member(row, decisions.get(row["name"], [])) for row in self.rows.values()]
        self.tables: list[str] = list(store.records[TABULATE]["outputs"])
        self.has_numbers = _is_as_recorded(store, f"{STUDY}/export")
        inputs, summaries = store.records[TABULATE]["inputs"], stream_table(out / "recordings.csv")
        failed = {row["recording"] for row in summaries if row["status"] != "ok"}
        used = {name: each for name, each in inputs.items() if name.endswith(("/attribute", "/decode"))}
        self.with_audio = {name.partition("/")[0] for name in used if name.endswith("/decode")}
        self.transcribed = [
            each for each in self.members if f"{each.id}/attribute" in used and each.recording.name not in failed
        ]
        problems, attributed = [], {}
        for member in self.transcribed:
            record = store.records.get(job := f"{member.id}/attribute")
            if record and hash_path(out / used[job]["path"]) == used[job]["sha256"]:
                attributed[member.id] = record["settings"]
            else:
                problems.append(f"The cached words of {member.recording.name} are not those of the tables.")
        for member in self.members:
            problems += _unapplied(member, self.rows[member.id], attributed.get(member.id))
        if problems:
            raise InputError(*problems, f"Nothing was written. {AGAIN}")

    @staticmethod
    def _member(row: Json, decisions: list[Json]) -> Member:
        recording = Recording(row["name"], {}, columns=dict(row["columns"]), language=row.get("language"))
        return Member(recording, row["id"], row["seconds"], None, [], decisions)

    def has_new_verdicts(self) -> bool:
        def count(decisions: list[Json]) -> int:
            return sum(each["kind"] == "mark" for each in decisions)

        return any(count(reviewing.verdicts(m.decisions)) != count(self.rows[m.id]["decisions"]) for m in self.members)

    def plan(self, settings: Settings, execution: Execution) -> Plan:
        """Plan the search for identifiers in the recordings that are in English."""
        hashes = HashCache(self.out / HASHES)
        models = configured(settings, "cpu", hashes) | {"names": name_tagger(settings, hashes)}
        english = [each for each in self.transcribed if language_of(each.recording, settings) == "en"]
        unused = dict.fromkeys(("pauses", "empathy"), Detector(ScoringModel("starter", "enhanced", None)))
        study = Study(english, {}, [], [], register=self.register)
        return Plan(settings, execution, study, "cpu", models, self.identity, hashes, {}, unused)
