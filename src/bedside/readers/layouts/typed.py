"""Running text with a label before each turn, as typists, Otter, Rev, Zoom, Teams, f4, MAXQDA and Bedside write it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bedside.core.errors import InputError
from bedside.readers.layouts.headings import Heading, find_headings, header_length
from bedside.readers.layouts.speakers import split_overlaps
from bedside.readers.layouts.stamps import ENCLOSED, STAMP, read_stamp, without_stamps
from bedside.readers.lines import SECONDS_PER_WORD, Draft, Line, word_count
from bedside.readers.names import role_of
from bedside.readers.notes import spoken, standardize_notes

# Lines that programs add. None ends as a sentence does.
_NOT_SAID = re.compile(
    r"(?i)[\W_]*(?:transcribed by https?://otter\.ai|transcript by rev\.com.*|this transcript was exported on .*"
    r"|[^:.?!]{1,80} (?:(?:started|stopped) transcription|(?:joined|left) the meeting)(?: +[\d:]+)?"
    r"|end of (?:the )?(?:transcript|recording|audio|interview|file)|page \d+(?: of \d+)?"
    r"|(?:meeting|transcription) ended after [\d:]+|[-_=*`]{3})[^\w.?!]*"
)
_PAUSE = re.compile(r"\(pause, ([\d.]+) s\)")  # in Bedside's text export
# A time and one cell, which a spreadsheet may have put in quotes; then any other cells.
_EXPORTED = re.compile(rf'({STAMP}\t)(?:"((?:[^"]|"")*)"|([^\t]+))(\t.*)?')
_EXPORTED_TURN = re.compile(rf"{STAMP}\t[^\t]+?: +\S")
_LAST_STAMP = re.compile(rf"({ENCLOSED})\W{{0,3}}$")
_UNREAD_TIME = re.compile(r"^\W{0,3}\d+[:.,_hm ]\d|\d[:.,_]\d+[^\w.?!]{0,2}$")


class _Piece(NamedTuple):
    """A line of the file, with the speaker that it names, if any."""

    start: float | None
    end: float | None
    speaker: str | None
    text: str


def _without_line_numbers(lines: Sequence[str]) -> list[str]:
    """Remove the numbers that conversation analysts and MAXQDA put before each line or paragraph."""
    numbered = [re.match(r"(\d{1,4})[.)]?(?:\s+(?:(?:->|→)\s*)?|$)", line) for line in lines]
    numbers = [int(match[1]) for match in numbered if match]
    if sum(after == before + 1 for before, after in pairwise(numbers)) < max(2, sum(map(bool, lines)) / 3):
        return list(lines)
    return [line[match.end() :] if match else line for line, match in zip(lines, numbered, strict=True)]


def _as_exported(lines: list[str]) -> tuple[list[str], bool]:
    """Where a time is followed by one cell of name and words, as in Bedside's export, later cells are not speech.

    Return the lines without those, and say whether there were any.
    """
    if 2 * sum(bool(_EXPORTED_TURN.match(line)) for line in lines) < sum(map(bool, lines)):
        return lines, False
    rows = list(map(_EXPORTED.fullmatch, lines))
    plain = (row and row[1] + (row[3] or row[2].replace('""', '"')).rstrip() for row in rows)
    return [new or line for new, line in zip(plain, lines, strict=True)], any(row and row[4] for row in rows)


def _pieces(lines: Sequence[str], headings: Sequence[Heading | None]) -> Iterator[_Piece]:
    """Split lines into times, speakers and text. A known speaker's label may also follow the end of a sentence."""
    names = "|".join(re.escape(name) for name in sorted({each.name for each in headings if each}))
    inner = re.compile(rf"(?<=[.?!#\]])\s+({names or '(?!)'}): ")
    # A bare time that starts a line may be one that was said, unless the file's turns start that way.
    bare = not any(headings) or any(each and each.text and re.match(STAMP, each.line) for each in headings)
    first_stamp = re.compile(rf"({STAMP if bare else ENCLOSED}|{STAMP}(?=\t|$))(?::|\s+-\s)?\s*(.*)")
    for line, heading in zip(lines, headings, strict=True):
        stamp, speaker, text = (heading.stamp, heading.name, heading.text) if heading else ("", None, line)
        if not heading and (match := first_stamp.fullmatch(line)):
            stamp, text = match.groups()
        first, *rest = inner.split(text)
        yield _Piece(*read_stamp(stamp), speaker, first)
        yield from (_Piece(None, None, *turn) for turn in zip(rest[::2], rest[1::2], strict=True))


