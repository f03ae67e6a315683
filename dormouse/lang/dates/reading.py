"""Finding the dates in a text, and writing them out.

An ambiguous phrase is used for search but never rewritten. A wrong date in a fact misleads, while
an unresolved phrase can still be read against the day on which the fact was said.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import islice

from dormouse.lang.dates import casual, foreign_plans, languages, named, relative, weekdays
from dormouse.lang.dates.periods import Period, in_week
from dormouse.lang.dates.rules import ResolvedPhrase, Rule, defined_in
from dormouse.lang.dates.surroundings import Phrase, verbatim_spans
from dormouse.lang.dates.words import FULL_WEEKDAY, ISO_DAY, WEEKDAYS
from dormouse.lang.dates.zones import in_own_zone
from dormouse.lang.language import is_surely_english

_RULES = (
    *(*casual.RANGES, *defined_in(vars(named), Rule), *casual.RULES),
    *(*defined_in(vars(relative), Rule), *weekdays.RULES, *casual.LAST_RULES),
    *(*languages.RULES, *defined_in(vars(foreign_plans), Rule)),
)
_WORD = re.compile(r"[^\W\d_]+")
_FOUR_DIGITS = re.compile(r"\d{4}")
_WEEKDAY = re.compile(FULL_WEEKDAY, re.IGNORECASE)
_AFTER_PREPOSITION = re.compile(
    r"\b(?:on|by|until|till|til|since|from|for|of|before|after|to|than|around|about|through"
    r"|between|during|starting|early|late|mid)[ -]$",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r" (?:is|was|will be|has been|marks|would be)\b", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?]\s+|\n)\W*$")
_OPENS_CLAUSE = re.compile(r"(?:^|[.!?,;:]|\b(?:and|but|that|because|so))\s*$", re.IGNORECASE)
# "7.30" or "7pm" straight after a day. "12.99" and "7.50 each" are prices.
_BARE_HOUR = re.compile(
    r" (?:[01]?\d|2[0-3])(?:(?:[.:][0-5]\d)? ?[ap]m\b|:[0-5]\d\b|\.[0-5][05]"
    r"(?=\W*$|[,;] | (?:at|in|with|w|for|and|but|so)\b))(?! ?[-\u2013]| (?:to|until|till?) \d)",
    re.IGNORECASE,
)
_MOST_OF_A_KIND = 200  # More than this is a pasted table, which is not worth the time.
_ANY_DAY = date(2000, 1, 1)
BRACKETED_DAY = re.compile(r" ?\(\d{4}-\d\d-\d\d\)")


@dataclass(frozen=True)
class DateMention:
    """A date phrase, and where it stands in a text."""

    start: int
    end: int
    meaning: ResolvedPhrase


def absolute(text: str, said: datetime | date | None) -> str:
    """The text with its relative dates made absolute; unchanged if `said` is unknown.

    `said` is in the speaker's own zone. Without a time of day, "in 3 hours" is left alone.
    """
    if said is None:
        return text
    written, position = "", 0
    for mention in mentions(text, said):
        if mention.meaning.replacement:
            written += text[position : mention.start]
            words, position = _reworded(text, mention, written[-40:])
            written += words
    written += text[position:]
    if isinstance(said, datetime) and said.tzinfo and ISO_DAY.search(written):
        return in_own_zone(written, said)
    return written


def days_in(text: str, said: datetime | date | None) -> list[date]:
    """The days that the text names beyond doubt, in order. A range gives its two ends."""
    days = (
        day
        for mention in mentions(text, said or _ANY_DAY)
        for day in (mention.meaning.period.start, mention.meaning.period.end)
        if mention.meaning.period.start == mention.meaning.period.end or mention.meaning.is_range
        if (
            (said and mention.meaning.replacement and not mention.meaning.margin)
            or _FOUR_DIGITS.search(text, mention.start, mention.end)
        )
    )
    return list(dict.fromkeys(days))


def periods_in(text: str, now: datetime | date) -> list[Period]:
    """Every range of days that the text may refer to. A vague phrase gives a wider one."""
    meanings = (mention.meaning for mention in mentions(text, now))
    return list(dict.fromkeys(meaning.period.widened(meaning.margin) for meaning in meanings))


def mentions(text: str, said: datetime | date) -> list[DateMention]:
    cues = _cues(text)
    known = _RULES if is_surely_english(text) else _RULES + languages.vocabulary_rules()
    rules = [rule for rule in known if not rule.cues.isdisjoint(cues)]
    if not rules:
        return []
    text = text.replace("\u2019", "'").replace("\u00a0", " ")
    has_clock = isinstance(said, datetime)
    now = said if isinstance(said, datetime) else datetime.combine(said, time(12))
    taken = bytearray(len(text))
    for start, end in verbatim_spans(text):
        taken[start:end] = b"\1" * (end - start)
    found = []
    for rule in rules:
        for match in islice(rule.pattern.finditer(text), _MOST_OF_A_KIND):
            start, end = match.span()
            if any(taken[start:end]) or not re.search(rule.only_if, match[0], re.IGNORECASE):
                continue
            taken[start:end] = b"\1" * (end - start)
            phrase = Phrase(match, now, has_clock)
            try:
                meaning = None if phrase.is_title else rule.read(phrase)
                if meaning:
                    meaning.period.widened(meaning.margin)
            except (ValueError, OverflowError, KeyError):
                continue  # 31 February, a year off the calendar, or a look-alike letter.
            if meaning and not BRACKETED_DAY.match(text, end):
                found.append(DateMention(start, end, meaning))
    return _reconciled(text, sorted(found, key=lambda mention: mention.start), now.date())


def _cues(text: str) -> set[str]:
    cues = set(_WORD.findall(text.lower()))
    if _FOUR_DIGITS.search(text):
        cues |= {named.YEAR_CUE}
    if re.search(r"\d/\d", text):
        cues |= {casual.SLASH_CUE}
    if not text.isascii():
        cues |= {cue for cue in languages.HAN_CUES if cue in text}
    return cues


def _reconciled(text: str, found: list[DateMention], today: date) -> list[DateMention]:
    """Resolve "on Tuesday" or "two days later" against the other dates in the text."""
    anchors = [m for m in found if not m.meaning.weak and not _is_near(m.meaning.period, today)]
    weak = [m for m in found if m.meaning.weak]
    if len(anchors) == len(weak) == 1 and "week of" in anchors[0].meaning.replacement:
        week, day = anchors[0], weak[0]
        weekday = _WEEKDAY.match(text, day.start)
        between = text[min(week.end, day.end) : max(week.start, day.start)]
        if weekday and not re.search(
            r"\b(?:and|but|so|then|i|we|he|she|they)\b|\. ", between, re.I
        ):
            meaning = ResolvedPhrase.on(
                in_week(week.meaning.period.start, WEEKDAYS[weekday[0].lower()])
            )
            its_week = replace(week.meaning, replacement=f"the week of {meaning.replacement}")
            settled = {day: meaning, week: its_week}
            return [replace(m, meaning=settled.get(m, m.meaning)) for m in found]
    starts = {m.start for m in weak if anchors}
    if _WEEKDAY.search(text):  # "Next week" may be only half of the date.
        starts |= {m.start for m in anchors if "week of" in m.meaning.replacement}
    starts |= {m.start for m in found[1:] if text[m.start : m.end].endswith("later")}
    return [
        replace(m, meaning=replace(m.meaning, replacement="")) if m.start in starts else m
        for m in found
    ]


def _is_near(period: Period, today: date) -> bool:
    return period.start == period.end and abs((period.start - today).days) <= 1


def _reworded(text: str, mention: DateMention, before: str) -> tuple[str, int]:
    """The replacement for a phrase, and the place where the text resumes."""
    meaning, end = mention.meaning, mention.end
    phrase = text[mention.start : end]
    if meaning.in_brackets:
        return f"{phrase} ({meaning.replacement})", end
    words = f"{meaning.preposition} {meaning.replacement}"
    if text[end : end + 2] in ("'s", "\u2019s"):
        if re.match(r" (?:the|an?|my|our|going|gonna|been|not)\b", text[end + 2 : end + 9]):
            words, end = f"{meaning.replacement} is", end + 2
        elif meaning.replacement.startswith("the "):
            words = meaning.replacement
        else:
            words, end = f"the {meaning.replacement}", end + 2
    elif meaning.is_range:
        words = meaning.replacement if re.search(r"\b(?:on|for|to|from) $", before) else words
    elif meaning.preposition == "around":
        if re.search(r"\b(?:on|around|about) $", before):
            words = meaning.replacement
    elif (
        _AFTER_PREPOSITION.search(before)
        or before.lower().endswith((f" {meaning.preposition} ", " the "))
        or re.search(r"\d{4}-\d\d-\d\d (?:and|or) $", before)
        or (_SUBJECT.match(text, end) and _OPENS_CLAUSE.search(before))
    ):
        words = meaning.replacement
    is_written = phrase[:4].isdigit()
    if (
        meaning.period.start == meaning.period.end
        and not is_written
        and _BARE_HOUR.match(text, end)
    ):
        words += " at"
    if phrase[0].isupper() and _OPENS_SENTENCE.search(before):
        words = words[0].upper() + words[1:]
    return words, end
