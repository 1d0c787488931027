"""Transcribers' notes and marks. Every spelling of a note becomes `[crying]`, and marks of delivery are removed."""

import re
from collections.abc import Sequence

from bedside.core.languages import LANGUAGES

_NOTE = re.compile(r"\[[^\[\]]*\]|<[A-Z_/ ]+>")  # [laughs], <UNIN/>
_SOUNDS = """
laugh* chuckl* giggl* smil* cry cries crying sob sobs sobbing weep* tearful* tears sniff* sigh sighs sighing gasp*
groan* moan* whisper* mumbl* cough coughs coughing sneez* yawn* throat inhal* exhal* breath breaths breathes nods
nodding shrug* pause pauses silence inaudible unintelligible indistinct* indiscernible unclear crosstalk overlap*
interrupt* affirmative noise noises music rings ringing knocks knocking typing applause voice phonetic lacht lachen
weint weinen schluchzt seufzt hustet räuspert unv unverständlich rires? pleure soupir risas? llora suspira
"""
_SOUND = re.compile(rf"(?i)\b(?:{'|'.join(_SOUNDS.split()).replace('*', '[a-z]*')})\b")
_LANGUAGE = "|".join(
    [*LANGUAGES.values(), "Mandarin", "Farsi", "non-English", "(?:foreign|(?:an)?other|own|native|sign) language"]
)
_OTHER_LANGUAGE = re.compile(
    rf"(?i)\W*(?:(?:\w+ ){{0,2}}(?:speak\w*|spoke\w*|in) )?(?:an? )?(?:{_LANGUAGE}|foreign)(?: spoken| speech)?[\W\d]*"
)
_PERSON = re.compile(r"(?i)\b(?:i|my|me|you|your|we|it|the|that)\b")
_ENCLOSED = re.compile(r"\(([^()]{1,80})\)|\{([^{}]{1,80})\}|\*+([^*]{1,80})\*+|<([^<>A-Z]{1,80})>")
_PAUSE = re.compile(r"(?i)(?<!\w)\((?:\.+|…|-{1,3}|\d{0,2}[.,]\d\d?|\d\d?|\d+ [^()]{1,15} paus[ae]|pause, [\d.]+ s)\)")
_IN_WORD = re.compile(r"(?<=[a-z])\[([a-z' :]+)\]|\[([a-z' :]+)\](?=[a-z])")  # in[ter]esting

# Jefferson's notation for conversation analysis, in which square brackets enclose words that overlap.
_JEFFERSON = [
    re.compile(mark)
    for mark in (
        r"\(\d?\.\d?\)",
        r"[a-z]::|[a-z]:[a-z]",
        r"[°↑↓](?![CF]\b)[^\W\d]",
        r"^=|=$",
        r"\[[^\]]*$|[a-z][\[\]][a-z]",
    )
]
_DELIVERY = re.compile(
    r"-+>|→|(?<!\S)[.·°]?h{2,}\b|(?<!\S)[.·]h\b|\(h+\)|(?<=[^\W\d]):+|[°↑↓=<>()\[\]_~^*#¿⌈⌉⌊⌋]|£(?!\d)"
)


def spoken(text: str) -> str:
    """Return a turn's text without the transcriber's notes."""
    return " ".join(_NOTE.sub(" ", text).split())


def is_sound(text: str) -> bool:
    """Tell a note such as `(voice breaks)` from an aside such as `(I heard a noise)`."""
    return bool(_SOUND.search(text)) and len(text.split()) <= 6 and not _PERSON.search(text)


def is_other_language(text: str) -> bool:
    """Tell a note such as `[speaks Spanish]` or `[foreign language]`."""
    return bool(_OTHER_LANGUAGE.fullmatch(text)) and not _PERSON.search(text)


def _bracket_note(match: re.Match[str]) -> str:
    inside = match[match.lastindex or 0].strip(" <>")
    is_whole_turn = match[0] == match.string.strip()
    return f"[{inside}]" if is_sound(inside) or (is_whole_turn and is_other_language(inside)) else match[0]


def _join_word(match: re.Match[str]) -> str:
    inside = match[1] or match[2]
    return f" [{inside}] " if is_sound(inside) else inside


def _standard(text: str, jefferson: bool) -> str:
    text = _PAUSE.sub(" ", text)
    pieces = re.split(r"\(\(([^()]*)\)\)", text)  # every second piece is a note
    for index, piece in enumerate(pieces):
        if index % 2:
            pieces[index] = f" [{piece.strip()}] " if piece.strip() else " "
            continue
        piece = _ENCLOSED.sub(_bracket_note, _IN_WORD.sub(_join_word, piece))
        if jefferson:
            parts = re.split(r"(\[[^\[\]]*\])", piece)
            piece = "".join(p if _NOTE.fullmatch(p) and is_sound(p) else _DELIVERY.sub("", p) for p in parts)
        pieces[index] = piece
    return " ".join("".join(pieces).split())


def standardize_notes(texts: Sequence[str]) -> list[str]:
    """Rewrite all turns of one transcript. It is in Jefferson's notation if it has two kinds of his marks."""
    jefferson = sum(any(map(mark.search, texts)) for mark in _JEFFERSON) >= 2
    return [_standard(text, jefferson) for text in texts]
