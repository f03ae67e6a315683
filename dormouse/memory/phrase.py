"""Finding a phrase as whole words, in any letter case and any alphabet."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import regex

# These scripts put no spaces between words, so a word may start or end anywhere in them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Hangul}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_GAP = r"(?:%20|[^\p{L}\p{M}\p{N}.!?]|\.(?!\s)|(?<=\b\w\w?)\.)+"
"""What may stand between two words of a phrase: markup and punctuation, but no sentence's end."""
_JOINT = regex.compile(r"[.,]?\s+|(?<=\w)['._-](?=\w)")


class Phrases:
    """Matches text that has any of the phrases. "Don" is in "Don's", not in "don't"."""

    def __init__(self, phrases: Iterable[str]) -> None:
        patterns = [_pattern(words) for phrase in phrases if (words := _words(phrase))]
        self._regex = regex.compile("|".join(patterns) or "(?!)", regex.V1)

    def __call__(self, text: str) -> bool:
        return bool(self._regex.search(_plain(text)))

    def whole(self, text: str) -> bool:
        return bool(self._regex.fullmatch(_plain(text)))

    def removed(self, text: str) -> str:
        """In lower case, without the phrases."""
        return self._regex.sub(" ", _plain(text))

    def lines(self, lines: Sequence[str]) -> set[int]:
        """The indices of the lines that a match touches, also where it wraps onto the next."""
        plain = [_plain(line) for line in lines]
        ends = list(accumulate(map(len, plain)))
        return {
            index
            for found in self._regex.finditer("".join(plain))
            for index in range(
                bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1
            )
        }


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFC", folded).replace("’", "'")


def _words(phrase: str) -> list[str]:
    """Split also where a file name would be: O'Brien is in o-brien.md."""
    return [word for word in _JOINT.split(_plain(phrase)) if word]


def _pattern(words: list[str]) -> str:
    starts = f"(?<!{_LETTER})" if regex.match(_LETTER, words[0][0], regex.V1) else ""
    ends = f"(?!{_LETTER}|'t\\b)" if regex.match(_LETTER, words[-1][-1], regex.V1) else ""
    return starts + _GAP.join(map(regex.escape, words)) + ends
