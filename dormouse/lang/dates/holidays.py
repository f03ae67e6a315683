"""Holidays that people use in place of a date, and that fall on the same day in every country."""

import re
from datetime import date, timedelta

from dateutil.easter import easter

_CHRISTMAS = r"(?:christmas|xmas|crimbo)"
_NEW_YEAR = r"new\ year'?s?"
_FIXED = {
    rf"{_CHRISTMAS}\ eve": (12, 24),
    rf"{_CHRISTMAS}\ day|{_CHRISTMAS}(?=\ morning)": (12, 25),
    r"boxing\ day": (12, 26),
    rf"{_NEW_YEAR}\ eve|nye|hogmanay": (12, 31),
    rf"{_NEW_YEAR}\ day": (1, 1),
    r"valentine'?s(?:\ day)?": (2, 14),
    r"hallowe'?en": (10, 31),
    r"bonfire\ night": (11, 5),
}
_FROM_EASTER = {r"good\ friday": -2, r"easter\ sunday": 0, r"easter\ monday": 1}

HOLIDAY = f"(?:{'|'.join([*_FIXED, *_FROM_EASTER])})"
HOLIDAY_CUES = (
    "christmas xmas crimbo boxing year years nye hogmanay valentine valentines halloween hallowe"
    " bonfire friday easter"
)


def _in_year(name: str, year: int) -> date:
    """The day in `year` of anything that HOLIDAY matches."""
    for pattern, days in _FROM_EASTER.items():
        if re.fullmatch(pattern, name):
            return easter(year) + timedelta(days)
    found = (day for pattern, day in _FIXED.items() if re.fullmatch(pattern, name))
    return date(year, *next(found, (12, 25)))


def next_holiday(name: str, today: date) -> date:
    day = _in_year(name, today.year)
    return day if day >= today else _in_year(name, today.year + 1)
