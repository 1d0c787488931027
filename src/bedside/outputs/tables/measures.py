"""Measures of a conversation. One that cannot be taken is None."""

from collections.abc import Sequence
from statistics import mean, median

from bedside.core.files import Json
from bedside.core.records import INTERPRETER, Turn, Word
from bedside.core.spans import Timed, duration, support

NEED_REAL_TIME = ("talk_time", "talk_share", "words_per_minute", "overlaps", "response_delay")


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _seconds(turns: Sequence[Turn]) -> float:
    """Return the seconds that people speak. Where two overlap, both count."""
    speakers = sorted({turn.speaker for turn in turns})
    return sum(duration(span) for name in speakers for span in support(t for t in turns if t.speaker == name))


def handovers(turns: Sequence[Turn]) -> list[tuple[Turn, float | None]]:
    """Return each turn that takes the floor, with the seconds since the last speaker stopped.

    A turn that ends inside another's, like "mm-hmm", does not take the floor. The first has no delay.
    """
    taken: list[tuple[Turn, float | None]] = []
    holder = None
    for turn in turns:
        if holder is None or turn.end > holder.end:
            if holder is None or turn.speaker != holder.speaker:
                taken.append((turn, turn.start - holder.end if holder else None))
            holder = turn
    return taken


def amounts(turns: Sequence[Turn], words: Sequence[Word], role: str) -> Json:
    """Measure only how much one role says."""
    seconds = _seconds([turn for turn in turns if turn.role == role])
    return {"talk_time": seconds, "words": sum(word.role == role for word in words)}


def talk_measures(turns: Sequence[Turn], words: Sequence[Word], role: str, speaker: str | None = None) -> Json:
    """Measure the speech of one role, or of one speaker in it."""

    def is_theirs(each: Turn | Word) -> bool:
        return each.role == role and speaker in (None, each.speaker)

    seconds, count = _seconds(list(filter(is_theirs, turns))), sum(map(is_theirs, words))
    taken = [delay for turn, delay in handovers(turns) if is_theirs(turn)]
    delays = [delay for delay in taken if delay is not None]
    overlaps, ends = 0, dict[str, float]()
    for turn in turns:
        overlaps += is_theirs(turn) and any(end > turn.start for name, end in ends.items() if name != turn.speaker)
        ends[turn.speaker] = max(turn.end, ends.get(turn.speaker, 0))
    on_a_side, sides = role != INTERPRETER, [turn for turn in turns if turn.role != INTERPRETER]
    return {
        "talk_time": seconds,
        "talk_share": _ratio(seconds, _seconds(sides)) if on_a_side else None,
        "turns": len(taken),
        "words": count,
        "word_share": _ratio(count, sum(each.role != INTERPRETER for each in words)) if on_a_side else None,
        "words_per_minute": _ratio(60 * count, seconds),
        "overlaps": overlaps,
        "response_delay": median(delays) if delays else None,
    }


def pause_measures(pauses: Sequence[Timed], seconds: float) -> Json:
    lengths = [duration(pause) for pause in pauses]
    return {
        "pauses": len(pauses),
        "pauses_per_minute": _ratio(60 * len(pauses), seconds),
        "pause_time": sum(lengths),
        "median_pause": median(lengths) if lengths else None,
    }


def empathy_measures(segments: Sequence[Json], moments: Sequence[Json], threshold: float) -> Json:
    answered = [moment["response_score"] >= 0.5 for moment in moments if moment.get("response_score") is not None]
    return {
        "estimated_opportunities": len(moments),
        "estimated_share_answered": float(mean(answered)) if answered else None,
        "opportunity_threshold": threshold,
        "max_empathy_score": max((segment["score"] for segment in segments), default=None),
    }
