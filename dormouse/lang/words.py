"""Text as search sees it: words, and the terms under which each is indexed."""

import threading
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import regex
import Stemmer

from dormouse.lang import folders

# Scripts written without spaces, or with endings glued on, are indexed by pairs of characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|{_LETTERS}(?:[-_.]{_LETTERS})*(?:(?:\+\+|(?<=\b\w)#)(?![a-zA-Z]))?",
    regex.V1,
)
_PART = regex.compile(r"[^-_.]+")
_PLAIN = regex.compile(rf"[{_UNSPACED}]|{_LETTERS}", regex.V1)
_IDENTIFIER = regex.compile(r"\d.*[-_.]|[-_.].*\d|_|\.\w\w|[+#]$|\p{L}\d|\d\p{L}+\d")
_FRAGMENT = regex.compile(rf"[{_UNSPACED}]")
_HAN = regex.compile(r"\p{Han}")
_FOREIGN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{M}+")
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"}
)
_LONGEST_TERM = 64

FUNCTION_WORDS = frozenset([*folders.words("function_words"), "私", "何", "です", "ます", "すか"])
# The stemmer handles regular forms only.
_IRREGULAR = {
    form: base
    for base, *forms in map(
        str.split,
        """
        go went gone, buy bought, make made, take took taken, get got, meet met, see saw seen,
        run ran, win won, write wrote written, give gave given, find found, lose lost,
        begin began begun, eat ate eaten, tell told, feel felt, child children, pay paid, say said,
        spend spent, teach taught, build built, break broke broken, drive drove driven,
        fly flew flown, sell sold, send sent, come came, choose chose chosen, draw drew drawn,
        bring brought, keep kept, speak spoke spoken, swim swam, sing sang, wear wore worn,
        catch caught, grow grew grown, sleep slept, lend lent, ride rode
        """.split(","),  # noqa: SIM905
    )
    for form in forms
}
_stemmers = threading.local()  # a Stemmer must not be shared between threads


@dataclass(frozen=True, slots=True)
class Word:
    term: str
    start: int
    end: int
    exact: bool = False
    """An identifier such as INV-2093 or C++: only the very same will do."""


def words(text: str) -> list[Word]:
    """The words that carry meaning. An identifier counts both whole and in its parts."""
    found: list[Word] = []
    for token in _TOKEN.finditer(text):
        written, start = token[0], token.start()
        if token["unspaced"]:
            found += _pairs(written, start)
        elif written.isalpha():
            if term := _term(written):
                found.append(Word(term, start, token.end()))
        else:
            found += _compound(written, start)
    return found


def terms(text: str) -> list[str]:
    """Each term of `text` once, in order."""
    return list(dict.fromkeys(chain.from_iterable(map(_terms_between_spaces, text.split()))))


def spelling(text: str) -> list[Word]:
    """Every word, function words too, stemmed only if its alphabet has a stemmer of its own."""
    return [Word(_spelt(word[0]), *word.span()) for word in _PLAIN.finditer(text)]


def fold(text: str) -> str:
    """For comparing: without case, accents or full-width forms, and with single spaces."""
    text = " ".join(text.split())
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).lower().translate(_UNACCENTED)


def longest_word(text: str) -> int:
    """The length of the longest run without a space."""
    return max(map(len, text.split()), default=0)


def is_fragment(term: str) -> bool:
    """Whether it is a character or two of a script that does not mark its words."""
    return not term.isascii() and bool(_FRAGMENT.match(term))


def is_latin(text: str) -> bool:
    return text.isascii() or 3 * len(_FOREIGN.findall(text)) < sum(map(str.isalpha, text))


def _compound(written: str, start: int) -> list[Word]:
    found = []
    if _IDENTIFIER.search(written):
        whole = regex.sub(r"[-_]", "", fold(written))[:_LONGEST_TERM]
        found.append(Word(whole, start, start + len(written), exact=True))
    for part in _PART.finditer(written):
        if (term := _term(part[0])) and not (found and part[0] == written):
            found.append(Word(term, start + part.start(), start + part.end()))
    return found


def _pairs(run: str, start: int) -> list[Word]:
    spans = [(at, at + 2) for at in range(len(run) - 1)]
    spans += [(at, at + 1) for at, sign in enumerate(run) if len(run) == 1 or _HAN.match(sign)]
    found = (Word(fold(run[begin:end]), start + begin, start + end) for begin, end in spans)
    return [word for word in found if word.term not in FUNCTION_WORDS]


@lru_cache(maxsize=100_000)
def _terms_between_spaces(written: str) -> tuple[str, ...]:
    return tuple(word.term for word in words(written))


@lru_cache(maxsize=30_000)
def _term(written: str) -> str:
    word = fold(written)[:_LONGEST_TERM]
    return "" if word in FUNCTION_WORDS else stem(_IRREGULAR.get(word, word))


def _spelt(written: str) -> str:
    word = fold(written)
    # English does not decline names, and its stemmer would make Jean of Jeans.
    return stem(word) if "stemmer" in _by_alphabet(word) else word


def stem(word: str) -> str:
    """As an English word, unless its alphabet shows its language."""
    if not (name := _by_alphabet(word).get("stemmer")):
        return _stemmed(word, "english")
    # One pass can take an ending off a bare name, and only the case ending off its other forms.
    once = _stemmed(word, name)
    return _stemmed(once, name) if len(once) > 3 else once


def name_forms(text: str) -> list[Word]:
    """As `spelling`, with only the case endings taken off."""
    return [Word(_undeclined(fold(word[0])), *word.span()) for word in _PLAIN.finditer(text)]


def other_stems(text: str, languages: Collection[str]) -> dict[str, set[str]]:
    """For each term, its stems in those languages, marked as theirs.

    Every word gets them, since a single word or a mixed message does not show its language.
    """
    found: dict[str, set[str]] = {}
    for word in words(text) if languages else ():
        if (written := text[word.start : word.end]).isalpha() and not is_fragment(word.term):
            forms = {written.lower(), fold(written)}  # accents are often left out
            stems = (f"{_other_stem(form, code)}#{code}" for code in languages for form in forms)
            found.setdefault(word.term, set()).update(stems)
    return found


def has_stemmer(code: str) -> bool:
    """Snowball knows some thirty languages by their codes, with or without a folder here."""
    try:
        return bool(_other_stem(code, code))
    except KeyError:
        return False


def _other_stem(word: str, code: str) -> str:
    language = folders.table(code, "language")
    if "alphabet" in language and "stemmer" in language:  # `stem` has stemmed it already
        return _undeclined(word)
    return _stemmed(word, language.get("stemmer", code))


def _undeclined(word: str) -> str:
    endings = _by_alphabet(word).get("endings")
    return regex.sub(endings, "", word) if endings else word


def _by_alphabet(word: str) -> dict[str, str]:
    """The language.toml of the language whose own alphabet the word is in, if there is one."""
    return {} if word.isascii() else _by_letter(word[0])


@cache
def _by_letter(letter: str) -> dict[str, str]:
    tables = (folders.table(code, "language") for code in folders.codes())
    own = (t for t in tables if "alphabet" in t and regex.match(f"[{t['alphabet']}]", letter))
    return next(own, {})


def _stemmed(word: str, algorithm: str) -> str:
    if not hasattr(_stemmers, algorithm):
        setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm, 0))
    return str(getattr(_stemmers, algorithm).stemWord(word))
