"""Other forms under which a term is indexed or looked up."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from string import ascii_lowercase

_RUNS = re.compile(r"[a-z]{2,}|\d{2,}")
_ENDINGS = (6, 5, 4, 3)  # digits
_HEBREW = re.compile(r"[ובכלמשה]{1,3}(?=[א-ת]{3})")
_ARABIC = re.compile(r"[وف]?(?:[بك]?ال|لل|[بكل])?(?=[ء-ي]{3})")
_ARABIC_PRONOUN = re.compile(r"(?<=[ء-ي]{3})(?:ها|هم|نا|كم|ي|ه|ك)$")
_KOREAN_PARTICLE = re.compile(r"[가-힣](?=[은는이가을를에의도로과와만]$)")


def parts(term: str) -> list[str]:
    """What a person might type for it: "2490" for "ba2490", or a word without its prefix."""
    if term.isdigit():
        return [term[-length:] for length in _ENDINGS if length < len(term) > 4]
    if term.isascii():
        runs = _RUNS.findall(term) if is_code(term) else []
        return [form for run in runs for form in (run, *parts(run))]
    if prefix := _HEBREW.match(term):
        return [term[length:] for length in range(1, prefix.end() + 1)]
    if prefix := _ARABIC.match(term):
        bare = term[prefix.end() :]
        forms = (bare, _ARABIC_PRONOUN.sub("", bare), _ARABIC_PRONOUN.sub("", term))
        return [form for form in dict.fromkeys(forms) if form != term]
    return _KOREAN_PARTICLE.findall(term)


def parts_of_all(terms: Sequence[str]) -> list[str]:
    unusual = [*filterfalse(str.isalpha, terms), *filterfalse(str.isascii, terms)]
    return [part for term in unusual for part in parts(term)]


def is_code(term: str) -> bool:
    """Letters and digits, like a flight number. A long one is a hash, whose parts mean nothing."""
    return len(term) <= 24 and term.isalnum() and not term.isalpha() and not term.isdigit()


def runs(code: str) -> list[str]:
    """The letters and the digits of a code, apart."""
    return _RUNS.findall(code)


def misspellings(term: str) -> list[str]:
    """Every term one edit away that has the same first letter."""
    cuts = [(term[:at], term[at:]) for at in range(1, len(term) + 1)]
    found = {a + b[1:] for a, b in cuts} | {a + b[1:2] + b[:1] + b[2:] for a, b in cuts}
    found |= {a + c + b[skip:] for a, b in cuts for c in ascii_lowercase for skip in (0, 1)}
    return sorted(found - {term})
