import itertools

import numpy as np
import pytest
from recognizing import fetched_base, words_of
from scipy.signal import fftconvolve
from support import FOLLOW_UP, SCAN, detect_speech, script, speech, write_wav

from bedside.core.frames import mask, runs
from bedside.core.job import Job
from bedside.core.records import Turn, Word, load, save
from bedside.core.spans import Span, duration
from bedside.core.speech import STEP, Speech
from bedside.core.text import tokens
from bedside.core.whisper_config import WhisperConfig
from bedside.core.word_timing import DOUBTFUL
from bedside.stages.recognize.dereverberation import dereverberate
from bedside.stages.recognize.encoder import merge_neighbours
from bedside.stages.recognize.recognizer import Clip, Request
from bedside.stages.recognize.search import Hypothesis, Search, loop_start, recombined
from bedside.stages.recognize.timing import monotonic_path
from bedside.stages.recognize.transcribe import recognize
from bedside.stages.recognize.whisper import Whisper
from bedside.stages.recognize.windows import Window, frames_to_recognize, pack, without_background


def windows_of(spans, level):
    spoken = mask(spans, STEP, len(level))
    return pack(frames_to_recognize(spans, Speech(spoken, spoken, level, spoken)), level)


def test_silence_is_left_out_and_a_gap_is_a_better_cut_than_a_quiet_sound():
    level = np.zeros(5000)
    level[4445:4455] = -40
    windows = windows_of([Span(1, 5), Span(20, 24), Span(61, 90.4), Span(93.4, 99)], level)
    assert np.allclose(windows[0].pieces, [(0.85, 5.15), (19.85, 24.15)], atol=0.02)
    assert [window.pieces[0].start for window in windows[1:]] == pytest.approx([60.85, 93.25], abs=0.1)


def test_speech_with_no_gap_is_cut_at_its_quietest_and_never_overfills_a_window():
    level = np.zeros(3000)
    level[1595:1605] = level[695:705] = -40
    windows = windows_of([Span(0, 60)], level)
    assert [window.pieces[0].start for window in windows] == pytest.approx([0, 14, 32], abs=0.1)
    assert sum(duration(piece) for window in windows for piece in window.pieces) == pytest.approx(60)


@pytest.mark.parametrize("seed", range(5))
def test_a_change_moves_only_the_windows_near_it(seed):
    random = np.random.default_rng(seed)
    edges, level = np.cumsum(random.exponential([3, 0.7], (150, 2))), random.normal(-30, 5, 30_000)
    spans = [Span(*pair) for pair in edges.reshape(-1, 2)]
    before, after = windows_of(spans, level), windows_of([s for s in spans if not 100 < s.start < s.end < 115], level)
    changed = [window for window in before + after if (window in before) != (window in after)]
    assert changed
    assert all(window.pieces[0].start >= 87 and window.pieces[-1].end <= 123 for window in changed)


def test_speech_that_only_the_foreground_network_finds_is_kept_and_background_is_not():
    anyone = mask([Span(1, 3), Span(10, 14)], STEP, 1000)
    frames = frames_to_recognize([Span(1, 3), Span(6.1, 6.4)], Speech(*[anyone] * 4))
    assert np.allclose(runs(frames, STEP), [(0.85, 3.15), (5.85, 6.65)], atol=0.02)


def test_a_word_of_the_background_beside_a_turn_is_dropped():
    words = [Word(1, 2, "ours"), Word(2.9, 3.3, "stretched"), Word(3.3, 3.5, "television")]
    assert without_background(words, [Span(1, 3.1)], Speech(*[np.ones(500)] * 4)) == words[:2]


def test_a_word_returns_to_the_recordings_clock_without_spanning_a_silence():
    window = Window([Span(10, 12), Span(20, 23)])
    assert window.restore([Word(1.9, 2.5, "a")])[0][:2] == (20, 20.5)