def _turns(pieces: Sequence[_Piece]) -> list[Line]:
    """Join pieces into turns. A name or a time starts a turn, and a stamp at the end of a line ends one."""
    turns: list[Line] = []
    closed = True
    for index, (start, end, speaker, text) in enumerate(pieces):
        if start is not None and speaker is None and (pause := _PAUSE.fullmatch(text)):
            after = next((piece.start for piece in pieces[index + 1 : index + 3] if piece.start is not None), None)
            if turns and after is not None and start + float(pause[1]) > after - 1:  # else it lies within the turn
                turns[-1] = turns[-1]._replace(end=start)
            continue
        if speaker is not None or start is not None or (closed and text):
            empty = turns.pop() if turns and not turns[-1].text and turns[-1].start is not None else None
            if empty and start is None:  # a time on a line of its own
                start, end = empty.start, empty.end
            last = empty or (turns[-1] if turns else None)
            turns.append(Line(start, end, speaker or (last.speaker if last else ""), ""))
            closed = False
        if text:
            turns[-1] = turns[-1]._replace(text=f"{turns[-1].text} {text}".strip())
            if stamp := _LAST_STAMP.search(text[-60:]):
                first, second = read_stamp(stamp[1])
                times = (turns[-1].start, first) if second is None else (first, second)
                turns[-1], closed = Line(*times, *turns[-1][2:]), True
    if len(turns) > 1 and not turns[-1].text and turns[-2].end is None:
        turns[-2] = turns[-2]._replace(end=turns[-1].start)
    return turns


def _use_inner_stamp(turn: Line) -> Line:
    """Estimate an untimed turn's start from a stamp within it, as some typists insert one every minute."""
    stamp = re.search(ENCLOSED, turn.text) if turn.start is None and turn.end is None else None
    if stamp and (time := read_stamp(stamp[0])[0]) is not None:
        before = SECONDS_PER_WORD * word_count(turn.text[: stamp.start()])
        turn = turn._replace(start=round(max(0.0, time - before), 3))
    return turn._replace(text=without_stamps(turn.text))


def _split(turns: Sequence[Line]) -> Iterator[Line]:
    for turn in turns:
        (parts,) = split_overlaps([turn])
        for index, part in enumerate(parts, 1):
            yield part._replace(start=turn.start if index == 1 else None, end=turn.end if index == len(parts) else None)


def _check(path: Path, turns: Sequence[Line], lines: Sequence[str], header: Sequence[str]) -> None:
    """Refuse a layout of which only a part was understood."""
    said = [spoken(text) for text in standardize_notes([turn.text for turn in turns])]
    if not turns or (not any(turn.speaker for turn in turns) and len(turns) < 2):
        cause = "no line starts with a speaker's name or a time"
    elif sum(len(line.split()) for line in header) > max(sum(len(text.split()) for text in said), 150):
        cause = "most of its text comes before the first speaker's name"
    elif len(turns) == 1 and sum(map(bool, lines)) > 3:
        cause = "only one line starts with a speaker's name"
    elif sum(len(re.findall(r"[.?!] [A-Z]\w*: ", text)) for text in said) >= max(2, len(turns)):
        cause = "several speakers' names stand within one line"
    elif sum(bool(_UNREAD_TIME.search(f"{text[:20]} {text[-20:]}")) for text in said) > max(2, len(turns) / 2):
        cause = "its turns start or end with numbers that are not time stamps of a known form"
    elif 2 * sum("\t" in turn.text.strip() for turn in turns) > len(turns):
        cause = "its turns have another column beside their words, and no header says which is the text"
    else:
        return
    raise InputError(
        f"{path.name} is in a layout that Bedside does not know: {cause}. Start each turn with a name and a colon, "
        "or give a table of start,end,speaker,text."
    )


def read_typed(path: Path, lines: Sequence[str]) -> Draft:
    lines = [re.sub(r"[\u200b\u200e\u200f\ufeff]", "", line).replace("\xa0", " ").strip() for line in lines]
    lines = ["" if _NOT_SAID.fullmatch(line[:200]) else line for line in _without_line_numbers(lines)]
    lines, had_more = _as_exported(lines)
    headings = find_headings(lines)
    top = header_length(lines, headings)
    pieces = list(_pieces(lines[top:], headings[top:]))
    turns = list(_split([_use_inner_stamp(turn) for turn in _turns(pieces)]))
    _check(path, turns, lines[top:], lines[:top])
    notices = ["the columns after the words are ignored."] * had_more
    if skipped := sum(map(bool, lines[:top])):
        notices.append(f"the {skipped} line(s) before the first turn are taken for a header, not speech.")
    counts = Counter(each.name for each in headings[top:] if each)
    once = [each.name for each in headings[top:] if each and counts[each.name] == 1 and not each.stamp]
    if len(counts) - len(once) > 1 and (doubtful := ", ".join(name for name in once if not role_of(name))):
        notices.append(f"these start just one turn, and are taken for speakers: {doubtful}.")
    return Draft(turns, False, tuple(notices))
