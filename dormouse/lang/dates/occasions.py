"""When the thing that a fact describes takes place.

An event has no mark of its own. It is a fact whose text names a day that had not passed when it
was said, so editing the text by hand moves the event.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil.rrule import rrulestr

from dormouse.lang.dates.clock import (
    Clock,
    ClockMention,
    clocks_in,
    is_evening,
    is_range,
    lowered,
    settled,
    time_of,
    zone_after,
)
from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.dates.periods import add_months
from dormouse.lang.dates.reading import absolute, mentions
from dormouse.lang.dates.recurrence import Repeat, plans_in, repeat_in
from dormouse.lang.dates.surroundings import MOVED, is_birthday, tense_of
from dormouse.lang.dates.wording import days_in_words
from dormouse.lang.dates.words import MONTH, NUMBER, UNIT, amount
from dormouse.lang.format import spoken_day
from dormouse.lang.translation import N_, _

_ISO = re.compile(r"(?<![\w/-])\d{4}-\d\d-\d\d(?![\d/-])", re.ASCII)
_NOT_ITS_DAY = re.compile(r"\b(?:since|week of|as of|said|after|before) $")
_STAY = re.compile(rf"\bfor ({NUMBER} (?:nights?|weeks?|fortnight))\b(?! ago)")
_ABOUT_THE_DAY = re.compile(
    r"\b(?:party|drinks|dinner|lunch|meal|bash|present|gift|cake|card|for)\b"
)
_A_COUNT = re.compile(
    rf" (?:{UNIT}|{MONTH}|people|percent"
    r"|(?-i:[A-Z]\w+ (?:St|Street|Road|Rd|Lane|Ave)))\b",
    re.I,
)
_LONG_AGO = date(2000, 1, 1)
_USUAL_LENGTH = timedelta(hours=1)


@dataclass(frozen=True)
class Occasion:
    """The days and hours of an event or a birthday, on the owner's wall clock."""

    first: date
    last: date
    start: time | None = None
    end: time | None = None
    yearly: bool = False
    only: tuple[date, ...] = ()
    """The days themselves, where they are separate ones and not a range."""
    rule: str = ""
    """An RRULE, if it repeats. `last` then ends the series, and is `date.max` if nothing does."""
    of_rule: str = ""
    """For one time of a series, the rule of that."""
    skipped: tuple[date, ...] = ()
    given: str = field(default="", compare=False)
    """The hour as it was typed, if that was in another zone."""

    @classmethod
    def series(cls, repeat: Repeat) -> "Occasion":
        days = repeat.days
        when = cls(days.start.date(), repeat.until or date.max, repeat.start, repeat.end)
        return replace(when, rule=days.rule, skipped=repeat.skipped)

    @property
    def length(self) -> timedelta:
        """From `start` to `end`, or an hour where no end is known."""
        if not (self.start and self.end):
            return _USUAL_LENGTH
        last = self.first if self.rule else self.last
        length = datetime.combine(last, self.end) - datetime.combine(self.first, self.start)
        return length if length > timedelta() else length + timedelta(1)

    @property
    def repeats(self) -> str:
        """The rule in words, for the owner."""
        rule = self.rule or self.of_rule
        return rule and days_in_words(rule)

    @property
    def iso(self) -> str:
        """As in "2026-05-14 at 15:40-16:10", which `occasion` reads back."""
        if self.rule:
            days = days_in_words(self.rule, stored=True)
            return days + self._hours(" at ") + self._bounds(str, str)
        until = f" to {self.last}" if self.last > self.first else ""
        return f"{self.first}{until}{self._hours(' at ')}"

    @property
    def spoken(self) -> str:
        if self.rule:
            return self.repeats + self._hours(", ") + self._bounds(_, spoken_day)
        first = spoken_day(self.first) + self._hours(", ")
        if self.last <= self.first:
            return first
        return _("{first} to {last}").format(first=first, last=spoken_day(self.last))

    def _bounds(self, say: Callable[[str], str], name: Callable[[date], str]) -> str:
        bounds = {
            N_("starting {day}"): name(self.first),
            N_("until {day}"): name(self.last) if self.last < date.max else "",
            N_("except {day}"): ", ".join(map(name, self.skipped)),
        }
        return "".join(f", {say(bound).format(day=day)}" for bound, day in bounds.items() if day)

    def _hours(self, lead: str) -> str:
        hours = "-".join(f"{at:%H:%M}" for at in (self.start, self.end) if at)
        return hours and lead + hours + (self.given and f" ({self.given})")

    def overlaps(self, other: "Occasion") -> bool:
        """Only two that both have an hour can."""
        if self.start is None or other.start is None:
            return False
        gap = datetime.combine(other.first, other.start) - datetime.combine(self.first, self.start)
        return -other.length < gap < self.length

    def is_past(self, now: datetime) -> bool:
        if self.yearly or self.last != now.date():
            return not self.yearly and self.last < now.date()
        if self.start is None or self.first != self.last:
            return False
        return datetime.combine(self.first, self.start) + self.length < now.replace(tzinfo=None)

    def within(self, first: date, last: date) -> list["Occasion"]:
        """Each time that it takes place between two days."""
        if self.yearly:
            years = range(first.year - self.first.year, last.year - self.first.year + 1)
            days = tuple(add_months(self.first, 12 * year) for year in years)
        elif self.rule:
            return [
                Occasion(day, day, self.start, self.end, of_rule=self.rule)
                for day in self._days(first, last)
            ]
        else:
            days = self.only
        times = [replace(self, first=day, last=day, only=()) for day in days] or [self]
        return [one for one in times if one.first <= last and first <= one.last]

    def _days(self, first: date, last: date) -> list[date]:
        since, until = (datetime.combine(day, time()) for day in (first, min(last, self.last)))
        found = rrulestr(self.rule, dtstart=self.first).between(since, until, inc=True)
        return [day.date() for day in found if day.date() not in self.skipped]


