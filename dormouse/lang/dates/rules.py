"""The shape of a rule: a pattern, and a function that says what its matches mean."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TypeVar

from dormouse.lang.dates.periods import Period
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import DAY_PARTS

Kind = TypeVar("Kind")

# A phrase that touches one of these is part of a path, a tag, an address or an identifier.
_STARTS = r"(?<![\w/\\@#$=<{%-])(?<!\w[.:])"
_ENDS = r"(?![\w/\\@(=>}%]|[.:-]\w)"


@dataclass(frozen=True)
class ResolvedPhrase:
    """The days that a phrase stands for, and the words that can take its place."""

    period: Period
    replacement: str = ""
    """Such as "2026-05-14". Empty if the phrase is ambiguous: it is then used only for search."""
    preposition: str = "on"
    margin: int = 0
    """Days either side that the speaker may have meant as well."""
    in_brackets: bool = False
    """The replacement goes in brackets after the phrase, where replacing it would need grammar."""
    weak: bool = False
    """Counted from today only if the text offers nothing else to count from."""

    @classmethod
    def on(cls, day: date, part: str = "", *, weak: bool = False) -> "ResolvedPhrase":
        replacement = f"the {DAY_PARTS[part]} of {day}" if part else str(day)
        return cls(Period.day(day), replacement, weak=weak)

    @classmethod
    def between(cls, first: date, last: date) -> "ResolvedPhrase":
        return cls(Period(first, last), f"{first} to {last}", "from")

    @property
    def is_range(self) -> bool:
        return self.preposition == "from"


Reader = Callable[[Phrase], ResolvedPhrase | None]


@dataclass(frozen=True)
class Rule:
    """A match for which `read` gives None is no date, and later rules leave its words alone."""

    cues: frozenset[str]
    """The pattern is tried only on a text with one of these words, which keeps scanning cheap."""
    source: str
    read: Reader
    only_if: str = ""
    """A match that lacks this pattern is left to later rules."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{_STARTS}(?:{self.source}){_ENDS}", re.IGNORECASE | re.VERBOSE)


def defined_in(names: Mapping[str, object], kind: type[Kind]) -> list[Kind]:
    """A module's rules, which are tried in the order in which they are written."""
    return [value for value in names.values() if isinstance(value, kind)]


def rule(cues: str | Iterable[str], source: str, only_if: str = "") -> Callable[[Reader], Rule]:
    words = frozenset(cues.split() if isinstance(cues, str) else cues)
    return lambda read: Rule(words, source, read, only_if=only_if)
