"""Dates as people say them: in facts, in questions and in requests for a reminder."""

from dormouse.dates.periods import Period
from dormouse.dates.reading import absolute, days_in, periods_in
from dormouse.dates.requests import read_reminder, read_schedule
from dormouse.dates.schedule import Schedule, spoken
from dormouse.dates.timing import TimingError

__all__ = [
    "Period",
    "Schedule",
    "TimingError",
    "absolute",
    "days_in",
    "periods_in",
    "read_reminder",
    "read_schedule",
    "spoken",
]