@lru_cache(maxsize=50_000)
def series_in(text: str, said: date) -> tuple[tuple[str, Occasion], ...]:
    """Each repeating event in a fact's text, with its own words.

    A habit is an event only with a first day, or with an hour on some days of the week or month.
    """
    found: list[tuple[str, Occasion]] = []
    for part in plans_in(text, said):
        repeat = repeat_in(part, said)
        if not repeat or not (repeat.has_first_day or (repeat.has_hour and repeat.is_planned)):
            return ()
        what = repeat.what or (found[-1][0] if found else "")  # "Judo mondays at 4, fridays at 5".
        found.append((what, Occasion.series(repeat)))
    return tuple(found)


@lru_cache(maxsize=50_000)
def occasion(text: str, said: date | None) -> Occasion | None:
    """When the event or birthday in a fact's text is. None if it names no day still to come."""
    if born := _birthday(text, said):
        return Occasion(born, born, yearly=True)
    if series := series_in(text, said or _LONG_AGO):
        return series[0][1]
    text = text if _ISO.search(text) else absolute(text, said or _LONG_AGO)
    said = said or _LONG_AGO.replace(year=_LONG_AGO.year + 10)  # So only a day with a year counts.
    words = lowered(text)
    named = [
        (day, found)
        for found in _ISO.finditer(words)
        if (day := _day(found[0])) and not _NOT_ITS_DAY.search(words, 0, found.start())
    ]
    if len(named) > 1 and _is_a_move(words, named[-1][1].start()):
        named, text = named[-1:], text[named[-2][1].end() :]
    days = sorted({day for day, _found in named})
    if not days or days[-1] < said:
        return None
    if days[-1] == said and tense_of(words[: named[-1][1].start()], words) == "past":
        return None
    start, end = hours_in(text)
    if len(days) == 2 and _is_a_range(words[named[0][1].end() : named[-1][1].start()]):
        return Occasion(days[0], days[1], start)
    if "weekend of" in words:
        return Occasion(days[0], days[0] + timedelta(1))
    if len(days) == 1 and (stay := _STAY.search(words)):
        return Occasion(days[0], days[0] + timedelta(amount(stay[1]).days), start)
    days = [day for day in days if day >= said]
    if len(days) > 1:
        return Occasion(days[0], days[-1], only=tuple(days))
    return Occasion(days[0], days[0], start, end)


def _is_a_range(between: str) -> bool:
    link = in_any_language("range", "to|until|till?|through").pattern
    return bool(re.search(rf"^\W*(?:[-\u2013]|{link})\W*$|\bback\b|\breturn", between))


def _is_a_move(words: str, last_day: int) -> bool:
    """Whether the last day that is named takes the place of the earlier ones."""
    to_it = MOVED.search(words) and words.endswith("to ", 0, last_day)
    return bool(to_it or re.search(r"\binstead\b(?! of)", words[last_day:]))


def hours_in(text: str) -> tuple[time | None, time | None]:
    """The hour that a text gives, and the end of its range. None if it could be am or pm."""
    found = [one for one in clocks_in(text) if not _A_COUNT.match(text, one.end)]
    words = lowered(text)
    if any((zone := zone_after(text, one)) and not zone["place"] for one in found):
        return None, None  # Typed by hand in another zone. The title keeps it as it is.
    for one, other in zip(found, [*found[1:], None], strict=False):
        if (
            other
            and is_range(words, one, other)
            and (other.marked or one.marked or _beside_the_day(words, one, other))
        ):
            if MOVED.search(words) and words[: one.start].endswith("from "):
                return time_of(settled(other.clock, words)), None
            start = _start(one, other.clock, words)
            return time_of(start), time_of(start and other.clock.after(start))
        if one.marked or (_beside_the_day(words, one, one) and "." in words[one.start : one.end]):
            return time_of(settled(one.clock, words)), None
    return None, None


def _beside_the_day(words: str, first: ClockMention, last: ClockMention) -> bool:
    follows = re.search(r"-\d\d\)?,? (?:from |between )?$", words[: first.start])
    return bool(follows or re.match(r" (?:on )?\d{4}-", words[last.end :]))


def _start(first: ClockMention, end: Clock, words: str) -> Clock | None:
    """The start of a range. A slot "between 8 and 12" is by day, unless the words say evening."""
    if end.settled:
        return first.clock.before(end)
    slot = words.endswith("between ", 0, first.start) and not is_evening(words)
    by_day = slot and end.hour % 12 <= 6 < first.clock.hour
    return settled(first.clock, words) or (first.clock.in_part("morning") if by_day else None)


def _birthday(text: str, said: date | None) -> date | None:
    if not is_birthday(text) or _ABOUT_THE_DAY.search(text.lower()):
        return None
    periods = (mention.meaning.period for mention in mentions(text, said or _LONG_AGO))
    return next((period.start for period in periods if period.start == period.end), None)


def _day(iso: str) -> date | None:
    try:
        return date.fromisoformat(iso)
    except ValueError:
        return None
