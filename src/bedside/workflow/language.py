"""A recording's language, and whether the recognizer knows it, as far as that can be told before it is fetched."""

import re
from contextlib import suppress
from pathlib import Path

from bedside.core.errors import InputError
from bedside.core.files import read_json
from bedside.core.languages import LANGUAGES, language_problem
from bedside.core.whisper_config import WhisperConfig
from bedside.readers.recordings import Recording
from bedside.workflow.pretrained import Pretrained
from bedside.workflow.schema import Settings

# Whisper's vocabulary has a token for each language. Cantonese came with large-v3.
ENGLISH_ONLY_TOKENS, TOKENS_BEFORE_V3 = 51864, 51865
_PUBLISHED_BEFORE_V3 = re.compile(r"openai/whisper-(tiny|base|small|medium|large|large-v2)(\.en)?")


def language_of(recording: Recording, settings: Settings) -> str:
    """Return the language that the sheet gives, or else the study's."""
    return recording.language or settings.asr.language


def _vocabulary_size(model: Pretrained) -> int | None:
    if published := _PUBLISHED_BEFORE_V3.fullmatch(model.source):
        return ENGLISH_ONLY_TOKENS if published[2] else TOKENS_BEFORE_V3
    if Path(model.source).is_absolute():
        with suppress(OSError, ValueError, KeyError):  # fetching says what is wrong with such a folder
            return int(read_json(Path(model.source, "config.json"))["vocab_size"])
    return None


def _knows(model: Pretrained, cached: Path, language: str) -> bool:
    with suppress(OSError, ValueError):
        return language in (WhisperConfig.load(cached).languages or ["en"])
    size = _vocabulary_size(model)
    return language == "en" or not (size == ENGLISH_ONLY_TOKENS or (size == TOKENS_BEFORE_V3 and language == "yue"))


def check_language(language: str, model: Pretrained, cached: Path) -> None:
    """Refuse a language that would fail every recording. `cached` is the model's folder, once it is fetched."""
    if model.kind != "whisper":
        return
    if problem := language_problem(language):
        raise InputError(f"asr.language: {problem}")
    if not _knows(model, cached, language):
        raise InputError(
            f"The sheet's language or asr.language is {language}, but {model.source} does not know "
            f"{LANGUAGES[language]}. Set asr.model to one that does, such as openai/whisper-large-v3-turbo."
        )
