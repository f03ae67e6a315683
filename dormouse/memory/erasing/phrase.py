"""Finding phrases as whole words, in any letter case and alphabet, with or without accents."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import regex

from dormouse.lang.encoding import digest
from dormouse.lang.words import fold, terms

# These scripts put no spaces between words, so each of their characters counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Hangul}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"%20|(?P<word>(?=[{_UNSPACED}])\X|{_LETTER}+(?:['’][tT]\b|\+\+|(?<=\b\w)#(?!\w))?)"
    r"|(?P<stop>[!?。]|(?<!\b(?:\w\w?|(?i:mrs|prof)))\.(?=\s))",
    regex.V1,
)
_STOP = "."
_END = ""
_DIGEST_LENGTH = 12

Span = tuple[int, int]


class _Token(NamedTuple):
    forms: tuple[str, ...]
    """The word as it is spelled, then each term under which search would find it."""
    span: Span


class Phrases:
    """Matches text that has any of the phrases. "Don" is in "Don's", not in "don't".

    Markup and punctuation may stand between the words, but not the end of a sentence. The time
    taken does not grow with the number of phrases.
    """

    def __init__(self, exact: Iterable[str], inflected: Iterable[str] = ()) -> None:
        """The `inflected` phrases also match in every form in which search finds them."""
        inflected = list(inflected)
        self._keys = {key for phrase in (*exact, *inflected) for key in _keys(phrase, 0)}
        self._keys.update(key for phrase in inflected for key in _keys(phrase, 1))
        self._trie: dict[str, Any] = {}
        for key in self._keys:
            node = self._trie
            for form in key:
                node = node.setdefault(form, {})
            node[_END] = {}

    def __call__(self, text: str) -> bool:
        return any(self.spans(text))

    def spans(self, text: str, *, exact: bool = False) -> Iterator[Span]:
        tokens = _tokens(text) if self._trie else []
        for start, first in enumerate(tokens):
            if self._trie.keys().isdisjoint(first.forms):
                continue
            nodes, end = [self._trie], start
            while nodes and end < len(tokens):
                forms = tokens[end].forms[: 1 if exact else None]
                nodes = [node[form] for node in nodes for form in forms if form in node]
                if any(_END in node for node in nodes):
                    yield first.span[0], tokens[end].span[1]
                end += 1

    def whole(self, text: str) -> bool:
        """Whether `text` is one of the phrases, in that very form."""
        tokens = _tokens(text)
        return bool(tokens) and (tokens[0].span[0], tokens[-1].span[1]) in self.spans(
            text, exact=True
        )

    def removed(self, text: str) -> str:
        """With spaces in place of the phrases."""
        characters = list(text)
        for start, end in self.spans(text):
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def lines(self, lines: Sequence[str]) -> set[int]:
        """The indices of the lines that a match touches, also where it wraps onto the next."""
        ends = list(accumulate(map(len, lines)))
        return {
            index
            for start, end in self.spans("".join(lines))
            for index in range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
        }

    def hashes(self) -> set[str]:
        """Each phrase as its length and a digest, from which `HashedPhrases` finds it."""
        return {_hash(key) for key in self._keys}


class HashedPhrases(Phrases):
    """Finds phrases whose words are not kept."""

    def __init__(self, hashes: Collection[str]) -> None:
        super().__init__(())
        self._hashes = hashes
        self._lengths = {int(hashed[:-_DIGEST_LENGTH]) for hashed in hashes}

    def spans(self, text: str, *, exact: bool = False) -> Iterator[Span]:
        tokens = _tokens(text) if self._hashes else []
        for form in (0,) if exact else (0, 1):
            key = [token.forms[form] for token in tokens]
            for length in self._lengths:
                for start in range(len(key) - length + 1):
                    if _hash(key[start : start + length]) in self._hashes:
                        yield tokens[start].span[0], tokens[start + length - 1].span[1]


def _tokens(text: str) -> list[_Token]:
    return [
        _Token(_forms(found[0]) if found["word"] else (_STOP, _STOP), found.span())
        for found in _TOKEN.finditer(text)
        if found.lastgroup
    ]


@lru_cache(maxsize=50_000)
def _forms(word: str) -> tuple[str, ...]:
    spelled = fold(word).replace("’", "'")
    found = terms(word) if spelled.isalpha() else []
    return spelled, *(f"~{term}" for term in found or [spelled])


def _keys(phrase: str, form: int) -> Iterator[tuple[str, ...]]:
    """As typed, without its full stops, and with a code such as "BA 2490" joined or split."""
    joined = regex.sub(r"(?<=\p{L})[ -](?=\d)", "", phrase)
    split = regex.sub(r"(?<=\p{L})(?=\d)", " ", phrase)
    for spelling in {phrase, joined, split}:
        key = [token.forms[form] for token in _tokens(spelling)]
        if words := tuple(word for word in key if word != _STOP):
            yield words
            yield tuple(key[key.index(words[0]) : len(key) - key[::-1].index(words[-1])])


def _hash(key: Sequence[str]) -> str:
    return f"{len(key)}{digest(*key, length=_DIGEST_LENGTH)}"
