"""Everything that the user supplied, read and checked before any work starts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bedside.core.codebook import BUILT_IN, Codebook
from bedside.core.errors import InputError
from bedside.core.files import Json, hash_value
from bedside.core.layout import STUDY
from bedside.core.provenance import read_record, record_path
from bedside.core.records import PATIENT, ROLES
from bedside.core.spans import overlap
from bedside.core.study import Part
from bedside.provenance.versions import open_register
from bedside.readers.codebook import read_codebook
from bedside.readers.decisions import read_lines, without_excluded_words
from bedside.readers.dictionary import read_dictionary
from bedside.readers.labels import Labels, Source, read_tasks
from bedside.readers.recordings import Recording, find_recordings, plain_name
from bedside.readers.rttm import read_rttm
from bedside.readers.tables import Problems, read_text
from bedside.readers.transcript_summary import TranscriptSummary, summarize
from bedside.readers.transcripts import Timing, corpus_files
from bedside.workflow import reviewing
from bedside.workflow.code import code_hash
from bedside.workflow.hash_cache import HashCache
from bedside.workflow.identity import Identity, fingerprint
from bedside.workflow.register import Register, Version, joined
from bedside.workflow.schema import Settings

VOCABULARY_LETTERS = 500  # about what Whisper's 220 places for earlier text can hold of rare names
LATEST_TURN = 5  # seconds by which a transcript may outlast its audio


@dataclass(frozen=True)
class Member:
    """A recording of the study, with what planning needs to know of it."""

    recording: Recording
    id: str
    seconds: float | None  # None if the audio cannot be opened
    transcript: TranscriptSummary | None
    fingerprints: list[str]  # of each part of its audio, then of its transcript
    decisions: list[Json]  # of coders

    @property
    def has_audio(self) -> bool:
        return "audio" in self.recording.files

    @property
    def needs_role_model(self) -> bool:
        return self.transcript is None or "" in self.transcript.roles

    @property
    def needs_voices(self) -> bool:
        """Say whether it is the audio that tells who speaks."""
        return self.transcript is None or not self.transcript.names_speakers

    @property
    def is_timed(self) -> bool:
        """Say whether a transcript gives the words and their times, so that none need be recognized."""
        return self.transcript is not None and not (self.has_audio and self.transcript.timing.is_estimated)

    @property
    def has_estimated_times(self) -> bool:
        return self.transcript is not None and not self.has_audio and self.transcript.timing.is_estimated

    @property
    def has_no_times(self) -> bool:
        return self.transcript is not None and not self.has_audio and self.transcript.timing is Timing.NONE

    @property
    def has_transcript_pauses(self) -> bool:
        """Say whether gaps between turns are its pauses. Where there is audio, they come from that."""
        return self.transcript is not None and not self.has_audio and self.transcript.timing is Timing.EXACT

    @property
    def content(self) -> tuple[str, ...]:
        """Return what a duplicate shares with it: its audio, or else its transcript."""
        return tuple(self.fingerprints[: len(self.recording.audio_parts) or 1])

    @property
    def is_diarized(self) -> bool:
        return self.has_audio and (self.needs_voices or not self.is_timed or "rttm" in self.recording.files)

    @property
    def names_roles(self) -> bool:
        return self.transcript is not None and set(ROLES) <= self.transcript.roles

    @property
    def id_and_name(self) -> Json:
        return {"id": self.id, "name": self.recording.name}

    @property
    def part(self) -> Json:
        """Return the settings that say which part is analysed."""
        excluded = reviewing.spans(self.decisions, "exclude")
        return {"start": self.recording.start, "end": self.recording.end, "excluded": excluded}

    @property
    def identifiers(self) -> Json:
        """Return what the study knows of it that may be said in it."""
        people = [name for role in ROLES for name in self.recording.typed_identifiers(role)]
        cells = [cell for name, cell in self.recording.columns.items() if cell and name not in ROLES]
        coders = {each["coder"] for each in self.decisions if each["kind"] != "identifier"}
        return {"people": people, "details": [*cells, *sorted(coders)]}


def duplicates(members: Sequence[Member]) -> dict[str, str]:
    """Return, by id, the name of the first other recording that has some of the same part of the same file."""
    alike, parts = defaultdict(list), {each.id: Part(**each.part).bounds() for each in members}
    for each in members:
        alike[each.content].append(each)

    def first_twin(own: Member) -> str | None:
        twins = (each for each in alike[own.content] if each is not own and overlap(parts[own.id], parts[each.id]))
        return next((each.recording.name for each in twins), None)

    return {each.id: name for each in members if (name := first_twin(each))}


@dataclass(frozen=True)
class Study:
    members: list[Member]
    labels: dict[str, Labels]  # by task, of which each passage code is one
    withdrawn: list[str]
    vocabulary: list[str]
    notices: list[str] = field(default_factory=list)  # what the readers passed over or assumed, each `FILE: ...`
    register: Register = field(default_factory=Register)
    new_names: dict[str, str | None] = field(default_factory=dict)  # by each earlier name; None if it has gone
    unfit: list[Json] = field(default_factory=list)  # decisions that fit no recording
    label_files: dict[str, Path] = field(default_factory=dict)  # that were read, by the task that they were given for
    codebook: Codebook = BUILT_IN
    code_models: dict[str, Path] = field(default_factory=dict)  # from other studies, by their code


def _transcript(path: Path, hashes: HashCache) -> TranscriptSummary:
    # Notices name the file, so two files with the same content have a summary each.
    name = f"transcript {code_hash('readers.transcript_summary')[:8]} {hash_value(plain_name(path.name))[:8]}"
    return TranscriptSummary(*hashes.fact(path, name, summarize))


def _audio_seconds(recording: Recording, hashes: HashCache, exact: bool = False) -> float | None:
    """Return the length of all parts together, or None if any cannot be opened."""

    def measure(path: Path) -> float | None:
        from bedside.stages.decode.reading import probe

        return probe(path, exact)

    lengths = [hashes.fact(path, "seconds" + " exactly" * exact, measure) for path in recording.audio_parts]
    return None if None in lengths else sum(lengths)


def _checked_audio_seconds(
    recording: Recording, transcript: TranscriptSummary | None, max_hours: float, hashes: HashCache
) -> float | None:
    """Return the audio's length. A header only estimates it, so it is measured before anything is refused."""
    seconds, last_time = _audio_seconds(recording, hashes), transcript.last_time if transcript else 0
    if seconds and (seconds > max_hours * 3600 or last_time > seconds + LATEST_TURN):
        seconds = _audio_seconds(recording, hashes, exact=True) or seconds
        if last_time > seconds + LATEST_TURN:
            audio = " + ".join(path.name for path in recording.audio_parts)
            raise InputError(
                f"{recording.files['transcript'].name} runs to {last_time:.0f} s, but {audio} lasts {seconds:.0f} s. "
                "Check that they belong together, and that the times are in seconds."
            )
    return seconds


