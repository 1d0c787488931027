"""Pauses in rooms with coughs, laughs, gasps and groans: `python -m benchmarks.sounds DATA`.

Sounds and words that no starter learnt from are put into the pauses of `ward`. Only a word may end a pause.
`scenes` makes whole conversations of them and of the test visits' voices, in harder rooms.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
from faster_whisper.vad import VadOptions, get_speech_timestamps

from bedside.core.audio import RATE, samples
from bedside.core.files import read_json
from bedside.core.frames import runs
from bedside.core.layout import SOUNDS
from bedside.core.records import Sound, load
from bedside.core.spans import Span, duration, extent, gaps, overlap
from bedside.core.speech import STEP
from bedside.core.tables import read_table, write_table
from bedside.stages.speech.sounds import NAMED
from benchmarks.accuracy import pause_scores
from benchmarks.debian_sounds import clips, read_clip
from benchmarks.running import grouped, main, run, show
from benchmarks.scenes import Kind, Scenes, phrases
from benchmarks.simulation import Room, gain, loud
from benchmarks.voices import load_voices

# The recordings of `train` served to choose the method and its thresholds. Those of `test` are from other packages.
RECORDINGS = {
    "train": {
        "cough": [("hedgewars-data", "PoisonCough.ogg")],
        "laugh": [("wesnoth-1.16-data", "*-laugh.wav"), ("hedgewars-data", "voices/[BHMP]*/Laugh.ogg")],
        "breath": [("openarena-081-players", "gasp.wav"), ("lmms-common", "breath01.ogg")],
        "groan": [("wesnoth-1.16-data", "human-*.ogg"), ("hedgewars-data", "PoisonMoan.ogg")],
        "word": [("ktuberling-data", "sounds/[a-f][a-z]/*"), ("hedgewars-data", "voices/[BHMP]*/[HY]e*.ogg")],
    },
    "test": {
        "cough": [("scratch", "Cough-*"), ("scratch", "Sneeze-*")],
        "laugh": [("scratch", "Laugh-*")],
        "groan": [("ufoai-sound", "*hurt*.ogg"), ("ufoai-sound", "soldiers/*death*.ogg")],
        "word": [("ktuberling-data", "sounds/[g-z][a-z]/*"), ("asterisk-core-sounds-en-wav", "digits/?.wav")],
    },
}
SCENES = 60
WORD_SHARE = 0.25  # of the pauses
SOUND_LEVELS, WORD_LEVELS = (-12, 2), (-12, -4)  # decibels over the speech
SHORTEST, DOUBT = 2.0, 0.3  # seconds of a pause, and around that length in which either answer is right


def recordings(part: str, work: Path) -> dict[str, list[np.ndarray]]:
    return {kind: [clip for each in listed for clip in clips(work, *each)] for kind, listed in RECORDINGS[part].items()}


def _labels(name: str, silences: Iterable[Span], seconds: float) -> Iterator[dict[str, object]]:
    """Label the silences that are pauses. One of about the least length, or at an end of the recording, is unsure."""
    for span in silences:
        if duration(span) > SHORTEST - DOUBT:
            sure = duration(span) > SHORTEST + DOUBT and 0 < span.start < span.end < seconds
            yield {"recording": name} | span._asdict() | {"label": "pause" if sure else "unsure"}


def build(data: Path, part: str, work: Path, seed: int = 0) -> Path:
    """Write the rooms' `audio/`, `pauses.csv` and `added.csv`, and return their folder."""
    if (folder := work / f"sounds-{part}-{seed}").exists():
        return folder
    random, sounds, labels, added = np.random.default_rng(seed), recordings(part, work), [], []
    (folder / "audio").mkdir(parents=True)
    for name, rows in grouped(data / f"ward/{part}-pauses.csv").items():
        sound, room = read_clip(data / f"ward/{part}/{name}.mp3", trim=False), Room(data / "noise", random)
        speech, response = sound.max() / loud(sound).max(), room.response()
        for row in rows:
            if row["label"] != "pause":
                labels.append(row)
                continue
            pause = Span(float(row["start"]), float(row["end"]))
            kind = "word" if random.random() < WORD_SHARE else random.choice([k for k in sounds if k != "word"])
            clip = sounds[kind][random.integers(len(sounds[kind]))][: samples(duration(pause) - 0.4)]
            start = random.uniform(pause.start + 0.15, pause.end - 0.15 - len(clip) / RATE)
            end, decibels = start + len(clip) / RATE, random.uniform(*(WORD_LEVELS if kind == "word" else SOUND_LEVELS))
            carried = room.carry(np.pad(loud(clip), (0, RATE // 2)), response) * speech * gain(decibels)
            within = sound[samples(start) :][: len(carried)]
            within += carried[: len(within)]
            added.append({"recording": name, "start": start, "end": end, "kind": kind})
            halves = Span(pause.start, start), Span(end, pause.end)
            labels += _labels(name, halves, len(sound) / RATE) if kind == "word" else [row]
        soundfile.write(folder / f"audio/{name}.wav", sound / max(1, np.abs(sound).max()), RATE)
    write_table(folder / "pauses.csv", labels)
    write_table(folder / "added.csv", added)
    return folder


def _build_scenes(data: Path, work: Path) -> Path:
    """Write the `audio/` and `pauses.csv` of scenes with the test visits' voices, and the recordings of `test`."""
    if (folder := work / "scenes-test").exists():
        return folder
    random, labels = np.random.default_rng(1), []
    kinds = [
        Kind(kind if kind in NAMED or kind == "word" else "sound", 1, lambda own=own: own[random.integers(len(own))])
        for kind, own in recordings("test", work).items()
    ]
    scenes = Scenes(list(map(phrases, load_voices(data, "test", work))), kinds, Room(data / "noise", random), random)
    (folder / "audio").mkdir(parents=True)
    for name in (f"scene{number}" for number in range(SCENES)):
        sound, truth = scenes()
        soundfile.write(folder / f"audio/{name}.wav", sound, RATE)
        labels += [{"recording": name, "label": "coded"}, *_labels(name, runs(~truth.word, STEP), len(sound) / RATE)]
    write_table(folder / "pauses.csv", labels, ["recording", "start", "end", "label"])
    return folder


def _silero_pauses(audio: Path, out: Path) -> Path:
    """Write the gaps in Silero's speech, which are the peer's pauses, as `pauses.csv`."""
    options, rows = VadOptions(min_silence_duration_ms=100, speech_pad_ms=0), []
    for path in sorted(audio.iterdir()):
        found = get_speech_timestamps(read_clip(path, trim=False), options)
        speech = [Span(each["start"] / RATE, each["end"] / RATE) for each in found]
        rows += [{"recording": path.stem} | gap._asdict() for gap in gaps(speech, extent(speech)) if duration(gap) >= 2]
    out.mkdir(exist_ok=True)
    write_table(out / "pauses.csv", rows)
    return out


def show_with_peer(title: str, audio: Path, out: Path, labels: Path) -> None:
    folders = out, _silero_pauses(audio, out.with_suffix(".silero"))
    show(f"Pause sensitivity / PPV, {title}", *(pause_scores(each, labels)[0] for each in folders))


def _show_marks(out: Path, added: list[dict[str, str]]) -> None:
    names = read_json(out / "provenance/manifest.json")["recordings"]
    found = {name: load(out / "recordings" / key / "detect_speech" / SOUNDS, Sound) for key, name in names.items()}
    for kind in sorted({row["kind"] for row in added}):
        spans = [
            (row["recording"], Span(float(row["start"]), float(row["end"]))) for row in added if row["kind"] == kind
        ]
        marks = [{each.name for each in found[name] if overlap(each, span) > 0.1} for name, span in spans]
        right, wrong = (sum(bool(each & names) for each in marks) for names in ({kind}, set(NAMED) - {kind}))
        show(
            f"{len(spans)} of kind `{kind}`: marked / named so / named otherwise",
            f"{sum(map(bool, marks))} / {right} / {wrong}",
            "",
        )


def _rooms(data: Path, work: Path, part: str) -> None:
    folder = build(data, part, work)
    out = run(folder / "results", folder / "audio", "only=pauses")
    show_with_peer(f"`ward/{part}` with sounds", folder / "audio", out, folder / "pauses.csv")
    _show_marks(out, read_table(folder / "added.csv"))


def train(data: Path, work: Path) -> None:
    _rooms(data, work, "train")


def test(data: Path, work: Path) -> None:
    _rooms(data, work, "test")


def scenes(data: Path, work: Path) -> None:
    folder = _build_scenes(data, work)
    out = run(folder / "results", folder / "audio", "only=pauses")
    show_with_peer(f"{SCENES} scenes of a minute", folder / "audio", out, folder / "pauses.csv")


if __name__ == "__main__":
    main(__doc__, ["Measure", "Bedside", "Peer"], test, scenes, train)
