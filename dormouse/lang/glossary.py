"""Another language read word for word as English, so that one set of features serves them all.

It needs no download, so a secret is masked in the very message that first shows a language.

A language's glossary.txt has lines of `english: form form ...`. A form is a word, a phrase with _
for its spaces, the end of a compound after a -, or what is glued to a number after a 0. The first
form is the one shown to the owner. Other inflections are found by their stem. The forms after `=:`
are English words too, so they are no sign of the language.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from Stemmer import Stemmer

from dormouse.lang import folders
from dormouse.lang.language import language_of
from dormouse.lang.linear import DATA, typos, word_kinds
from dormouse.lang.words import fold, is_latin

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\u0e01-\u0e4e〇"
"""Scripts with no spaces, or with endings glued on. They are looked up character by character."""

_PLAIN_SIGNS = dict(zip("，、。！？：；（）¿¡", ",,.!?:;()  ", strict=True))
_STANDS_APART = re.compile(f"[{UNSPACED}{''.join(_PLAIN_SIGNS)}]").match
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}").match
_LETTER = rf"[^\W\d_{UNSPACED}]"
_PIECE = re.compile(rf"{_LETTER}+(?:[-'’]{_LETTER}+)*|\d+(?:[.,:/-]\d+)*|\n|\S")
_WORD = re.compile(rf"[{UNSPACED}]|(?<![^\W_{UNSPACED}]){_LETTER}++(?!\d)")
_SHORTEST_STEM = 4
_MOST = 0.7  # with this share of its words in one glossary, a text needs no second opinion
# Known even when mistyped, or when the rest of the message is English.
_VITAL = ("password", "passphrase", "save", "remember")
_VITAL_VOTES, _CHARACTER_VOTES = 20, 4


class Gloss(NamedTuple):
    start: int
    end: int
    word: str
    """In English if it is listed, and otherwise as it is written."""
    is_listed: bool

    @property
    def is_numeral(self) -> bool:
        return self.is_listed and self.word.isdigit()


class Glossary:
    def __init__(self, code: str, listing: str) -> None:
        lines = (line for line in listing.splitlines() if line and not line.startswith("#"))
        rows = [(key, forms.split()) for key, forms in (line.split(": ") for line in lines)]
        self.code = code
        self.shared = {form for key, forms in rows if key == "=" for form in forms}
        self.own = {key: forms[0].replace("_", " ") for key, forms in rows}
        self.forms = {f.replace("_", " "): key for key, forms in rows if key != "=" for f in forms}
        self._endings = tuple(form[1:] for form in self.forms if form[0] == "-")
        self._folded = folded = {fold(form): key for form, key in self.forms.items()}
        # A short Latin word is too close to other words.
        vital = (f for f in folded if folded[f] in _VITAL and len(f) > (7 if f.isascii() else 5))
        self._typos = {typo: folded[form] for form in vital for typo in typos(form)}
        self.characters = set(re.findall(f"[{UNSPACED}]", "".join(folded)))
        self._openings = {
            opening.strip()
            for form in folded
            for opening in accumulate(re.findall(f"[{UNSPACED}]|[^ {UNSPACED}]+ ?", form))
        }
        self._stems = cache(lambda: {self._stem(f): key for f, key in reversed(folded.items())})
        self.english = lru_cache(maxsize=20_000)(lambda w: self.listed(w) or self._inflected(w))

    def read(self, text: str, pieces: re.Pattern[str] = _PIECE) -> list[Gloss]:
        """The longest listed phrase wins. Each of its English words has the span of the whole."""
        spans = [piece.span() for piece in pieces.finditer(text)]
        found: list[Gloss] = []
        for at, (start, end) in enumerate(spans):
            if found and start < found[-1].end:
                continue
            glued = "0" if text[start - 1 : start].isdigit() else ""
            english = self.forms.get(glued + text[start:end]) or self.english(text[start:end])
            reach = end
            while _folded(text[start:reach]) in self._openings and (at := at + 1) < len(spans):
                reach = spans[at][1]
                if longer := self._folded.get(_folded(text[start:reach])):
                    english, end = longer, reach
            follows_unlisted = found and not found[-1].is_listed and _UNSPACED_PAIR(text, start - 1)
            if follows_unlisted and not english:
                start = found.pop().start
            words = english.split() or [text[start:end]]
            found += (Gloss(start, end, word, bool(english)) for word in words)
        return found

    def translated(self, text: str) -> str:
        return self._aligned(text)[0].strip() if self.forms else text

    def matches(self, pattern: Any, text: str) -> Iterator[tuple[Any, int, int]]:
        """Each match in the translation, with the span of `text` that it stands for."""
        if not self.forms:
            return ((found, *found.span()) for found in pattern.finditer(text))
        english, spans = self._aligned(text)
        return ((m, spans[m.start()][0], spans[m.end() - 1][1]) for m in pattern.finditer(english))

    def _aligned(self, text: str) -> tuple[str, list[tuple[int, int]]]:
        """The translation, and where each character is from. A spelt number is written as #5."""
        english, spans, last = "", list[tuple[int, int]](), Gloss(0, 0, "", False)
        for gloss in self.read(text):
            word = (
                f"#{gloss.word}" if gloss.is_numeral else _PLAIN_SIGNS.get(gloss.word, gloss.word)
            )
            is_apart = any(g.is_listed or _STANDS_APART(g.word) for g in (last, gloss))
            # A numeral at the start of an unlisted word is part of that word.
            is_inside = (
                last.is_numeral and not gloss.is_listed and _UNSPACED_PAIR(text, last.end - 1)
            )
            if gloss.start > last.end or (is_apart and not is_inside):
                english += " "
                spans.append((last.end, gloss.start))
            english, last = english + word, gloss
            spans += [(gloss.start, gloss.end)] * len(word)
        return english, spans

    def listed(self, written: str) -> str:
        word = _folded(written)
        if listed := self.forms.get(written.lower()) or self._folded.get(word):
            return listed
        if not self.forms or not word.replace("-", "").isalpha() or _is_english(word):
            return ""
        if word.endswith(self._endings):
            return self.forms["-" + max(filter(word.endswith, self._endings), key=len)]
        return self._typos.get(word, "")

    def _inflected(self, written: str) -> str:
        word = _folded(written)
        root = self._stem(word) if word.isalpha() and not _is_english(word) else ""
        listed = self._stems().get(root, "") if len(root) >= _SHORTEST_STEM else ""
        return "" if listed.isdigit() else listed

    def _stem(self, word: str) -> str:
        name = folders.table(self.code, "language").get("stemmer")
        return Stemmer(name, 0).stemWord(word) if name else word


