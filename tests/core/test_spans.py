import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bedside.core.frames import mask, runs
from bedside.core.spans import Span, covered, duration, gaps, intersection_over_union, support

spans = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9)).map(lambda pair: Span(pair[0], sum(pair))))
quick = settings(max_examples=60, derandomize=True, database=None)


def test_support_merges_what_overlaps_or_is_bridged():
    assert support([Span(5, 6), Span(0, 2), Span(1, 3), Span(3.4, 4)], bridge=0.5) == [(0, 4), (5, 6)]


def test_intersection_over_union():
    assert intersection_over_union(Span(0, 3), Span(1, 4)) == 0.5


@quick
@given(spans)
def test_gaps_and_cover_make_up_the_whole(some):
    assert sum(map(duration, gaps(some, Span(10, 40)))) + covered(some, Span(10, 40)) == pytest.approx(30)


@quick
@given(spans)
def test_frames_give_back_the_support(some):
    assert runs(mask(some, 0.1, 600), 0.1) == support(some)
