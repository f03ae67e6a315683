"""A piece of a reminder's time: a pattern and its meaning. Also what several pieces share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from dormouse.lang.dates.periods import Period
from dormouse.lang.dates.reminders.timing import Timing
from dormouse.lang.dates.words import (
    DAY_NUMBER,
    MONTH,
    MONTHS,
    ORDINAL,
    TO,
    WEEKDAY,
    WEEKDAYS,
    day_number,
)

AND = r"(?:,\ ?|,?\ and\ |\ ?[&/+]\ ?)"
WEEKDAY_LIST = rf"{WEEKDAY}s?(?:{TO}{WEEKDAY}|(?:(?:{AND}|\ ){WEEKDAY}s?)*)"
_MONTH_DAY = rf"(?:3[01]|[12]\d|[1-9]){ORDINAL}"
MONTH_DAYS = rf"(?P<days>{_MONTH_DAY}(?:{AND}(?:the\ )?{_MONTH_DAY})*)"
DAY_AND_MONTH = rf"""(?:(?:the\ )?(?P<day>{DAY_NUMBER})\ ?(?:of\ )?(?P<month>{MONTH})
    |(?P<month2>{MONTH})\.?\ ?(?:the\ )?(?P<day2>{DAY_NUMBER})(?!\ ?[ap]m))"""

Reader = Callable[[re.Match[str], date], Timing | None]


@dataclass(frozen=True)
class Piece:
    source: str
    read: Reader

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self.source})(?![\w'/]|[:.-]\d)", re.VERBOSE | re.ASCII)


def piece(source: str) -> Callable[[Reader], Piece]:
    return lambda read: Piece(source, read)


def weekdays_in(text: str) -> tuple[int, ...]:
    days = [5, 6] if text == "weekends" else [WEEKDAYS[day] for day in re.findall(WEEKDAY, text)]
    if re.search(TO, text):
        days = [(days[0] + n) % 7 for n in range((days[-1] - days[0]) % 7 + 1)]
    return tuple(sorted(set(days)))


def month_days_in(text: str) -> tuple[int, ...]:
    return tuple(sorted({int(day) for day in re.findall(r"\d+", text)}))


def next_such_day(today: date, month: int, day: int) -> date:
    date(2000, month, day)  # Raises for a day that no year has.
    months = (date(year, month, 1) for year in range(today.year, today.year + 9))
    days = (first.replace(day=day) for first in months if day <= Period.month(first).end.day)
    return next(found for found in days if found >= today)


def named_day(match: re.Match[str], today: date) -> date:
    month = MONTHS[match["month"] or match["month2"]]
    return next_such_day(today, month, day_number(match["day"] or match["day2"]))
