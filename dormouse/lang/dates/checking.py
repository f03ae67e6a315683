"""Checking a model's date against the words that it came from, and the day they were said.

This is looser than reading a date. The model has chosen among the possible readings, so it is
enough that its choice is one of them.
"""

import re
from collections.abc import Callable
from datetime import date, datetime

from dormouse.lang.dates.clock import Clock, clocks_in, is_range, lowered
from dormouse.lang.dates.occasions import series_in
from dormouse.lang.dates.reading import BRACKETED_DAY, absolute, mentions
from dormouse.lang.dates.vocabulary import vocabulary
from dormouse.lang.dates.words import DAY_PART, MONTHS, ORDINAL, WEEKDAY, WEEKDAYS
from dormouse.lang.language import is_surely_english

_WEEKDAY_REACH = 14
_NUMBER_REACH = 62
_A_DAY = re.compile(rf"\b{WEEKDAY},? (?:the )?\d\d?{ORDINAL}\b", re.IGNORECASE)
_FOREIGN_HOUR = re.compile(
    r"\b(?:las?|um|alle|às|om|halb|viertel|heures?|uhr|uur|o|klo?|в|час\w*|saat)\b|[点時시]", re.I
)
# Nothing happens "in" a day or an hour, so there the word is the verb's: "check in", "move in".
_AFTER_A_PARTICLE = re.compile(r"(?<=\bin )(?=\d{4}-\d\d-\d\d|\d[\d:.]* ?[ap]m\b)", re.IGNORECASE)
_LEAD_IN = (
    r"(?:\b(?:on|at|from|by|in(?= the| \0)|for|to|until|around|the|of|weekend of"
    r"|el|le|am|a las?|um|alle|às|à)\s+){0,4}"
)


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
    for start, end, marked in () if keep_hours else reversed(_hour_spans(rest)):
        if marked or re.search(r"\0.?$", rest[:start]) or re.match(r".?\0", rest[end:]):
            rest = f"{rest[:start]}\0{rest[end:]}"
    rest = re.sub(
        rf"{_LEAD_IN}(?:{DAY_PART} of )?\0[\0-]*(?: ?uhr\b)?",
        " ",
        " ".join(rest.split()),
        flags=re.I,
    )
    return re.sub(r" (?=[,.])", "", " ".join(rest.split())).strip(" ,-")


def _hour_spans(text: str) -> list[tuple[int, int, bool]]:
    """Where each hour or range of hours starts and ends, and whether it is marked as a time."""
    words, hours = lowered(text), clocks_in(text)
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
    if any(clock.may_be(one) for one in given):
        return True
    # "A las cinco" and "halb 5" cannot be read here, so the hour need only be near any number.
    near = not given or any((clock.hour - one.hour) % 12 in (0, 11) for one in given)
    return near and not is_surely_english(words) and bool(_FOREIGN_HOUR.search(words))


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
        known = vocabulary()
        if away in _named(known.days_away, words):
            return True
        months |= _named(known.months, words)
        weekdays |= _named(known.weekdays, words)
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


def _named(table: dict[str, set[int]], words: str) -> set[int]:
    """Stems count, since many languages inflect these words or glue others to them."""
    return {
        value
        for name, values in table.items()
        if (stem := name[:-1] if len(name) > 5 else name) in words
        if not name.isascii() or re.search(rf"\b{re.escape(stem)}\w{{0,2}}\b", words)
        for value in values
    }