def _check_without_audio(recording: Recording, transcript: TranscriptSummary) -> None:
    file = recording.files["transcript"].name
    if not transcript.names_speakers:
        raise InputError(f"{file} names no speakers, so {recording.name} needs audio to tell them.")
    if transcript.timing is Timing.NONE and (recording.start or recording.end):
        raise InputError(
            f"{file} has no times, so the start and end of {recording.name} cannot be found in it. "
            "Leave them empty, and cut the transcript instead."
        )


def _member(recording: Recording, settings: Settings, identity: Identity, hashes: HashCache) -> Member:
    files = recording.files
    transcript = _transcript(files["transcript"], hashes) if "transcript" in files else None
    if transcript and "audio" not in files:
        _check_without_audio(recording, transcript)
        seconds: float | None = transcript.end
    else:
        seconds = _checked_audio_seconds(recording, transcript, settings.max_hours, hashes)
    if "reference" in files:
        _transcript(files["reference"], hashes)
    for column in files.keys() & {"rttm", "speakers"}:
        read_rttm(files[column], recording.name)
    marks = [fingerprint(hashes.hash(path)) for column in ("audio", "transcript") for path in recording.paths(column)]
    return Member(recording, identity.id_of(recording.name), seconds, transcript, marks, [])


def _version(member: Member, hashes: HashCache) -> Version:
    recording = member.recording
    audio, transcript = (joined(map(hashes.hash, recording.paths(column))) for column in ("audio", "transcript"))
    return Version(recording.name, audio, transcript, member.seconds, recording.start, recording.identifiers(PATIENT))


def _by_coders(decisions: list[Json]) -> list[Json]:
    """Leave out the lines that only record how the sample was drawn."""
    return [each for each in decisions if each["kind"] != "draw"]


def _with_decisions(study: Study, out: Path, identity: Identity, hashes: HashCache) -> Study:
    """Give each recording the decisions that were made on it, under whatever name."""
    register, lines = open_register(out, identity), read_lines(out)
    new_names = register.follow([_version(member, hashes) for member in study.members])
    register.bind(lines)  # those from another folder, which have only a name to go by
    by_name, unfit = register.assign(list(map(study.codebook.recode, lines)))
    members = [
        replace(each, decisions=without_excluded_words(by_name.get(each.recording.name, []), whole_lines=each.is_timed))
        for each in study.members
    ]
    return replace(study, members=members, register=register, new_names=new_names, unfit=_by_coders(unfit))


def _changed_clocks(study: Study, out: Path) -> Iterator[str]:
    """Decisions are stored by their times, so one made on estimated times misses its words on real ones."""
    reviewed = {member.recording.name: member for member in study.members if _by_coders(member.decisions)}
    record = read_record(out / record_path(f"{STUDY}/tabulate")) if reviewed else None
    for last in record["settings"]["recordings"] if record else ():
        member = reviewed.get(study.new_names.get(last["name"]) or "")
        was_estimated = last.get("estimated_times")
        if member and was_estimated not in (None, member.has_estimated_times):
            then, now = ("estimated", "real") if was_estimated else ("real", "estimated")
            yield (
                f"{member.recording.name} was reviewed on {then} times, and would now have {now} ones, so its "
                "decisions and exclusions would fall on other words. Give it the files that it had, or use a new "
                "output folder and review it again."
            )


