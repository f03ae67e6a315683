"""Checking a model's date against the words that it came from, and the day they were said.

This is looser than reading a date. The model has chosen among the possible readings, so it is
enough that its choice is one of them.
"""

import re
from collections.abc import Callable
from datetime import date, datetime

from dormouse.lang.dates.clock import Clock, clocks_in, is_range, lowered
from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.dates.occasions import series_in
from dormouse.lang.dates.reading import BRACKETED_DAY, absolute, mentions
from dormouse.lang.dates.vocabulary import NEAR, most_used, named, vocabulary
from dormouse.lang.dates.words import DAY_PART, MONTHS, ORDINAL, WEEKDAY, WEEKDAYS
from dormouse.lang.language import is_surely_english

_WEEKDAY_REACH = 14
_NUMBER_REACH = 62
_A_DAY = re.compile(rf"\b{WEEKDAY},? (?:the )?\d\d?{ORDINAL}\b", re.IGNORECASE)
# Nothing happens "in" a day or an hour, so there the word is the verb's: "check in", "move in".
_AFTER_A_PARTICLE = re.compile(r"(?<=\bin )(?=\d{4}-\d\d-\d\d|\d[\d:.]* ?[ap]m\b)", re.IGNORECASE)
_LEAD_IN = r"on|at|from|by|in(?= the| \0)|for|to|until|around|the|of|weekend of"


def unsupported(text: str, words: str, said: datetime) -> str | None:
    """The first day or hour in `text` that `words` do not bear out, as `text` has it."""
    could_mean = _possible_days(words, said)
    for mention in mentions(text, said):
        written, period = text[mention.start : mention.end], mention.meaning.period
        is_days = period.start == period.end or mention.meaning.is_range
        copied = written.lower() in words.lower()
        if is_days and not copied and not (could_mean(period.start) and could_mean(period.end)):
            return written
    rest = _without_days(text, said)
    for hour in clocks_in(rest):
        if hour.marked and not _possible_hour(hour.clock, words, said):
            return rest[hour.start : hour.end]
    return None


def without_dates(text: str, *, keep_hours: bool = False) -> str:
    """The text with its days and hours taken out, and the prepositions that led to them."""
    if series := series_in(text, date(2000, 1, 1)):
        return " and ".join(dict.fromkeys(what for what, _ in series))
    text = _AFTER_A_PARTICLE.sub("on ", BRACKETED_DAY.sub("", text))
    rest = _without_days(text, date(2000, 1, 1))
    for start, end, marked in () if keep_hours else reversed(_hour_spans(rest, text)):
        if marked or re.search(r"\0.?$", rest[:start]) or re.match(r".?\0", rest[end:]):
            rest = f"{rest[:start]}\0{rest[end:]}"
    lead_in = in_any_language("before_a_date", _LEAD_IN).pattern
    blank = rf"(?:{lead_in}\s*){{0,4}}(?:{DAY_PART} of )?\0[\0-]*"
    rest = re.sub(blank, " ", " ".join(rest.split()), flags=re.IGNORECASE)
    return re.sub(r" (?=[,.])", "", " ".join(rest.split())).strip(" ,:-")


def _hour_spans(text: str, whole: str) -> list[tuple[int, int, bool]]:
    """Where each hour or range of hours starts and ends, and whether it is marked as a time."""
    words, hours = lowered(text), clocks_in(text, whole)
    spans: list[tuple[int, int, bool]] = []
    for before, hour in zip([None, *hours], hours, strict=False):
        start, marked = hour.start, hour.marked
        if before and is_range(words, before, hour):
            start = len(re.sub(r"\b(?:between|from) $", "", words[: spans.pop()[0]]))
            marked = marked or before.marked or bool(re.match(r" on \0", text[hour.end :]))
        spans.append((start, hour.end, marked))
    return spans


def _without_days(text: str, said: date) -> str:
    """Each day is blanked with NULs, so that every other character stays in its place."""
    letters = list(text)
    for mention in mentions(text, said):
        letters[mention.start : mention.end] = "\0" * (mention.end - mention.start)
    rest = "".join(letters)
    return _A_DAY.sub(lambda day: "\0" * len(day[0]), rest)


def _possible_hour(clock: Clock, words: str, said: datetime) -> bool:
    given = [one.clock for one in clocks_in(_without_days(words, said))]
    given += [one.clock for one in clocks_in(absolute(words, said)) if one.marked]  # "In 2 hours".
    return any(clock.may_be(one) for one in given)


def _possible_days(words: str, said: datetime) -> Callable[[date], bool]:
    read: set[date] = set()
    rest = list(words.lower())
    for mention in mentions(words, said):
        meaning, period = mention.meaning, mention.meaning.period
        # Two days a week apart are the two readings of "next Friday".
        if meaning.is_range or (period.end - period.start).days in (0, 1, 7):
            read |= {period.start, period.end}
        if meaning.replacement and not meaning.weak and len(rest) == len(words):
            rest[mention.start : mention.end] = " " * (mention.end - mention.start)
    unread = "".join(rest)
    return lambda day: day in read or _fits(day, unread, said.date(), is_surely_english(words))


def _fits(day: date, words: str, today: date, english: bool) -> bool:
    """Whether the day agrees with the names and numbers that no rule could settle."""
    tokens = set(re.findall(r"[^\W\d_]+", words))
    months = {MONTHS[token] for token in tokens if token in MONTHS}
    weekdays = {WEEKDAYS[token] for token in tokens if token in WEEKDAYS}
    away = (day - today).days
    if not english:
        known = vocabulary(*most_used())
        if NEAR.get(away) in named(known["near"], words):
            return True
        months |= {MONTHS[name] for name in named(known["month"], words)}
        weekdays |= {WEEKDAYS[name] for name in named(known["weekday"], words)}
    for one, other in re.findall(r"(?<![\d./])(\d\d?)[/.](\d\d?)(?!\d)", words):
        if {int(one), int(other)} == {day.day, day.month} and abs(away) <= 366:
            return True
    for hour in reversed([one for one in clocks_in(words) if one.marked]):
        words = words[: hour.start] + words[hour.end :]
    suffix = ORDINAL if english and not months else ""
    numbers = {int(n) for n in re.findall(rf"(?<![\d.:])(\d\d?){suffix}(?![\d:]|\.\d)", words)}
    on_its_weekday = day.weekday() in weekdays
    if day.day in numbers and (on_its_weekday or not weekdays):
        years = {int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", words)}
        if day.month in months:
            return day.year in years or abs(away) <= 366
        return not months - {MONTHS["may"]} and abs(away) <= _NUMBER_REACH
    if not english and abs(away) > 1 and {abs(away), abs(away) / 7} & numbers:
        return True  # "In 3 days" or "in 2 weeks", in any language.
    has_ordinal = re.search(rf"\d{ORDINAL}\b", words)
    return on_its_weekday and abs(away) <= _WEEKDAY_REACH and not has_ordinal
