"""Words that show who is meant and whether it is so, from each language's facts.toml."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from dormouse.lang import folders

if TYPE_CHECKING:
    import regex

_SPACED_LETTER = r"[\w--\p{Han}]"
_LIST_NAME = re.compile(r"(?<!\\p)\{([a-z_]+)\}")
_LONGEST = 400  # characters
_ENGLISH_SHARE = 0.25
_FRAGMENT = 3  # words, for which the detector may name any language
_TELLING = "first_person own negation now small"


@dataclass(frozen=True)
class Cues:
    """One language's. A language with no folder has none, and so nothing is found in it."""

    code: str

    @property
    def data(self) -> dict[str, Any]:
        return folders.table(self.code, "facts")

    def pattern(self, kinds: str) -> "regex.Pattern[str]":
        """`kinds` are keys of facts.toml, with spaces between them."""
        entries = ", ".join(self.data.get(kind, "(?!)") for kind in kinds.split())
        return whole_words(_LIST_NAME.sub(lambda name: self.data[name[1]], entries))

    def found(self, kinds: str, text: str) -> list[str]:
        return [cue[0] for cue in self.pattern(kinds).finditer(_unaccented(text.lower()))]

    def without(self, kinds: str, text: str) -> str:
        return self.pattern(kinds).sub(" ", _unaccented(text.lower()))

    def numbers(self, text: str) -> set[float]:
        """The small numbers that the text has in words."""
        spelt = enumerate(self.data.get("numbers", ()))
        return {number for number, words in spelt if whole_words(words).search(_unaccented(text))}


@cache
def every() -> list[Cues]:
    """Those of each language with a folder, other than English."""
    return [cues for cues in map(Cues, folders.codes()) if cues.data and cues.code != "en"]


@lru_cache(maxsize=1000)
def cues_for(text: str) -> Cues | None:
    """None for English. The detector errs on short texts, so their small words count too."""
    from dormouse.lang.language import language_of
    from dormouse.lang.words import is_latin

    code, text = language_of(text), text[:_LONGEST].lower()
    if not is_latin(text):
        return Cues(code if code != "en" else "")
    english, size = {*Cues("en").found("small", text)}, len(text.split())
    if code == "en" and len(english) > 2:
        return None
    leads = {cues: len({*cues.found(_TELLING, text)}) - len(english) for cues in every()}
    if (told := Cues(code)) in leads and (
        leads[told] > 0 or not told.without(_TELLING, " ".join(english)).strip()
    ):
        return told
    best = max(leads, key=leads.__getitem__)
    if (code in ("", "en") or size <= _FRAGMENT) and leads[best] > (code == "en"):
        return best
    is_english = text.isascii() and len(english) >= _ENGLISH_SHARE * size
    return None if code in ("", "en") or is_english else told


def is_understood(text: str) -> bool:
    """Whether code can tell if it is negated."""
    cues = cues_for(text)
    return cues is None or bool(cues.data)


@cache
def whole_words(entries: str) -> "regex.Pattern[str]":
    import regex

    either = re.sub(r",\s+", "|", _unaccented(entries))
    edge = f"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
    return regex.compile(f"{edge}(?:{either}){edge}", regex.V1 | regex.IGNORECASE)


def _unaccented(text: str) -> str:
    """Only acute accents go, which people leave out. Other marks tell words apart."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))
