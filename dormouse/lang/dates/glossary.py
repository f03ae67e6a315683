"""Other languages' words for times, put into the English that the rest of this folder reads.

A language's dates.toml gives patterns, each with its English. So one grammar checks and resolves
every language's times, and a new language needs no code.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import regex

from dormouse.lang import folders
from dormouse.lang.dates.vocabulary import COMMON, most_used, vocabulary
from dormouse.lang.dates.words import MONTH_NAMES, any_of
from dormouse.lang.language import is_surely_english, language_of
from dormouse.lang.words import fold

_LETTER = r"[^\W\d_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # of a script with spaces
# Not inside a word or a number.
_EDGE = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d)[:.,/-]?\d|(?<=\d[:.,/-])\d)"
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}--[ºª]]", regex.V1)
_SLOT = re.compile(r"\{([a-z]+)\}")
_LINKS = ("and", "until", "starting")
# English hours, which owners type in any language. "Am" after a space may be another word.
_HOURS = {
    r"(at |{at} ?)?(?=\d){n}([:.]{dd})?am": "at {0}:{1:0>2} am",
    r"(at |{at} ?)?(?=\d){n}([:.]{dd})? ?pm": "at {0}:{1:0>2} pm",
}
_HOUR_RANGE = re.compile(r"from (\d+)(:\d\d) to (\d+)(:\d\d)(pm)?")
_PART = re.compile(r"(?:morning|afternoon|evening|night)$")
_LONGEST_WORDS = 30  # characters that are searched before a phrase


@dataclass(frozen=True)
class Gloss:
    """A phrase's place in a text, and its English. That is empty if it only looks like a time."""

    start: int
    end: int
    english: str


@dataclass(frozen=True)
class Glosses:
    """Phrases that stand side by side."""

    parts: tuple[Gloss, ...]
    is_foreign: bool
    """False for "10:30" and "in 20 min", which are English as well."""

    @property
    def start(self) -> int:
        return self.parts[0].start

    @property
    def end(self) -> int:
        return self.parts[-1].end

    @property
    def english(self) -> str:
        return " ".join(part.english for part in self.parts)

    def span_of(self, start: int, end: int) -> tuple[int, int]:
        """The place in the text of what stands between two places in the English."""
        ends = accumulate(len(part.english) + 1 for part in self.parts)
        pairs = zip(self.parts, ends, strict=True)
        parts = [
            part for part, stop in pairs if start < stop - 1 and stop - 1 - len(part.english) < end
        ]
        # An hour after "tomorrow evening" still needs the evening.
        return parts[0].start, [
            p for p in parts if p is parts[0] or not p.english.startswith("in the ")
        ][-1].end


