"""What a name says of a speaker's role, and when two spellings are one name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache

from bedside.core.languages import UNSPACED
from bedside.core.records import CLINICIAN, INTERPRETER, PATIENT

_CLINICIANS = """
clinician d doc doctor dr physician oncologist surgeon resident nurse np rn md gp hcp provider therapist t counsellor
counselor psychologist chaplain pharmacist
doctora dra médico médica enfermero enfermera doutor doutora enfermeiro enfermeira dottore dottoressa infermiere
infermiera docteur médecin infirmier infirmière arzt ärztin lekarz врач медсестра طبيب الطبيب 의사 간호사
医生 醫生 医师 醫師 医師 护士 護士 看護師 หมอ แพทย์ พยาบาล
"""
_PATIENTS = """
patient p pt pat client
paciente paziente patiente patientin pacjent pacjentka пациент пациентка مريض المريض 환자 患者 病人 คนไข้ ผู้ป่วย
"""
_COMPANIONS = """
family ff relative friend companion caregiver carer spouse partner wife husband daughter son mother father parent
sister brother
familiar acompañante hija hijo esposa esposo filha filho figlia épouse époux tochter ehefrau ehemann angehörige
angehöriger 보호자 家属 家屬 家族 ญาติ
"""
_UNSPACED_INTERPRETERS = "翻译 翻譯 口译 口譯 传译 傳譯 通訳 ล่าม"
# Without accents. An intern and an interviewer are no interpreters, so the short forms count only as whole words.
_INTERPRETER = re.compile(
    r"interpret(?:[eo]rs?|ing|s|es?|a)?|interp|intp|terp|translat(?:[eo]rs?|ing|es)|tradu(?:ctora?|tora?|cteur|ctrice)"
    r"|\w*dolmetsch(?:er(?:in)?)?|ubersetzer(?:in)?|tolk|tulkki|tłumacz(?:ka)?|переводчи(?:к|ца)|مترجم|المترجم"
)
MISSPELT = 0.85  # the likeness to `interpreter` or `translator` from which a word is a slip for it
_THROUGH = re.compile(r"(?i)\b(?:via|through|thru|with|using|por|con)\b.*(?:int[eér]{1,2}p|tra[nd]).*")


def _words(name: str) -> list[str]:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]+", re.sub(r"['\u2019]s\b", "", plain))


@cache
def _terms(listed: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """Spell a list as names are spelt: its words, and those of them that are in a script with no spaces."""
    terms = frozenset("".join(_words(term)) for term in listed.split())
    return terms, tuple(filter(UNSPACED.match, terms))


def _has_term(words: list[str], listed: str) -> bool:
    terms, unspaced = _terms(listed)
    return not terms.isdisjoint(words) or any(map("".join(words).__contains__, unspaced))


def _is_interpreter(word: str) -> bool:
    """Allow for a slip of spelling. `Patient (interpreted)` and `(translation)` have none."""
    likeness = (SequenceMatcher(None, word, usual).ratio() for usual in ("interpreter", "translator"))
    return bool(_INTERPRETER.fullmatch(word)) or (word.endswith(("r", "re")) and max(likeness) >= MISSPELT)


def may_be_interviewer(name: str) -> bool:
    """`INT` is an interpreter, unless there are no two others to interpret between."""
    return _words(name) == ["int"]


def role_of(name: str) -> str:
    """Return the role that a speaker's name gives, as in `D2`, `Dr Lee` or `patient's wife`, or nothing.

    A relative or a nurse who interprets is an interpreter. `Patient (via interpreter)` is the patient.
    """
    words = _words(_THROUGH.sub("", name))
    if any(map(_is_interpreter, words)) or _has_term(words, _UNSPACED_INTERPRETERS) or may_be_interviewer(name):
        return INTERPRETER
    # Beside other words, a single letter is an initial, as in "John D", and Pat is a first name.
    meant = words if len(words) == 1 else [word for word in words if len(word) > 1 and word != "pat"]
    is_clinician = _has_term(meant, _CLINICIANS)
    if is_clinician == (_has_term(meant, _PATIENTS) or _has_term(meant, _COMPANIONS)):
        return ""
    return CLINICIAN if is_clinician else PATIENT


def is_companion(name: str) -> bool:
    """Say whether a name is that of the patient's family or friend."""
    return role_of(name) == PATIENT and _has_term(_words(name), _COMPANIONS)


def name_key(name: str) -> str:
    """Return a name without case, spacing or punctuation. Numbers stay apart, since 1-12 is not 11-2."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub(r"[\W_]", "", part) for part in re.split(r"(?<=\d)[\W_]+(?=\d)", folded)) or name


def respelt(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the pairs of names that differ only in case, spacing or punctuation."""
    first: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if (earlier := first.setdefault(name_key(name), name)) != name:
            yield earlier, name
