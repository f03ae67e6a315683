"""Times of day as people type them: "6p", "4.15", "half 7", "ten past 4", "14h30"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import time

from dormouse.lang.dates.glossary import glossed, in_any_language
from dormouse.lang.dates.words import DAY_PART, DAY_PARTS, TOMORROW, WEEKDAY, any_of, number
from dormouse.lang.language import may_be_english

_HOUR = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MINUTE_WORDS = any_of(
    [
        "ten",
        "fifteen",
        *(rf"{tens}(?:[ -]five)?" for tens in ("twenty", "thirty", "forty", "fifty")),
    ]
)
_OFFSET = r"half|(?:a\ )?quarter|5|10|15|20|25|30|45|five|ten|twenty(?:[ -]five)?"
_ISH = r"(?:[ -]?ish)?"

CLOCK = rf"""
    (?P<at>(?:at\ |@\ ?)(?:about\ |around\ |like\ |approx\ )?|around\ |by\ )?
    (?:(?:12\ ?)?(?P<named>noon|midday|midnight|midnite)
    | (?:(?P<offset>{_OFFSET})(?:\ min(?:ute)?s?)?\ (?P<way>past|after|to|till?)[ ]
        |(?P<half>half\ ))?
      (?P<hour>{_HOUR})
      (?:(?P<mark>[:.h]|(?=\d\d)|\ (?=\d\d(?:\ ?[ap]\.?m\b|\ to\ |$)))(?P<minute>\d\d)(?::00)?
        |\ (?P<words>{_MINUTE_WORDS}))?
      {_ISH}(?:(?:\ (?=[ap]\.?m))?(?P<suffix>[ap])(?:\.m\b\.?|m)?
        |\ ?(?P<sharp>o'?\ ?clock))?
      (?:(?<=\d\d)\ ?(?:h|hrs)(?!\ ?\d))?
    ){_ISH}(?:\ sharp)?"""
"""A verbose pattern for lower-case text. It matches bare numbers too: see `is_marked`."""

_IN_TEXT = re.compile(
    rf"(?<![\w:./£$€#])(?<!\d-\d\d-)(?<!\d{{4}}-)(?:{CLOCK})(?![\w%/]|[:.,]\d|-\d\d-)", re.VERBOSE
)
_TO = re.compile(r" ?(?:-|\u2013|to|until|till?) ?")
_EVENING = (
    "dinner|supper|drinks|party|gig|concert|theatre|cinema|film|movie|pub|quiz|show|date night"
)
_HOURS_OF = {
    "morning": range(12),
    "afternoon": (12, *range(1, 10)),
    "evening": range(4, 12),
    "night": (*range(5), *range(6, 13)),
}
_EARLY = re.compile(r"\b(?:flight|fly|flying|flies|plane|ferry|train|taxi|cab|coach|shift|run)\b")
# "PT" and "CT" are a trainer and a scan as well, so they count only before a linking word.
ZONE = re.compile(
    rf"""\ (?P<zone>(?:utc|gmt)(?:[+-]\d\d?)?|bst|ist|jst|ae[sd]t|cest?|cet|eest|eet|[ecmp][sd]t
    |[ecmp]t(?=$|[,.)!?]|\ (?:to|on|with|w|for|about|every|today|{TOMORROW}|{WEEKDAY})\b)
    |(?:eastern|central|mountain|pacific)(?:\ time|(?=$|[,.)!?]|\ (?:to|on|with)\b))
    |(?P<place>(?:new\ |los\ |hong\ |south\ |sao\ )?[a-z]+)\ time)\b""",
    re.VERBOSE,
)
_AS_GIVEN = re.compile(rf"\(\d[\d:.apm -]{{0,20}}{ZONE.pattern}\)", re.VERBOSE)


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int
    settled: bool
    """False for "at 9", which may be morning or evening."""

    def in_part(self, part: str) -> "Clock":
        """Settled by a part of the day. "Tonight at 1" is hour 25."""
        if self.settled:
            return self._at(self.hour + 24 if part == "night" and self.hour < 5 else self.hour)
        hour = self.hour % 12 if part == "morning" else self.hour % 12 + 12
        return self._at(hour + 12 if part == "night" and hour < 17 else hour)

    def if_in_part(self, part: str) -> "Clock | None":
        """None where languages differ on what is meant, as for 12 in the morning."""
        if self.hour > 12:
            return None if part == "morning" else self
        is_usual = self.hour in _HOURS_OF[part]
        return Clock(self.hour, self.minute, settled=False).in_part(part) if is_usual else None

    def before(self, end: "Clock") -> "Clock":
        """Settled as the start of a range: the 2 of "2-4pm" is 14:00, the 9 of "9-4pm" 09:00."""
        if self.settled:
            return self
        hour = self.hour % 12
        return self._at(hour + 12 if (hour + 12, self.minute) < (end.hour, end.minute) else hour)

    def after(self, start: "Clock") -> "Clock":
        """Settled as the end of a range."""
        if self.settled:
            return self
        hour = self.hour % 12
        in_the_afternoon = (hour, self.minute) <= (start.hour, start.minute)
        past_midnight = (hour + 12, self.minute) <= (start.hour, start.minute)
        return self._at(hour + 12 if in_the_afternoon and not past_midnight else hour)

    def _at(self, hour: int) -> "Clock":
        return Clock(hour, self.minute, settled=True)

    def may_be(self, other: "Clock") -> bool:
        hours = 24 if self.settled and other.settled else 12
        return (self.hour - other.hour) % hours == 0 and self.minute == other.minute


@dataclass(frozen=True)
class ClockMention:
    """A number in a text that can be read as a time of day."""

    clock: Clock
    start: int
    end: int
    marked: bool
    """Its wording says that it is a time. False for a bare "4" or "4.15"."""


def is_marked(match: re.Match[str]) -> bool:
    """Whether a match of CLOCK is a time on its own, as "at 4" and "4pm" are and "4" is not."""
    groups = ("at", "named", "suffix", "sharp", "half")
    spelled = match["offset"] in ("half", "quarter", "a quarter") or match["way"] == "past"
    return any(match[group] for group in groups) or match["mark"] == ":" or spelled


def clock_of(match: re.Match[str]) -> Clock | None:
    """None for a number that is no hour. Raises ValueError for one like "25:00" or "13pm"."""
    if match["named"]:
        return Clock(24 if match["named"].startswith("midni") else 12, 0, settled=True)
    hour, minute = int(number(match["hour"])), int(number(match["minute"] or match["words"] or "0"))
    if hour > 24 or minute > 59 or (hour > 12 and match["suffix"] == "a"):
        if match["minute"] or match[0].endswith("m"):
            raise ValueError
        return None
    if match["suffix"]:
        if hour > 12 and not match[0].endswith("m"):
            return None  # "20p" is money.
        hour = hour % 12 + (12 if match["suffix"] == "p" else 0)
    settled = bool(match["suffix"]) or hour > 12 or match["hour"].startswith("0")
    if offset := match["offset"] or match["half"]:
        minutes = 30 if "half" in offset else 15 if "quarter" in offset else int(number(offset))
        sign = 1 if match["half"] or match["way"] in ("past", "after") else -1
        hour, minute = divmod((hour * 60 + sign * minutes) % 1440, 60)
    return Clock(hour if settled else hour or 12, minute, settled)


def clocks_in(text: str, whole: str = "") -> list[ClockMention]:
    """Every number in the text that could be a time of day, ISO days aside.

    `whole` is the text before its days were blanked, which shows its language better.
    """
    found = list(_foreign_clocks(whole or text))
    text = without_given(lowered(text))
    for each in found:
        text = text[: each.start] + "\0" * (each.end - each.start) + text[each.end :]
    return sorted([*found, *_english_clocks(text)], key=lambda each: each.start)


def _english_clocks(text: str) -> Iterator[ClockMention]:
    text = re.sub(r"\d{4}-\d\d-\d\d(?:t(?=\d))?", lambda day: " " * len(day[0]), text)
    for match in _IN_TEXT.finditer(text):
        with suppress(ValueError):
            if clock := clock_of(match):
                yield ClockMention(clock, *match.span(), is_marked(match))


def _foreign_clocks(text: str) -> Iterator[ClockMention]:
    runs = glossed(text)[1]
    parts = {*re.findall(rf"\b{DAY_PART}\b|(?<=to)night", " ".join(run.english for run in runs))}
    for run in runs:
        own = [one for one in run.parts if re.match(r"at |from \d|in the |[ap]m", one.english)]
        hours = [one.clock for one in _english_clocks(" ".join(one.english for one in own))]
        if len(hours) == 2 and any(one.english.startswith("from ") for one in own):
            marked = len(run.parts) > 1 or bool(re.search(r":|\D$", text[run.start : run.end]))
            yield ClockMention(hours[0], own[0].start, own[-1].end - 1, marked)
            yield ClockMention(hours[1], own[-1].end - 1, own[-1].end, marked)
        elif len(hours) == 1 and (
            clock := hours[0].if_in_part(*parts) if len(parts) == 1 else hours[0]
        ):
            yield ClockMention(clock, own[0].start, own[-1].end, "until at" not in run.english)


def is_evening(words: str) -> bool:
    return bool(in_any_language("evening", _EVENING).search(words))


def zone_after(text: str, hour: ClockMention) -> re.Match[str] | None:
    """In lower case, "ist" and "et" are other languages' plain words."""
    zone = ZONE.match(lowered(text), hour.end)
    is_english = may_be_english(text) and not glossed(text)[0]
    return zone if zone and (is_english or text[hour.end : zone.end()].isupper()) else None


