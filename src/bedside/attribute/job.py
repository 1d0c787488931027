"""Writes `words.json`, `utterances.json`, `turns.json` and `speakers.json`, all with roles."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

from bedside.attribute.roles import RoleModels, open_pair, role_sentences
from bedside.attribute.speakers import assign
from bedside.attribute.utterances import to_utterances
from bedside.core.job import Job
from bedside.core.records import Speaker, Turn, Utterance, Word, load, save
from bedside.core.spans import extent
from bedside.core.speech import Speech


def _speakers(job: Job, utterances: list[Utterance]) -> Iterator[Speaker]:
    @cache
    def models() -> RoleModels:
        found = (job.inputs["roles"] / name for name in ("background", "in_domain")) if "roles" in job.inputs else ()
        learnt = {folder.name: open_pair(folder) for folder in found if folder.is_dir()}
        in_domain = learnt.pop("in_domain", None)
        return RoleModels([open_pair(job.inputs["starter"]), *learnt.values()], in_domain, **job.settings["weights"])

    for name, role in {utterance.speaker: utterance.role for utterance in utterances}.items():
        if role:
            yield Speaker(name, role, 1.0, "transcript")
        else:
            said = (words for each in utterances if each.speaker == name for words in role_sentences(each.text))
            yield Speaker(name, *models().judge(said), "model")


def run(job: Job) -> None:
    if "read_transcript" in job.inputs:
        words = load(job.inputs["read_transcript"] / "words.json", Word)
        lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
        turns = [Turn(*extent(line), line[0].speaker) for line in lines]
    else:
        words = assign(load(job.inputs["recognize"] / "words.json", Word), Speech.load(job.inputs["diarize"]))
        turns = load(job.inputs["diarize"] / "turns.json", Turn)
    utterances = to_utterances(words, job.settings["timed"])
    speakers = list(_speakers(job, utterances))
    roles = {speaker.speaker: speaker.role for speaker in speakers}
    save(job.out / "speakers.json", speakers)
    for name, records in (("words", words), ("utterances", utterances), ("turns", turns)):
        # A voice that never says a word is a noise, not a person.
        with_roles = (each._replace(role=roles[each.speaker]) for each in records if each.speaker in roles)
        save(job.out / f"{name}.json", sorted(with_roles, key=lambda each: each.start))
