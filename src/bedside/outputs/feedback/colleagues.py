"""Telling a clinician's name from their colleagues', among the speakers and in what is said."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from bedside.core.languages import UNSPACED
from bedside.readers.names import name_key, role_of

TAG = "[colleague]"
_WORD = re.compile(r"[^\W_]+")
_TITLES = frozenset({"dr", "doctor", "nurse", "mr", "mrs", "ms", "miss", "mister", "prof", "professor", "sister"})
_NO_NAMES = _TITLES | {"md", "phd", "do", "jr", "de", "la", "le", "van", "von", "der", "the", "of", "and", "site"}
# At the start of a sentence these are words, unless a title comes first.
_ALSO_WORDS = frozenset(
    "an best bill day drew early good grant he hope long love ma mark may more new oh read so still will young".split()  # noqa: SIM905
)


def _plain(word: str) -> str:
    """Fold case and accents, which a recognizer may spell otherwise than the sheet."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", word) if letter.isalnum()).casefold()


@cache
def name_words(name: str) -> frozenset[str]:
    """Return the words of a name that tell a person: no title, job, initial or number. 王医生 is one word."""
    words = (_plain(word) for word in re.findall(r"[^\W\d_]+", name))
    words = (word for word in words if UNSPACED.match(word) or not role_of(word))
    return frozenset(word for word in words if len(word) > 1 and word not in _NO_NAMES)


def is_called(speaker: str, name: str) -> bool:
    """Say whether a speaker bears a clinician's name, whole or in part, as `Dr Lee` does `Ann Lee`."""
    if re.search(r"\d", speaker):
        return False  # D1 is the first doctor of a transcript, whoever D1 is in the sheet
    said, listed = name_words(speaker), name_words(name)
    return name_key(speaker) == name_key(name) or (bool(said and listed) and (said <= listed or listed <= said))


class Colleagues:
    """The names of all the study's clinicians but one."""

    def __init__(self, own: str, everyone: Iterable[str]) -> None:
        others = [name for name in everyone if name != own]
        self._words = {word for name in others for word in name_words(name)} - name_words(own)
        # A name with a number is found only whole, as is one in a script that has no capitals or no spaces.
        whole = [name for name in others if re.search(r"\d", name) and not name.isdecimal()]
        patterns = [r"\b" + r"[\W_]*".join(_WORD.findall(name)) + r"\b" for name in whole]
        patterns += [word for word in self._words if word.upper() == word]
        self._whole = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def _is_name(self, word: re.Match[str]) -> bool:
        if (plain := _plain(word[0])) not in self._words:
            return False
        before = word.string[: word.start()].rstrip()
        if _TITLES.intersection(map(_plain, before.split()[-1:])):
            return True
        if plain in _ALSO_WORDS:
            return word[0][0].isupper() and bool(before) and not before.endswith((".", "?", "!"))
        return word[0][0].isupper() or word.string.islower()

    def removed_from(self, text: str) -> str:
        """Return a text with a tag in place of each colleague's name."""
        tagged = _WORD.sub(lambda word: TAG if self._is_name(word) else word[0], self._whole.sub(TAG, text))
        return re.sub(rf"{re.escape(TAG)}(?:[ -]{re.escape(TAG)})+", TAG, tagged)