def without_given(words: str) -> str:
    """Blanks the "(3pm est)" that follows an hour which was converted to the owner's zone."""
    return _AS_GIVEN.sub(lambda given: " " * len(given[0]), words)


def is_range(words: str, first: ClockMention, last: ClockMention) -> bool:
    """Whether two hours of a lower-case text are a start and an end: "2-4", "between 2 and 4"."""
    link = words[first.end : last.start]
    between = link in (" and ", " & ") and words.endswith("between ", 0, first.start)
    return between or not link or bool(_TO.fullmatch(link))  # A foreign range is one phrase.


def settled(clock: Clock, words: str) -> Clock | None:
    """Morning or evening, by the other words or by when people make appointments."""
    if clock.settled:
        return clock
    if part := re.search(rf"\b{DAY_PART}\b", words):
        return clock.in_part(DAY_PARTS[part[0]])
    if in_any_language("morning", "breakfast|brunch").search(words):
        return clock.in_part("morning")
    if is_evening(words) and not 10 <= clock.hour <= 11:
        return clock.in_part("evening")
    if is_evening(words) or (_EARLY.search(words) and clock.hour != 12):
        return None
    if clock.hour in (7, 8):
        return None
    return clock.in_part("morning" if 9 <= clock.hour <= 11 else "afternoon")


def time_of(clock: Clock | None) -> time | None:
    return time(clock.hour, clock.minute) if clock and clock.hour < 24 else None


def lowered(text: str) -> str:
    """Lower case with every character in its place, which `str.lower` does not promise."""
    return re.sub("[A-Z]+", lambda match: match[0].lower(), text).replace("’", "'")
