"""Text as search sees it: words, and the terms under which each is indexed."""

import threading
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import regex
import Stemmer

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
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_FOREIGN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{M}+")
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"}
)
_LONGEST_TERM = 64

FUNCTION_WORDS = frozenset(
    """
    a about above after again all also am an and any are aren as at be because been before being
    both but by can could couldn d did didn do does doesn doing don done down during each few for
    from had has have haven having he her here hers him his how i if im in into is isn it its just
    kind likely ll m many me more most much my no nor not of off on once only or other our out over
    own re s same she should so some such t than that the their them then there these they this
    those through to too type under until up us ve very was wasn we were what whats when where which
    while who whom why will with would you your
    der das und ist ich ein eine einen mein meine meinen meiner nicht wie wo wann wer welche welcher
    welches mit von zu im es du sie wir habe dem fur auf
    le la les un une et est je mon ma mes de des que qui quel quelle el los las y mi una por en
    и в во не что он на я с со как а то все она так его но да ты к у же вы за бы по мне меня о из
    когда где кто это мой моя мое мои какой какая какие ли был была
    的 了 是 我 你 他 她 在 吗 呢 有 和 这 那 什 么 什么 哪 谁 私 何 です ます すか
    """.split()  # noqa: SIM905
)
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
    """Every word, function words too, in the form in which names are compared."""
    return [Word(_name_form(word[0]), *word.span()) for word in _PLAIN.finditer(text)]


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


def _name_form(written: str) -> str:
    word = fold(written)
    # Russian declines names. English does not, and its stemmer would make Jean of Jeans.
    return stem(word) if not word.isascii() and _CYRILLIC.match(word) else word


def stem(word: str) -> str:
    language = "russian" if _CYRILLIC.match(word) else "english"
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    stemmed: str = getattr(_stemmers, language).stemWord(word)
    if language == "russian":
        # One pass leaves Иван as "ива" but Ивана as "иван"; a second brings them together.
        stemmed = getattr(_stemmers, language).stemWord(stemmed) if len(stemmed) > 3 else stemmed
    return stemmed