def test_every_word_gets_a_length_and_stays_in_order():
    times = [(0, 0), (0, 1), (2, 2), (2, 2), (2, 3), (4.9, 5), (5, 5), (5.2, 5.2)]
    words = Window([Span(10, 12), Span(20, 23)]).restore([Word(*each, "a") for each in times])
    assert [word[:2] for word in words] == [
        *[(10, 10.06), (10.06, 11), (20, 20.06), (20.06, 20.12), (20.12, 21)],
        *[(22.82, 22.88), (22.88, 22.94), (22.94, 23)],
    ]


def test_the_most_alike_neighbours_are_averaged_by_what_they_stand_for():
    hidden = np.array([[1, 0], [-1, 0], [0, 4], [0, 8], [0, -5], [1, 5]], "f")
    merged, counts = merge_neighbours(hidden, np.array([1, 1, 3, 1, 1, 1], "f"), 0.2)
    assert merged.tolist() == [[1, 0], [-1, 0], [0, 5], [0, -5], [1, 5]]
    assert counts.tolist() == [1, 1, 4, 1, 1]


def test_a_run_of_like_frames_becomes_one():
    hidden = np.array([[-4, 0], [0, 4], [0, 5], [0, 6], [0, 5], [4, -9]], "f")
    merged, counts = merge_neighbours(hidden, np.ones(6, "f"), 0.5)
    assert (merged.tolist(), counts.tolist()) == ([[-4, 0], [0, 5], [4, -9]], [1, 4, 1])


class Bigrams:
    """A decoder for one window, whose next token depends only on the last. Token 0 starts, and 4 ends."""

    def __init__(self, following):
        self.following, self.counts, self.length, self.fed = following, [None], 0, []

    def step(self, tokens, positions, visible, first=0):
        self.length += 1
        self.fed.append([self.fed[place][-1] for place in np.flatnonzero(visible)[:-1]] + [tokens.item()])
        assert positions.item() == len(self.fed[-1]) - 1
        return np.log([[[self.following[tokens.item()].get(n, 1e-9) for n in range(5)]]]), np.zeros((1, 1, 1, 1))

    def drop(self, row):
        pass


@pytest.mark.parametrize(
    ("rival", "best", "fed"),
    [(0.4, [2, 4], [[0], [0, 1], [0, 2]]), (0.05, [1, 4], [[0], [0, 1]])],
)
def test_the_search_follows_a_second_hypothesis_only_in_doubt(rival, best, fed):
    decoder = Bigrams({0: {1: 1 - rival, 2: rival}, 1: {3: 0.45, 4: 0.55}, 2: {4: 1}, 3: {4: 1}})
    config = WhisperConfig(80, 1, 0, 0, 4, 0, 0, {}, [], [])
    (tokens,) = Search(config, str, 2)(decoder, [0])
    assert ([token.id for token in tokens], decoder.fed) == (best, fed)


def test_hypotheses_are_compared_where_each_reached_the_same_words():
    ahead = Hypothesis(ids=(1, 2, 3, 4), scores=(0, 0, -0.3, -0.6, -5))  # -0.2 a token at "2 3"
    for score, better in ((-1.2, "ahead"), (-0.4, "behind")):
        pair = {"ahead": ahead, "behind": Hypothesis(ids=(1, 9, 2, 3), scores=(0, 0, -0.4, -0.4, score))}
        assert recombined(*pair.values()) == recombined(*reversed(pair.values())) == pair[better]
    assert recombined(ahead, ahead._replace(ids=(1, 2, 3, 5))) is None


def test_time_warping_finds_the_cheapest_path():
    cost = np.ones((3, 9))
    cost[0, :2] = cost[1, 2:7] = cost[2, 7:] = -1
    assert monotonic_path(cost).tolist() == [0, 2, 7]


def test_a_loop_is_cut_after_its_first_round_but_a_real_repeat_stays():
    assert loop_start([9, 8, *[1, 2, 3] * 8]) == 5
    assert loop_start([9, 8, 1, 1, 1, 1, 1]) is None


