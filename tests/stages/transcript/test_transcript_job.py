import pytest
from support import write_csv

from bedside.core.job import Job
from bedside.core.quality import Quality
from bedside.core.records import Word, load, save
from bedside.core.spans import Span
from bedside.stages.transcript.job import Settings, run


def read(folder, turns, excluded=(), start=None, heard=None):
    """Return the words, the removed stretches and the silences."""
    inputs = {"transcript": write_csv(folder / "t.csv", "start,end,speaker,text", turns)}
    if heard:
        Quality(60, Span(start or 0, 60), 1, 0, [], [], []).save(folder)
        save(folder / "words.json", (Word(at, at + 0.5, text) for at, text in heard))
        inputs |= {"decode": folder, "recognize": folder}
    (out := folder / "out").mkdir()
    run(Job(Settings(start, None, [Span(*span) for span in excluded], "en"), inputs, [out]))
    return load(out / "words.json", Word), load(out / "removed.json", Span), load(out / "silences.json", Span)


def test_gaps_between_exact_turns_are_silences_but_a_removed_row_is_none(tmp_path):
    turns = [(1, 4, "D", "one"), (7, 12, "P", "secret"), (15, 20, "D", "two"), (16, 17, "P", "mm"), (30, 31, "P", "no")]
    words, removed, silences = read(tmp_path, turns, excluded=[(8, 9), (22, 24)])
    assert [word.text for word in words] == ["one", "two", "mm", "no"]
    assert removed == [(7, 12), (22, 24)]
    assert silences == [(4, 7), (12, 15), (20, 22), (24, 30)]


@pytest.mark.parametrize(("note", "expected"), [("[inaudible]", []), ("[long silence]", [(4, 9)])])
def test_a_row_of_notes_is_a_silence_only_if_it_says_so(tmp_path, note, expected):
    assert read(tmp_path, [(1, 4, "D", "one"), (4, 9, "P", note), (9, 10, "D", "two")])[2] == expected


def test_an_exclusion_takes_every_turn_between_the_times_around_it(tmp_path):
    turns = [(0, "", "D", "one"), (10, "", "P", "two"), ("", "", "D", "three"), (30, "", "P", "four")]
    words, removed, silences = read(tmp_path, turns, excluded=[(11, 12)])
    assert ([word.text for word in words], removed, silences) == (["one", "four"], [(10, 30)], [])


def test_without_any_times_an_exclusion_takes_the_turn_that_is_shown_there(tmp_path):
    turns = [("", "", "D", "one"), ("", "", "P", "my secret"), ("", "", "D", "two")]
    words, removed, _ = read(tmp_path, turns, excluded=[(0.4, 1.2)])
    assert ([word[:3] for word in words], removed) == ([(0, 0.4, "one"), (1.2, 1.6, "two")], [(0.4, 1.2)])


def test_turns_with_only_starts_are_aligned_within_the_analysed_part(tmp_path):
    turns = [(0, "", "D", "left out " * 20), (20, "", "P", "not this but it hurts"), (40, "", "D", "I see")]
    words, _, _ = read(tmp_path, turns, start=25, heard=[(26, "it"), (27, "hurts"), (44, "I"), (45, "see")])
    assert [(word.start, word.text) for word in words] == [(26, "it"), (27, "hurts"), (44, "I"), (45, "see")]
