"""When the thing that a fact describes takes place.

An event has no mark of its own. It is a fact whose text names a day that had not passed when it
was said, so editing the text by hand moves the event.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dormouse.dates.clock import Clock, ClockMention, clocks_in, is_range, lowered
from dormouse.dates.context import BIRTHDAY, MOVED, tense_of
from dormouse.dates.periods import add_months
from dormouse.dates.reading import absolute, mentions
from dormouse.dates.schedule import spoken_day
from dormouse.dates.words import DAY_PART, DAY_PARTS, MONTH, NUMBER, UNIT, amount

_ISO = re.compile(r"(?<![\w/-])\d{4}-\d\d-\d\d(?![\d/-])")
_NOT_ITS_DAY = re.compile(r"\b(?:since|week of|as of|said|after|before) $")
_RANGE_LINK = re.compile(
    r"^\W*(?:[-\u2013]|to|until|till?|through|al|bis|au|tot)\W*$|\bback\b|\breturn"
)
_STAY = re.compile(rf"\bfor ({NUMBER} (?:nights?|weeks?|fortnight))\b(?! ago)")
_ABOUT_THE_DAY = re.compile(
    r"\b(?:party|drinks|dinner|lunch|meal|bash|present|gift|cake|card|for)\b"
)
_EVENING = re.compile(
    r"\b(?:dinner|supper|drinks|party|gig|concert|theatre|cinema|film|movie|pub|quiz|show"
    r"|date night|noche|tarde|abends?|soir|sera|noite|вечера)\b"
)
_EARLY = re.compile(r"\b(?:flight|fly|flying|flies|plane|ferry|train|taxi|cab|coach|shift|run)\b")
_MORNING = re.compile(r"\b(?:breakfast|brunch|de la mañana|morgens|matin|mattina|утра)\b")
_A_COUNT = re.compile(
    rf" (?:{UNIT}|{MONTH}|people|percent|de [a-z]{{4,}}"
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

    @property
    def length(self) -> timedelta:
        """From `start` to `end`, or an hour where no end is known."""
        if not (self.start and self.end):
            return _USUAL_LENGTH
        length = datetime.combine(self.last, self.end) - datetime.combine(self.first, self.start)
        return length if length > timedelta() else length + timedelta(1)

    @property
    def iso(self) -> str:
        """As in "2026-05-14 at 15:40-16:10", which `occasion` reads back."""
        return f"{self.first}{f' to {self.last}' * (self.last > self.first)}{self._hours(' at ')}"

    @property
    def spoken(self) -> str:
        until = f" to {spoken_day(self.last)}" * (self.last > self.first)
        return f"{spoken_day(self.first)}{self._hours(', ')}{until}"

    def _hours(self, lead: str) -> str:
        hours = "-".join(f"{at:%H:%M}" for at in (self.start, self.end) if at)
        return hours and lead + hours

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
        else:
            days = self.only
        times = [replace(self, first=day, last=day, only=()) for day in days] or [self]
        return [one for one in times if one.first <= last and first <= one.last]


@lru_cache(maxsize=50_000)
def occasion(text: str, said: date | None) -> Occasion | None:
    """When the event or birthday in a fact's text is. None if it names no day still to come."""
    if born := _birthday(text, said):
        return Occasion(born, born, yearly=True)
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
    days = sorted({day for day, _ in named})
    if not days or days[-1] < said:
        return None
    if days[-1] == said and tense_of(words[: named[-1][1].start()], words) == "past":
        return None
    start, end = hours_in(text)
    if len(days) == 2 and _RANGE_LINK.search(words[named[0][1].end() : named[-1][1].start()]):
        return Occasion(days[0], days[1], start)
    if "weekend of" in words:
        return Occasion(days[0], days[0] + timedelta(1))
    if len(days) == 1 and (stay := _STAY.search(words)):
        return Occasion(days[0], days[0] + timedelta(amount(stay[1]).days), start)
    days = [day for day in days if day >= said]
    if len(days) > 1:
        return Occasion(days[0], days[-1], only=tuple(days))
    return Occasion(days[0], days[0], start, end)


def _is_a_move(words: str, last_day: int) -> bool:
    """Whether the last day that is named takes the place of the earlier ones."""
    to_it = MOVED.search(words) and words.endswith("to ", 0, last_day)
    return bool(to_it or re.search(r"\binstead\b(?! of)", words[last_day:]))


def hours_in(text: str) -> tuple[time | None, time | None]:
    """The hour that a text gives, and the end of its range. None if it could be am or pm."""
    found = [one for one in clocks_in(text) if not _A_COUNT.match(text, one.end)]
    words = lowered(text)
    for one, other in zip(found, [*found[1:], None], strict=False):
        if (
            other
            and is_range(words, one, other)
            and (other.marked or one.marked or _beside_the_day(words, one, other))
        ):
            if MOVED.search(words) and words[: one.start].endswith("from "):
                return _time(_settled(other.clock, words)), None
            start = _start(one, other.clock, words)
            return _time(start), _time(start and other.clock.after(start))
        if one.marked or (_beside_the_day(words, one, one) and "." in words[one.start : one.end]):
            return _time(_settled(one.clock, words)), None
    return None, None


def _beside_the_day(words: str, first: ClockMention, last: ClockMention) -> bool:
    follows = re.search(r"-\d\d\)?,? (?:from |between )?$", words[: first.start])
    return bool(follows or re.match(r" (?:on )?\d{4}-", words[last.end :]))


def _start(first: ClockMention, end: Clock, words: str) -> Clock | None:
    """The start of a range. A slot "between 8 and 12" is by day, unless the words say evening."""
    if end.settled:
        return first.clock.before(end)
    slot = words.endswith("between ", 0, first.start) and not _EVENING.search(words)
    by_day = slot and end.hour % 12 <= 6 < first.clock.hour
    return _settled(first.clock, words) or (first.clock.in_part("morning") if by_day else None)


def _settled(clock: Clock, words: str) -> Clock | None:
    """Morning or evening, by the other words or by when people make appointments."""
    if clock.settled:
        return clock
    if part := re.search(rf"\b{DAY_PART}\b", words):
        return clock.in_part(DAY_PARTS[part[0]])
    if _MORNING.search(words):
        return clock.in_part("morning")
    if _EVENING.search(words) and not 10 <= clock.hour <= 11:
        return clock.in_part("evening")
    if _EVENING.search(words) or (_EARLY.search(words) and clock.hour != 12):
        return None
    if clock.hour in (7, 8):
        return None
    return clock.in_part("morning" if 9 <= clock.hour <= 11 else "afternoon")


def _time(clock: Clock | None) -> time | None:
    return time(clock.hour, clock.minute) if clock and clock.hour < 24 else None


def _birthday(text: str, said: date | None) -> date | None:
    if not BIRTHDAY.search(text) or _ABOUT_THE_DAY.search(text.lower()):
        return None
    periods = (mention.meaning.period for mention in mentions(text, said or _LONG_AGO))
    return next((period.start for period in periods if period.start == period.end), None)


def _day(iso: str) -> date | None:
    try:
        return date.fromisoformat(iso)
    except ValueError:
        return None
