"""Words that show who is meant and whether it is so, from each language's facts.toml."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from dormouse.lang import folders

if TYPE_CHECKING:
    import regex

_SPACED_LETTER = r"[\w--\p{Han}]"
_TELLING = "first_person own negation"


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
        return whole_words(entries.replace("{others}", self.data.get("others", "")))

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
    return [cues for cues in map(Cues, folders.codes()) if cues.data]


def cues_for(text: str) -> Cues | None:
    """None for English. A text too short to tell goes by whose small words it has."""
    from dormouse.lang.language import language_of
    from dormouse.lang.words import FUNCTION_WORDS, is_latin

    if code := language_of(text):
        return None if code == "en" else Cues(code)
    counts = {cues: len(cues.found(_TELLING, text[:200])) for cues in every()}
    best = max(counts, key=counts.__getitem__)
    english = sum(word in FUNCTION_WORDS for word in re.findall("[a-z]+", text[:200].lower()))
    return best if counts[best] > english else None if is_latin(text) else Cues("")


@cache
def whole_words(entries: str) -> "regex.Pattern[str]":
    import regex

    either = re.sub(r",\s+", "|", _unaccented(entries))
    edge = f"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
    return regex.compile(f"{edge}(?:{either}){edge}", regex.V1 | regex.IGNORECASE)


def _unaccented(text: str) -> str:
    """Only acute accents go, which people leave out. Other marks tell words apart."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))