def _labels(
    path: Path, source: Source, members: list[Member], ignored: list[str], fully_coded: bool, hashes: HashCache
) -> dict[str, Labels]:
    by_name = {member.recording.name: member for member in members}

    def length(name: str) -> float | None:
        if (member := by_name[name]).has_audio:
            return _audio_seconds(member.recording, hashes, exact=True)
        # A transcript's last word need not be the end of its recording, but an interaction cannot lie after it.
        return None if member.has_no_times else (member.seconds or 0) + 30

    digest = hashes.hash(path)  # the training job's record will hold this, so it must be of the bytes that are parsed
    labels = read_tasks(path, source, length, ignored, fully_coded)
    if hashes.current_hash(path) != digest:
        raise InputError(f"{path.name} changed while it was being read. Run the same command again.")
    if silent := [name for name in labels.get("pauses", ()) if not by_name[name].has_audio]:
        raise InputError(f"{path.name} labels pauses in {', '.join(silent[:5])}, which need audio but have none.")
    if untimed := sorted({name for each in labels.values() for name in each if by_name[name].has_no_times}):
        raise InputError(
            f"{path.name} labels {', '.join(untimed[:5])}, where a time cannot be found: there is no audio, and the "
            "transcript has no times. Add either, or code them in `bedside review`."
        )
    return labels


def _joined(first: dict[str, Labels], second: dict[str, Labels], same_file: bool) -> dict[str, Labels]:
    """Join what the two label files say. Both may use one passage code."""
    joined = first | second
    for task in () if same_file else first.keys() & second.keys():
        names = first[task] | second[task]
        joined[task] = {name: sorted({*first[task].get(name, ()), *second[task].get(name, ())}) for name in names}
    return joined


def _vocabulary(settings: Settings) -> list[str]:
    if not (path := settings.asr.vocabulary):
        return []
    if settings.asr.engine != "whisper":
        raise InputError("asr.vocabulary works only with asr.engine=whisper.")
    terms = list(dict.fromkeys(filter(None, (term.strip(' "') for term in re.split(r"[\r\n,;\t]", read_text(path))))))
    if len(", ".join(terms)) > VOCABULARY_LETTERS:
        raise InputError(
            f"{path.name} is over {VOCABULARY_LETTERS} letters long. Keep the names that are misheard most."
        )
    return terms


def load_study(settings: Settings, identity: Identity, hashes: HashCache) -> Study:
    """Read the study, or raise an error that lists all its problems."""
    if settings.recordings is None:
        return Study([], {}, [], [])
    problems, members, withdrawn = Problems(), [], []
    recordings, unusable = find_recordings(settings.recordings, problems)
    for recording in recordings:
        try:
            member = _member(recording, settings, identity, hashes)
        except InputError as error:
            problems += error.problems
            unusable.append(recording.name)
        except OSError as error:
            problems.append(f"{error.filename} cannot be read: {error.strerror}.")
            unusable.append(recording.name)
        else:
            withdrawn.append(recording.name) if identity.is_erased(member.fingerprints) else members.append(member)
    read = (path for each in members for name in ("transcript", "reference") for path in each.recording.paths(name))
    notices = [notice for path in read for notice in _transcript(path, hashes).notices]
    given = {"pauses": settings.labels.pauses, "empathy": settings.labels.empathy}
    files = {task: path for task, path in given.items() if path and settings.only in (None, task)}
    labels, codebook, code_models = dict[str, Labels](), BUILT_IN, dict[str, Path]()
    with problems.gather():  # without their codebook, sound labels would be listed as problems too
        codebook, code_models = read_codebook(settings.study.codebook, notices)
        for task, path in files.items():
            source = Source(task, dict.fromkeys(each.recording.name for each in members), codebook, notices)
            with problems.gather():
                found = _labels(path, source, members, [*withdrawn, *unusable], settings.labels.fully_coded, hashes)
                labels = found if not labels else _joined(labels, found, path == files["pauses"])
    for corpus in (settings.roles.background, settings.empathy.background):
        with problems.gather():
            for path in corpus_files(corpus) if corpus else ():
                notices += _transcript(path, hashes).notices
    if settings.empathy.dictionary:
        with problems.gather():
            read_dictionary(settings.empathy.dictionary)
    vocabulary = []
    with problems.gather():
        vocabulary = _vocabulary(settings)
    problems.check()
    study = Study(
        members, labels, withdrawn, vocabulary, notices, label_files=files, codebook=codebook, code_models=code_models
    )
    study = _with_decisions(study, settings.out, identity, hashes)
    problems.extend(_changed_clocks(study, settings.out))
    problems.check()
    return study