ENGLISH = Glossary("en", "")
_folded = lru_cache(maxsize=20_000)(fold)


@cache
def understood() -> tuple[str, ...]:
    """English, and the languages that have a glossary."""
    return "en", *sorted(file.parent.name for file in folders.ROOT.glob("*/glossary.txt"))


@cache
def glossary(code: str) -> Glossary:
    """Any other language has only the word for a password."""
    file = folders.ROOT / code / "glossary.txt"
    listing = file if file.is_file() else DATA / "password_words.txt"
    return ENGLISH if code == "en" else Glossary(code, listing.read_text("utf-8"))


@lru_cache(maxsize=256)
def glossary_for(text: str) -> Glossary:
    """The one that has most of its words, since fragments are too short for `language_of`."""
    words = set(_WORD.findall(text.lower()))
    votes = Counter(code for word in words for code in _votes(word))
    english = votes.pop("en", 0)
    best = max((*understood(), ""), key=votes.__getitem__)
    is_plain = sum(best in _votes(word) for word in words) > _MOST * len(words)
    is_doubtful = len(words) - english > max(english, 1) or 3 * votes[best] > english
    is_other_script = not is_latin(" ".join(words))
    told = language_of(text) if (is_doubtful or is_other_script) and not is_plain else ""
    # It takes some English fragments for another language, so that needs a second sign.
    is_backed = votes[told] or not "".join(words).isascii() or told not in understood()
    is_vital = votes[best] >= _VITAL_VOTES and best and told in understood()
    if told not in ("", "en") and is_backed and not is_vital:
        return glossary(told)
    if votes[best] >= max(english, 1):
        return glossary(best)
    return glossary("") if is_other_script else ENGLISH


def in_english(text: str) -> str:
    """Word for word, for code that looks for English words. English comes back unchanged."""
    return glossary_for(text).translated(text)


def is_understood(text: str) -> bool:
    """Whether its language has a glossary. A neighbouring language has a few of the same words."""
    known = glossary_for(text)
    if known is ENGLISH or known.code not in understood():
        return known is ENGLISH
    listed = [gloss.is_listed for gloss in known.read(text) if gloss.word.isalpha()]
    return language_of(text) == known.code or 2 * sum(listed) >= len(listed)


@lru_cache(maxsize=50_000)
def _votes(word: str) -> list[str]:
    """The languages that a word is a sign of. Too many English words have a listed stem."""
    votes, is_shared = list[str](), False
    for known in map(glossary, (*understood(), "")):
        english = known.listed(word) if word.isascii() else known.english(word)
        is_character = word in known.characters
        weight = _VITAL_VOTES if english in _VITAL else _CHARACTER_VOTES if is_character else 1
        is_shared |= word in known.shared
        if (english or is_character) and word not in known.shared and (known.code or not votes):
            votes += [known.code] * weight
    return votes or (["en"] if _is_english(word) and not is_shared else [])


def _is_english(word: str) -> bool:
    lists = map(word_kinds, ("parts_of_speech", "secret_words", "wish_words"))
    return any(word in words for words in lists)
