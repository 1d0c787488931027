"""Chen et al.'s role models: a speaker gets the role under which their words have the lowest perplexity."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import kenlm

from bedside.core.records import CLINICIAN, PATIENT, ROLES
from bedside.core.text import sentences, tokens


def role_sentences(text: str) -> list[list[str]]:
    return [words for sentence in sentences(text) if (words := tokens(sentence))]


def open_pair(folder: Path) -> dict[str, kenlm.Model]:
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return {role: kenlm.Model(str(folder / f"{role}.arpa"), config) for role in ROLES}


class RoleModels:
    """The linear mixtures of equations 1 to 4, taken word by word over KenLM's models.

    The backgrounds share `background_weight`, and the in-domain pair has the rest. Each role's
    mixture then takes `other_role_weight` from the other's, so that both know the same words.
    """

    def __init__(
        self,
        backgrounds: Sequence[dict[str, kenlm.Model]],
        in_domain: dict[str, kenlm.Model] | None,
        background_weight: float,
        other_role_weight: float,
    ) -> None:
        share = background_weight if in_domain else 1.0
        self._parts = [(share / len(backgrounds), pair) for pair in backgrounds]
        self._parts += [(1 - share, in_domain)] if in_domain else []
        self._other = other_role_weight

    def _probabilities(self, role: str, sentence: str) -> list[float]:
        """Return equation 1 or 2 for each word. A model adds nothing for a word that it does not know."""
        parts = [
            [0.0 if unknown else weight * 10**score for score, _, unknown in pair[role].full_scores(sentence)]
            for weight, pair in self._parts
        ]
        return [sum(word) for word in zip(*parts, strict=True)]

    def log_perplexities(self, said: Iterable[Sequence[str]]) -> tuple[dict[str, float], int]:
        """Return each role's log perplexity, and the number of known words that it is taken over."""
        totals, count = dict.fromkeys(ROLES, 0.0), 0
        for words in said:
            for pair in zip(*(self._probabilities(role, " ".join(words)) for role in ROLES), strict=True):
                if any(pair):
                    count += 1
                    for role, own, other in zip(ROLES, pair, pair[::-1], strict=True):
                        totals[role] -= math.log((1 - self._other) * own + self._other * other)
        return {role: total / max(count, 1) for role, total in totals.items()}, count

    def judge(self, said: Iterable[Sequence[str]]) -> tuple[str, float]:
        """Return a speaker's role, and a confidence from 0.5 to 1 that grows with the margin and the words."""
        perplexity, count = self.log_perplexities(said)
        margin = perplexity[PATIENT] - perplexity[CLINICIAN]
        # Neighbouring words are far from independent evidence, hence the square root.
        return CLINICIAN if margin > 0 else PATIENT, 1 / (1 + math.exp(-abs(margin) * math.sqrt(count)))