@pytest.mark.parametrize("noisy", [False, True])
def test_words_do_not_depend_on_the_batch_and_run_forward_in_time(models, noisy):
    whisper, request = Whisper(models["asr"]), Request("en", noisy)
    clips = [Clip(speech(start=50, end=61)), Clip(speech(start=33, end=49))]
    together = whisper.transcribe(clips, request)
    assert together == [whisper.transcribe([clip], request)[0] for clip in clips]
    assert "scared" in " ".join(word.text for word in together[0].words)
    assert all(a.start <= a.end <= b.start + 1e-9 for a, b in itertools.pairwise(together[1].words))


def test_fewer_frames_give_the_same_words_at_the_same_times(once, monkeypatch):
    whisper, clips = Whisper(fetched_base(once)), [Clip(speech(start=33, end=49)), Clip(speech(start=50, end=53))]
    request = Request("en", retry=True)  # base bears a reduction only without the prompt
    (whole,) = whisper.transcribe(clips[:1], request)
    monkeypatch.setattr("bedside.stages.recognize.whisper.SMALL_HEADS", 8)
    reduced, short = whisper.transcribe(clips, request)
    assert reduced != whole
    assert [short] == whisper.transcribe(clips[1:], request)
    on_time = [
        any(tokens(a.text) == tokens(b.text) and abs(a.end - b.end) < 0.1 for b in reduced.words) for a in whole.words
    ]
    assert np.mean(on_time) > 0.85


def test_wrong_words_are_less_confident_than_right_ones(models):
    sound = speech(start=33.4, end=61)
    said = set(tokens(" ".join(text for *_, text in script(SCAN, 33, 62))))
    noise = np.random.default_rng(0).normal(0, sound.std(), len(sound))
    words = [word for gain in (0, 3) for word in words_of(models["asr"], sound + gain * noise)]
    right, wrong = ([w.confidence for w in words if (set(tokens(w.text)) <= said) == known] for known in (True, False))
    assert wrong
    assert 0 <= min(wrong) <= np.median(wrong) < DOUBTFUL < np.median(right) <= max(right) <= 1


def test_a_vocabulary_sets_a_spelling(once):
    for vocabulary in ([], ["phlegm"]):  # tiny is too small to take a hint
        words = words_of(fetched_base(once), speech(FOLLOW_UP, 13.3, 22), vocabulary=vocabulary)
        assert ("phlegm" in [word.text for word in words]) == bool(vocabulary)


def test_speech_that_was_skipped_is_transcribed_again(models, tmp_path):
    detect_speech(tmp_path, write_wav(tmp_path / "a.wav", speech(start=33.4, end=49)), models)
    save(tmp_path / "turns.json", [Turn(0, 15, "a")])

    class Forgetful(Whisper):
        def transcribe(self, clips, request):
            found = super().transcribe(clips, request)
            return [each._replace(words=[w for w in each.words if request.retry or w.start < 8.4]) for each in found]

    job = Job({}, dict.fromkeys(("decode", "detect_speech", "diarize"), tmp_path), [tmp_path])
    recognize(job, Forgetful(models["asr"]), "en")
    said = [word.text for word in load(tmp_path / "words.json", Word)]
    assert (said.count("results"), said.count("treatment"), said[-1]) == (1, 1, "hoped.")


def test_dereverberation_takes_out_late_echoes_and_leaves_dry_speech():
    dry, times = speech(start=33, end=49), np.arange(8000) / 16000
    echoes = np.random.default_rng(0).normal(0, 0.03, len(times)) * np.exp(-12 * times) * (times > 0.03)
    wet = dry + fftconvolve(dry, echoes)[: len(dry)]
    assert np.std(dereverberate(wet) - dry) < 0.85 * np.std(wet - dry)
    assert np.corrcoef(dereverberate(dry), dry)[0, 1] > 0.97
