"""The builtin engine: from each window's three anonymous voices to the people in a recording."""

from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from bedside.core.audio import Audio
from bedside.core.frames import Array
from bedside.core.job import Job
from bedside.core.quality import BLOCK
from bedside.core.records import save
from bedside.core.runtime import Session, open_model
from bedside.core.speaker_count import PAIRS, Pair
from bedside.core.speech import SPLIT, STEP, WITH_SOUNDS, Speech, in_windows, overlap_add
from bedside.stages.diarize.clustering import identify
from bedside.stages.diarize.evidence import Evidence
from bedside.stages.diarize.resegmentation import mel_cepstra, resegment
from bedside.stages.diarize.samples import align_windows, frame_probabilities, take_samples
from bedside.stages.diarize.settings import Settings
from bedside.stages.diarize.splicing import Splicer
from bedside.stages.diarize.turns import write_turns
from bedside.stages.diarize.voices import embed, room_sound

MIN_CHANNEL_FRAMES = 25  # of speech, for a channel to be anyone's
OWN_CHANNELS = 20.0  # log odds that voices on two channels are two people
CLEAR_SPEECH = 0.3  # the probability of being the conversation's, for a frame to be embedded


def foreground_speech(folder: Path) -> Speech:
    """Take the foreground network's probability. The word detector's also marks words too faint to show a voice."""
    speech = Speech.load(folder)
    return speech._replace(probability=np.load(folder / WITH_SOUNDS) * speech.spoken)


def foreground_activity(folder: Path, speech: Speech) -> Array:
    """Return each window's voices (windows, frames, 3), less the background's."""
    activity = np.load(folder / "windows.npy").astype(np.float32)
    # Where only the foreground network finds speech, the likeliest voice has it.
    activity /= np.clip(activity.sum(axis=2, keepdims=True), 1e-3, 1)
    kept = in_windows(np.maximum(speech.anyone, speech.probability) * speech.spoken, len(activity))
    return align_windows(activity * kept[..., None])


class People(NamedTuple):
    voices: Array  # the probability (frames, speakers) that each speaks
    log_odds: Array  # (speakers, speakers) that each two are two people


class Diarizer(NamedTuple):
    audio: Audio
    speech: Speech
    encoder: Session
    segmentation: Session
    threads: int

    def examine(self, activity: Array) -> tuple[Evidence, Splicer] | None:
        clear = self.speech.probability > CLEAR_SPEECH
        if not (found := take_samples(overlap_add(activity, len(clear)) * clear[:, None])):
            return None
        room = room_sound(self.audio, self.speech)
        evidence = Evidence.of(found, embed(self.audio, found, self.encoder, room, self.threads), activity)
        return evidence, Splicer(self.audio, found, room, self.segmentation, self.threads)

    def find_people(self, activity: Array, cepstra: Array, speakers: int | None) -> list[People]:
        """Return the people, and then perhaps one more, who was only just merged."""
        if not (examined := self.examine(activity)):
            return [People(np.zeros((len(cepstra), 0), np.float32), np.zeros((0, 0)))]
        (evidence, splicer), tracks, found = examined, overlap_add(activity, len(cepstra)), []
        for clustering in identify(evidence, splicer.difference, speakers):
            voices = frame_probabilities(tracks, splicer.found, clustering.probabilities)
            found.append(People(resegment(voices, cepstra, self.speech), clustering.log_odds))
        return found


def _channels(decode: Path, speech: Speech) -> list[Array]:
    """Return the frames of speech in each channel, if people have their own."""
    if not (decode / "channels.npy").exists():
        return []
    blocks = np.load(decode / "channels.npy")
    own = blocks[((np.arange(len(speech.level)) + 0.5) * STEP / BLOCK).astype(int).clip(max=len(blocks) - 1)]
    own &= (speech.spoken[:, None] > 0) & (own.sum(axis=1, keepdims=True) <= 2)
    return [column for column in own.T if (column & (own.sum(axis=1) == 1)).sum() >= MIN_CHANNEL_FRAMES]


def _write(out: Path, speech: Speech, people: People, counted: bool) -> None:
    """Unless the number of people was given, say how sure it is that each two differ, the least sure first."""
    out.mkdir(exist_ok=True)
    names = write_turns(out, speech, people.voices)
    if counted:
        pairs = (Pair(round(float(people.log_odds[a, b]), 2), names[a], names[b]) for a, b in combinations(names, 2))
        save(out / PAIRS, sorted(pairs))


def run(job: Job[Settings]) -> None:
    audio, folder, speakers = Audio(job.inputs["decode"]), job.inputs["detect_speech"], job.settings.speakers
    encoder, segmentation = (open_model(job.inputs[name] / "model.onnx") for name in ("speakers", "segmentation"))
    speech = foreground_speech(folder)
    diarizer = Diarizer(audio, speech, encoder, segmentation, job.threads)
    cepstra = mel_cepstra(audio, len(speech.level))
    activity, channels = foreground_activity(folder, speech), _channels(job.inputs["decode"], speech)
    if len(channels) > 1 and speakers == len(channels):
        write_turns(job.out, speech, np.column_stack(channels).astype(np.float32))
    elif len(channels) > 1 and not speakers:
        columns, blocks, alone = [], [], np.sum(channels, axis=0) == 1
        for own in channels:  # two people may share one
            only = activity * in_windows(own & alone, len(activity))[..., None]
            people = diarizer.find_people(only, cepstra, None)[0]
            found = people.voices + np.float32(1e-3)
            columns.append(own[:, None] * found / found.sum(axis=1, keepdims=True))
            blocks.append(people.log_odds - OWN_CHANNELS)
        _write(job.out, speech, People(np.hstack(columns), block_diag(*blocks) + OWN_CHANNELS), counted=True)
    else:
        for out, people in zip(
            (job.out, job.out / SPLIT), diarizer.find_people(activity, cepstra, speakers), strict=False
        ):
            _write(out, speech, people, counted=not speakers)
