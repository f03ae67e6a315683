"""Which language a short text is in, by its stop words."""

import re
import runpy
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from dormouse.lang.words import fold, is_latin, terms

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl")
_LEAST_TO_TELL = 2
_WITHOUT_APOSTROPHE = {"im", "ive", "dont", "cant"}  # or "im in hull" would be German


@lru_cache(maxsize=1000)
def language_of(text: str) -> str:
    """A code such as "es". Empty where it cannot be told, as for "vet on friday".

    One stop word of another language is too few, since "son" and "piano" are English too.
    """
    written = _words(text)
    counts = {language: len(written & _stop_words(language)) for language in _LANGUAGES}
    english = counts.pop("en")
    best = max(counts, key=counts.__getitem__)
    if english > counts[best] and is_latin(text):
        return "en"
    return best if counts[best] > english and counts[best] >= _LEAST_TO_TELL else ""


def is_surely_english(text: str) -> bool:
    """True too for a text with no words, which needs no other language's rules."""
    return not re.search(r"[^\W\d]{2}", text) or language_of(text) == "en"


def may_be_english(text: str) -> bool:
    return is_latin(text) and language_of(text) in ("en", "")


def foreign_stop_terms(text: str) -> set[str]:
    """They cannot be left out of the index: German's "hat" and French's "car" are English nouns."""
    if (language := language_of(text)) in ("en", ""):
        return set()
    return set(terms(" ".join(_words(text) & _stop_words(language))))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", fold(text)))


@cache
def _stop_words(language: str) -> frozenset[str]:
    """spaCy's list, read from its file because importing the language can take seconds."""
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    file = Path(spacy.origin).with_name("lang") / language / "stop_words.py"
    listed = frozenset(map(fold, runpy.run_path(str(file))["STOP_WORDS"]))
    return listed | _WITHOUT_APOSTROPHE if language == "en" else listed
