"""Dates as people say them: in facts, in questions and in requests for a reminder."""

from dormouse.lang.dates.checking import unsupported, without_dates
from dormouse.lang.dates.occasions import Occasion, hours_in, occasion, series_in
from dormouse.lang.dates.periods import Period
from dormouse.lang.dates.reading import absolute, days_in, mentions, periods_in
from dormouse.lang.dates.recurrence import plans_in, repeat_in
from dormouse.lang.dates.reminders.requests import (
    Lead,
    read_hour,
    read_lead,
    read_reminder,
    read_schedule,
    without_insisting,
)
from dormouse.lang.dates.reminders.timing import TimingError
from dormouse.lang.dates.schedule import Schedule
from dormouse.lang.dates.stated import read_event, read_move, read_occasion
from dormouse.lang.dates.surroundings import MOVED, is_birthday
from dormouse.lang.dates.wording import spoken
from dormouse.lang.dates.zones import in_own_zone, zone_named

__all__ = [
    "MOVED",
    "Lead",
    "Occasion",
    "Period",
    "Schedule",
    "TimingError",
    "absolute",
    "days_in",
    "hours_in",
    "in_own_zone",
    "is_birthday",
    "mentions",
    "occasion",
    "periods_in",
    "plans_in",
    "read_event",
    "read_hour",
    "read_lead",
    "read_move",
    "read_occasion",
    "read_reminder",
    "read_schedule",
    "repeat_in",
    "series_in",
    "spoken",
    "unsupported",
    "without_dates",
    "without_insisting",
    "zone_named",
]
