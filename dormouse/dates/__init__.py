"""Dates as people say them: in facts, in questions and in requests for a reminder."""

from dormouse.dates.checking import unsupported, without_dates
from dormouse.dates.context import BIRTHDAY, MOVED
from dormouse.dates.occasions import Occasion, hours_in, occasion
from dormouse.dates.periods import Period
from dormouse.dates.reading import absolute, days_in, periods_in
from dormouse.dates.reminders.requests import (
    Lead,
    read_hour,
    read_lead,
    read_reminder,
    read_schedule,
)
from dormouse.dates.reminders.timing import TimingError
from dormouse.dates.schedule import Schedule, spoken, spoken_day
from dormouse.dates.vocabulary import looks_english
from dormouse.dates.zones import zone_named

__all__ = [
    "BIRTHDAY",
    "MOVED",
    "Lead",
    "Occasion",
    "Period",
    "Schedule",
    "TimingError",
    "absolute",
    "days_in",
    "hours_in",
    "looks_english",
    "occasion",
    "periods_in",
    "read_hour",
    "read_lead",
    "read_reminder",
    "read_schedule",
    "spoken",
    "spoken_day",
    "unsupported",
    "without_dates",
    "zone_named",
]