class Glossary:
    """`code` is empty for the one that serves every language without a folder."""

    def __init__(self, code: str) -> None:
        self.code, self.table = code, _table(code)
        self._variants = str.maketrans(*self.table.get("variants", ("", "")))
        self._folded = cache(self._fold)

    def plain(self, text: str) -> str:
        """Without case or accents, and with every character in its place."""
        return "".join(map(_plain, text)).translate(self._variants)

    def runs(self, text: str) -> list[Glosses]:
        plain = self.plain(text)
        groups: list[list[Gloss]] = []
        for gloss in self._with_day_parts(plain):
            last = groups[-1][-1] if groups else None
            if (
                last
                and last.english
                and gloss.english
                and not plain[last.end : gloss.start].strip(" ,")
            ):
                groups[-1].append(gloss)
            else:
                groups.append([gloss])
        runs = []
        for group in groups:
            if parts := tuple(group[:-1] if group[-1].english in _LINKS else group):
                english = " ".join(part.english for part in parts)
                words = re.findall(r"[^\W\d_]+|\d\. ", plain[parts[0].start : parts[-1].end])
                runs.append(Glosses(parts, any(f" {word}" not in f" {english}" for word in words)))
        return runs

    def find(self, key: str, plain: str, shape: str = "{}") -> re.Match[str] | None:
        """The first of the words under a key of the table. `shape` is a pattern around them."""
        words = self.table.get(key)
        return re.search(shape.format(_whole(self._folded(words))), plain) if words else None

    def says(self, key: str, words: str) -> bool:
        """Like `find`, where accents matter."""
        return bool(re.search(_whole(_uncaptured(self.table[key])), words))

    def beside(self, before: str, after: str, kind: str = "not") -> re.Match[str] | None:
        """Words that change the meaning of a time, if they stand just before or after it."""
        leading = self.find(f"{kind}_before", before[-_LONGEST_WORDS:], "{}[ ,]*$")
        return leading or self.find(f"{kind}_after", after, "^[ ,]*{}")

    @cached_property
    def cues(self) -> re.Pattern[str]:
        """Any word about time. It is much quicker to compile than the phrases are."""
        kinds = ("weekday", "month", "unit", "near", "part")
        names = [word for kind in kinds for word in self.words.get(kind, ()) if len(word) > 3]
        unread = self._folded(self.table["unread"])
        return re.compile(_whole(any_of([*map(re.escape, names), unread])))

    @cached_property
    def words(self) -> dict[str, dict[str, str]]:
        """By kind, each word with its English: dateparser's, and those that the table adds."""
        codes = [self.code] if self.code else sorted({*most_used(COMMON)} - {*folders.codes()})
        found = {
            kind: {self.plain(word): min(names) for word, names in known.items() if len(names) == 1}
            for kind, known in vocabulary(*codes).items()
        }
        for kind, added in self.table["words"].items():
            for english, words in added.items():
                found.setdefault(kind, {}).update(
                    dict.fromkeys(self.plain(words).split("|"), english)
                )
        return found

    def _with_day_parts(self, plain: str) -> Iterator[Gloss]:
        """A part of the day before a range of hours settles its start, and one after it its end."""
        glosses = [*self._glosses(plain)]
        parts = [(found := _PART.search(gloss.english)) and found[0] for gloss in glosses]
        for at, gloss in enumerate(glosses):
            if not (hours := _HOUR_RANGE.fullmatch(gloss.english)):
                yield gloss
                continue
            first, last = int(hours[1]), int(hours[3])
            start = _suffix(first, next(filter(None, reversed(parts[:at])), None))
            end = hours[5] or _suffix(last, next(iter(parts[at + 1 :]), None))
            is_overnight = end == "am" and last % 12 < first < 12
            is_evening = not end and len(hours[1]) == 1 and self.find("evening", plain)
            start = start or ("pm" if is_overnight or is_evening else "")
            english = f"from {hours[1]}{hours[2]}{start} to {hours[3]}{hours[4]}{end}"
            yield replace(gloss, english=english)

    def _glosses(self, plain: str) -> Iterator[Gloss]:
        pattern, phrases = self._phrases
        for match in pattern.finditer(plain):
            first = match.lastindex or 0
            english, kinds = phrases[first]
            values = (self._english(kind, match[at]) for at, kind in enumerate(kinds, first + 1))
            yield Gloss(*match.span(), english.format(*values))

    def _english(self, kind: str, word: str | None) -> str:
        if not word or kind not in ("n", "m"):
            return self.words.get(kind, {}).get(word or "", word or "")
        if not word.isdigit():
            numbers = self.words["n"]
            word = str(sum(int(numbers[part]) for part in re.findall(any_of(numbers), word)))
        return MONTH_NAMES[int(word) - 1].lower() if kind == "m" and 0 < int(word) < 13 else word

    @cached_property
    def _phrases(self) -> tuple[re.Pattern[str], dict[int, tuple[str, list[str]]]]:
        """One pattern, and by the number of each phrase's group its English and its slots."""
        numbers = self.words.get("n", {})
        compound = self.table.get("compound", "(?!)").format(
            tens=any_of(word for word, value in numbers.items() if int(value) % 10 == 0),
            ones=any_of(word for word, value in numbers.items() if int(value) < 10),
        )
        slots = {kind: any_of(map(re.escape, words)) for kind, words in self.words.items()}
        slots["n"] = slots["m"] = rf"\d{{1,3}}|{compound}|{slots.get('n', '(?!)')}"
        slots |= {"dd": r"\d\d", "year": r"(?:19|20)\d\d"}
        shared, sources, phrases, group = self.table.get("patterns", {}), [], {}, 1
        for phrase, english in ((_HOURS if self.code else {}) | self.table["phrases"]).items():
            source = self._folded(_SLOT.sub(lambda name: shared.get(name[1], name[0]), phrase))
            phrases[group] = english, _SLOT.findall(source)
            group += 1 + len(phrases[group][1])
            sources.append(f"({_SLOT.sub(lambda name: f'({slots[name[1]]})', source)})")
        return re.compile(_whole("|".join(sources))), phrases

    def _fold(self, pattern: str) -> str:
        return _uncaptured(re.sub(r"[^\0-\x7f]", lambda letter: self.plain(letter[0]), pattern))


def _suffix(hour: int, part: str | None) -> str:
    is_early = hour % 12 < 5 if part == "night" else part == "morning" and hour < 12
    return "" if not part or not 0 < hour < 13 else "am" if is_early else "pm"


@cache
def glossary(code: str) -> Glossary:
    return Glossary(code)


def with_folders(text: str) -> list[str]:
    """The languages with a dates.toml that the text may be in, going by its script."""
    letters = "".join(_NOT_LATIN.findall(text.lower()))
    alphabets = {
        c: folders.table(c, "language").get("alphabet") for c in folders.codes() if _table(c)
    }
    return [
        code
        for code, alphabet in alphabets.items()
        if code == language_of(text)
        or (regex.fullmatch(f"[{alphabet}]+", letters) if alphabet else not letters)
    ]


@lru_cache(maxsize=100)
def glossed(text: str) -> tuple[Glossary | None, list[Glosses]]:
    """The times that a text has in a language other than English.

    The guess for a few words is often a neighbouring language, so it only decides the order.
    """
    if is_surely_english(text) and not _NOT_LATIN.search(text):
        return None, []
    guess, codes = language_of(text), with_folders(text)
    codes = [guess] if guess in codes else ["", *codes] if guess else [*codes, ""]
    for each in map(glossary, codes):
        runs = each.runs(text) if guess or each.cues.search(each.plain(text)) else []
        if any(run.is_foreign for run in runs):
            return each, [run for run in runs if run.english]
        if runs and guess:
            break
    return None, []


@cache
def in_any_language(key: str, english: str = "(?!)") -> re.Pattern[str]:
    """The words under a key of every table, for text that keeps its accents."""
    tables = map(_table, ("", *folders.codes()))
    listed = (_uncaptured(table[key]) for table in tables if key in table)
    return re.compile(_whole("|".join([english, *listed])), re.IGNORECASE)


@cache
def _table(code: str) -> dict[str, Any]:
    others = Path(__file__).with_name("other_languages.toml")
    return folders.table(code, "dates") if code else tomllib.loads(others.read_text("utf-8"))


def _whole(pattern: str) -> str:
    return f"{_EDGE}(?:{pattern}){_EDGE}"


@cache
def _uncaptured(pattern: str) -> str:
    """Brackets in the tables only group, and a pattern may be wrapped before a bar."""
    return re.sub(r"\((?!\?)", "(?:", pattern.replace("\n", ""))


@cache
def _plain(letter: str) -> str:
    return plain if len(plain := fold(letter.replace("\u2019", "'"))) == 1 else letter
