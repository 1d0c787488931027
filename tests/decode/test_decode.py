import json

import av
import numpy as np
import pytest
from scipy.signal import correlate, resample_poly
from support import RATE, speech, write_wav

from bedside.core.audio import Audio
from bedside.core.errors import RecordingError
from bedside.decode.job import decode

SOUND = speech(end=20)


def decoded(path, start=None, end=None, hours=1):
    decode(path, path.parent, start, end, hours)
    audio = Audio(path.parent)
    return audio.read(0, audio.duration), json.loads((path.parent / "quality.json").read_text())


def encode(path, codec, sound=SOUND, rate=48000):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="mono", bit_rate=64000)
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def assert_same_speech(found, expected=SOUND, within=0.001):
    products = np.abs(correlate(found, expected, method="fft"))
    assert abs(products.argmax() - len(expected) + 1) / RATE <= within
    assert products.max() / np.linalg.norm(found) / np.linalg.norm(expected) > 0.9


@pytest.mark.parametrize(
    ("rate", "subtype"), [(8000, "PCM_16"), (22050, "PCM_U8"), (44100, "PCM_24"), (96000, "FLOAT")]
)
def test_any_wav_keeps_its_clock(tmp_path, rate, subtype):
    found, quality = decoded(write_wav(tmp_path / "a.wav", resample_poly(SOUND, rate, RATE), rate, subtype))
    assert quality["duration"] == pytest.approx(20, abs=0.001)
    assert_same_speech(found)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.ogg", "libopus"), ("a.wma", "wmav2")]
)
def test_compressed_audio_keeps_its_clock(tmp_path, name, codec):
    found, quality = decoded(encode(tmp_path / name, codec))
    assert not quality["damaged"]
    assert_same_speech(found, within=0.05)


@pytest.mark.parametrize("other", [-SOUND, 0 * SOUND])
def test_an_inverted_or_dead_channel_loses_nobody(tmp_path, other):
    assert_same_speech(decoded(write_wav(tmp_path / "a.wav", np.column_stack([other, SOUND])))[0])


def test_a_quiet_person_on_their_own_channel_is_as_loud_as_the_other(tmp_path):
    first = np.arange(len(SOUND)) < 7.6 * RATE
    found, _ = decoded(write_wav(tmp_path / "a.wav", np.column_stack([SOUND * first, SOUND * ~first / 10])))
    assert found[~first].std() == pytest.approx(found[first].std(), rel=0.4)


def test_a_faint_recording_with_an_offset_comes_out_at_the_usual_level(tmp_path):
    usual, _ = decoded(write_wav(tmp_path / "a.wav", SOUND))
    faint, _ = decoded(write_wav(tmp_path / "b.wav", SOUND / 100 + 0.2, subtype="FLOAT"))
    np.testing.assert_allclose(faint, usual, atol=0.002)


def test_only_the_part_to_analyse_is_kept_and_on_the_same_clock(tmp_path):
    found, quality = decoded(write_wav(tmp_path / "a.wav", SOUND), start=5, end=15)
    assert (quality["analysed"], len(found)) == ([5, 15], 15 * RATE)
    assert not found[: 5 * RATE].any()
    assert_same_speech(found[5 * RATE :], SOUND[5 * RATE : 15 * RATE])


def test_zeros_amid_room_noise_are_a_mute(tmp_path):
    sound = speech()
    sound[10 * RATE : 13 * RATE] = 0
    assert decoded(write_wav(tmp_path / "a.wav", sound))[1]["muted"] == [[10, 13]]


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "mp3"), ("a.flac", "flac"), ("a.m4a", "aac")])
def test_damage_is_reported_and_later_times_stay_right(tmp_path, name, codec):
    data = bytearray(encode(tmp_path / name, codec).read_bytes())
    first, last = len(data) * 4 // 10, len(data) * 5 // 10
    data[first:last] = bytes(last - first)
    (tmp_path / name).write_bytes(data)
    found, quality = decoded(tmp_path / name)
    ((start, end),) = quality["damaged"]
    assert 6 < start < end < 12
    assert_same_speech(found[13 * RATE :], SOUND[13 * RATE :], within=0.06)


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"notes " * 500, "not audio")])
def test_what_is_not_audio_fails_by_name(tmp_path, content, cause):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(RecordingError, match=rf"a\.wav .*{cause}"):
        decoded(tmp_path / "a.wav")
