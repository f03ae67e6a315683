"""The stop words of a message that is not in English.

They cannot be left out of the index, since German's "hat" and French's "car" are English nouns.
"""

import runpy
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from dormouse.text.words import fold, spelling, terms

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl")  # English wins a tie
_LEAST_TO_TELL = 2


@lru_cache(maxsize=1)
def foreign_stop_terms(text: str) -> set[str]:
    """The language is taken to be the one whose stop words the text has most of."""
    written = {word.term for word in spelling(text)}
    found = {language: written & _stop_words(language) for language in _LANGUAGES}
    best = max(found, key=lambda language: len(found[language]))
    if best == "en" or len(found[best]) < _LEAST_TO_TELL:
        return set()
    return set(terms(" ".join(found[best])))


@cache
def _stop_words(language: str) -> frozenset[str]:
    """spaCy's list, read from its file because importing the language can take seconds."""
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    file = Path(spacy.origin).with_name("lang") / language / "stop_words.py"
    return frozenset(map(fold, runpy.run_path(str(file))["STOP_WORDS"]))
