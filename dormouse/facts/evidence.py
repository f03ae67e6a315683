"""What code can check of a fact's wording: its quotes, names, numbers and dates."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from dormouse.facts.grammar.patterns import is_a
from dormouse.lang import dates
from dormouse.lang.negation import without_negation
from dormouse.lang.words import fold, is_fragment, spelling, stem, terms
from dormouse.memory import Evidence, Message

_STRAIGHT = str.maketrans("’‘“”", "''\"\"")
_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_CARDINALS = {word: n for n, word in enumerate(_UNITS.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
# These can stand behind a number in a fact, but are not numbers that a fact must justify.
_IMPLIED = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {
    **dict.fromkeys(["a", "an", "once"], 1),
    **dict.fromkeys(["twice", "both", "couple", "pair", "twins", "fortnight"], 2),
    "decade": 10,
    "dozen": 12,
    "hundred": 100,
    "thousand": 1000,
}
_NUMBER = re.compile(rf"(\d+(?:\.\d+)?)(k\b)?|\b({'|'.join(_TENS.split())})[- ](\w+)|[a-z]+")
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3}\b)")


def is_quoted(quote: str, text: str) -> bool:
    """Whether these words stand in the text. Case, spacing and curly quotes do not count."""
    wanted = plain(quote).strip(" .\"'")
    return any(map(str.isalnum, wanted)) and wanted in plain(text)


def plain(text: str) -> str:
    return fold(text).translate(_STRAIGHT)


def claim_terms(text: str) -> set[str]:
    """The words that say what a sentence claims, without its negations."""
    spelt = terms(without_negation(plain(text)))
    return {term for term in spelt if term not in ("ive", "hes", "shes", "theyr")}


def matched(wanted: Iterable[str], among: Iterable[str]) -> set[str]:
    """Those of the wanted words that are among the others, or are but for a typo or an ending."""
    there = set(among)
    return {
        word
        for word in wanted
        if word in there
        or (len(word) > 3 and word.isalpha() and get_close_matches(word, there, 1, 0.8))
    }


def is_same_claim(new: str, old: str) -> bool:
    """Whether a fact says little that an earlier one from the same message did not."""
    claimed = claim_terms(new)
    return 4 * len(matched(claimed, claim_terms(old))) >= 3 * len(claimed)


def names_in(text: str) -> list[str]:
    """The runs of capitalised words, other than a sentence's first word, a month or a weekday."""
    runs = re.findall(r"(?<=[^.!?] )[A-ZÀ-ÞА-Я][^\W\d]+(?: [A-ZÀ-ÞА-Я][^\W\d]+)*", text)
    return [
        run for run in runs if not is_a("month", run) and not is_a("weekday", run.removesuffix("s"))
    ]


def has_name(name: str, text: str) -> bool:
    """Whether the text has it, allowing for case, typos, endings and initials ("nyc")."""
    written = {word.term for word in spelling(text)}
    parts = [word.term for word in spelling(name)]
    if any(map(is_fragment, parts)):
        return fold(name) in fold(text)
    initials = len(parts) > 1 and "".join(part[0] for part in parts) in written
    stems, starts = set(map(stem, written)), {word[:4] for word in written if len(word) > 3}
    return initials or all(
        part[:4] in starts or stem(part) in stems or matched([part], written) for part in parts
    )


def numbers_in(text: str, *, implied: bool = False) -> set[float]:
    """Its numbers, in figures or in words. `implied` adds "a couple", "twice" and the like."""
    found: set[float] = set()
    for match in _NUMBER.finditer(_THOUSANDS.sub("", plain(text))):
        figure, thousands, tens, unit = match.groups()
        if figure:
            found.add(float(figure) * (1000 if thousands else 1))
            found.update(map(float, figure.split(".") if implied else ()))
        elif tens:
            found.add(_CARDINALS[tens] + _CARDINALS.get(unit, 0))
        elif match[0] in _CARDINALS and (implied or match[0] != "one"):
            found.add(_CARDINALS[match[0]])
        elif implied and match[0] in _IMPLIED:
            found.add(_IMPLIED[match[0]])
    return found


def unsupported_numbers(text: str, words: str, message: Message) -> set[float]:
    """The numbers of a fact, other than its dates and times, that the words do not give."""
    given = numbers_in(f"{words} {dates.absolute(words, message.time)}", implied=True)
    return numbers_in(dates.without_dates(text)) - given


def cited(quotes: Iterable[tuple[Message, str]]) -> list[Evidence]:
    return list(dict.fromkeys(Evidence.of(message, quote) for message, quote in quotes))
