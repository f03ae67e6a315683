"""Dates as people say them: in facts, in questions and in requests for a reminder."""

from dormouse.dates.checking import unsupported, without_dates
from dormouse.dates.occasions import Occasion, occasion
from dormouse.dates.periods import Period
from dormouse.dates.reading import absolute, days_in, periods_in
from dormouse.dates.requests import read_reminder, read_schedule
from dormouse.dates.schedule import Schedule, spoken, spoken_day
from dormouse.dates.timing import TimingError

__all__ = [
    "Occasion",
    "Period",
    "Schedule",
    "TimingError",
    "absolute",
    "days_in",
    "occasion",
    "periods_in",
    "read_reminder",
    "read_schedule",
    "spoken",
    "spoken_day",
    "unsupported",
    "without_dates",
]
