"""The English names of days, months and amounts of time, with patterns that match them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dormouse.lang.dates.periods import add_months


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


def _numbered(names: str, start: int) -> dict[str, int]:
    """Number a list of names in which a slash separates the spellings of one."""
    groups = enumerate(names.split(), start)
    return {name: number for number, group in groups for name in group.split("/")}


# Not the calendar module's names, which follow the machine's locale.
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = _numbered(
    "monday/mon/mondy tuesday/tue/tues/tusday/teusday/tuseday"
    " wednesday/wed/weds/wednsday/wensday/wendsday/wedensday/wednseday/wedsday"
    " thursday/thu/thur/thurs/thrusday/thurday/thursdy friday/fri/firday/fridy"
    " saturday/sat/saterday/satuday/saturady sunday/sun/sundy",
    0,
)
MONTHS = _numbered(
    "january/jan/janurary february/feb/febuary march/mar april/apr may june/jun july/jul"
    " august/aug september/sep/sept october/oct november/nov december/dec",
    1,
)
ALSO_WORDS = ("may", "march", "mar", "august", "sat", "sun", "wed")
"""Names of months and weekdays that are ordinary words too."""
TOMORROWS = (
    *("tomorrow", "tommorow", "tommorrow", "tomorow", "tomorro", "tomoro", "tomorrw", "tomrrow"),
    *("2mrw", "tmoz", "tomrw", "tomoz", "tomo", "tmr", "tmrw", "tmro", "tmrow", "tmw"),
    *("2moro", "2morrow", "2moz"),
)
YESTERDAYS = ["yesterday", "yday", "yesterdy", "ystrday"]
_PARTS = {
    "morn": "morning",
    "arvo": "afternoon",
    "aft": "afternoon",
    "eve": "evening",
    "nite": "night",
}
DAY_PARTS = {**_PARTS, **{part: part for part in _PARTS.values()}}
_ONES = _numbered(
    "one/a/an two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen",
    1,
)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 2)
_ORDINALS = {"thirtieth": 30} | _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
)
_VAGUE = {"couple": 2, "few": 3, "several": 4, "some": 4}

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_SECONDS = {
    **dict.fromkeys(("second", "sec"), 1),
    **dict.fromkeys(("minute", "min"), _MINUTE),
    **dict.fromkeys(("hour", "hr", "h"), _HOUR),
}
_DAYS = {"day": 1, "night": 1, "d": 1, "week": 7, "wk": 7, "w": 7, "fortnight": 14}
_MONTHS = {"month": 1, "mo": 1, "year": 12, "yr": 12, "decade": 120}
UNITS = frozenset(unit + plural for unit in (*_SECONDS, *_DAYS, *_MONTHS) for plural in ("", "s"))

WEEKDAY = any_of(WEEKDAYS)
FULL_WEEKDAY = any_of(name for name in WEEKDAYS if name not in ALSO_WORDS)
"""A weekday's name that can be nothing else."""
MONTH = any_of(MONTHS)
UNIT = any_of(UNITS)
TOMORROW = any_of(TOMORROWS)
YESTERDAY = any_of(YESTERDAYS)
TONIGHT = r"(?:toni(?:ght|te|gt|hgt)|2ni(?:ght|te))"
DAY_PART = any_of(DAY_PARTS)
TO = r"(?:\ ?[-\u2013]\ ?|\ (?:to|until|till?|through|thru)\ )"
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
ORDINAL = r"(?:st|nd|rd|th)"
DAY_NUMBER = rf"(?:\d\d?{ORDINAL}?|(?:(?:twenty|thirty)[ -])?{any_of(_ORDINALS)})"
NUMBER_WORD = rf"(?:{any_of(_TENS)}(?:[ -]{any_of(list(_ONES)[:11])})?|{any_of(_ONES)})"
NUMBER = rf"(?:\d{{1,4}}(?:\.\d+)?|{NUMBER_WORD})"
_COUNT = (
    rf"(?:half(?:\ an?)?|a\ half|(?:a\ )?{any_of(_VAGUE)}(?:\ of)?|{NUMBER}(?:\ and\ a\ half)?)"
)
_TERM = rf"({_COUNT})(?:\s+|(?<=\d))({UNIT})(?![a-z])(\ and\ a\ half)?"
AMOUNT = rf"{_TERM}(?:,?\s*(?:and\s+)?{_TERM}){{0,3}}"


@dataclass(frozen=True)
class Amount:
    """A length of time. Months and days follow the calendar; seconds are elapsed time."""

    months: int = 0
    days: int = 0
    seconds: float = 0
    grain: int = 0
    """Days in the finest unit that was named: 7 for "two weeks", 0 for "an hour"."""
    vague: bool = False

    def after(self, time: datetime, sign: int = 1) -> datetime:
        moved = add_months(time, sign * self.months) + timedelta(sign * self.days)
        elapsed = timedelta(seconds=sign * self.seconds)
        if moved.tzinfo is None:
            return moved + elapsed
        return (moved.astimezone(UTC) + elapsed).astimezone(moved.tzinfo)


def day_number(text: str) -> int:
    """The value of anything that DAY_NUMBER matches."""
    if digits := re.match(r"\d+", text):
        return int(digits[0])
    *tens, ones = re.split("[ -]", text.lower())
    return _ORDINALS[ones] + sum(10 * _TENS[word] for word in tens)


def number(text: str) -> float:
    """The value of anything that NUMBER matches."""
    if text[0].isdigit():
        return float(text)
    return sum(_ONES.get(word) or 10 * _TENS[word] for word in re.split("[ -]", text.lower()))


def amount(text: str) -> Amount:
    """The value of anything that AMOUNT matches."""
    months = days = seconds = 0.0
    grains, vague = [], False
    for count, plural, and_a_half in re.findall(_TERM, text.lower()):
        if guess := next((word for word in _VAGUE if word in count), None):
            value, vague = float(_VAGUE[guess]), True
        elif count.startswith(("half", "a half")):
            value = 0.5
        else:
            value = number(count.removesuffix(" and a half")) + (0.5 if "half" in count else 0)
        value += 0.5 if and_a_half else 0
        unit = plural.removesuffix("s")
        months += value * _MONTHS.get(unit, 0)
        days += value * _DAYS.get(unit, 0)
        seconds += value * _SECONDS.get(unit, 0)
        grains.append(_DAYS.get(unit, 0) + 30 * _MONTHS.get(unit, 0))
    days += months % 1 * 30
    vague = vague or bool(months % 1 or days % 1)
    return Amount(int(months), int(days), seconds + days % 1 * _DAY, min(grains), vague)
