import numpy as np
from scipy.signal import fftconvolve
from support import RATE, SCAN, background_talk, decide, rows, run, script, speech, write_wav

from bedside.core.spans import Span, covered


def test_conversation_that_was_set_aside_as_background_is_restored_to_the_exports(models, tmp_path):
    sound, out, times = speech(SCAN, 33.4, 71), tmp_path / "out", np.arange(RATE // 2) / RATE
    (line,) = (Span(start, end) for start, end, _, text in script(SCAN, 33.4, 71) if "awake" in text)
    # The patient says this line from across the room, as faintly as a television that is heard before and after it.
    said, echoes = slice(*(round(time * RATE) for time in line)), np.random.default_rng(0).normal(size=len(times))
    distant = fftconvolve(sound[said], echoes * np.exp(-30 * times))[: said.stop - said.start]
    distant *= sound[said].std() / distant.std() * 10 ** (-24 / 20)
    sound += background_talk(sound, -20)
    sound[said] = distant

    def exported():
        run(write_wav(tmp_path / "a.wav", sound), out, "only=transcripts")
        return ["awake" in (out / f"exports/a.{kind}").read_text() for kind in ("txt", "vtt", "eaf", "TextGrid")]

    assert not any(exported())
    background = [Span(float(row["start"]), float(row["end"])) for row in rows(out / "background.csv")]
    assert covered(background, line) > 2
    for start, end in background:
        decide(out, "a", "restore", start=start, end=end)
    assert all(exported())
    assert not rows(out / "background.csv")
