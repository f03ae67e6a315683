"""Runs of days, and the calendar arithmetic on them. Weeks start on Monday."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self, TypeVar

DayOrTime = TypeVar("DayOrTime", bound=date)


@dataclass(frozen=True, order=True)
class Period:
    """The days from `start` to `end`, both included."""

    start: date
    end: date

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def week(cls, day: date) -> Self:
        return cls(in_week(day, 0), in_week(day, 6))

    @classmethod
    def month(cls, day: date) -> Self:
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    @classmethod
    def year(cls, day: date) -> Self:
        return cls(date(day.year, 1, 1), date(day.year, 12, 31))

    def widened(self, days: int) -> "Period":
        return Period(self.start - timedelta(days), self.end + timedelta(days))


def add_months(day: DayOrTime, months: int) -> DayOrTime:
    """The same day of another month, or that month's last day where it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return day.replace(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def numbered_days(day: date, number: int, sign: int) -> list[date]:
    """The nearest days that are the `number`th of a month, from `day` on or from `day` back."""
    days = (day + timedelta(sign * away) for away in range(63))
    return [found for found in days if found.day == number]


def in_week(day: date, weekday: int) -> date:
    return day + timedelta(weekday - day.weekday())


def following(day: date, weekday: int) -> date:
    """The first such weekday after `day`."""
    return day + timedelta((weekday - day.weekday() - 1) % 7 + 1)


def nth_weekday(month: date, weekday: int, nth: int) -> date:
    """The first, second or later such weekday in the month of a day. -1 is the last."""
    first = month.replace(day=1)
    if nth < 0:
        return preceding(add_months(first, 1), weekday)
    return following(first - timedelta(1), weekday) + timedelta(7 * (nth - 1))


def preceding(day: date, weekday: int) -> date:
    """The last such weekday before `day`."""
    return day - timedelta((day.weekday() - weekday - 1) % 7 + 1)
